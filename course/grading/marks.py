"""Finding again, in a new grading, the answer that each typed mark belongs to."""

import hashlib
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple

from fooled.course.chapters.hand_in import plain_name
from fooled.course.grading.grades import Grade, Homework, Mark

CHANGED = "The answer has changed since it was marked."
DISAGREED = "Another workbook gave it"


class Key(NamedTuple):
    """An answer's chapter, and hashes of whose it is and what it says. No spreadsheet alters it."""

    chapter: str
    id: str
    name: str
    file: str
    within: str
    text: str

    @classmethod
    def of(cls, grade: Grade, chapter: str) -> "Key":
        owner = grade.student.id if grade.student else ""
        text = grade.explanations.get(chapter, "")
        parts = owner, plain_name(grade.name), grade.file, grade.within, text
        return cls(chapter, *map(short_hash, parts))


def short_hash(text: str) -> str:
    return text and hashlib.sha256(text.encode(errors="replace")).hexdigest()[:8]


class Typed(NamedTuple):
    """A marked row of a workbook. `cells` are its name, id, file and answer, as they stood."""

    key: Key
    mark: Mark
    cells: tuple[object, ...]


# What a mark and an answer must share, from the surest sign to the weakest.
SIGNS: tuple[Callable[[Key], object], ...] = (
    lambda key: key.id,
    lambda key: (key.name, key.file, key.text),
    lambda key: key.within and (key.name, key.within, key.text),
    lambda key: key.text and (key.name, key.text),
    lambda key: (key.name, key.file),
)


def add_marks(
    grades: Sequence[Grade], homework: Homework, workbooks: Iterable[list[Typed]]
) -> list[Typed]:
    """Gives the grades their marks, and returns those that fit no answer. Later workbooks win."""
    answers = [
        (Key.of(grade, chapter.key), grade)
        for grade in grades
        if grade.counts
        for chapter in homework.questions
    ]
    left_over: dict[Key, Typed] = {}
    for waiting in workbooks:
        taken: set[int] = set()
        for sign in SIGNS:
            free = defaultdict(list)
            for number, (key, _) in enumerate(answers):
                if number not in taken and sign(key):
                    free[key.chapter, sign(key)].append(number)
            unplaced = []
            for typed in waiting:
                fitting = [
                    number
                    for number in free[typed.key.chapter, sign(typed.key)]
                    if number not in taken and not _two_students(typed.key, answers[number][0])
                ]
                if len(fitting) == 1:
                    taken.update(fitting)
                    _give(typed, *answers[fitting[0]])
                else:
                    unplaced.append(typed)
            waiting = unplaced
        left_over |= {typed.key: typed for typed in waiting}
    return list(left_over.values())


def _two_students(first: Key, second: Key) -> bool:
    return bool(first.id and second.id and first.id != second.id)


def _give(typed: Typed, key: Key, grade: Grade) -> None:
    """An empty cell erases nothing, so that several markers can each fill in a copy."""
    old, new = grade.marks.get(key.chapter, Mark()), typed.mark
    points = old.points if new.points is None else new.points
    comment, notes = new.comment or old.comment, [new.note]
    if typed.key.text != key.text and CHANGED not in new.note:
        notes.append(CHANGED)
    if old.points not in (None, points):
        notes.append(f"{DISAGREED} {old.points:g}.")
    if old.comment not in comment:
        notes.append(f"An earlier comment was: {old.comment}")
    grade.marks[key.chapter] = Mark(points, comment, " ".join(filter(None, notes)))
