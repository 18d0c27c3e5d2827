"""A personal challenge, the student's own words, and the file to hand in."""

from html import escape

import panel as pn
import param
from panel.viewable import Viewable

from fooled.core import attack
from fooled.core.challenges import Evidence
from fooled.course import Outline, handin
from fooled.course.chapters.hand_in import NETWORK, personal_digit
from fooled.dashboard.chapters.chapter import Chapter
from fooled.dashboard.components.storage import StoredText
from fooled.dashboard.model.base import cached
from fooled.dashboard.model.drawing import Digit
from fooled.dashboard.views import controls
from fooled.dashboard.views.chapter_page import explanation
from fooled.dashboard.views.digits import Attacked, attacked_digit
from fooled.dashboard.views.hand_in_file import HandInFile
from fooled.dashboard.views.layout import Box, html, message


class HandIn(Chapter):
    lead = """
    One challenge is yours alone: your name picks a digit, and you hunt for the smallest budget that
    makes the adversarial network misread it. Then download your hand-in. It holds your name, your
    explanations, and the settings and pictures with which you met each challenge.
    """

    method: param.Selector[str] = param.Selector(
        objects=["fgsm", "pgd", "strongest"], label="Attack"
    )

    def controls(self) -> list[Viewable]:
        name = StoredText(
            self.lab.progress,
            entry="student",
            label="Your name, as your instructor knows it",
            most_characters=handin.MOST_NAME,
            css_classes=["name"],
        )
        return [name, controls.choice(self.lab, self.param.method), controls.epsilon(self.lab)]

    def __panel__(self) -> Box:
        personal = Box(attacked_digit(self.attacked), message(self._whose))
        return Box(personal, HandInFile(progress=self.lab.progress), css="columns")

    def after(self) -> list[Viewable]:
        rows = [self._summary(o) for o in self.lab.course.chapters.values() if o.question]
        return [Box(html("<h2>What you will hand in</h2>"), *rows, css="section summary")]

    def evidence(self) -> Evidence:
        return Evidence(NETWORK, self.lab.epsilon, self.number(), image=self.attacked().image)

    @param.depends("lab.progress.student")
    def number(self) -> int:
        return personal_digit(self.lab.progress.student, self.lab.material)

    @cached("lab.progress.student", "method", "lab.epsilon")
    def attacked(self) -> Attacked:
        lab, network, rows = self.lab, self.lab.named(NETWORK), [self.number()]
        images, labels = lab.material.images[rows], lab.material.labels[rows]
        image = attack(network, images, labels, lab.epsilon, self.method).images[0]
        return Attacked.on(network, Digit(images[0], int(labels[0])), image)

    @param.depends("lab.progress.student")
    def _whose(self) -> str:
        if self.lab.progress.student.strip():
            return f"Your name picks test digit {self.number()}."
        return "This digit is a stand-in. Type your name to get your own."

    def _summary(self, outline: Outline) -> Box:
        progress = self.lab.progress

        def heading(_completed: set[str]) -> str:
            met = f"Challenges met: {progress.count(outline.key)} / {len(outline.challenges)}"
            return f'<h3>{escape(outline.title)}</h3><p class="aside">{met}</p>'

        left = html(pn.bind(heading, progress.param.completed))
        return Box(left, explanation(progress, outline), css="columns narrow-first")
