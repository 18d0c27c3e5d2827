"""The file that a student hands in. docs/grading.md describes its format."""

import json
import unicodedata
from dataclasses import dataclass, field
from typing import Any

from fooled.core.challenges import require
from fooled.course.handin.judging import current_networks
from fooled.course.handin.record import (
    VERSION,
    Record,
    check_networks,
    check_version,
    pack_evidence,
    unpack_record,
)
from fooled.course.loading import Course, load_course

FORMAT = "fooled hand-in"
MOST_BYTES = 2_000_000
MOST_ENTRIES = 200
# In characters.
MOST_NAME = 200
MOST_EXPLANATION = 2_000


class ForeignFileError(ValueError):
    """The file was never a hand-in, as opposed to a damaged one."""

    status = "foreign"


@dataclass(frozen=True, eq=False)
class HandIn:
    """`records` by challenge, `explanations` by chapter, and why any part is `unreadable`."""

    name: str
    records: dict[str, Record] = field(default_factory=dict)
    explanations: dict[str, str] = field(default_factory=dict)
    unreadable: dict[str, str] = field(default_factory=dict)
    # The key of the course that a file names.
    course: str = ""


def file_name(name: str) -> str:
    """A file name that every system accepts, in the student's own script."""
    letters = (c if unicodedata.category(c)[0] in "LMN" else " " for c in name[:50])
    return "-".join(["fooled", *"".join(letters).split()]) + ".json"


def write_hand_in(hand_in: HandIn, course: Course | None = None) -> bytes:
    """Raises ValueError if the name is missing, or it or an explanation is too long."""
    course, networks = course or load_course(), current_networks()
    challenges = {
        key: pack_evidence(record.evidence)
        | ({} if record.networks == networks else {"networks": record.networks})
        for key, record in hand_in.records.items()
    }
    stored = {
        "format": FORMAT,
        "version": VERSION,
        **({"course": course.key} if course.key else {}),
        "networks": networks,
        "name": _check_name(hand_in.name),
        "explanations": {
            chapter: _check_explanation(text)
            for chapter, text in hand_in.explanations.items()
            if text.strip()
        },
        "challenges": challenges,
    }
    # ASCII throughout, so that no editor or course system can garble a name.
    return f"{json.dumps(stored, indent=1)}\n".encode("ascii")


def read_hand_in(content: bytes, course: Course | None = None) -> HandIn:
    """Raises ValueError naming the cause. A damaged record or explanation spoils only itself."""
    course, stored = course or load_course(), _parse(content)
    check_version(stored.get("version"), "hand-in")
    networks = check_networks(stored.get("networks"), "hand-in")
    hand_in = HandIn(_check_name(stored.get("name")), course=str(stored.get("course", "")))
    for key, value in _section(stored, "challenges").items():
        try:
            require(key in course.challenges, "This course has no such challenge.")
            hand_in.records[key] = unpack_record(value, networks)
        except ValueError as error:
            hand_in.unreadable[key] = str(error)
    for chapter, text in _section(stored, "explanations").items():
        try:
            require(chapter in course.chapters, "This course has no such chapter.")
            hand_in.explanations[chapter] = _check_explanation(text)
        except ValueError as error:
            hand_in.unreadable[chapter] = str(error)
    return hand_in


def _parse(content: bytes) -> dict[str, Any]:
    if not content.strip():
        raise ValueError("The file is empty.")
    if len(content) > MOST_BYTES:
        raise ForeignFileError(f"The file is over {MOST_BYTES:,} bytes, too large for a hand-in.")
    try:
        stored = json.loads(content)
    except (ValueError, RecursionError):
        if FORMAT.encode() in content:
            raise ValueError("The hand-in is damaged or cut short.") from None
        stored = None
    if not isinstance(stored, dict) or stored.get("format") != FORMAT:
        raise ForeignFileError("The file is not a hand-in from Fooled.")
    return stored


def _section(stored: dict[str, Any], name: str) -> dict[str, Any]:
    if not isinstance(stored.get(name), dict):
        raise ValueError(f"The hand-in is damaged: it has no {name}.")
    if len(stored[name]) > MOST_ENTRIES:
        raise ValueError(f"The hand-in is damaged: it has over {MOST_ENTRIES} {name}.")
    return stored[name]


def _check_name(name: object) -> str:
    if not isinstance(name, str) or not name.strip():
        raise ValueError("A hand-in needs the student's name.")
    if len(name) > MOST_NAME:
        raise ValueError(f"A name can have at most {MOST_NAME} characters.")
    return name.strip()


def _check_explanation(text: object) -> str:
    if not isinstance(text, str) or len(text) > MOST_EXPLANATION:
        raise ValueError(f"An explanation must be text of at most {MOST_EXPLANATION:,} characters.")
    return text
