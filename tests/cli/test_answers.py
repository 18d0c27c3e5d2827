import re
from dataclasses import replace

import numpy as np
import pytest
from support.handins import ADA, answers

from fooled.artifacts.material import load_material
from fooled.cli.commands import answers as command
from fooled.cli.main import main
from fooled.core.challenges.evidence import FACTORS
from fooled.course import CHALLENGES
from fooled.course.answers import find_answers
from fooled.dashboard import Lab

MATERIAL = load_material()


def test_every_challenge_gets_settings_reasons_and_a_link_that_meets_it(capsys):
    assert main(["answers", "--name", ADA, "--url", "https://lab.example/?digit=1"]) == 0
    printed = capsys.readouterr().out
    for key, challenge in CHALLENGES.items():
        part = printed.partition(f"({key})")[2].partition("\n\n")[0]
        assert "Set:" in part and "Why:" in part
        links = re.findall(r"Link: https://lab.example/(\?\S+)", part)
        assert len(links) == (challenge.chapter != "own-digit")
        for link in links:
            assert challenge.met_by(shown_by(link), MATERIAL, ADA), key


def shown_by(link):
    """The evidence that the page has, once it has opened the link and finished its searches."""
    lab = Lab()
    lab.progress.rename(ADA)
    lab.open_link(link)
    assert not lab.notice
    view = lab.view_of(lab.chapter)
    for name in ("cheapest", "search"):
        if hasattr(view, name):
            getattr(view, name).finish()
    return view.evidence()


@pytest.mark.parametrize("key", CHALLENGES)
def test_the_pages_controls_can_reach_each_answer(key):
    evidence = answers()[key]
    assert evidence.epsilon in [stop / 200 for stop in range(61)]
    assert evidence.step_share in [None, *(stop / 20 for stop in range(1, 21))]
    assert evidence.factor in [None, *FACTORS]
    assert (evidence.step or 0) <= (evidence.steps or 0)


def test_answers_follow_the_cache():
    order = np.arange(len(MATERIAL.images))[::-1]
    other = replace(MATERIAL, images=MATERIAL.images[order], labels=MATERIAL.labels[order])
    key = "choose-the-lie/cheap"
    found = find_answers(other, keys=[key])[key]
    assert CHALLENGES[key].met_by(found, other)
    assert (found.digit, found.target) != (answers()[key].digit, answers()[key].target)


def test_a_challenge_without_an_answer_is_named(monkeypatch, capsys):
    right = dict(MATERIAL.right)
    right["standard"] = {**right["standard"], "noise": right["standard"]["fgsm"]}
    monkeypatch.setattr(command, "load_material", lambda: replace(MATERIAL, right=right))
    assert main(["answers"]) == 1
    assert "No answer was found to: lesson/direction." in capsys.readouterr().err
