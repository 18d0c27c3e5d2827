"""The last chapter: a personal challenge, the student's own words, and the file to hand in."""

import param

from fooled.core import AttackResult, attack
from fooled.core.challenges import Evidence
from fooled.core.network import Floats
from fooled.course import handin
from fooled.course.chapters import personal
from fooled.dashboard.chapters.chapter import Chapter
from fooled.dashboard.figures.figure import Figure
from fooled.dashboard.figures.tiles import attack_tiles
from fooled.dashboard.model.derived import derived
from fooled.dashboard.sheet.clerk import Download


class HandIn(Chapter):
    key = "hand-in"
    linked = ("method",)
    limits = handin

    method: param.Selector[str] = param.Selector(
        default="fgsm", objects=["fgsm", "pgd", "strongest"], label="Attack"
    )
    loaded = param.String("", doc="What came of loading a hand-in.")

    @derived("lab.progress.student")
    def number(self) -> int:
        return personal.personal_digit(self.lab.progress.student, self.lab.material)

    @property
    def label(self) -> int:
        return int(self.lab.material.labels[self.number])

    @property
    def pixels(self) -> Floats:
        return self.lab.material.images[self.number]

    @derived("number", "method", "lab.epsilon")
    def result(self) -> AttackResult:
        network = self.lab.networks[personal.NETWORK]
        return attack(network, self.pixels[None], [self.label], self.lab.epsilon, self.method)

    def chances(self) -> Floats:
        """The probabilities before and after."""
        return self.lab.networks[personal.NETWORK].probabilities([self.pixels, *self.result.images])

    def figure(self) -> Figure:
        return attack_tiles(self.pixels, self.result.images)

    def evidence(self) -> Evidence:
        return Evidence(
            personal.NETWORK, self.lab.epsilon, self.number, image=self.result.images[0]
        )

    def download(self) -> Download:
        progress = self.lab.progress
        return Download(handin.file_name(progress.student), progress.hand_in(), "application/json")

    def load(self, content: bytes) -> None:
        self.loaded = ""
        held, failed = self.lab.progress.add_hand_in(content)
        self.loaded = f"Loaded {held} complete challenge{'s' * (held != 1)}."
        if failed:
            self.loaded += f" Left out: {failed}, with damaged or insufficient evidence."

    def reset(self) -> None:
        self.loaded = ""
        self.lab.progress.forget()
