"""A table of names and ids, for any other course system or none."""

import re
from collections.abc import Iterable, Mapping, Sequence
from pathlib import PurePath

from fooled.core.challenges import require
from fooled.course.gradebooks.canvas import canvas_id, is_excused
from fooled.course.gradebooks.moodle import moodle_id
from fooled.course.gradebooks.roster import Result, Roster, Row, Student, as_id, column, csv_bytes

ID_TITLES = ("id", "student id", "user id", "id number", "student number", "username", "login")


class Plain(Roster):
    @classmethod
    def recognises(cls, rows: Sequence[Row]) -> bool:
        return column(rows[0], *ID_TITLES) is not None and bool(_name_columns(rows[0]))

    def student_in(self, row: Row) -> Student | None:
        name = " ".join(row[place].strip() for place in _name_columns(self.header))
        return Student(as_id(row[column(self.header, *ID_TITLES) or 0]), name)

    def id_in(self, name: str) -> tuple[str, bool] | None:
        return moodle_id(name) or canvas_id(name)

    def words_in(self, name: str) -> Iterable[str]:
        # Not parted at hyphens: those join the typed name and a resubmission's number.
        return *super().words_in(name), *re.split(r"[_ ]", PurePath(name).stem)

    def import_file(self, results: Mapping[str, Result], assignment: str | None) -> bytes:
        """The table, with the points in the assignment's column, which is added if need be."""
        title = assignment or "Fooled"
        header = self.header if column(self.header, title) is not None else [*self.header, title]
        place = column(header, title) or 0
        taken = [column(header, *ID_TITLES), *_name_columns(header)]
        require(place not in taken, f"The column {title} holds names or ids, and not marks.")
        rows = [header]
        for row, result in self.with_results(results):
            cells = [*row, ""][: len(header)]
            if result and not is_excused(cells[place]):
                cells[place] = f"{result.points:g}"
            rows.append(cells)
        return csv_bytes(rows)


def _name_columns(header: Row) -> list[int]:
    whole = column(header, "name", "full name", "student name", "student")
    first = column(header, "first name", "firstname", "given name")
    last = column(header, "last name", "lastname", "surname", "family name")
    return [place for place in ([first, last] if whole is None else [whole]) if place is not None]
