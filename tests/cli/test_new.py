import re
from argparse import Namespace

from support.commands import run

from fooled.cli.course_option import course_for_students
from fooled.course import load_course


def test_it_writes_the_whole_lab_with_an_example_that_can_be_answered(tmp_path, capsys):
    run(capsys, "new", folder := tmp_path / "Zoë's $week 3")
    course = load_course(folder)
    assert course.title == "Zoë's $week 3"
    assert course.chapters.keys() - load_course().chapters.keys() == {"dimming"}
    (folder / "course.toml").write_text('chapters = ["dimming.py"]')
    printed = run(capsys, "answers", "--course", folder).out
    assert re.findall(r"\?chapter=(\w+).*&brightness=0.5", printed) == ["dimming"]
    course_for_students(Namespace(course=folder))
    assert "cannot download their work" in capsys.readouterr().err


def test_each_example_in_the_comments_is_valid(tmp_path, capsys):
    run(capsys, "new", tmp_path)
    file = tmp_path / "course.toml"
    file.write_text(re.sub(r"# (?!lenet)(\S+ = )", r"\1", file.read_text()))
    course = load_course(tmp_path)
    assert (course.worth("lesson"), course.worth("proof"), course.worth("lesson/flip")) == (5, 2, 2)
    assert course.contest.least_clean == 90


def test_it_replaces_nothing_and_gives_each_course_its_own_id(tmp_path, capsys):
    folders = tmp_path / "a/week", tmp_path / "b/week"
    for folder in folders:
        run(capsys, "new", folder)
    assert load_course(folders[0]).key != load_course(folders[1]).key
    (folders[0] / "course.toml").write_text("# mine")
    assert "exists" in run(capsys, "new", folders[0], status=1).err
    assert (folders[0] / "course.toml").read_text() == "# mine"
