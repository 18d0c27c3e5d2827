"""A row of the report: one file, or one student who sent none."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from fooled.course.chapters.hand_in import plain_name
from fooled.course.gradebooks import Roster, Student
from fooled.course.gradebooks.matching import Matching
from fooled.course.grading.collecting import Submission
from fooled.course.handin import Judgement, Status
from fooled.course.loading import Course
from fooled.course.outline import Outline


class Mark(NamedTuple):
    """What a marker typed beside an explanation, and a note to the marker."""

    points: float | None = None
    comment: str = ""
    note: str = ""


@dataclass
class Grade:
    """A file that was not graded has no `judgements`. `name` is the one typed into the hand-in."""

    file: str
    status: str
    name: str = ""
    judgements: dict[str, Judgement] | None = None
    explanations: dict[str, str] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)
    student: Student | None = None
    marks: dict[str, Mark] = field(default_factory=dict)
    # The path within its zip or folder, which stays the same when more are graded beside it.
    within: str = ""
    # Whether the points may be too low through no fault of the student's.
    held_back: bool = False

    @property
    def called(self) -> str:
        return self.student.name if self.student else self.name

    @property
    def counts(self) -> bool:
        return self.judgements is not None and self.status != "superseded"

    def keys(self, status: Status) -> list[str]:
        return [key for key, one in (self.judgements or {}).items() if one.status == status]

    def count(self, status: Status) -> int:
        return len(self.keys(status))

    def points(self, course: Course) -> float:
        typed = sum(mark.points or 0 for mark in self.marks.values())
        return round(sum(map(course.worth, self.keys(Status.MET))) + typed, 6)


class Homework(NamedTuple):
    """A course, and the chapters of it that count. These alone set the total."""

    course: Course
    chapters: list[Outline]

    @property
    def keys(self) -> list[str]:
        return [challenge.key for chapter in self.chapters for challenge in chapter.challenges]

    @property
    def questions(self) -> list[Outline]:
        return [chapter for chapter in self.chapters if chapter.question]

    @property
    def total(self) -> float:
        keys = [*self.keys, *(chapter.key for chapter in self.questions)]
        return round(sum(map(self.course.worth, keys)), 6)


def match_students(
    grades: list[Grade], submissions: Sequence[Submission], roster: Roster, homework: Homework
) -> Matching:
    """Give the grades their students, and add a row for each student who is missing."""

    def merit(grade: Grade) -> tuple[float, ...]:
        written = sum(bool(grade.explanations.get(c.key, "").strip()) for c in homework.questions)
        return grade.status != "other course", grade.points(homework.course), written

    merits = {row: merit(grade) for row, grade in enumerate(grades) if grade.counts}
    matching = Matching(submissions, roster, merits)
    for row, grade in enumerate(grades):
        grade.student = student = matching.owners.get(row)
        if student is None:
            grade.status = "unmatched" if grade.counts else grade.status
            grade.notes.insert(0, "Its path has no id from the roster.")
        elif grade.counts and (best := matching.best[student.id]) != row:
            grade.status = "superseded"
            grade.notes.insert(0, f"{grades[best].file} counts instead.")
        elif student.late:
            grade.notes.insert(0, "Late.")
    grades += [Grade("", "missing", student=student) for student in matching.missing]
    return matching


def in_order(grades: list[Grade]) -> list[Grade]:
    """By name, and then the files that have none."""
    return sorted(grades, key=lambda one: (not one.called, plain_name(one.called), one.file))
