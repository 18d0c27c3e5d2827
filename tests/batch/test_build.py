"""The batch job from end to end, on a small MNIST with small networks."""

import shutil
from contextlib import contextmanager
from dataclasses import replace

import pytest
from support.mnist import small_mnist

from fooled.artifacts import cache, load_digits, load_network, load_reference
from fooled.batch import curves
from fooled.batch.build import build
from fooled.batch.recipes import RECIPES
from fooled.cli.main import main
from fooled.core import still_right

SMALL = {
    name: replace(RECIPES[name], epochs=10, hidden=(6,), batch_size=10) for name in cache.REQUIRED
}
ROUNDS = dict.fromkeys(SMALL, (curves.Round(1e8),))
CHANGED = SMALL | {"certified": replace(SMALL["certified"], seed=1)}


def progress_until(last=None):
    @contextmanager
    def progress(description, total):
        if description == last:
            raise KeyboardInterrupt
        steps = []
        yield lambda: steps.append(1)
        assert len(steps) == total

    return progress


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir() if path.is_file()}


@pytest.fixture(scope="module")
def original(tmp_path_factory):
    root = tmp_path_factory.mktemp("build")
    with pytest.MonkeyPatch.context() as patch:
        small_mnist(root / "mnist", patch, count=40)
        patch.setattr(curves, "CURVE_DIGITS", 10)
        patch.setenv("LOKY_MAX_CPU_COUNT", "1")
        job = {"force": True, "recipes": SMALL, "rounds": ROUNDS}
        assert len(build(root / "cache", root / "mnist", progress_until(), **job)) == 15
        yield root


@pytest.fixture
def folder(original, tmp_path):
    return shutil.copytree(original / "cache", tmp_path / "cache")


@pytest.fixture
def rebuild(original, folder):
    def run(recipes=SMALL, last=None, force=False):
        job = {"force": force, "recipes": recipes, "rounds": ROUNDS}
        return build(folder, original / "mnist", progress_until(last), **job)

    return run


def test_what_is_built_can_be_read_and_holds_together(folder, monkeypatch):
    monkeypatch.setenv("FOOLED_CACHE", str(folder))
    reference, network = load_reference(), load_network("certified")
    right = reference.right["certified"]
    assert network.shape == (784, 6, 10)
    assert (right["pgd"] == still_right(network, *load_digits(10), reference.epsilons, "pgd")).all()
    assert (right["proved_quickly"] <= right["proved"]).all()
    assert (right["proved"] <= right["attacked"]).all()
    assert right["proved"].any()


def test_what_is_up_to_date_is_skipped(folder, rebuild):
    before = contents(folder)
    assert rebuild() == []
    assert contents(folder) == before


def test_a_damaged_network_is_made_again_bit_for_bit(folder, rebuild):
    before = contents(folder)
    next(folder.glob("adversarial.*")).write_bytes(b"damaged")
    assert rebuild() == ["adversarial"]
    assert contents(folder) == before


def test_an_interrupted_build_leaves_the_old_cache_and_is_carried_on(folder, rebuild):
    (folder / "mine.0123456789ab.npz").write_text("not the job's to delete")
    before = contents(folder)
    with pytest.raises(KeyboardInterrupt):
        rebuild(CHANGED, last="certified, full test set")
    assert contents(folder).items() >= before.items()
    assert rebuild(CHANGED) == ["certified-bounds", "certified-threats"]
    after = contents(folder)
    assert len(after) == len(before)
    assert {name.split(".")[0] for name in before.keys() - after.keys()} >= {"certified"}
    assert "mine.0123456789ab.npz" in after


@pytest.mark.parametrize("force", [False, True])
def test_an_interrupted_forced_build_is_carried_on_and_keeps_nothing_old(folder, rebuild, force):
    before = contents(folder)
    with pytest.raises(KeyboardInterrupt):
        rebuild(last="certified, training", force=True)
    (folder / ".01234567.89abcdef.partial").write_text("cut short")
    parts = "", "-steps", "-bounds", "-threats"
    assert rebuild(force=force) == [f"certified{part}" for part in parts]
    assert contents(folder) == before


def test_the_shipped_cache_is_up_to_date_and_can_be_built_elsewhere(tmp_path, capsys):
    # With no MNIST in the folder, anything out of date would fail.
    assert main(["build", "--cache", str(tmp_path / "my cache"), "--mnist", str(tmp_path)]) == 0
    assert contents(tmp_path / "my cache") == contents(cache.PACKAGED)
    assert f"FOOLED_CACHE='{tmp_path / 'my cache'}'" in capsys.readouterr().err


def test_a_folder_that_cannot_be_written_gives_the_way_out(tmp_path, monkeypatch, capsys):
    (tmp_path / "file").touch()
    monkeypatch.setenv("FOOLED_CACHE", str(tmp_path / "file" / "cache"))
    assert main(["build", "--mnist", str(tmp_path)]) == 1
    assert "fooled build --cache DIR" in capsys.readouterr().err
