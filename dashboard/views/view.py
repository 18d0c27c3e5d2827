"""A part of the page, which is built when it is shown and follows the lab only until it is gone."""

from functools import cache
from pathlib import Path
from typing import Any
from weakref import WeakKeyDictionary

import param
from bokeh.document import Document
from bokeh.models import InlineStyleSheet, LayoutDOM, Plot
from panel.viewable import Viewable

from fooled.dashboard.model.base import Model
from fooled.dashboard.notebook import NotebookViewer
from fooled.dashboard.views.layout import Box

# One for each document, so that its text travels once however many components use it.
_stylesheets: WeakKeyDictionary[Document, InlineStyleSheet] = WeakKeyDictionary()


@cache
def _css() -> str:
    files = sorted((Path(__file__).parents[1] / "style").glob("*.css"))
    return "".join(file.read_text("utf-8") for file in files)


def _add_stylesheet(model: Any, stylesheet: InlineStyleSheet) -> None:
    """Bokeh gives each component a shadow root, which a page's stylesheet does not reach."""
    if stylesheet not in model.stylesheets:
        model.stylesheets = [*model.stylesheets, stylesheet]
        for child in getattr(model, "children", []):
            if isinstance(child, LayoutDOM) and not isinstance(child, Plot):
                _add_stylesheet(child, stylesheet)


def or_new(lab: Any) -> Any:
    from fooled.dashboard.lab import Lab

    return Lab() if lab is None else lab


class View(Model, NotebookViewer):
    """Without a lab, it makes one of its own."""

    lab: Any = param.Parameter()

    def __init__(self, lab: Any = None, **params: Any) -> None:
        super().__init__(lab=or_new(lab), **params)

    def content(self) -> Viewable:
        raise NotImplementedError

    def __panel__(self) -> Viewable:
        return _Shown(self)


class _Shown(Viewable):
    """Panel never removes the watchers of a pane's references, so a closed view would go on
    computing. This notes the watchers that `content` adds, and removes them with the view.
    """

    def __init__(self, view: View) -> None:
        super().__init__(sizing_mode="stretch_width", margin=0)
        self._view = view
        self._contents: dict[str, tuple[Viewable, list[param.parameterized.Watcher]]] = {}

    def _get_model(
        self, doc: Document, root: Any = None, parent: Any = None, comm: Any = None
    ) -> Any:
        before = self._watchers()
        content = Box(self._view.content(), css="page", sizing_mode="stretch_width")
        added = [watcher for key, watcher in self._watchers().items() if key not in before]
        model = content._get_model(doc, root, parent, comm)
        _stylesheets[doc] = _stylesheets.get(doc) or InlineStyleSheet(css=_css())
        _add_stylesheet(model, _stylesheets[doc])
        self._models[(root or model).id] = model, parent
        self._contents[(root or model).id] = content, added
        return model

    def _cleanup(self, root: Any = None) -> None:
        super()._cleanup(root)
        if root is not None and self._models.pop(root.id, None):
            content, watchers = self._contents.pop(root.id)
            content._cleanup(root)
            for watcher in watchers:
                watcher.inst.param.unwatch(watcher)

    def select(self, selector: Any = None) -> list[Viewable]:
        inside = [
            part for content, _ in self._contents.values() for part in content.select(selector)
        ]
        return super().select(selector) + inside

    def _watchers(self) -> dict[int, param.parameterized.Watcher]:
        lab = self._view.lab
        return {
            id(watcher): watcher
            for model in (self._view, lab, lab.progress, lab.upload, *lab.opened.values())
            for kinds in model.param.watchers.values()
            for watchers in kinds.values()
            for watcher in watchers
        }
