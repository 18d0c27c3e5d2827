import os
import re
import subprocess
import sys
from dataclasses import replace

import numpy as np
import pytest
from support.commands import run
from support.handins import ADA, CHALLENGES, answers

from fooled.artifacts.material import load_material
from fooled.artifacts.pictures import load_picture
from fooled.cli.main import main
from fooled.core.challenges import Evidence
from fooled.core.challenges.evidence import FACTORS
from fooled.course import load_course
from fooled.course.answers import answers_to

MATERIAL = load_material()


@pytest.fixture(autouse=True)
def in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def parts(capsys, *words):
    printed = run(capsys, "answers", *words).out
    found = {key: printed.partition(f"({key})")[2].partition("\n\n")[0] for key in CHALLENGES}
    return {key: " ".join(part.split()) for key, part in found.items()}


def test_every_challenge_gets_settings_reasons_and_a_link(capsys):
    for key, part in parts(capsys, "--name", ADA, "--url", "https://lab.example/?digit=1").items():
        assert "Set:" in part and "Why:" in part
        assert f"Link: https://lab.example/?chapter={CHALLENGES[key].chapter}&network=" in part


@pytest.mark.parametrize("key", ["own-digit/flip", "own-digit/hold"])
def test_the_picture_to_upload_meets_its_challenge(key, capsys):
    path, label = re.search(
        r"Upload (\S+) and confirm that it shows a (\d)", parts(capsys)[key]
    ).groups()
    pixels = load_picture(path).ravel()
    assert CHALLENGES[key].met_by(
        replace(answers()[key], drawing=pixels, label=int(label)), MATERIAL
    )


def test_a_shaky_hand_can_paint_the_answer():
    worked, rng = answers()["own-digit/paint"], np.random.default_rng(0)
    rows, columns = np.indices((28, 28)).reshape(2, -1, 1) + 0.5
    for _ in range(20):
        across = np.arange(0, 28, 0.5)
        down = np.interp(across, [0, 14, 28], 7 + rng.uniform(-1, 1, 3))
        stroke = (np.hypot(rows - down, columns - across) <= 1.5).any(axis=1)
        image = (MATERIAL.images[worked.digit] + 0.3 * stroke).clip(0, 1)
        evidence = Evidence("standard", 0.3, worked.digit, image=image)
        assert CHALLENGES["own-digit/paint"].met_by(evidence, MATERIAL)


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
    found = next(answers_to(CHALLENGES[key], other)).evidence
    assert CHALLENGES[key].met_by(found, other)
    assert (found.digit, found.target) != (answers()[key].digit, answers()[key].target)


def test_a_challenge_without_an_answer_is_named(monkeypatch, capsys):
    right = dict(MATERIAL.right)
    right["standard"] = {**right["standard"], "noise": right["standard"]["fgsm"]}
    monkeypatch.setitem(vars(load_course()), "material", replace(MATERIAL, right=right))
    assert main(["answers"]) == 1
    assert "No answer was found to: lesson/direction." in capsys.readouterr().err


def test_a_pipe_with_one_code_page_takes_any_name():
    command = [sys.executable, "-m", "fooled.cli", "answers", "--name", "李雷"]
    environment = os.environ | {"PYTHONIOENCODING": "cp1252"}
    assert rb"Type the name \u674e\u96f7." in subprocess.check_output(command, env=environment)
