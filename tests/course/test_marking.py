"""The workbook: what a marker sees, and that nothing typed into it is lost."""

import zipfile
from pathlib import Path

import pytest
from openpyxl import load_workbook
from openpyxl.utils.escape import unescape
from support.classes import as_csv
from support.commands import csv_rows, run
from support.handins import hand_in, zipped

SHEET = "Fool a network"
ANSWERS = {"1": "=1+1", "2": " 007\n\t-2 ", "3": "梯度 🎉 <b>&amp;\x1b", "4": "#N/A"}


def work(name, answer, keys=("lesson/flip",)):
    return hand_in(name, keys, {"lesson": answer})


@pytest.fixture(autouse=True)
def grade(tmp_path, monkeypatch, capsys):
    """Grades four namesakes, and gives the points by file, and what was printed."""
    monkeypatch.chdir(tmp_path)
    files = {f"{id}/work.json": work("Bo", answer) for id, answer in ANSWERS.items()}
    Path("class.zip").write_bytes(zipped(files))
    Path("roster.csv").write_bytes(as_csv([["Name", "ID"], *(["Bo", id] for id in "12345")]))
    Path("course.toml").write_text('chapters = ["lesson"]\n[points]\neach_explanation = 4')

    def graded(*words, out="grades.csv", status=0):
        words = "grade", "class.zip", *words, "--course", ".", "--out", out
        printed = run(capsys, *words, status=status).err
        rows = csv_rows(Path(out)) if status == 0 else []
        return {
            Path(r["File"]).parent.name: float(r["Points"]) for r in rows if r["Points"]
        }, printed

    graded()
    return graded


def mark(points, path="grades.xlsx", change=lambda sheet: None):
    """Types points by folder, each with a comment."""
    book = load_workbook("grades.xlsx")
    for row in book[SHEET].iter_rows(min_row=2):
        if (folder := Path(row[2].value).parent.name) in points:
            row[4].value, row[6].value = points[folder], f"For {folder}."
    change(book[SHEET])
    book.save(path)


def reverse(sheet, columns):
    rows = list(sheet.iter_rows(min_row=2, max_col=columns))
    for row, values in zip(rows, [[c.value for c in row] for row in rows][::-1], strict=True):
        for cell, value in zip(row, values, strict=True):
            cell.value = value


def test_answers_stand_as_typed_beside_empty_cells():
    book = load_workbook("grades.xlsx")
    assert book.sheetnames == ["Totals", SHEET, "Challenges"]
    rows = list(book[SHEET].iter_rows(min_row=2))
    assert [unescape(row[3].value) for row in rows] == list(ANSWERS.values())
    assert {(r[3].data_type, r[4].value, r[5].value, r[6].value) for r in rows} == {
        ("s", None, 4, None)
    }
    assert [row[1:] for row in book["Challenges"].values][-2:] == [
        ("lesson/steps", 0, 4),
        ("lesson/flip", 4, 4),
    ]


def test_marks_are_added_in_after_sorting_and_moving_columns(grade):
    def rearrange(sheet):
        reverse(sheet, 9)
        sheet.insert_cols(1)
        sheet.insert_rows(1)
        sheet["A1"] = "Marked on Monday"

    mark({"1": 0, "2": 2.5, "3": "1,5"}, "marked.xlsx", rearrange)
    points, printed = grade("--marks", "marked.xlsx", out="final.csv")
    assert points == {"1": 1, "2": 3.5, "3": 2.5, "4": 1}
    assert "Explanations with no points yet: 1." in printed
    with zipfile.ZipFile("final-feedback.zip") as archive:
        text = archive.read("Bo_row-2.txt").decode()
    assert "You have 3.5 of 8 points." in text
    assert "Met: Flip a sure answer. Not handed in: Direction beats size" in text
    assert "Points for your explanation: 2.5 of 4. Comment: For 2." in text


@pytest.mark.parametrize("roster", [(), ("--roster", "roster.csv")])
def test_grading_again_with_a_late_file_keeps_every_mark(grade, roster):
    twins = {f"{id}/work.json": work("Bo", "The same words.") for id in "12"}
    Path("class.zip").write_bytes(zipped(twins))
    grade()
    mark({"1": 1, "2": 2})
    Path("5").mkdir()
    Path("5/work.json").write_bytes(work("Bo", "The same words."))
    for _ in range(2):
        assert grade("5/work.json", *roster)[0] == {"1": 2, "2": 3, "5": 1}


def test_a_mark_follows_its_student_to_a_better_file_and_is_flagged(grade):
    grade("--roster", "roster.csv")
    mark({"2": 3})
    Path("2").mkdir()
    Path("2/new.json").write_bytes(work("B.", "Better.", ["lesson/flip", "lesson/steps"]))
    points, printed = grade("2", "--roster", "roster.csv")
    assert points["2"] == 5
    assert "Answer changed since it was marked: Bo" in printed


def test_a_mark_waits_while_its_file_is_away(grade):
    mark({"4": 3})
    whole = Path("class.zip").read_bytes()
    Path("class.zip").write_bytes(zipped({"1/work.json": work("Bo", ANSWERS["1"])}))
    points, printed = grade()
    assert points == {"1": 1} and "kept on the last sheet: 1" in printed
    Path("class.zip").write_bytes(whole)
    assert grade()[0]["4"] == 4


def test_two_markers_share_the_work(grade):
    mark({"1": 1, "2": 1}, "first.xlsx")
    mark({"2": 2, "3": 5}, "second.xlsx")
    points, printed = grade("--marks", "first.xlsx", "--marks", "second.xlsx")
    assert points == {"1": 2, "2": 3, "3": 6, "4": 1}
    assert "Marked differently" in printed and "more points than the question has" in printed


@pytest.mark.parametrize(
    ("points", "change", "cause"),
    [
        ("good", lambda sheet: None, "row 2: the points must be a number, not 'good'"),
        (1, lambda sheet: reverse(sheet, 7), "row 5: the key is another row's"),
        (1, lambda sheet: sheet.delete_cols(9), "has lost its column Key"),
        (1, lambda sheet: sheet.cell(2, 9, "?"), "row 2: the mark has lost its key"),
    ],
)
def test_a_mark_that_cannot_be_read_stops_everything(grade, points, change, cause):
    mark({"1": points}, change=change)
    before = Path("grades.xlsx").read_bytes()
    assert cause in grade(status=1)[1]
    assert Path("grades.xlsx").read_bytes() == before


def test_a_workbook_of_something_else_is_not_replaced(grade):
    Path("grades.xlsx").write_text("My notes")
    assert "is not an .xlsx workbook" in grade(status=1)[1]
    assert Path("grades.xlsx").read_text() == "My notes"


def test_a_forgotten_workbook_is_mentioned(capsys):
    assert "give it as --marks" in run(capsys, "grade", "class.zip").err
