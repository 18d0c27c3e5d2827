"""`fooled save`, and the options that say how to read bare weights."""

import runpy
import shlex
import sys

import numpy as np
import pytest
import torch
from support.commands import run, run_json
from support.trained import MNIST, assert_computes, trained
from torch import nn
from torch.nn.utils import prune

from fooled.artifacts import load_digits, load_network

NET = """
import torch
from torch import nn
from sizes import FILTERS

print("imported")

class Net(nn.Module):
    def __init__(self):
        super(Net, self).__init__()
        self.conv, self.norm = nn.Conv2d(1, FILTERS, 7, 3), nn.BatchNorm2d(FILTERS)
        self.out = nn.Linear(64 * FILTERS, 10)

    def forward(self, x):
        return self.out(self.between(self.norm(self.conv(x))).flatten(1))

    def between(self, x):
        return x.relu()

class Skipping(Net):
    def between(self, x):
        return x + x.relu()

class Wide(nn.Linear):
    pass

class Own(nn.Module):
    def __init__(self):
        super().__init__()
        self.gain = nn.Parameter(torch.ones(10))

    def forward(self, x):
        return self.gain * x.flatten(1)[:, 400:410]

def other():
    return nn.Sequential(nn.Linear(784, 10))

if __name__ == "__main__":
    raise SystemExit("training")
"""


@pytest.fixture
def module(tmp_path, monkeypatch):
    """A `Net` of net.py, with its weights in "my net.pt"."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", list(sys.path))
    (tmp_path / "net.py").write_text(NET)
    (tmp_path / "sizes.py").write_text("FILTERS = 3")
    with monkeypatch.context() as patch:
        patch.syspath_prepend(tmp_path)
        module = runpy.run_path("net.py")["Net"]()
    del sys.modules["sizes"]
    module(torch.rand(8, 1, 28, 28))
    torch.save(module.state_dict(), "my net.pt")
    return module.eval()


def offered(message):
    return [shlex.split(line)[1:] for line in message.splitlines() if line.startswith("    fooled")]


def test_the_line_that_a_refusal_offers_saves_a_file_that_needs_no_options(tmp_path, capsys):
    torch.save(trained(**MNIST).state_dict(), weights := tmp_path / "my net.pt")
    words = "save", weights, tmp_path / "out.npz", "--mean", 0.1307, "--std", 0.3081
    with_activation, _ = offered(run(capsys, *words, status=1).err)
    assert "784-32-16-10" in run(capsys, *with_activation).out
    network = load_network(tmp_path / "out.npz")
    assert_computes(network, lambda x: trained(**MNIST)((x - 0.1307) / 0.3081))


def test_convolutions_need_the_users_class(module, capsys):
    (line,) = offered(run(capsys, "save", "my net.pt", "a.npz", "--activation=elu", status=1).err)
    assert line == ["save", "my net.pt", "a.npz", "--model", "net.py:Net"]
    run(capsys, *line)
    assert_computes(load_network("a.npz"), module, (1, 28, 28))


@pytest.mark.filterwarnings("ignore::fooled.artifacts.networks.AssumptionWarning")
def test_wrapped_and_pruned_weights_fit_the_plain_class(module):
    prune.l1_unstructured(module.conv, "weight", 0.5)
    trainer = nn.ModuleDict({"net": nn.DataParallel(module), "loss": nn.NLLLoss(torch.ones(10))})
    torch.save({"state_dict": trainer.state_dict()}, "last.ckpt")
    assert_computes(load_network("last.ckpt", model="net.py:Net"), module, (1, 28, 28))


@pytest.mark.filterwarnings("ignore::fooled.artifacts.networks.AssumptionWarning")
def test_parameters_may_have_any_names_and_shapes(module):
    torch.save({"gain": torch.arange(10.0)}, "own.pt")
    network = load_network("own.pt", model="net.py:Own", check=False)
    assert_computes(network, lambda x: torch.arange(10) * x[:, 400:410])


def test_the_layer_that_prevents_saving_is_named(module, tmp_path, capsys):
    printed = run(capsys, "save", "my net.pt", "a.npz", "--model", "net.py:Skipping", status=1)
    assert "add in Skipping joins or starts a branch" in printed.err
    assert not (tmp_path / "a.npz").exists()


@pytest.mark.parametrize(
    ("model", "message"),
    [
        ("net.py", "FILE.py:Class"),
        ("missing.py:Net", "no file 'missing.py'"),
        ("net.py:Nett", "defines no Nett"),
        ("net.py:Wide", "name a function"),
        ("net.py:other", "does not fit net.py:other: it has no '0.bias'"),
        ("script.py:Net", "if __name__"),
    ],
)
def test_a_model_that_cannot_be_used(module, tmp_path, capsys, model, message):
    (tmp_path / "script.py").write_text("raise SystemExit(2)")
    assert message in run(capsys, "save", "my net.pt", "a.npz", "--model", model, status=1).err


def test_weights_of_another_size_than_the_class(module, capsys):
    torch.save(module.state_dict() | {"out.bias": torch.ones(9)}, "b.pt")
    printed = run(capsys, "save", "b.pt", "a.npz", "--model", "net.py:Net", status=1)
    assert "size mismatch for out.bias" in printed.err


def test_a_file_that_the_page_will_not_take_is_saved_with_a_note(tmp_path, capsys):
    np.savez(tmp_path / "small.npz", W1=np.eye(64, 10), b1=np.zeros(10))
    printed = run(capsys, "save", tmp_path / "small.npz", tmp_path / "out.npz")
    assert "The page will not take it" in printed.err
    assert load_network(tmp_path / "out.npz").shape == (64, 10)


def test_an_input_is_not_overwritten(tmp_path, capsys):
    run(capsys, "save", "standard", path := tmp_path / "a.npz")
    assert "would be overwritten" in run(capsys, "save", path, path, status=1).err


@pytest.mark.parametrize("name", ["Net", "Skipping"])
def test_evaluate_takes_the_users_class(module, capsys, name):
    if name == "Skipping":
        module.between = lambda x: x + x.relu()
    images = load_digits(6)[0]
    np.savez(
        "own.npz", images=images, labels=module(torch.tensor(images).view(-1, 1, 28, 28)).argmax(1)
    )
    capsys.readouterr()
    words = "evaluate", "my net.pt", "--model", f"net.py:{name}", "--data", "own.npz"
    (entry,) = run_json(capsys, *words, "--epsilons", 0.5, "--workers", 1)["networks"]
    assert (entry["clean"]["accuracy"], entry["curve"][0]["attacked"]["accuracy"]) == (1, 0)
