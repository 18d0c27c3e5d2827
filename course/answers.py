"""Worked answers, found by trying settings that the page can reach until the rule says yes."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import fields
from itertools import product
from typing import Any, NamedTuple
from urllib.parse import urlencode

from fooled.core.challenges import Challenge, Evidence, Material, Trial
from fooled.course.loading import Course, load_course

STUDENT = "Student"
# What a link sets where the answer's plan is silent.
DEFAULTS: dict[str, Any] = {"network": "standard", "attack": "fgsm", "epsilon": 0.1, "digit": 0}
FIELDS = {field.name for field in fields(Evidence)}


class Worked(NamedTuple):
    """`settings` go by their names in a link."""

    settings: dict[str, Any]
    evidence: Evidence
    reasoning: str

    @property
    def in_words(self) -> str:
        settings = self.settings.items()
        return ", ".join(f"{name} {value}" for name, value in settings if name != "chapter")

    @property
    def link(self) -> str:
        return f"?{urlencode(self.settings)}"


def answers_to(
    challenge: Challenge, material: Material, student: str = STUDENT
) -> Iterator[Worked]:
    """All the answers in the challenge's plan, plainest first."""
    if (answer := challenge.answer) is None:
        return
    for values in product(*answer.plan.values()):
        settings = DEFAULTS | dict(zip(answer.plan, values, strict=True))
        with suppress(ValueError):
            own = challenge.own_settings(settings)
            evidence = Evidence(
                **{name: settings[name] for name in settings.keys() & FIELDS - own.keys()},
                settings={name: settings[name] for name in settings.keys() - FIELDS | own.keys()},
            )
            evidence = answer.finish(Trial(evidence, material, student))
            trial = challenge.passed(evidence, material, student)
            if evidence.digit != settings["digit"]:  # An upload or the student's name chooses it.
                del settings["digit"]
            settings = {"chapter": challenge.chapter, **settings}
            yield Worked(settings, trial.evidence, " ".join(trial.findings))


def find_answers(course: Course | None = None, student: str = STUDENT) -> dict[str, Worked]:
    """The first answer to each challenge. One that has none is left out."""
    course = course or load_course()
    challenges = course.challenges.items()
    firsts = {key: next(answers_to(c, course.material, student), None) for key, c in challenges}
    return {key: worked for key, worked in firsts.items() if worked}
