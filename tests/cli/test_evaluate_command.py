import numpy as np
import pytest
from PIL import Image
from support.commands import csv_rows, run, run_json
from support.networks import random_network

from fooled.artifacts import load_digits, load_network, save_network
from fooled.core import Network, certify
from fooled.readers.networks.normalisation import Normalisation

SMALL = "--digits", 40, "--epsilons", "0.1,0.02", "--workers", 1, "--activation=relu"


@pytest.fixture
def contest(tmp_path, monkeypatch):
    """`normalised.npz` is the standard network as if trained on pixels from -1 to 1."""
    monkeypatch.chdir(tmp_path)
    save_network(load_network("certified"), "class/=1+1 $李$.npz")
    save_network(random_network((784, 5)), "class/five.npz")
    save_network(load_network("standard").scaled(1e35), "class/huge.npz")
    save_network(Normalisation(-1, 2).folded_into(load_network("standard")), "stamped.npz")
    np.savez("class/normalised.npz", **np.load("stamped.npz"))
    for name in "damaged.pt", "notes.txt", "._five.npz":
        (tmp_path / "class" / name).write_bytes(b"PK oops")
    return tmp_path


def test_figures_are_those_of_the_library(capsys):
    (entry,) = run_json(capsys, "evaluate", "adversarial", *SMALL)["networks"]
    network, (images, labels) = load_network("adversarial"), load_digits(40)
    verdicts = certify(network, images, labels, 0.1).verdicts
    assert [point["epsilon"] for point in entry["curve"]] == [0.02, 0.1]
    assert entry["clean"]["accuracy"] == (network.answers(images) == labels).mean()
    assert entry["curve"][1]["attacked"]["accuracy"] == (verdicts != "fooled").mean()
    assert entry["curve"][1]["proved"]["accuracy"] == (verdicts == "proved").mean()


def test_a_contest_ranks_the_good_files_and_explains_the_bad(contest, capsys):
    summary = run_json(capsys, "evaluate", "standard", "class", *SMALL, "--csv", "out.csv")
    ranking = [(entry["rank"], entry["network"]) for entry in summary["networks"]]
    assert ranking == [(1, "class/=1+1 $李$.npz"), (2, "standard")]
    assert summary["networks"][0]["clearly_ahead_of_next"]
    rows = csv_rows(contest / "out.csv")
    errors = {row["network"]: row["error"] for row in rows if row["error"]}
    reasons = {"damaged.pt": "damaged", "five.npz": "10 scores", "huge.npz": "too large"}
    reasons["normalised.npz"] = "mean 0.5 and std 0.5"
    assert all(reason in errors[f"class/{name}"] for name, reason in reasons.items())
    assert len(rows) == 2 * 2 + 4
    assert float(rows[1]["proved"]) == summary["networks"][0]["curve"][1]["proved"]["accuracy"]


@pytest.mark.parametrize(
    "options", [["--normalised", "./class/normalised.npz", 0.5, 0.5], ["--mean=0.5", "--std=1/2"]]
)
def test_each_network_gets_its_own_normalisation(contest, capsys, options):
    summary = run_json(capsys, "evaluate", "class/normalised.npz", "standard", *SMALL, *options)
    first, second = summary["networks"]
    assert first["curve"] == second["curve"] and first["rank"] == second["rank"] == 1
    assert "mean 0.5 and std 0.5" in first["notes"][0]


def test_a_normalisation_that_does_not_suit_an_entry_shows_in_the_ranking(contest, capsys):
    np.savez("class/李.npz", **np.load("class/=1+1 $李$.npz"))  # as bare weights
    out = run(capsys, "evaluate", "class", *SMALL, "--mean", 0.5, "--std", 0.5).out
    (doubted,) = (line for line in out.splitlines() if line.strip().endswith("may be misread"))
    assert "李" in doubted


@pytest.mark.filterwarnings("ignore:Glyph")
def test_the_table_and_the_plot(contest, capsys):
    out, err = run(capsys, "evaluate", "class", "standard", *SMALL, "--plot", "curves.png")
    assert "Ranking by attacked accuracy at epsilon 0.1" in out and "95% confidence" in out
    assert "notes.txt" in err and "Not evaluated: class/damaged.pt" in err
    colours = {colour for _, colour in Image.open("curves.png").convert("RGB").getcolors(10**6)}
    assert (0x00, 0x72, 0xB2) in colours


def test_own_digits_as_bytes_or_floats(tmp_path, capsys):
    images, labels = load_digits(50)
    np.savez(
        tmp_path / "floats.npz", images=np.where(images == 1, 1.0000001, images), labels=labels
    )
    as_bytes = np.rint(images * 255).astype(np.uint8).reshape(-1, 28, 28)
    np.savez(tmp_path / "keras.npz", x_test=as_bytes, y_test=labels)
    np.savez(tmp_path / "unscaled.npz", images=images * 255, labels=labels)
    command = "evaluate", "standard", *SMALL
    for name in "floats.npz", "keras.npz":
        assert run_json(capsys, *command, "--data", tmp_path / name) == run_json(capsys, *command)
    assert "from 0 to 1" in run(capsys, *command, "--data", tmp_path / "unscaled.npz", status=1).err


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["missing.pt"], "no file 'missing.pt'"),
        (["standard", "--digits", 0], "--digits"),
        (["standard", "--digits", 10_001], "10,000"),
        (["standard", "--epsilons", -0.1], "0 or more"),
        (["standard", "--time-limit", 5], "needs --exact"),
        (["standard", "--csv", "network.npz"], "must end in .csv"),
        (["standard", "--normalised", "other.pt", 0, 1], "not among the networks"),
    ],
)
def test_bad_requests(capsys, words, message):
    assert message in run(capsys, "evaluate", *words, status=1).err


def test_a_network_of_other_images_is_checked_on_those(tmp_path, capsys):
    images, labels = load_digits(300)
    (weight, bias), *later = load_network("standard").layers
    inverted = Network([(-weight, bias + weight.sum(axis=1)), *later])
    np.savez(tmp_path / "net.npz", *(array.T for layer in inverted.layers for array in layer))
    np.savez(tmp_path / "own.npz", images=np.uint8(255 * (1 - images)), labels=labels)
    words = (
        "evaluate",
        tmp_path / "net.npz",
        "--data",
        tmp_path / "own.npz",
        *SMALL,
    )
    (entry,) = run_json(capsys, *words)["networks"]
    assert entry["clean"]["accuracy"] > 0.9
    assert not any("misread" in note for note in entry["notes"])
