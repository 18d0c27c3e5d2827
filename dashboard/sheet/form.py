"""One pass over a view's template, and what the template asked for on the way."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import jinja2
import param
from markupsafe import Markup
from panel.viewable import Viewable

from fooled.course import CHAPTER_TITLES, challenges_of
from fooled.course.handin import MOST_EXPLANATION
from fooled.dashboard import words
from fooled.dashboard.figures.figure import Figure
from fooled.dashboard.model.derived import SlowWork
from fooled.dashboard.model.settings import assign

TEMPLATES = jinja2.Environment(
    loader=jinja2.FileSystemLoader(Path(__file__).parents[1] / "text"),
    autoescape=True,
    auto_reload=False,
    undefined=jinja2.StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)
TEMPLATES.filters |= words.FILTERS
TEMPLATES.globals |= {
    "challenges_of": challenges_of,
    "partial": partial,
    "TITLES": CHAPTER_TITLES,
    "QUESTIONS": words.QUESTIONS,
    "MOST_EXPLANATION": MOST_EXPLANATION,
}


class Form:
    """Templates know it as `ui`. The browser can reach only the handlers that it collected."""

    def __init__(self, view: Any) -> None:
        self.handlers: dict[str, Callable[..., Any]] = {"settle": view.settle}
        self.values: dict[str, Any] = {}
        self.regions: dict[str, str] = {}
        self.facts: dict[str, Any] = {}
        self.figures: dict[str, Figure] = {}
        self.guests: list[Viewable] = []
        self.models: list[Any] = []
        self.unfinished: list[SlowWork[Any]] = []
        self.markup = self.include(view)

    def include(self, view: Any) -> Markup:
        """Another view, as a part of this sheet."""
        self.models.append(view)
        template = TEMPLATES.get_template(view.template)
        return Markup(template.render(ui=self, view=view, lab=view.lab))

    def bind(self, model: param.Parameterized, name: str) -> str:
        """Tie a control to a parameter, and return the control's name."""
        control = name if model is self.models[0].lab else f"{type(model).__name__.lower()}.{name}"
        return self.field(control, getattr(model, name), partial(assign, model, name))

    def field(self, name: str, value: Any, handler: Callable[..., Any]) -> str:
        self.values[name] = value
        return self.action(name, handler)

    def action(self, name: str, handler: Callable[..., Any]) -> str:
        self.handlers[name] = handler
        return name

    def live(self, name: str, tag: str = "div", caller: Any = None, **attributes: str) -> Markup:
        """`{% call ui.live("name") %}`: markup that follows the model. The rest is drawn once."""
        content = self.regions[name] = str(caller())
        extra = "".join(f' {key.replace("_", "-")}="{value}"' for key, value in attributes.items())
        return Markup(f'<{tag} data-live="{name}"{extra}>{content}</{tag}>')

    def fact(self, name: str, value: Any) -> str:
        """Something for the scripts in `browser/` to know."""
        self.facts[name] = value
        return ""

    def pane(self, name: str, figure: Figure) -> int:
        """A HoloViews pane for the figure. Returns the number of its slot."""
        self.figures[name] = figure
        return len(self.figures) - 1

    def guest(self, viewable: Viewable) -> int:
        """A slot for a component that looks after itself. It must follow all the panes."""
        self.guests.append(viewable)
        return len(self.figures) + len(self.guests) - 1

    def wait_for(self, *works: SlowWork[Any] | None) -> list[SlowWork[Any]]:
        """Keep slow work going while this sheet is on show. Returns what is unfinished."""
        left = [work for work in works if work and not work.done]
        self.unfinished += left
        return left
