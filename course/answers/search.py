"""Trying settings that the page's controls can reach, until the challenge's own rule says yes."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import product
from typing import Any

import numpy as np

from fooled.artifacts.material import load_material
from fooled.core.attacks.run import attack
from fooled.core.challenges import Evidence, Material
from fooled.core.challenges.evidence import FACTORS, Trial
from fooled.core.network import Floats
from fooled.course import CHALLENGES
from fooled.course.chapters.personal import NETWORK, personal_digit

STUDENT = "Student"

# The values to try for each control. The last control varies fastest.
Plan = dict[str, Sequence[Any]]


def find_answers(
    material: Material | None = None, student: str = STUDENT, keys: Iterable[str] = CHALLENGES
) -> dict[str, Evidence]:
    """The first answer found to each challenge. One that has none is left out."""
    material = material or load_material()
    firsts = {key: next(answers_to(key, material, student), None) for key in keys}
    return {key: evidence for key, evidence in firsts.items() if evidence is not None}


def answers_to(
    key: str, material: Material, student: str = STUDENT, seed: int | None = None
) -> Iterator[Evidence]:
    """All the answers in the challenge's plan: plainest first, or in the order of a `seed`."""
    plan = _plans(material, student)[key]
    for settings in _in_order(plan) if seed is None else _shuffled(plan, seed):
        evidence = _as_on_the_page(key, Evidence(**settings), material)
        if evidence is not None and CHALLENGES[key].met_by(evidence, material, student):
            yield evidence


def _plans(material: Material, student: str) -> dict[str, Plan]:
    """Where a student who follows each task and its hint would look."""
    stops = material.epsilons.tolist()
    digits, classes = range(len(material.images)), range(10)
    # Long searches go to the curve digits, of which the cache knows which can be flipped.
    known = range(len(material.curve_digits[1]))
    standard: Plan = {"network": ["standard"]}
    adversarial: Plan = {"network": ["adversarial"]}
    certified: Plan = {"network": ["certified"]}

    def between(low: float, high: float) -> list[float]:
        """Round numbers come first."""
        inside = [stop for stop in stops if low <= stop <= high]
        return sorted(inside, key=lambda stop: (round(stop * 200) % 10 != 0, -stop))

    any_stop = between(0.005, 0.3)
    small, middling = between(0.005, 0.1), between(0.05, 0.15)
    flip = standard | {"epsilon": small, "digit": digits, "attack": ["fgsm", "pgd"]}
    walk: Plan = {"steps": [10, 20, 30], "step_share": [0.25, 0.1, 0.2], "digit": digits}
    leap: Plan = {"steps": [10, 20, 30], "step_share": [1.0, 0.75, 0.9], "digit": digits}
    aimed: Plan = {"digit": digits, "target": classes}
    masked = standard | {"factor": FACTORS[::-1]}
    theirs: Plan = {"network": [NETWORK], "digit": [personal_digit(student, material)]}
    return {
        "lesson/flip": flip,
        "lesson/direction": standard | {"epsilon": any_stop},
        "lesson/defence": adversarial | {"epsilon": any_stop},
        "lesson/steps": adversarial | {"epsilon": any_stop},
        "own-digit/flip": flip,
        "own-digit/hold": adversarial
        | {"epsilon": [0.1, 0.15], "attack": ["pgd"], "digit": digits},
        "own-digit/paint": standard | {"epsilon": [0.3], **aimed},
        "inside/crossing": standard | {"epsilon": small, **walk, "step": range(2, 11)},
        "inside/small-steps": adversarial | {**walk, "epsilon": middling, "step": [10]},
        "inside/overshoot": adversarial | {"epsilon": between(0.2, 0.3), **leap, "step": range(11)},
        "choose-the-lie/cheap": standard | {"epsilon": [0.05], **aimed},
        "choose-the-lie/defended": adversarial | {"epsilon": [0.15], **aimed},
        "choose-the-lie/pixels": standard | {"epsilon": [0.1], **aimed},
        "no-gradient/transfer": standard
        | {"epsilon": middling, "source": ["adversarial", "certified"], "digit": digits},
        "no-gradient/scores": adversarial
        | {"epsilon": between(0.1, 0.15), "source": ["standard"], "digit": known},
        "no-gradient/asking": standard
        | {"epsilon": small, "source": ["certified", "adversarial"], "digit": known},
        "false-security/pose": masked | {"epsilon": between(0.1, 0.3)},
        "false-security/unmask": masked
        | {"factor": FACTORS[-2:], "epsilon": small, "attack": ["pgd"], "digit": known},
        "false-security/noise": masked | {"epsilon": any_stop},
        "proof/prove": certified | {"epsilon": between(0.12, 0.15), "digit": digits},
        "proof/open": adversarial | {"epsilon": middling, "digit": digits},
        "proof/overrated": certified | {"epsilon": between(0.05, 0.3)},
        # No attack named means `strongest`.
        "hand-in/personal": theirs | {"attack": ["fgsm", "pgd", None], "epsilon": stops},
    }


def _in_order(plan: Plan) -> Iterator[dict[str, Any]]:
    return (dict(zip(plan, values, strict=True)) for values in product(*plan.values()))


def _shuffled(plan: Plan, seed: int) -> Iterator[dict[str, Any]]:
    shape = tuple(map(len, plan.values()))
    for number in np.random.default_rng(seed).permutation(np.prod(shape)):
        places = zip(plan.items(), np.unravel_index(number, shape), strict=True)
        yield {name: values[place] for (name, values), place in places}


def _as_on_the_page(key: str, evidence: Evidence, material: Material) -> Evidence | None:
    """The settings with the pictures that the page would add, or None if they are hopeless."""
    challenge = CHALLENGES[key]
    if evidence.digit is None:
        return replace(evidence, digit=0)
    trial = Trial(evidence, material)
    if not trial.read_rightly or evidence.target == trial.label:
        return None
    if challenge.on_image:
        if not _worth_searching(key, trial):
            return None
        evidence = replace(evidence, image=_image(challenge.chapter, trial))
    if challenge.chapter == "own-digit":
        # A test digit stands in for the student's handwriting.
        evidence = replace(evidence, digit=None, drawing=trial.digit, label=trial.label)
    return evidence


def _worth_searching(key: str, trial: Trial) -> bool:
    """Failed searches are the slow ones, so spare those that the cache or a glance rules out."""
    if key == "own-digit/paint":
        return True
    if key == "choose-the-lie/pixels":
        return bool(trial.chances.argsort()[-2] == trial.setting("target"))
    stop = trial.material.stop_for("attacked", trial.epsilon)
    return not trial.material.right[trial.evidence.network]["attacked"][stop, trial.evidence.digit]


def _image(chapter: str, trial: Trial) -> Floats:
    if chapter == "own-digit":
        return _painted(trial)
    if chapter == "choose-the-lie":
        unlimited = trial.network, trial.digit[None], [trial.label], 1.0
        return attack(*unlimited, "sparse", target=trial.setting("target")).images[0]
    method = "square" if chapter == "no-gradient" else trial.evidence.attack or "strongest"
    return trial.run(method).images[0]


def _painted(trial: Trial) -> Floats:
    """Without any gradient: lighter where the target class usually has ink, darker elsewhere."""
    material = trial.material
    inked = material.images[material.labels == trial.setting("target")].mean(axis=0) > 0.3
    return (trial.digit + np.where(inked, 1, -1).astype(np.float32) * trial.epsilon).clip(0, 1)
