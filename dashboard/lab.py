"""The whole lab: one visitor's experiment, the open chapter, and the link that restores both."""

import os
from typing import Any
from urllib.parse import parse_qsl, urlencode

import param
from panel.viewable import Viewable

from fooled.course import Course, load_course
from fooled.dashboard.chapters import Chapter, chapter_class
from fooled.dashboard.model.experiment import OWN, Experiment
from fooled.dashboard.model.links import defaults, read_settings, spelling
from fooled.dashboard.model.runs import follow_trained
from fooled.dashboard.model.upload import NetworkUpload
from fooled.dashboard.notebook import NotebookViewer
from fooled.dashboard.views.chapter_page import ChapterPage
from fooled.dashboard.views.frame import Frame

LINKED = ("network", "attack", "epsilon", "digit")
FLAGS = ("own_digit", "present")


class Lab(Experiment, NotebookViewer):
    """Shows itself in a notebook. `network` may be anything that `load_network` takes.

    Set `lab.epsilon`, `attack`, `network`, `digit` or `chapter` to move the page. Read back, bind
    to or watch `lab.original`, `change`, `attacked`, `before`, `after` and `result`.
    """

    chapter: param.Selector[str] = param.Selector(default="lesson", objects=["lesson"])
    present = param.Boolean(False, doc="Whether to show only the controls and figures, large.")
    whole_page = param.Boolean(False, doc="Whether the browser's address is the lab's to write.")
    link = param.String(doc="The query that restores this view.")

    def __init__(
        self,
        network: Any = "standard",
        *,
        course: Course | str | os.PathLike[str] | None = None,
        method: Any = None,
        **settings: Any,
    ) -> None:
        self.opened: dict[str, Chapter] = {}
        super().__init__(course if isinstance(course, Course) else load_course(course), method)
        self.upload = NetworkUpload(self)
        follow_trained(self)
        loading = {name: settings.pop(name) for name in settings.keys() - set(self.param)}
        with param.parameterized.batch_call_watchers(self):
            self.param.chapter.objects = list(self.course.chapters)
            self.chapter = self.param.chapter.default = self.param.chapter.objects[0]
            self.param.update({"attack": OWN if method else self.attack} | settings)
            if isinstance(network, str) and network in self.material.networks and not loading:
                self.network = network
            else:
                self.add_network(network, **loading)
        self.param.watch(self._leave_own_digit, "digit")
        self.param.watch(self._write_link, ["chapter", *LINKED, *FLAGS])
        self._write_link()

    def __panel__(self) -> Viewable:
        return Frame(self).__panel__()

    def view_of(self, chapter: str) -> ChapterPage:
        """One chapter, without the navigation."""
        return ChapterPage(self.model_of(chapter))

    def model_of(self, chapter: str) -> Chapter:
        """A chapter's own settings, which it keeps while it is closed."""
        if chapter not in self.opened:
            if (outline := self.course.chapters.get(chapter)) is None:
                raise ValueError(f"The chapters are: {', '.join(self.course.chapters)}.")
            model = self.opened[chapter] = chapter_class(outline)(self, outline)
            if model.settings:
                model.param.watch(self._on_setting, list(model.settings))
        return self.opened[chapter]

    @param.depends("chapter", watch=True)
    def _turn_page(self) -> None:
        self.param.update(settled=False, notice="", praise="")

    def _on_setting(self, *_events: Any) -> None:
        self.settled = False
        self._write_link()

    def _leave_own_digit(self, _event: Any) -> None:
        self.own_digit = False

    # Links

    @property
    def shared_query(self) -> str:
        """The settings that all chapters have."""
        names = [*LINKED, *(flag for flag in FLAGS if getattr(self, flag))]
        return urlencode({name: spelling(getattr(self, name)) for name in names})

    def query_of(self, chapter: str) -> str:
        """A chapter's own settings, unless they are all as they began."""
        model = self.opened.get(chapter)
        if model is None or model.settings == defaults(model, model.settings):
            return ""
        return urlencode({name: spelling(value) for name, value in model.settings.items()})

    def _write_link(self, *_events: Any) -> None:
        is_first = self.chapter == self.param.chapter.default
        parts = "" if is_first else f"chapter={self.chapter}", self.shared_query
        self.link = "?" + "&".join(filter(None, [*parts, self.query_of(self.chapter)]))

    def open_link(self, link: str) -> None:
        """Show what the link says, and the defaults where it is silent. Bad values get a notice."""
        query, names = dict(parse_qsl(link.partition("?")[2])), ("chapter", *LINKED, *FLAGS)
        ours, problems = read_settings(self, names, query)
        ours = defaults(self, names) | ours
        model = self.model_of(ours["chapter"])
        theirs, more_problems = read_settings(model, model.settings, query)
        model.param.update(defaults(model, model.settings) | theirs)
        self.param.update(ours | {"own_digit": False})
        self.own_digit = ours["own_digit"] and self.drawing.pixels is not None
        self.param.update(settled=False, notice=" ".join(problems + more_problems))
