"""What our chapters and an instructor's are made from."""

from typing import Any

import param
from panel.viewable import Viewable

from fooled.core.challenges import Challenge, Evidence
from fooled.course import Outline
from fooled.dashboard.model.base import Model
from fooled.dashboard.model.links import KINDS
from fooled.dashboard.notebook import NotebookViewer
from fooled.dashboard.views import controls
from fooled.dashboard.views.maths import Maths
from fooled.dashboard.views.view import or_new


class Chapter(Model, NotebookViewer):
    """Declare parameters, and return from `__panel__` what goes between controls and challenges.

    Numbers, selectors and booleans go into the link and the evidence, unless their precedence
    is negative.
    """

    title = ""
    question = ""
    # The opening and closing words, in Markdown.
    lead = ""
    takeaway = ""
    maths: Maths | None = None

    lab: Any = param.Parameter()

    def __init__(self, lab: Any = None, outline: Outline | None = None, **params: Any) -> None:
        super().__init__(lab=or_new(lab), **params)
        self.outline = outline or Outline("", self.title, self.question)
        # The networks and attacks that have been on show, for challenges that compare attacks.
        self.looked_at: set[tuple[str, str]] = set()

    def controls(self) -> list[Viewable]:
        """What stays in reach at the top of the page."""
        return controls.usual(self.lab)

    def after(self) -> list[Viewable]:
        """What follows the challenges."""
        return []

    @property
    def settings(self) -> dict[str, Any]:
        return {
            name: getattr(self, name)
            for name, parameter in self.param.objects(instance=False).items()
            if isinstance(parameter, KINDS) and not isinstance(parameter, param.Event)
            if (parameter.precedence or 0) >= 0
        }

    def evidence(self) -> Evidence:
        """The present view, as a challenge's rule and a grader see it."""
        return self.lab.evidence(attack=self.lab.attack, settings=self.settings)

    def missing(self, challenge: Challenge) -> str | None:
        """Why the page would not count this view, where it knows more than the rule does."""
        return None
