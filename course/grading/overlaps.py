"""What hand-ins have in common. These are facts for the instructor, and change no mark."""

import hashlib
from collections import defaultdict
from collections.abc import Hashable, Iterator, Sequence
from typing import Any

from fooled.course.chapters.hand_in import plain_name
from fooled.course.handin import HandIn, Record
from fooled.course.handin.record import PICTURES
from fooled.course.loading import Course

# Below these, honest students agree by chance.
LEAST_DIGIT_ANSWERS = 6
LEAST_CHARACTERS = 80


def contents(record: Record) -> Hashable:
    """Equal for records that say the same. `repr` tells 1 from True, as the rules do."""
    plain = (_content(name, value) for name, value in vars(record.evidence).items())
    return *plain, frozenset(record.networks.items())


def _content(name: str, value: Any) -> Hashable:
    if name == "trained" and value is not None:
        return value.shape, hashlib.sha256(b"".join(a.tobytes() for a in value.parameters)).digest()
    return value.tobytes() if name in PICTURES and value is not None else repr(value)


def overlap_notes(
    hand_ins: dict[int, HandIn], files: Sequence[str], course: Course
) -> Iterator[tuple[int, str]]:
    """Rows and their notes. Which of two files came first is unknown, so both get one."""
    # For each trait, the first row that has it under each name.
    holders: dict[Hashable, dict[str, int]] = defaultdict(dict)
    namesakes = defaultdict(list)
    traits = {row: list(_traits(hand_in, course)) for row, hand_in in hand_ins.items()}
    names = {row: plain_name(hand_in.name) for row, hand_in in hand_ins.items()}
    for row, name in names.items():
        namesakes[name].append(row)
        for trait in traits[row]:
            holders[trait].setdefault(name, row)
    for row, name in names.items():
        if len(rows := namesakes[name]) > 1:
            other = _naming(files[rows[rows[0] == row]], len(rows) - 1)
            yield row, f"Same name as {other}: a resubmission, or a namesake."
        shared: dict[str, str] = {}
        for trait in traits[row]:
            if len(group := holders[trait]) > 1:
                other_row = next(held for holder, held in group.items() if holder != name)
                shared.setdefault(trait[0], _naming(files[other_row], len(group) - 1))
        for other in dict.fromkeys(shared.values()):
            kinds = " and ".join(kind for kind in shared if shared[kind] == other)
            yield row, f"Same {kinds} as {other}."


def _naming(file: str, count: int) -> str:
    return file if count == 1 else f"{file} and {count - 1:,} more"


def _traits(hand_in: HandIn, course: Course) -> Iterator[tuple[str, Hashable]]:
    """What two students who work alone are unlikely to share."""
    answers = frozenset(
        (key, contents(record))
        for key, record in hand_in.records.items()
        if course.challenges[key].on_digit and not course.challenges[key].on_name
    )
    if len(answers) >= LEAST_DIGIT_ANSWERS:
        yield "answers", answers
    for record in hand_in.records.values():
        if record.evidence.drawing is not None:
            yield "drawing", record.evidence.drawing.tobytes()
    for text in hand_in.explanations.values():
        if len(words := " ".join(text.split())) >= LEAST_CHARACTERS:
            yield "explanation", words
