"""An instructor's chapter is one file, whose challenges the grader judges like ours."""

import pytest

from fooled.core.challenges import Evidence
from fooled.course import load_course
from fooled.course.answers import find_answers
from fooled.course.grading.judging import collect_hand_ins, grade, set_homework
from fooled.course.handin import HandIn, Status, make_record, write_hand_in

CHAPTER = """
import param
from fooled.course import Answer, challenge, require

class Dimming(param.Parameterized):
    title = "A fainter digit"
    question = "Why?"
    brightness = param.Number(1, bounds=(0.1, 1))
    steps = param.Integer(50, bounds=(1, 99))

    def __panel__(self): ...

@challenge("faint", "Survive dimming", task="Dim it.", answer=Answer(brightness=[1, 0.5]))
def faint(trial):
    require(trial.setting("brightness") <= 0.5, "It is too bright.")

@challenge("far", "Walk far", task="Walk.", answer=Answer(steps=[50, 60]))
def far(trial):
    return trial.setting("steps") > 50
"""


@pytest.fixture
def course(tmp_path):
    (tmp_path / "dimming.py").write_text(CHAPTER)
    (tmp_path / "course.toml").write_text('title = "Week 3"\nchapters = ["dimming.py", "lesson"]')
    return load_course(tmp_path)


def evidence(**settings):
    return Evidence("standard", 0.1, digit=0, attack="fgsm", settings=settings)


def test_the_course_has_its_chapters_in_order(course, monkeypatch):
    assert [c.title for c in course.chapters.values()] == ["A fainter digit", "Fool a network"]
    assert [*course.challenges][:3] == ["dimming/faint", "dimming/far", "lesson/flip"]
    assert [file.name for file in course.files] == ["course.toml", "dimming.py"]
    assert load_course().key == ""
    monkeypatch.setenv("FOOLED_COURSE", str(course.folder))
    assert load_course() is course


@pytest.mark.parametrize(
    ("key", "settings", "expected"),
    [
        ("faint", {"brightness": 0.5}, None),
        ("faint", {"brightness": 0.6}, "It is too bright."),
        ("faint", {"brightness": 0}, "The evidence's brightness is not one that the page offers."),
        (
            "faint",
            {"brightness": "a"},
            "The evidence's brightness is not one that the page offers.",
        ),
        ("faint", {}, "The evidence has no brightness."),
        ("far", {"steps": 51, "gone": 1}, None),
        ("far", {"steps": 50}, "These settings do not meet the challenge."),
    ],
)
def test_its_settings_are_held_to_their_bounds(course, key, settings, expected):
    challenge = course.challenges[f"dimming/{key}"]
    assert challenge.missing(evidence(**settings), course.material) == expected


def test_its_worked_answers_earn_their_marks(course, tmp_path):
    answers = find_answers(course)
    assert answers["dimming/faint"].link.endswith("&brightness=0.5")
    records = {
        key: make_record(course.challenges[key], worked.evidence, course.material)
        for key, worked in answers.items()
    }
    (path := tmp_path / "ada.json").write_bytes(write_hand_in(HandIn("Ada", records), course))
    (row,) = grade(collect_hand_ins([path], course), set_homework(course))
    assert (row.count(Status.MET), row.notes) == (len(course.challenges), [])
