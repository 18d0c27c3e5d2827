import json

from fooled.course.answers import find_answers
from fooled.dashboard import Lab

FLIP, PERSONAL = "lesson/flip", "hand-in/personal"


def having_met(*keys, student="Ada"):
    progress = Lab().progress
    progress.rename(student)
    for key, evidence in find_answers(student=student, keys=keys).items():
        progress.judge(key.partition("/")[0], evidence)
    return progress


def test_the_browsers_copy_restores_everything_and_skips_what_it_cannot_read():
    first, second = having_met(FLIP, PERSONAL), Lab().progress
    first.explain("proof", "Öppen.")
    junk = {"met/lesson/steps": "{", "met/later/release": "{}", "said/nowhere": "x", "other": ""}
    second.restore(first.entries() | junk)
    assert second.entries() == first.entries()
    assert second.complete(PERSONAL)


def test_work_on_other_networks_stays_complete_and_can_be_redone():
    entries = having_met(FLIP).entries()
    old = json.loads(entries[f"met/{FLIP}"]) | {"networks": {"standard": "older"}}
    progress = Lab().progress
    progress.restore({f"met/{FLIP}": json.dumps(old)})
    assert progress.complete(FLIP)
    progress.judge("lesson", find_answers(keys=[FLIP])[FLIP])
    assert progress.entries()[f"met/{FLIP}"] == entries[f"met/{FLIP}"]


def test_the_personal_challenge_holds_for_its_name_alone():
    progress = having_met(PERSONAL)
    progress.rename("  ADA ")
    assert progress.complete(PERSONAL)
    progress.rename("Grace")
    assert not progress.complete(PERSONAL)
    assert PERSONAL not in json.loads(progress.hand_in())["challenges"]


def test_a_loaded_hand_in_is_judged_again_and_loses_no_words():
    home, school = having_met(FLIP), Lab().progress
    home.explain("lesson", "From home.")
    school.explain("lesson", "From school.")
    forged = json.loads(home.hand_in())
    forged["challenges"]["lesson/steps"] = forged["challenges"][FLIP]
    for _ in range(2):
        assert school.add_hand_in(json.dumps(forged).encode()) == (len(home.records), 1)
    assert school.records.keys() == home.records.keys()
    assert school.explanations == {"lesson": "From school.\nFrom home."}
