"""Judging stored evidence again. The page and the grader both ask here, and trust no tick."""

from enum import StrEnum
from typing import NamedTuple

from fooled.artifacts.material import load_material
from fooled.core.challenges import Challenge, Evidence, Material
from fooled.course.fingerprints import fingerprint
from fooled.course.handin.record import Record

# Rules read these networks' curves. Any other is named only by the evidence that uses it.
ALWAYS_NAMED = ("standard", "adversarial", "certified")


class Status(StrEnum):
    MET = "met"
    NOT_MET = "not met"
    OTHER_NETWORKS = "other networks"


class Judgement(NamedTuple):
    status: Status
    reason: str = ""


def make_record(challenge: Challenge, evidence: Evidence, material: Material) -> Record:
    """What to store of the evidence that has just met a challenge."""
    used = [name for name in material.networks if name in (evidence.network, evidence.source)]
    networks = {name: fingerprint(material, name) for name in (*ALWAYS_NAMED, *used)}
    return Record(challenge.essentials(evidence), networks)


def is_current(record: Record, material: Material) -> bool:
    """Whether the record names only networks that are here, unchanged."""
    return all(
        name in material.networks and fingerprint(material, name) == stored
        for name, stored in record.networks.items()
    )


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
    """The fingerprints that every record and hand-in names."""
    return {name: fingerprint(load_material(), name) for name in ALWAYS_NAMED}
