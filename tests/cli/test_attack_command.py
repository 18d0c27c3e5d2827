import numpy as np
import pytest
from support.commands import run, run_json
from support.handwriting import STYLES, encoded

from fooled.artifacts import load_digits
from fooled.artifacts.pictures import load_picture


@pytest.fixture
def seven(tmp_path):
    pixels = STYLES["hard shadow"](load_digits(1)[0], np.random.default_rng(0))
    (path := tmp_path / "my 7.JPG").write_bytes(encoded(pixels, "JPEG"))
    return path


@pytest.mark.parametrize(
    "options",
    [[], ["--target", 3], ["--method", "strongest"], ["--method=transfer", "--source=standard"]],
)
def test_the_saved_attack_gives_the_reported_answer(seven, tmp_path, capsys, options):
    out = tmp_path / "new" / "attacked.png"
    report = run_json(capsys, "attack", seven, "--epsilon", 0.25, "--out", out, *options)
    assert report["before"] == 7 != report["after"] and report["fooled"]
    assert report["after"] == 3 or "--target" not in options
    change = np.abs(load_picture(out) - load_picture(seven)).max()
    assert change == pytest.approx(report["largest_change"]) and change <= 0.25
    assert run_json(capsys, "attack", out, "--epsilon", 0)["before"] == report["after"]


def test_an_attack_that_fails_is_no_error_and_no_proof(seven, capsys):
    assert "does not prove" in run(capsys, "attack", seven, "--epsilon", "1/255").out


def test_it_says_whether_the_picture_was_fitted(seven, tmp_path, capsys):
    assert "centred" in run(capsys, "attack", seven, "--out", tmp_path / "out.png").out
    assert "exactly as it is" in run(capsys, "attack", tmp_path / "out.png").out


def test_only_a_digit_that_was_given_is_called_true(seven, capsys):
    assert "True digit" not in run(capsys, "attack", seven).out
    assert "True digit" in run(capsys, "attack", seven, "--digit", 7).out
    assert "misread this digit before" in run(capsys, "attack", seven, "--digit", 1).out
    assert run_json(capsys, "attack", seven, "--digit", 1)["digit"] == 1


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--epsilon", 8], "at most 1"),
        (["--epsilon", "nan"], "finite"),
        (["--out", "attacked.jpg"], "must end in .png"),
        (["--network", "strong"], "shipped networks are"),
        (["--target", 7], "true"),
    ],
)
def test_bad_options(seven, capsys, options, message):
    assert message in run(capsys, "attack", seven, *options, status=1).err


def test_the_picture_is_never_overwritten(seven, capsys):
    picture = seven.rename(seven.with_suffix(".png"))
    assert "overwritten" in run(capsys, "attack", picture, "--out", picture, status=1).err
