"""A challenge: its words beside the rule that judges it, on the page and in grading alike."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

from fooled.core.challenges.evidence import Evidence, Settings, require
from fooled.core.challenges.material import Material
from fooled.core.challenges.trial import Trial

# A rule misses by a failed `require`, or by returning False.
Rule = Callable[[Trial], bool | None]


class Answer:
    """How to search for a worked answer: the values to try for each setting of a link.

    The last setting varies fastest. `finish` adds what the page would add to those settings, such
    as the image that a search finds. `by_hand` says what is left to do once the link is open.
    """

    def __init__(
        self,
        finish: Callable[[Trial], Evidence] = lambda trial: trial.evidence,
        by_hand: str = "",
        **plan: Sequence[Any],
    ) -> None:
        self.finish, self.by_hand, self.plan = finish, by_hand, plan


@dataclass(frozen=True, eq=False)
class Challenge:
    """`key` reads `chapter/name`. It is stored in progress and hand-ins, so it never changes."""

    key: str
    title: str
    rule: Rule
    task: str
    hint: str = ""
    answer: Answer | None = None
    # Whether the rule reads the digit, the changed image, the student's name, and their network.
    on_digit: bool = True
    on_image: bool = False
    on_name: bool = False
    on_trained: bool = False
    # Whether the move itself is the feat, so that the page need not wait to be asked.
    automatic: bool = False
    # The attacks that the student must have looked at on the page.
    compares: tuple[str, ...] = ()
    # Picks out the chapter's own settings, and raises ValueError if one is out of bounds.
    own_settings: Callable[[Settings], Mapping[str, Any]] = lambda _: {}

    @property
    def chapter(self) -> str:
        return self.key.partition("/")[0]

    def passed(self, evidence: Evidence, material: Material, student: str = "") -> Trial:
        """The trial that the evidence has passed. Raises ValueError saying what is missing."""
        require(evidence.trained or not self.on_trained, "Train a network first.")
        trial = Trial(self.essentials(evidence), material, student)
        if self.on_digit:
            # A digit that is already misread needs no attack, so it shows nothing.
            answer = trial.probabilities.argmax()
            misread = f"The network already reads this {trial.label} as {answer}"
            require(answer == trial.label, f"{misread}. Take a digit that it reads rightly.")
        outcome = self.rule(trial)
        require(outcome is None or outcome, "These settings do not meet the challenge.")
        return trial

    def missing(self, evidence: Evidence, material: Material, student: str = "") -> str | None:
        """None if the evidence meets the challenge, or else a sentence for the student."""
        try:
            self.passed(evidence, material, student)
        except ValueError as error:
            return str(error)
        return None

    def met_by(self, evidence: Evidence, material: Material, student: str = "") -> bool:
        return self.missing(evidence, material, student) is None

    def essentials(self, evidence: Evidence) -> Evidence:
        """The evidence without what this challenge does not look at."""
        if not self.on_digit:
            evidence = replace(evidence, digit=0, drawing=None, label=None)
        return replace(
            evidence,
            image=evidence.image if self.on_image else None,
            trained=evidence.trained if self.on_trained else None,
            settings=self.own_settings(evidence.settings),
        )


def challenge(name: str, title: str, *, task: str, **details: Any) -> Callable[[Rule], Challenge]:
    """Make a rule into a challenge. The course puts the chapter's key in front of `name`."""
    return lambda rule: Challenge(name, title, rule, task, **details)
