"""The questions that a challenge's rule can ask about a piece of evidence."""

from functools import cached_property
from typing import Any

import numpy as np

from fooled.core import AttackResult, attack
from fooled.core.challenges.evidence import Evidence, check_evidence, require
from fooled.core.challenges.material import Material
from fooled.core.network import Floats, Network


class Trial:
    """One piece of evidence, checked and ready for questions. Raises ValueError if malformed."""

    def __init__(self, evidence: Evidence, material: Material, student: str = "") -> None:
        check_evidence(evidence, material)
        self.evidence, self.material, self.student = evidence, material, student
        self.epsilon = evidence.epsilon
        self.network = material.networks[evidence.network]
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

    def expect(self, condition: object, finding: str, need: str) -> None:
        """Like `require`. The findings that hold are the reasoning of a worked answer."""
        require(condition, f"{finding}, and the challenge needs {need}.")
        self.findings.append(f"{finding}.")

    def require_right_answer(self) -> None:
        """A digit that is already misread needs no attack, so it shows nothing."""
        answer = self.probabilities.argmax()
        require(
            answer == self.label,
            f"The network already reads this {self.label} as {answer}, "
            "and the challenge needs a digit that it reads rightly.",
        )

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
