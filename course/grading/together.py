"""Judging many records at once, by the challenges' own rules.

An attack on one digit is mostly overhead. So each rule runs until it asks for an attack, the
attacks that agree in their settings run as one batch, and the rules that waited start again.
"""

from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from typing import Any, NamedTuple

import numpy as np

from fooled.artifacts.material import load_material
from fooled.core.attacks.run import AttackResult, attack
from fooled.core.challenges.evidence import Trial
from fooled.core.inputs import chunks
from fooled.core.network import Network
from fooled.core.proofs import proved
from fooled.course import CHALLENGES
from fooled.course.handin import Judgement, Record, judge_record
from fooled.course.handin.judging import MET

PROOF = "proof"


class Case(NamedTuple):
    key: str
    record: Record
    student: str


class Batch(NamedTuple):
    """What attacks, or proofs, must share to run together."""

    network: Network
    epsilon: float
    method: str
    aimed: bool = False
    options: tuple[tuple[str, Any], ...] = ()


class WaitingError(Exception):
    """A rule asked for an attack or a proof that has not run yet."""


class WaitingTrial(Trial):
    def __init__(self, case: Case) -> None:
        super().__init__(case.record.evidence, load_material(), case.student)
        self.challenge = CHALLENGES[case.key]
        self.results: dict[tuple[Batch, int | None], Any] = {}

    def run(self, method: str, network: Network | None = None, **options: Any) -> AttackResult:
        target = options.pop("target", None)
        aimed = target is not None
        batch = Batch(network or self.network, self.epsilon, method, aimed, (*options.items(),))
        return self._result(batch, target)

    def proved(self) -> bool:
        return self._result(Batch(self.network, self.epsilon, PROOF), None)

    def _result(self, batch: Batch, target: int | None) -> Any:
        if (batch, target) not in self.results:
            raise WaitingError(batch, target)
        return self.results[batch, target]


def judge_together(cases: list[Case]) -> list[Judgement]:
    """`judge_record` for each case."""
    trials = {}
    for number, case in enumerate(cases):
        with suppress(ValueError):
            trials[number] = WaitingTrial(case)
    met = _met(list(trials.values()))
    # A batch rounds differently, so nobody is refused before being judged alone, as on the page.
    return [
        MET if trials.get(number) in met else judge_record(key, record, load_material(), student)
        for number, (key, record, student) in enumerate(cases)
    ]


def _met(trials: list[WaitingTrial]) -> set[WaitingTrial]:
    met = set()
    while trials:
        waiting = defaultdict(list)
        for trial in trials:
            try:
                if trial.challenge.met_in(trial):
                    met.add(trial)
            except WaitingError as wait:
                batch, target = wait.args
                waiting[batch].append((trial, target))
            except ValueError:
                continue
        trials = []
        for batch, members in waiting.items():
            with suppress(ValueError):
                for (trial, target), result in zip(members, _run(batch, members), strict=True):
                    trial.results[batch, target] = result
                    trials.append(trial)
    return met


def _run(batch: Batch, members: list[tuple[WaitingTrial, int | None]]) -> Iterator[Any]:
    """Each member's result, in the form that it would have had alone."""
    digits = np.stack([trial.digit for trial, _ in members])
    labels = [trial.label for trial, _ in members]
    if batch.method == PROOF:
        yield from proved(batch.network, digits, labels, batch.epsilon).tolist()
        return
    options = dict(batch.options, target=[t for _, t in members] if batch.aimed else None)
    result = attack(batch.network, digits, labels, batch.epsilon, batch.method, **options)
    for own in chunks(len(members), 1):
        path = None if result.path is None else result.path[:, own]
        yield AttackResult(result.images[own], result.answers[own], result.fooled[own], path)
