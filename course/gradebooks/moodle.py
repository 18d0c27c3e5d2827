"""Moodle, after its own mod/assign: gradingtable.php, downloader.php and feedback/offline."""

import html
import re
from collections.abc import Mapping, Sequence

from fooled.core.challenges import require
from fooled.course.gradebooks.roster import Result, Roster, Row, Student, column, csv_bytes, number

FILE_NAME = re.compile(r"_(\d+)_assignsubmission_")
IDENTIFIER = re.compile(r"(\D{3,})(\d+)")
LEAST_COLUMNS = 7


class Moodle(Roster):
    def __init__(self, rows: Sequence[Row], delimiter: str) -> None:
        # Files would be named with a group's id, which could pass for a student's.
        message = "This assignment takes group submissions, whose file names hold no student's id."
        require(column(rows[0], "group") is None, message)
        super().__init__(rows, delimiter)

    @classmethod
    def recognises(cls, rows: Sequence[Row]) -> bool:
        english = all(column(rows[0], title) is not None for title in ("identifier", "grade"))
        return english or _maximum_in_any_language(rows) is not None

    def student_in(self, row: Row) -> Student | None:
        identifier, name, status = (
            column(self.header, title) for title in ("identifier", "full name", "status")
        )
        if identifier is None:  # The site speaks another language.
            identifier, name = 0, 1
        found = IDENTIFIER.fullmatch(row[identifier].strip())
        late = status is not None and bool(re.search(r"\blate(?![a-z])", row[status]))
        # With anonymous marking there are no names.
        called = row[identifier if name is None else name].strip()
        return Student(found[2] if found else "", called, late)

    def id_in(self, name: str) -> tuple[str, bool] | None:
        return moodle_id(name)

    def import_file(self, results: Mapping[str, Result], assignment: str | None) -> bytes:
        header, last = self.header, len(self.header) - 1
        if (grade := column(header, "grade")) is not None:
            maximum, feedback = column(header, "maximum grade"), column(header, "feedback comments")
        else:
            maximum = _maximum_in_any_language([header, *self.rows]) or 1
            # Without feedback comments, the last column holds dates and dashes, and is never empty.
            grade, feedback = maximum - 1, last if any(not r[last] for r in self.rows) else None
        if maximum is None or not all(number(row[maximum]) for row in self.rows):
            raise ValueError("The roster has no maximum grade. Grade in points, not on a scale.")
        changeable = column(header, "grade can be changed")
        rows = [header]
        for row, result in self.with_results(results):
            if result and not (changeable is not None and row[changeable] == "No"):
                row[grade] = result.scaled_to(row[maximum].strip())
                if feedback is not None:
                    text = html.escape(result.feedback, quote=False).replace("\n", "<br>")
                    row[feedback] = f"<p>{text}</p>"
            rows.append(row[: len(header)])
        return csv_bytes(rows)


def moodle_id(name: str) -> tuple[str, bool] | None:
    return (found[1], False) if (found := FILE_NAME.search(name)) else None


def _maximum_in_any_language(rows: Sequence[Row]) -> int | None:
    """Each row begins with one word and a number, and one column holds the same 20.00 or so."""
    header, *body = rows
    starts = {found and found[1] for found in (IDENTIFIER.fullmatch(row[0]) for row in body)}
    if len(header) < LEAST_COLUMNS or len(starts) != 1 or None in starts:
        return None
    same = [
        place
        for place, (title, *cells) in enumerate(zip(*rows, strict=False))
        if len(set(cells)) == 1 and re.fullmatch(r"\d+[.,]\d+", cells[0]) and not number(title)
    ]
    return same[-1] if same else None
