import json
import subprocess
import sys
import time

import numpy as np
import pytest
from support.commands import csv_rows, run, run_json

from fooled.artifacts import load_digits, load_network
from fooled.batch import certifying
from fooled.core import certify


@pytest.fixture
def command(tmp_path):
    return "certify", "--state", tmp_path / "state", "--workers", 1


def test_verdicts_and_their_evidence(command, tmp_path, capsys):
    files = "--csv", tmp_path / "out.csv", "--images", tmp_path / "out.npz"
    report = run_json(capsys, *command, "adversarial", "--digits", 20, *files)
    network, (images, labels) = load_network("adversarial"), load_digits(20)
    assert report["verdicts"] == certify(network, images, labels, 0.1).verdicts.tolist()
    assert [row["verdict"] for row in csv_rows(tmp_path / "out.csv")] == report["verdicts"]
    evidence = np.load(tmp_path / "out.npz")
    assert len(evidence["digits"]) == report["fooled"] > 0
    assert (network.answers(evidence["images"]) == evidence["answers"]).all()
    assert (evidence["answers"] != labels[evidence["digits"]]).all()
    assert np.abs(evidence["images"] - images[evidence["digits"]]).max() <= 0.1 + 1e-6
    assert not list((tmp_path / "state").iterdir())


def test_the_table(command, capsys):
    lines = run(capsys, *command, "certified", "--digits", 2, "--epsilon", 0.01).out.splitlines()
    assert lines[2].split() == ["0", "7", "proved", "7"]


def test_exact_closes_open_digits(command, capsys):
    words = *command, "adversarial", "--digits", 3, "--epsilon", 0.135
    assert run_json(capsys, *words, "--exact", "--time-limit", 0)["open"] == 3
    assert run_json(capsys, *words)["open"] == 1
    assert run_json(capsys, *words, "--exact", "--time-limit", 100)["open"] == 0


def test_it_resumes_after_a_kill(command, tmp_path, capsys, monkeypatch):
    words = *command, "certified", "--digits", 800, "--epsilon", 0.02
    launch = [sys.executable, "-m", "fooled.cli", *map(str, words)]
    with subprocess.Popen(launch, stderr=subprocess.DEVNULL) as job:
        while len(saved := list(tmp_path.glob("state/*/*.npz"))) < 3:
            assert job.poll() is None
            time.sleep(0.005)
        job.kill()
    saved[0].write_bytes(saved[0].read_bytes()[:-30])
    whole = len(list(tmp_path.glob("state/*/*.npz"))) - 1

    other = run(capsys, *command, "standard", "--digits", 1)
    assert "Resuming" not in other.err
    calls = []
    monkeypatch.setattr(certifying, "certify", lambda *a, **k: calls.append(1) or certify(*a, **k))
    resumed = run(capsys, *words, "--json")
    assert f"Resuming: {100 * whole} of 800" in resumed.err and len(calls) == 8 - whole
    assert json.loads(resumed.out) == run_json(capsys, *words)


def test_saved_work_belongs_to_one_question(tmp_path):
    images, labels = load_digits(3)
    base = {"network": load_network("standard"), "images": images, "labels": labels}
    base |= {"epsilon": 0.1, "effort": certifying.Effort(), "state": tmp_path}
    changes = {"network": load_network("certified"), "images": images / 2, "labels": labels[::-1]}
    changes |= {"epsilon": 0.2, "effort": certifying.Effort(exact=True), "keep_images": True}
    certifying.CertifyJob(**base).run(workers=1)
    assert certifying.CertifyJob(**base).digits_done == 3
    for name, value in changes.items():
        assert certifying.CertifyJob(**base | {name: value}).digits_done == 0
