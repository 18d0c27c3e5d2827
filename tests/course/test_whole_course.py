"""From `fooled new` to the import files of Canvas and Moodle, with a class of thirty."""

import re
import zipfile
from functools import partial

import pytest
from openpyxl import load_workbook
from support import classes
from support.commands import csv_rows, run
from support.handins import zipped
from support.site import hosted
from support.student import LAPTOP, Student

from fooled.cli.main import main
from fooled.course import load_course
from fooled.course.answers import find_answers
from fooled.dashboard import Lab

pytestmark = pytest.mark.timeout(600)

CHAPTERS = 'chapters = ["lesson", "dimming.py", "hand-in"]'
WORTH = {"dimming/survive": 1, "lesson/flip": 2, "lesson/direction": 1, "lesson/steps": 1}
TOTAL = 2 + 1 + 1 + 1 + 1 + 1 + 5 + 2  # The six challenges, and the two explanations.
PEOPLE = ["Zoë Müller", "李雷", "مريم حداد", "Иван Петров", "अनुष्का", "Bo Ng", "Bo Ng", "=Al O'Neil"]
NAMES = dict(enumerate([*PEOPLE, *(f"Student {number}" for number in range(22))], 101))
IN_BROWSER, RESUBMITS, LATE, WRONG_FILE, MISSING, BY_EMAIL = 101, 111, 112, 113, 114, 115
SYSTEMS = {
    "canvas": (classes.canvas_rows, classes.canvas_file, "Fooled (4417)"),
    "moodle": (partial(classes.moodle_rows, late=[LATE]), classes.moodle_file, "Grade"),
}


def challenges_of(id):
    """The two namesakes do the same work."""
    return list(WORTH)[: 1 if id in (IN_BROWSER, 106, 107) else 1 + id % 4]


@pytest.fixture(scope="module")
def course(tmp_path_factory):
    folder = tmp_path_factory.mktemp("course") / "Week 3"
    assert main(["new", str(folder)]) == 0
    text = (folder / "course.toml").read_text()
    text = re.sub(r"chapters = \[.*?\]", CHAPTERS, text, flags=re.DOTALL)
    (folder / "course.toml").write_text(re.sub(r'# ("?lesson\S* = )', r"\1", text))
    return load_course(folder)


@pytest.fixture(scope="module")
def from_the_site(course, browser, tmp_path_factory):
    site = tmp_path_factory.mktemp("site")
    assert main(["export", str(site), "--course", str(course.folder)]) == 0
    with hosted(site) as host, browser.new_context(viewport=LAPTOP) as context:
        student = Student(context, host.url).open("?epsilon=0.2")
        student.sees("Week 3")
        student.sees("Read section 2 of the notes first.")
        student.page.get_by_label("more harm than noise").fill("It follows the gradient.")
        student.go_to("A fainter digit").page.get_by_role("slider").last.focus()
        for _ in range(10):
            student.page.keyboard.press("ArrowLeft")
        student.has_address("brightness=0.5(&|$)")
        student.check(course.challenges["dimming/survive"])
        student.has_met(course.challenges["dimming/survive"])
        student.go_to("hand-in").page.get_by_label("Your name").fill(NAMES[IN_BROWSER])
        content = student.download("Download hand-in")
    assert student.problems == []
    return content


@pytest.fixture(scope="module")
def files(course, from_the_site):
    """Whose each file is, its name and its content. All but one are made in a notebook's lab."""
    answers = find_answers(course)

    def work(id, keys):
        lab = Lab(course=course.folder)
        for key in keys:
            lab.open_link(answers[key].link)
            evidence = lab.model_of(lab.chapter).evidence()
            assert lab.progress.judge(course.challenges[key], evidence) is None
        lab.progress.store({"student": NAMES[id], "said/lesson": "It follows the gradient."})
        return id, *lab.progress.download()

    usual = NAMES.keys() - {IN_BROWSER, WRONG_FILE, MISSING}
    return [
        (IN_BROWSER, "mine.json", from_the_site),
        (RESUBMITS, "first try.json", work(RESUBMITS, [])[2]),
        (WRONG_FILE, "essay.pdf", b"%PDF-1.7"),
        *(work(id, challenges_of(id)) for id in usual),
    ]


@pytest.mark.parametrize("system", SYSTEMS)
def test_a_class_gets_its_marks(system, course, files, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    make_rows, name_file, column = SYSTEMS[system]
    roster = make_rows(NAMES, {MISSING: "3.00", WRONG_FILE: "1.00"})
    (tmp_path / "roster.csv").write_bytes(classes.as_csv(roster))
    download = {
        name_file(NAMES[id], id, name, id == LATE): content
        for id, name, content in files
        if id != BY_EMAIL
    }
    download[name_file("Not Enrolled", 999, "work.json")] = files[0][2]
    (tmp_path / "class.zip").write_bytes(zipped(download))
    options = "--course", course.folder, "--roster", "roster.csv"
    run(capsys, "grade", "class.zip", *options)

    book = load_workbook("grades.xlsx")
    for row in book["Fool a network"].iter_rows(min_row=2):
        if row[1].value:
            row[4].value, row[6].value = int(row[1].value) % 6, f"<{row[1].value}>"
    book.save("grades.xlsx")
    (tmp_path / f"{BY_EMAIL}.json").write_bytes(next(c for id, _, c in files if id == BY_EMAIL))
    options += "--marks", "grades.xlsx", "--assignment", "Fooled", "--gradebook", "import.csv"
    printed = run(capsys, "grade", "class.zip", f"{BY_EMAIL}.json", *options).err

    expected = {MISSING: "3.00", WRONG_FILE: "1.00"}
    for id in NAMES.keys() - expected.keys():
        points = sum(map(WORTH.get, challenges_of(id))) + id % 6 * (id != BY_EMAIL)
        expected[id] = f"{20 * points / TOTAL:.2f}"
    imported = csv_rows(tmp_path / "import.csv")
    by_id = {(row.get("ID") or row.get("Identifier", ""))[-4:].strip(): row for row in imported}
    assert {id: by_id[str(id)][column] for id in NAMES} == expected
    came = csv_rows(tmp_path / "roster.csv")
    for before, after in zip(came, imported, strict=True):
        assert all(after[t] == before[t] for t in after.keys() - {column, "Feedback comments"})
    if system == "moodle":
        assert "Comment: &lt;107&gt;" in by_id["107"]["Feedback comments"]
    else:
        assert "Quiz 1 (4410)" not in imported[0]

    for title, id in ("Missing", MISSING), ("Late", LATE), ("No usable file", WRONG_FILE):
        assert f"{title}: {NAMES[id]} ({id})\n" in printed
    assert re.search(r"Not matched to a student: .*_999_", printed)
    assert re.search(r"Not counted, .*first try\.json\n", printed)
    assert "Hardest: See the defence work (met by 0 of 29)" in printed
    with zipfile.ZipFile("grades-2-feedback.zip") as archive:
        assert "Comment: <102>" in archive.read("李雷_102.txt").decode()
