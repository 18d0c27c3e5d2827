"""The chapter that the docs show, as a student of its course meets it."""

import re
from pathlib import Path

from playwright.sync_api import expect
from support.server import served_by_panel

from fooled.cli.main import main
from fooled.course import load_course
from fooled.course.answers import answers_to


def test_it_is_short_follows_its_controls_and_is_judged(new_student, tmp_path):
    docs = (Path(__file__).parents[2] / "docs/chapters.md").read_text("utf-8")
    source = re.search(r"```python\n(.*?)```", docs, re.S)[1]
    folder = tmp_path / "week-3"
    assert main(["new", str(folder)]) == 0
    assert source == (folder / "dimming.py").read_text("utf-8")
    assert len([line for line in source.splitlines() if line]) <= 40
    (folder / "course.toml").write_text('title = "Week 3"\nchapters = ["dimming.py", "hand-in"]')
    course = load_course(folder)
    survive = course.challenges["dimming/survive"]

    with served_by_panel(env={"FOOLED_COURSE": str(folder)}) as url:
        student = new_student(url).open()
        expect(student.page).to_have_title("A fainter digit · Week 3")
        student.sees("The network reads this as 7")
        student.slide(0.1)
        student.sees("The network reads this as 3")
        student.check(survive)
        student.is_told(survive, "The brightness is 1")
        student.page.locator(".noUi-handle").press("ArrowLeft")
        student.has_address("brightness=0.95")

        student.open(next(answers_to(survive, course.material)).link).check(survive)
        student.has_met(survive)
        assert max(map(max, student.plotted("image"))) <= 0.5
        assert "Traceback" not in url.log()
