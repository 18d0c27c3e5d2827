"""Judging stored evidence again. The page and the grader both ask here, and trust no tick."""

import hashlib
from enum import StrEnum
from functools import lru_cache
from typing import NamedTuple

from fooled.artifacts.material import load_material
from fooled.core.challenges import Material
from fooled.course import CHALLENGES
from fooled.course.handin.record import Record


class Status(StrEnum):
    MET = "met"
    NOT_MET = "not met"
    OTHER_NETWORKS = "other networks"


class Judgement(NamedTuple):
    status: Status
    reason: str


MET = Judgement(Status.MET, "The evidence meets the challenge.")


def judge_record(key: str, record: Record, material: Material, student: str = "") -> Judgement:
    """Whether the record meets challenge `key`. Malformed evidence gets a reason, not an error."""
    try:
        if key not in CHALLENGES:
            raise ValueError("This release has no such challenge.")
        if CHALLENGES[key].met_by(record.evidence, material, student):
            return MET
        reason = "The evidence does not meet the challenge."
    except ValueError as error:
        reason = str(error)
    if record.networks != fingerprints(material):
        reason = "It was made on other networks, and cannot be judged on these."
        return Judgement(Status.OTHER_NETWORKS, reason)
    return Judgement(Status.NOT_MET, reason)


def current_networks() -> dict[str, str]:
    """A short fingerprint of each shipped network."""
    return fingerprints(load_material())


def fingerprints(material: Material) -> dict[str, str]:
    return {name: _fingerprint(material, name) for name in material.networks}


@lru_cache(maxsize=16)
def _fingerprint(material: Material, name: str) -> str:
    """Of the weights, not of their file, whose bytes depend on the library that compressed it.

    The curves count too: challenges read them, so with other curves right work could fail.
    """
    weights = [array.astype("<f4") for layer in material.networks[name].layers for array in layer]
    curves = [flags for _, flags in sorted(material.right[name].items())]
    return hashlib.sha256(b"".join(array.tobytes() for array in weights + curves)).hexdigest()[:12]
