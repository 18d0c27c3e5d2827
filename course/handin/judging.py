"""Judging stored evidence again. The page and the grader both ask here, and trust no tick."""

import hashlib
from enum import StrEnum
from functools import lru_cache
from typing import NamedTuple

from fooled.artifacts.material import load_material
from fooled.core.challenges import Challenge, Evidence, Material
from fooled.course.handin.record import Record


class Status(StrEnum):
    MET = "met"
    NOT_MET = "not met"
    OTHER_NETWORKS = "other networks"


class Judgement(NamedTuple):
    status: Status
    reason: str = ""


def make_record(challenge: Challenge, evidence: Evidence, material: Material) -> Record:
    """What to store of the evidence that has just met a challenge."""
    return Record(challenge.essentials(evidence), fingerprints(material))


def is_current(record: Record, material: Material) -> bool:
    """Whether the record was made on these networks."""
    return record.networks == fingerprints(material)


def judge_record(
    challenge: Challenge, record: Record, material: Material, student: str = ""
) -> Judgement:
    if (missing := challenge.missing(record.evidence, material, student)) is None:
        return Judgement(Status.MET)
    if is_current(record, material):
        return Judgement(Status.NOT_MET, missing)
    reason = "It was made on other networks, and cannot be judged on these."
    return Judgement(Status.OTHER_NETWORKS, reason)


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
