"""A class's roster as Canvas, Moodle or a spreadsheet gives it, and the file to give back."""

import csv
import io
from pathlib import Path

from fooled.core.challenges import require
from fooled.course.gradebooks.canvas import Canvas
from fooled.course.gradebooks.moodle import Moodle
from fooled.course.gradebooks.plain import Plain
from fooled.course.gradebooks.roster import Result, Roster, Student

__all__ = ["Result", "Roster", "Student", "read_roster"]

MOST_BYTES = 50_000_000
MOST_TITLE_ROWS = 10


def read_roster(path: Path) -> Roster:
    """Raises ValueError naming the cause."""
    try:
        text = _text(path)
        for delimiter in ",;\t":
            rows = [row for row in _rows(text, delimiter) if any(map(str.strip, row))]
            for start in range(min(len(rows), MOST_TITLE_ROWS)):
                for system in Canvas, Moodle, Plain:
                    if system.recognises(rows[start:]):
                        return system(rows[start:], delimiter)
        raise ValueError(
            "It is neither Canvas's gradebook export, nor Moodle's grading worksheet, "
            "nor a table with the headings Name and ID, saved as CSV."
        )
    except ValueError as error:
        raise ValueError(f"The roster {path}: {error}") from error


def _text(path: Path) -> str:
    from charset_normalizer import from_bytes

    require(path.is_file(), "There is no such file.")
    require(path.stat().st_size <= MOST_BYTES, f"It is over {MOST_BYTES // 10**6} MB.")
    # The encodings in which course systems and Excel write CSV files.
    found = from_bytes(path.read_bytes(), cp_isolation=["utf_8", "utf_16", "cp1252"], threshold=1)
    require(found, "It is not text. Save it as CSV UTF-8.")
    return str(found.best()).removeprefix("\ufeff")


def _rows(text: str, delimiter: str) -> list[list[str]]:
    csv.field_size_limit(MOST_BYTES)
    return list(csv.reader(io.StringIO(text, newline=""), delimiter=delimiter))
