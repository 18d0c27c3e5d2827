"""The workbook in which explanations are marked: writing it, and reading the marks back."""

import io
import re
import warnings
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from fooled.core.challenges import require
from fooled.course.grading.grades import Grade, Homework, Mark
from fooled.course.grading.marks import Key, Typed, short_hash
from fooled.course.grading.report import Table, difficulties, totals

HEADER = ["Name", "ID", "File", "Answer", "Points", "Out of", "Comment", "Note", "Key"]
WIDTHS = {"Name": 24, "Answer": 80, "Comment": 40, "Note": 30, "Notes": 60, "Challenge": 30}
WRAPPED = ("Answer", "Comment", "Note")
# What XML cannot hold is written as _x001B_, and so is an underscore that would read like that.
ESCAPED = re.compile(r"[\x00-\x08\x0b-\x1f\ufffe\uffff]|_(?=x[0-9A-Fa-f]{4}_)")


def workbook_bytes(grades: Sequence[Grade], homework: Homework, left_over: list[Typed]) -> bytes:
    from openpyxl import Workbook

    book = Workbook(write_only=True)
    _add_sheet(book, "Totals", totals(grades, homework))
    for chapter in homework.questions:
        rows = []
        for grade in (grade for grade in grades if grade.counts):
            answer = grade.explanations.get(chapter.key)
            cells = grade.called, grade.student and grade.student.id, grade.file, answer
            typed = Typed(Key.of(grade, chapter.key), grade.marks.get(chapter.key, Mark()), cells)
            rows.append(_row(typed, homework.course.worth(chapter.key)))
        _add_sheet(book, chapter.title, ([*HEADER, f"Question: {chapter.question}"], rows))
    _add_sheet(book, "Challenges", difficulties(grades, homework))
    if left_over:
        _add_sheet(book, "Marks without an answer", (HEADER, [_row(t, None) for t in left_over]))
    book.save(buffer := io.BytesIO())
    return buffer.getvalue()


def _row(typed: Typed, most: float | None) -> list[object]:
    points, comment, note = typed.mark
    return [*typed.cells, points, most, comment, note, ":".join(typed.key)]


def _add_sheet(book: Any, title: str, table: Table) -> None:
    from openpyxl.cell import WriteOnlyCell
    from openpyxl.styles import Alignment, Font
    from openpyxl.utils import get_column_letter

    header, rows = table
    # Excel allows 31 characters, and openpyxl adds a number to a title that is taken.
    sheet = book.create_sheet(re.sub(r"[\\/*?:\[\]']", " ", title)[:29])
    for place, name in enumerate(header, 1):
        sheet.column_dimensions[get_column_letter(place)].width = WIDTHS.get(name, 14)
    sheet.freeze_panes = "B2"
    sheet.auto_filter.ref = f"A1:{get_column_letter(len(header))}{len(rows) + 1}"
    bold, wrapped = Font(bold=True), Alignment(wrap_text=True, vertical="top")

    def cell(value: object, **style: object) -> Any:
        if not isinstance(value, str) or not value:
            return None if value == "" else value
        text = ESCAPED.sub(lambda found: f"_x{ord(found[0]):04X}_", value)
        made = WriteOnlyCell(sheet, text.encode(errors="replace").decode())
        made.data_type = "s"  # Text stays text, even if it looks like a formula.
        for name, setting in style.items():
            setattr(made, name, setting)
        return made

    sheet.append([cell(name, font=bold) for name in header])
    styles = [{"alignment": wrapped} if name in WRAPPED else {} for name in header]
    for row in rows:
        sheet.append([cell(value, **style) for value, style in zip(row, styles, strict=False)])


def read_marks(path: Path) -> list[Typed]:
    """Every row with points or a comment, on any sheet, wherever its columns now stand."""
    from openpyxl import load_workbook

    require(path.is_file(), f"There is no file {path}.")
    try:
        with warnings.catch_warnings(action="ignore"):  # about formatting, which is not read
            book = load_workbook(io.BytesIO(path.read_bytes()), data_only=True)
    except Exception as error:  # a damaged file fails with errors of every type
        raise ValueError(f"{path} is not an .xlsx workbook, or it is damaged.") from error
    require("Totals" in book or any(map(_header, book)), f"{path} is not a workbook of grades.")
    return [typed for sheet in book for typed in _marks_on(sheet, f"{path}, sheet {sheet.title!r}")]


def _header(sheet: Any) -> tuple[Any, ...]:
    """A sort may have moved it, and a marker may have renamed a column."""
    return next((row for row in sheet.values if len({*row} & {*HEADER[3:]}) >= 3), ())


def _marks_on(sheet: Any, where: str) -> Iterator[Typed]:
    from openpyxl.utils.escape import unescape

    if not (header := _header(sheet)):
        return
    for title in "Points", "Comment", "Key":
        require(title in header, f"{where} has lost its column {title}.")
    rows = [
        {t: unescape(str(value)) for t, value in zip(header, row, strict=True) if value is not None}
        for row in sheet.values
    ]
    files = {short_hash(cells.get("File", "")) for cells in rows}
    for number, cells in enumerate(rows, 1):
        points, comment, note, stored = (
            cells.get(title, "").strip() for title in ("Points", "Comment", "Note", "Key")
        )
        if stored != "Key" and (points or comment):
            here, parts = f"{where}, row {number}", stored.split(":")
            require(len(parts) == len(Key._fields), f"{here}: the mark has lost its key.")
            key = Key(*parts)
            torn = key.file in files and key.file != short_hash(cells.get("File", ""))
            require(not torn, f"{here}: the key is another row's. Undo, and sort whole rows.")
            mark = Mark(_points(points, here), comment, note)
            yield Typed(key, mark, tuple(map(cells.get, HEADER[:4])))


def _points(text: str, where: str) -> float | None:
    number = re.fullmatch(r"[-+]?\d{0,9}[.,]?\d{1,20}", text)
    require(number or not text, f"{where}: the points must be a number, not {text!r}.")
    return float(text.replace(",", ".")) if text else None
