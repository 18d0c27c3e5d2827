"""Whose each file is, which of a student's files counts, and who is left over."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from fooled.course.gradebooks.roster import Roster, Student
from fooled.course.grading.collecting import Submission


class Matching:
    """Files go by their place in `submissions`. `merits` has those that could be judged."""

    def __init__(
        self, submissions: Sequence[Submission], roster: Roster, merits: Mapping[int, Any]
    ) -> None:
        self.submissions, self.roster = submissions, roster
        found = ((row, roster.owner(one.names)) for row, one in enumerate(submissions))
        self.owners = {row: student for row, student in found if student}
        self.files: dict[str, list[int]] = defaultdict(list)
        for row, student in self.owners.items():
            self.files[student.id].append(row)

        def rank(row: int) -> tuple[Any, ...]:
            # Canvas numbers files as they arrive, so of two equal ones this takes the later.
            file = submissions[row].file
            return merits[row], not self.owners[row].late, len(file), file

        judged = {key: [row for row in rows if row in merits] for key, rows in self.files.items()}
        self.best = {key: max(rows, key=rank) for key, rows in judged.items() if rows}

    @property
    def missing(self) -> list[Student]:
        return [student for key, student in self.roster.students.items() if key not in self.files]

    def remarks(self) -> Iterator[str]:
        """A line for each kind of thing that the instructor should look at."""
        students, files = self.roster.students, [one.file for one in self.submissions]
        late = (self.owners[row] for row in self.best.values() if self.owners[row].late)
        lists = {
            "Missing": map(_called, self.missing),
            "No usable file": (
                _called(students[key]) for key in self.files if key not in self.best
            ),
            "Late": map(_called, late),
            "Not matched to a student": (
                f for row, f in enumerate(files) if row not in self.owners
            ),
            "Not counted, as another file of the student's does": (
                files[row] for row, one in self.owners.items() if self.best.get(one.id, row) != row
            ),
        }
        for title, entries in lists.items():
            if listed := "; ".join(entries):
                yield f"{title}: {listed}"


def _called(student: Student) -> str:
    return f"{student.name} ({student.id})"
