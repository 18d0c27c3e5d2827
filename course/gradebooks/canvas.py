"""Canvas, after its own lib/gradebook_importer.rb and lib/content_zipper.rb."""

import re
from collections.abc import Mapping, Sequence

from fooled.core.challenges import require
from fooled.course.gradebooks.roster import (
    Result,
    Roster,
    Row,
    Student,
    as_id,
    column,
    csv_bytes,
    number,
)

# The first number is the user's id. The file's follows, unless they typed a text or gave a link.
FILE_NAME = re.compile(r"_(LATE_)?(\d+)_(\d+_.|text\.html|link\.html)?", re.IGNORECASE)
ASSIGNMENT = re.compile(r"(?!.*(?:Current|Final|Override) (?:Score|Points|Grade))(.+?) \((\d+)\)")
POINTS_ROW = "Points Possible"
TEST_STUDENT = "Student, Test"


class Canvas(Roster):
    @classmethod
    def recognises(cls, rows: Sequence[Row]) -> bool:
        header = rows[0]
        named = column(header, "student", "lastname") == 0
        return named and column(header, "id") in (1, 2) and column(header, "section") is not None

    def student_in(self, row: Row) -> Student | None:
        place = column(self.header, "id") or 1
        name = ", ".join(filter(None, map(str.strip, row[:place])))
        if not (name or row[place].strip()) or name in (POINTS_ROW, TEST_STUDENT):
            return None
        return Student(as_id(row[place]), name)

    def id_in(self, name: str) -> tuple[str, bool] | None:
        return canvas_id(name)

    def import_file(self, results: Mapping[str, Result], assignment: str | None) -> bytes:
        place = self._assignment(assignment)
        most = next((row[place] for row in self.rows if POINTS_ROW in row[0]), "").strip()
        require(number(most), f"The roster gives {self.header[place]} no {POINTS_ROW}.")
        # Canvas leaves alone the columns that are not in the file.
        leading = (column(self.header, "section") or 0) + 1
        rows = [[*self.header[:leading], self.header[place]]]
        for row, result in self.with_results(results):
            mark = result.scaled_to(most) if result and not is_excused(row[place]) else row[place]
            rows.append([*row[:leading], mark])
        return csv_bytes(rows, ";" if self.delimiter == ";" else ",", "utf-8")

    def _assignment(self, wanted: str | None) -> int:
        """By its title, its id, or both."""
        found = {n: m for n, title in enumerate(self.header) if (m := ASSIGNMENT.fullmatch(title))}
        require(found, "The roster has no assignment. Publish it in Canvas, and export again.")
        chosen = [
            place
            for place, match in found.items()
            if wanted is None
            or wanted.strip().casefold() in map(str.casefold, match.group(0, 1, 2))
        ]
        choices = ", ".join(repr(self.header[place]) for place in chosen or found)
        require(
            len(chosen) == 1, f"Choose the column with --assignment. The roster has: {choices}."
        )
        (place,) = chosen
        # The only column may be another assignment's, if this one is not published yet.
        marked = any(number(row[place]) for row in self.rows if self.student_in(row))
        sure = wanted or not marked or "fooled" in self.header[place].casefold()
        require(sure, f"{choices} has marks already. To replace them, name it with --assignment.")
        return place


def canvas_id(name: str) -> tuple[str, bool] | None:
    found = FILE_NAME.search(name)
    return (found[2], bool(found[1])) if found and found[3] else None


def is_excused(cell: str) -> bool:
    return cell.strip().upper() == "EX"
