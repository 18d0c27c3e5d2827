"""Reading the cache, whole and damaged."""

import json
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

from fooled.artifacts import cache, load_digits, load_network, load_reference
from fooled.artifacts.material import load_material


@pytest.fixture
def folder(tmp_path, monkeypatch):
    """Only the files that the static site carries."""
    for path in cache.page_files():
        shutil.copy(path, tmp_path)
    monkeypatch.setenv("FOOLED_CACHE", str(tmp_path))
    return tmp_path


def edit_manifest(folder, edit):
    manifest = json.loads((folder / cache.MANIFEST).read_text())
    edit(manifest)
    (folder / cache.MANIFEST).write_text(json.dumps(manifest))


def swap_networks(manifest):
    manifest["artifacts"]["standard"] = manifest["artifacts"]["certified"]


def test_the_page_needs_only_its_own_small_files(folder):
    assert sum(path.stat().st_size for path in folder.iterdir()) <= 820_000
    assert len(load_digits(500)[0]) == 500
    assert {load_network(name).shape for name in cache.REQUIRED} == {(784, 64, 32, 10)}
    assert load_reference().right["certified"]["proved"].shape == (61, 200)
    with pytest.raises(ValueError, match=r"test-digits.* is missing"):
        load_digits(501)


def test_the_other_networks_are_listed_and_read_only_when_asked_for(folder):
    material = load_material.__wrapped__()
    assert tuple(material.networks) == tuple(material.right) == cache.SHIPPED
    with pytest.raises(ValueError, match=r"convolutional.* is missing"):
        material.networks["convolutional"]


def test_a_cache_of_the_first_three_networks_still_grades(folder):
    def drop_the_rest(manifest):
        for name in list(manifest["artifacts"]):
            if name.startswith(("convolutional", "surrogate")) or name.endswith("threats"):
                del manifest["artifacts"][name]

    edit_manifest(folder, drop_the_rest)
    assert tuple(load_material.__wrapped__().networks) == cache.REQUIRED
    with pytest.raises(ValueError, match=r"does not list surrogate.*fooled build"):
        load_network("surrogate")
    hand_in = Path(__file__).parents[1] / "course" / "samples" / "hand-in-1.json"
    command = [sys.executable, "-m", "fooled.cli", "grade", hand_in, "--out", folder / "out.csv"]
    assert "graded: 1" in subprocess.run(command, capture_output=True, text=True).stderr


@pytest.mark.parametrize(
    ("damage", "cause"),
    [
        (lambda folder: (folder / cache.MANIFEST).unlink(), "manifest.json is missing"),
        (lambda folder: (folder / cache.MANIFEST).write_text("{"), "manifest.json is damaged"),
        (lambda folder: (folder / cache.MANIFEST).write_text("[]"), "manifest.json is damaged"),
        (lambda folder: next(folder.glob("standard-steps*")).unlink(), "npz is missing"),
        (lambda folder: next(folder.glob("standard-steps*")).write_text(""), "npz is damaged"),
        (lambda folder: edit_manifest(folder, lambda m: m.update(format=2)), "format 2"),
        (lambda folder: edit_manifest(folder, lambda m: m["artifacts"].clear()), "does not list"),
        (lambda folder: edit_manifest(folder, swap_networks), "another version of standard"),
    ],
)
def test_damage_is_named_with_the_way_to_rebuild(folder, damage, cause):
    damage(folder)
    with pytest.raises(ValueError, match=f"{cause}.*fooled build"):
        load_reference()


def test_the_digits_are_mnist_in_its_own_order():
    images, labels = load_digits()
    assert (images.shape, images.dtype) == ((10_000, 784), np.float32)
    assert (images.min(), images.max()) == (0, 1)
    assert labels[:5].tolist() == [7, 2, 1, 0, 4]
    assert (load_digits(500)[0] == images[:500]).all()
    images, labels = load_digits(split="train")
    assert (len(images), labels[:5].tolist()) == (5_000, [5, 0, 4, 1, 9])


def test_callers_cannot_change_what_others_get():
    for array in load_digits(3):
        array[:] = 0
    assert all(array.any() for array in load_digits(3))
    reference = load_reference()
    for array in (reference.epsilons, reference.right["standard"]["pgd"]):
        with pytest.raises(ValueError, match="read-only"):
            array[0] = 0


@pytest.mark.parametrize(
    "arguments", [(-1,), (10_001,), (2.5,), (True,), (5_001, "train"), (1, "validation")]
)
def test_digits_that_do_not_exist_are_refused(arguments):
    with pytest.raises(ValueError, match="must be"):
        load_digits(*arguments)


def test_a_name_is_never_a_path():
    with pytest.raises(ValueError, match="Choose from"):
        cache.read_network("../standard")
