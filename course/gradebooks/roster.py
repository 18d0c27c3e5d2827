"""What all rosters share. A subclass knows one system's columns, file names and import file."""

import csv
import io
import re
from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import PurePath
from typing import NamedTuple

from fooled.core.challenges import require

Row = list[str]


class Student(NamedTuple):
    id: str
    name: str
    late: bool = False


class Result(NamedTuple):
    points: float
    out_of: float
    feedback: str

    def scaled_to(self, most: str) -> str:
        """Written like `most`, and never above it: Moodle would skip such a mark in silence."""
        fraction = min(max(self.points / self.out_of, 0), 1)
        text = f"{fraction * number(most):.2f}"
        return text.replace(".", ",") if re.search(r",\d\d?$", most) else text


class Roster(ABC):
    def __init__(self, rows: Sequence[Row], delimiter: str) -> None:
        self.header, self.delimiter = [cell.strip() for cell in rows[0]], delimiter
        self.rows = [row + [""] * (len(self.header) - len(row)) for row in rows[1:]]
        self.students: dict[str, Student] = {}
        for row in self.rows:
            begins = f"The row that begins with {row[0]!r}"
            require(not "".join(row[len(self.header) :]).strip(), f"{begins} has too many cells.")
            if student := self.student_in(row):
                require(student.id, f"{begins} has no id.")
                first = self.students.setdefault(student.id, student)
                require(first.name == student.name, f"Two students have the id {student.id}.")
        require(self.students, "It lists no students.")

    @classmethod
    @abstractmethod
    def recognises(cls, rows: Sequence[Row]) -> bool:
        """Whether the first row is this system's header."""

    @abstractmethod
    def student_in(self, row: Row) -> Student | None: ...

    @abstractmethod
    def id_in(self, name: str) -> tuple[str, bool] | None:
        """The id in the name of a file or folder, and whether that name says that it is late."""

    @abstractmethod
    def import_file(self, results: Mapping[str, Result], assignment: str | None) -> bytes:
        """Students without a result keep the cell that they came with."""

    def words_in(self, name: str) -> Iterable[str]:
        """What may be an id in a name that a person chose, as for a file that came by email."""
        return name, PurePath(name).stem

    def owner(self, names: Sequence[str]) -> Student | None:
        """By the first name that the system gave. Students choose those within their own zips."""
        if found := next(filter(None, map(self.id_in, names)), None):
            student = self.students.get(found[0])
            return student and student._replace(late=student.late or found[1])
        ids = {word for name in names for word in self.words_in(name) if word in self.students}
        return self.students[ids.pop()] if len(ids) == 1 else None

    def with_results(self, results: Mapping[str, Result]) -> Iterator[tuple[Row, Result | None]]:
        for row in self.rows:
            student = self.student_in(row)
            yield list(row), results.get(student.id) if student else None


def as_id(cell: str) -> str:
    """A table that has been through pandas may have 101.0 for 101."""
    return cell.strip().removesuffix(".0")


def number(text: str) -> float:
    """As Canvas reads it: the last comma or point is the decimal one. What is no number gives 0."""
    found = re.fullmatch(r"([\d.,]*?)(?:[.,](\d+))?", "".join(text.split()))
    return float(f"0{re.sub('[.,]', '', found[1])}.{found[2] or 0}") if found else 0


def column(header: Row, *titles: str) -> int | None:
    """Where the first of those titles stands, whatever its capitals and spacing."""
    found = [_plain(cell) for cell in header]
    return next((found.index(title) for title in map(_plain, titles) if title in found), None)


def _plain(title: str) -> str:
    return " ".join(re.split(r"[\s_-]+", title.strip().casefold()))


def csv_bytes(rows: Iterable[Row], delimiter: str = ",", encoding: str = "utf-8-sig") -> bytes:
    csv.writer(text := io.StringIO(), delimiter=delimiter).writerows(rows)
    return text.getvalue().encode(encoding, errors="replace")
