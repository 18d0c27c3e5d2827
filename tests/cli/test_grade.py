import csv
import json
import subprocess
import sys
from pathlib import Path

import pytest
from support.handins import ADA, CHALLENGES, hand_in

from fooled.cli.main import main


@pytest.fixture(autouse=True)
def in_a_folder_of_hand_ins(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("in").mkdir()
    Path("in/ada.json").write_bytes(hand_in(explanations={"lesson": 'It "flips",\nat last.'}))


def grades(*words):
    assert main(["grade", "in", "--out", "out.csv", *words]) == 0
    assert Path("out.csv").read_bytes().startswith(b"\xef\xbb\xbf")
    with Path("out.csv").open(encoding="utf-8-sig", newline="") as file:
        return {Path(row["File"]).stem: row for row in csv.DictReader(file)}


def test_it_prints_a_table_and_writes_every_mark(capsys):
    Path("in/notes.txt").write_text("Sorry it is late")
    rows, total = grades(), len(CHALLENGES)
    assert [rows["ada"][key] for key in CHALLENGES] == ["1"] * total
    assert (rows["ada"]["Met"], rows["ada"]["Explained"]) == (str(total), "1")
    assert rows["ada"]["Explanation: Fool a network"] == 'It "flips",\nat last.'
    assert "Explanation: Hand in" not in rows["ada"]
    assert (rows["notes"]["Status"], rows["notes"]["Met"]) == ("foreign", "")
    printed = capsys.readouterr().out
    assert ADA in printed and f"{total} of {total}" in printed and "not a hand-in" in printed


def test_only_the_chosen_chapters_count():
    row = grades("--chapters", "proof,lesson")["ada"]
    assert (row["Met"], row["Out of"]) == ("7", "7")
    assert "inside/crossing" not in row


def test_a_hand_in_has_no_say_in_the_total():
    stored = json.loads(hand_in(keys=["lesson/flip"]))
    stored["challenges"]["lesson/bonus"] = stored["challenges"]["lesson/flip"]
    Path("in/ada.json").write_text(json.dumps(stored | {"chapters": ["lesson"], "total": 1}))
    row = grades("--chapters", "proof,lesson")["ada"]
    assert (row["Points"], row["Points possible"], row["Out of"]) == ("1", "7", "7")


def test_no_tick_is_trusted():
    stored = json.loads(hand_in(keys=["lesson/flip", "lesson/direction", "lesson/defence"]))
    stored["challenges"]["lesson/flip"] |= {"epsilon": 0, "met": True}
    stored["challenges"]["lesson/direction"] = True
    Path("in/ada.json").write_text(json.dumps(stored | {"score": 23}))
    row = grades()["ada"]
    assert (row["Met"], row["lesson/flip"], row["lesson/defence"]) == ("1", "0", "1")
    assert "lesson/flip" in row["Notes"] and "lesson/direction" in row["Notes"]


def test_work_on_other_networks_is_named_and_gets_no_zero():
    stored = json.loads(hand_in(networks={"standard": "earlier"}))
    stored["challenges"]["lesson/flip"]["epsilon"] = 0.005
    Path("in/ada.json").write_text(json.dumps(stored))
    row = grades()["ada"]
    assert row["Status"] == row["lesson/flip"] == "other networks"
    assert (row["Met"], row["Not judged"]) == (str(len(CHALLENGES) - 1), "1")


def test_work_from_another_course_is_named_and_kept_out_of_the_gradebook():
    Path("course.toml").write_text('title = "Week 3"\nchapters = ["lesson"]')
    Path("roster.csv").write_text("Name,ID\nAda,ada\nBo,bo")
    Path("in/bo.json").write_text(json.dumps(json.loads(hand_in("Bo")) | {"course": "Week 2"}))
    rows = grades("--course", ".", "--roster", "roster.csv", "--gradebook", "import.csv")
    assert (rows["ada"]["Status"], rows["bo"]["Status"]) == ("graded", "other course")
    assert "Made in the lab without a course" in rows["ada"]["Notes"]
    assert "Made in the course 'Week 2', not in the course 'Week 3'" in rows["bo"]["Notes"]
    assert Path("import.csv").read_text("utf-8-sig").split()[1:] == ["Ada,ada,4", "Bo,bo,"]


def test_students_text_stays_text(capsys):
    names = ["=1+1", "李雷", "مريم", "[red]\x1b[2J", "\ud800"]
    for number, name in enumerate(names):
        Path(f"in/{number}.json").write_bytes(hand_in(name, [], {"proof": "@SUM(A1)"}))
    rows = grades()
    assert [rows[number]["Name"] for number in "012"] == ["'=1+1", "李雷", "مريم"]
    assert rows["0"]["Explanation: Proof"] == "'@SUM(A1)"
    printed = capsys.readouterr().out
    assert "[red]" in printed and "\x1b" not in printed


def test_earlier_grades_are_never_overwritten_by_default():
    Path("grades.csv").write_text("marked by hand")
    assert main(["grade", "in"]) == 0
    assert Path("grades.csv").read_text() == "marked by hand"
    assert ADA in Path("grades-2.csv").read_text(encoding="utf-8-sig")


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        (["in", "missing"], "no file or folder missing"),
        (["empty"], "no files in empty"),
        (["in", "--chapters", "leson"], "no chapter 'leson'. Choose from: lesson"),
        (["in", "--out", "in/ada.json"], "must end in .csv"),
        (["in", "--gradebook", "out.csv"], "needs --roster"),
        (["in", "--roster", "r.csv", "--gradebook", "r.csv"], "would be overwritten"),
        (["in", "--marks", "marks.xlsx"], "no file marks.xlsx"),
        (["in", "--course", "empty"], "no course.toml"),
    ],
)
def test_a_slip_is_named_and_writes_nothing(words, cause, capsys):
    Path("empty").mkdir()
    assert main(["grade", *words]) == 1
    assert cause in capsys.readouterr().err
    assert sorted(path.name for path in Path().rglob("*")) == ["ada.json", "empty", "in"]


def test_grading_and_answers_need_no_pytorch_and_no_panel():
    script = (
        "import sys; sys.modules.update(torch=None, panel=None); from fooled.cli.main import main;"
        "sys.exit(main(['grade', 'in']) or main(['answers']))"
    )
    subprocess.run([sys.executable, "-c", script], check=True, capture_output=True)
