import json
from functools import cache

from fooled.course import handin, load_course
from fooled.course.answers import answers_to
from fooled.dashboard import Lab

FLIP, PERSONAL = "lesson/flip", "hand-in/personal"
COURSE = load_course()


@cache
def answer(key):
    return next(answers_to(COURSE.challenges[key], COURSE.material, "Ada")).evidence


def having_met(*keys, said=""):
    progress = Lab().progress
    progress.store({"student": "Ada", "said/lesson": said})
    for key in keys:
        assert progress.judge(COURSE.challenges[key], answer(key)) is None
    return progress


def downloaded(progress):
    return json.loads(progress.download()[1])


def test_entries_that_cannot_be_read_are_skipped_and_kept():
    first, second = having_met(FLIP, PERSONAL, said="Öppen."), Lab().progress
    junk = {"met/lesson/steps": "{", "met/later/release": "{}", "said/nowhere": "x"}
    junk |= {"drawing": "[1]", "network": '{"said": {"mean": "x"}}'}
    second.store(first.entries | junk)
    assert second.entries == first.entries | junk
    assert second.completed == {FLIP, PERSONAL}
    assert downloaded(second) == downloaded(first)


def test_work_on_other_networks_stays_complete_and_can_be_redone():
    progress, flip = having_met(FLIP), COURSE.challenges[FLIP]
    assert not progress.is_open(flip)
    old = json.loads(progress.entries[f"met/{FLIP}"]) | {"networks": {"standard": "older"}}
    progress.store({f"met/{FLIP}": json.dumps(old)})
    assert (progress.completed, progress.is_open(flip)) == ({FLIP}, True)


def test_the_personal_challenge_holds_for_its_name_alone():
    progress = having_met(PERSONAL)
    progress.store({"student": "  ADA "})
    assert progress.completed == {PERSONAL}
    progress.store({"student": "Grace"})
    assert progress.completed == set()
    assert PERSONAL not in downloaded(progress)["challenges"]


def test_a_loaded_hand_in_is_judged_again_and_loses_no_words():
    school, forged = (
        having_met(said="From school."),
        downloaded(having_met(FLIP, said="From home.")),
    )
    forged["challenges"]["lesson/steps"] = forged["challenges"][FLIP]
    for added in "1 challenge", "0 challenges":
        report = school.load(handin.read_hand_in(json.dumps(forged).encode()))
        assert report.startswith(f"Added {added}, which makes 1. Left out: 1")
    assert school.completed == {FLIP}
    assert school.explanations == {"lesson": "From school.\nFrom home."}


def test_merging_cuts_no_explanation_and_counts_no_challenge_of_another_name():
    ada, grace = having_met(FLIP, PERSONAL, said="a" * 1500), having_met(said="g" * 1500)
    grace.store({"student": "Grace"})
    report = grace.load(handin.read_hand_in(ada.download()[1]))
    assert report.startswith("Added 1 challenge,")
    assert "too long to join" in report
    assert grace.explanations == {"lesson": "g" * 1500}
