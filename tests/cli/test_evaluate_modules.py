"""`fooled evaluate` on modules that PyTorch runs: attacked as ever, and never called proved."""

from pathlib import Path

import numpy as np
import pytest
import torch
from support.commands import csv_rows, run, run_json
from support.networks import as_torch

from fooled.artifacts import load_network

MODELS = """
import torch
from torch import nn

class Skip(nn.Module):
    before = staticmethod(lambda x: x + 0 * x.sin())

    def __init__(self):
        super().__init__()
        linear = [nn.Linear(784, 64), nn.Linear(64, 32), nn.Linear(32, 10)]
        self.net = nn.Sequential(linear[0], nn.ReLU(), linear[1], nn.ReLU(), linear[2])

    def forward(self, images):
        return self.net(self.before(images.flatten(1)))

class Rounded(Skip):
    before = staticmethod(lambda x: (x * 255).round() / 255)

class Noisy(Skip):
    before = staticmethod(lambda x: x + 0.02 * torch.randn_like(x))

class Fussy(Skip):
    before = staticmethod(lambda x: x + 0 * x.sin() if len(x) != 11 else {}["eleven"])

class Brightest(nn.Module):
    def __init__(self):
        super().__init__()
        self.last = nn.Linear(3, 3, bias=False)

    def forward(self, images):
        return self.last(images.amax((2, 3)))
"""
SMALL = "--digits", 12, "--workers", 1, "--epsilons", 0.01, 0.15


@pytest.fixture(autouse=True)
def files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "net.py").write_text(MODELS)
    torch.save(as_torch(load_network("standard")).state_dict(prefix="net."), "net.pt")


def test_a_module_gets_the_attacked_figures_of_its_layers_and_no_proved_ones(capsys):
    words = "evaluate", "standard", "net.pt", "--model", "net.py:Skip", *SMALL
    layers, module = run_json(capsys, *words, "--csv", "out.csv", "--plot", "out.svg")["networks"]
    assert module["network"] == "net.pt" and module["clean"] == layers["clean"]
    for ours, theirs in zip(module["curve"], layers["curve"], strict=True):
        assert ours["attacked"] == theirs["attacked"] and ours["proved"] is None
    assert "Nothing can be proved" in module["notes"][-1] and "sin" in module["notes"][-1]
    assert [bool(row["proved"]) for row in csv_rows(Path("out.csv"))] == [True, True, False, False]


@pytest.mark.parametrize(("model", "note"), [("Rounded", "gradient is zero"), ("Noisy", "random")])
def test_a_hidden_gradient_is_reported_and_does_not_look_robust(capsys, model, note):
    words = "evaluate", "net.pt", "--model", f"net.py:{model}", "--digits", 4, "--epsilons", 0.2
    out = run(capsys, *words).out
    assert note in out
    (row,) = (line.split() for line in out.splitlines() if line.split()[:1] == ["0.2"])
    assert (row[1], row[-1]) == ("0.0%", "n/a")


def test_a_module_that_fails_midway_does_not_stop_the_rest(capsys):
    words = "evaluate", "net.pt", "standard", "--model=net.py:Fussy", "--digits=11", "--workers=1"
    summary = run_json(capsys, *words, "--epsilons", 0)
    assert len(summary["networks"]) == 1 and "eleven" in summary["failed"][0]["error"]


def test_colour_images_with_other_classes(capsys):
    labels, images = np.arange(6) % 3, np.full((6, 3, 5, 7), 100, np.uint8)
    images[np.arange(6), labels] += 51  # a lead of 0.2, which falls to a change of 0.1
    np.savez("colours.npz", images=images, labels=labels)
    torch.save({"last.weight": torch.eye(3)}, "last.pt")
    words = "evaluate", "last.pt", "--model=net.py:Brightest", "--data=colours.npz"
    (entry,) = run_json(capsys, *words, "--epsilons", 0.09, 0.2)["networks"]
    assert [point["attacked"]["accuracy"] for point in entry["curve"]] == [1, 0]
    assert "takes 105" in run(capsys, "evaluate", "standard", words[-1], status=1).err
