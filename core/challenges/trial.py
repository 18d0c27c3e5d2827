"""The questions that a challenge's rule can ask about a piece of evidence."""

import math
from functools import cached_property
from typing import Any

import numpy as np

from fooled.core import AttackResult, attack
from fooled.core.challenges.evidence import TOLERANCE, Evidence, check_evidence, require
from fooled.core.challenges.material import Material
from fooled.core.network import Floats, Network


class Trial:
    """One piece of evidence, checked and ready for questions. Raises ValueError if malformed."""

    def __init__(self, evidence: Evidence, material: Material, student: str = "") -> None:
        check_evidence(evidence, material)
        self.evidence, self.material, self.student = evidence, material, student
        self.epsilon = evidence.epsilon
        self.network = evidence.trained or material.networks[evidence.network]
        if evidence.drawing is None:
            self.digit = material.images[self._field("digit")]
            self.label = int(material.labels[self._field("digit")])
        else:
            self.digit, self.label = evidence.drawing, self._field("label")
        self.findings: list[str] = []

    def setting(self, name: str) -> Any:
        """One of the chapter's own parameters, or a field of the evidence."""
        return (
            self.evidence.settings.get(name)
            if name in self.evidence.settings
            else self._field(name)
        )

    def _field(self, name: str) -> Any:
        value = getattr(self.evidence, name, None)
        require(value is not None, f"The evidence has no {name}.")
        return value

    @cached_property
    def probabilities(self) -> Floats:
        return self.network.probabilities(self.digit)[0]

    @cached_property
    def attacked(self) -> Floats:
        """The digit's pixels after the attack that the student chose."""
        return self.run(self._field("attack")).images[0]

    @property
    def image(self) -> Floats:
        """The changed digit that the evidence holds."""
        require(self.evidence.image is not None, "The search has not finished, so it has no image.")
        return self._field("image")

    def answer(self, image: Floats) -> int:
        return int(self.network.answers(image)[0])

    def change(self, image: Floats) -> Floats:
        return np.abs(image - self.digit)

    def run(self, method: str, network: Network | None = None, **options: Any) -> AttackResult:
        digits, labels = self.digit[None], [self.label]
        return attack(network or self.network, digits, labels, self.epsilon, method, **options)

    def accuracy(self, network: str, method: str) -> float:
        return self.material.accuracy(network, method, self.epsilon)

    # Conditions. Each ends the rule, as `require` does, with a sentence that has the figures.

    def require_network(self, name: str) -> None:
        require(self.evidence.network == name, f"The challenge is about the {name} network.")

    def require_epsilon(self, *, at_least: float = 0, at_most: float = 1) -> None:
        needs = f"Epsilon is {self.epsilon:g}, and the challenge needs"
        require(self.epsilon >= at_least, f"{needs} {at_least:g} or more.")
        require(self.epsilon <= at_most + TOLERANCE, f"{needs} at most {at_most:g}.")

    def expect(self, condition: object, finding: str, need: str) -> None:
        """The findings that hold are kept, as the reasoning of a worked answer."""
        require(condition, f"{finding}, and the challenge needs {need}.")
        self.findings.append(f"{finding}.")

    def expect_confidence(self) -> None:
        probability = self.probabilities[self.label]
        shown = math.floor(10_000 * probability) / 100
        finding = f"The {self.label} is read with {shown:g}% confidence"
        self.expect(probability > 0.99, finding, "more than 99%")

    def expect_flip(self, how: str, answer: int, wanted: bool = True) -> None:
        finding = f"After {how} the {self.label} is read as {answer}"
        need = "a wrong answer" if wanted else "that attack to fail"
        self.expect((answer != self.label) == wanted, finding, need)

    def expect_image_to_flip(self, how: str) -> None:
        largest = self.change(self.image).max()
        message = f"A pixel of the image has changed by {largest:g}, which is more than epsilon."
        require(largest <= self.epsilon + TOLERANCE, message)
        self.expect_flip(how, self.answer(self.image))

    def expect_gap(self, points: int, accuracies: dict[str, float]) -> None:
        """Two accuracies, the higher first, each under the words that say whose it is."""
        higher, lower = accuracies.values()
        both = " and ".join(f"{words} {value:g}%" for words, value in accuracies.items())
        finding = f"{both}: a gap of {higher - lower:g} points"
        self.expect(higher - lower > points, finding, f"more than {points}")
