"""The two threats outside any budget, against SciPy and against exhaustive searches."""

from itertools import product

import numpy as np
import pytest
from scipy import ndimage
from support.networks import random_network

from fooled.artifacts import load_digits, load_network
from fooled.core import Network, apply_patch, patch_attack, rotate_and_shift, spatial_attack

NETWORK = load_network("certified")
IMAGES, LABELS = load_digits(20)


def by_scipy(pictures, degrees, right, down):
    options = {"order": 1, "mode": "grid-constant"}
    turned = ndimage.rotate(pictures, degrees, axes=(-1, -2), reshape=False, **options)
    return ndimage.shift(turned, [0] * (pictures.ndim - 2) + [down, right], **options)


def coloured():
    network = Network(random_network((3 * 6 * 9, 12, 4)).layers, (3, 6, 9))
    images = np.random.default_rng(0).random((5, 3, 6, 9), np.float32)
    return network, images, network.answers(images)


@pytest.mark.parametrize("shape", [(28, 28), (3, 6, 9)])
def test_moves_are_those_of_scipy(shape):
    rng = np.random.default_rng(0)
    images = rng.random((2, *shape), np.float32)
    for degrees, right, down in rng.integers((-180, -6, -6), (181, 7, 7), (20, 3)):
        moved = rotate_and_shift(images, shape, degrees=degrees, right=right, down=down)
        assert moved == pytest.approx(by_scipy(images, degrees, right, down), abs=1e-5)
    assert rotate_and_shift(images, shape).tobytes() == images.tobytes()


def test_a_positive_turn_is_anticlockwise():
    turned = rotate_and_shift(IMAGES[0], (28, 28), degrees=90).reshape(28, 28)
    assert turned == pytest.approx(np.rot90(IMAGES[0].reshape(28, 28)), abs=1e-6)


@pytest.mark.parametrize("case", [(NETWORK, IMAGES, LABELS), coloured()])
def test_the_spatial_attack_finds_the_worst_move_of_the_grid(case):
    network, images, labels = case

    def margins(moved):
        scores, own = network.scores(moved), np.eye(network.shape[-1], dtype=bool)[labels]
        return scores[own] - np.where(own, -np.inf, scores).max(axis=1)

    pictures = images.reshape(-1, *network.image_shape)
    grid = product(range(-3, 4), range(-1, 2), range(-1, 2))
    worst = np.min([margins(by_scipy(pictures, *move)) for move in grid], axis=0)
    result = spatial_attack(network, images, labels, degrees=3, shift=1)
    assert margins(result.images) == pytest.approx(worst, abs=1e-3)
    assert (result.fooled == (worst < 0)).all()
    for row, image in enumerate(images):
        move = {name: getattr(result, name)[row] for name in ("degrees", "right", "down")}
        assert (rotate_and_shift(image, network.image_shape, **move) == result.images[row]).all()


@pytest.mark.parametrize("case", [(NETWORK, IMAGES, LABELS), coloured()])
@pytest.mark.parametrize("place", [{}, {"top": 2, "left": 5}])
def test_a_patch_changes_only_its_square(case, place):
    network, images, labels = case
    result = patch_attack(network, images, labels, 4, **place)
    assert (result.fooled == (network.answers(result.images) != labels)).all()
    assert result.fooled.mean() >= 0.8 or place
    for row, image in enumerate(images):
        top, left, patch = result.top[row], result.left[row], result.patches[row]
        assert not place or (top, left) == (2, 5)
        expected = image.reshape(network.image_shape).copy()
        expected[..., top : top + 4, left : left + 4] = patch
        assert (result.images[row].ravel() == expected.ravel()).all()
        again = apply_patch(image, network.image_shape, patch, top=top, left=left)
        assert (again == result.images[row]).all()


@pytest.mark.parametrize("has_gradient", [True, False])
@pytest.mark.filterwarnings("ignore:This network's gradient")
def test_the_patch_is_the_best_of_all_on_a_linear_network(has_gradient):
    network = random_network((36, 3))
    network.has_gradient = has_gradient
    images = np.random.default_rng(1).random((6, 36), np.float32)
    labels = network.answers(images)
    patches = np.reshape(list(product((0, 1), repeat=4)), (-1, 2, 2))

    def margins(patched):
        scores, own = network.scores(patched), np.eye(3, dtype=bool)[labels]
        return scores[own] - np.where(own, -np.inf, scores).max(axis=1)

    every = product(patches, range(5), range(5))
    best = np.min([margins(apply_patch(images, (6, 6), p, top=t, left=x)) for p, t, x in every], 0)
    found = margins(patch_attack(network, images, labels, 2).images)
    assert np.isclose(found, best, atol=1e-5).sum() >= (6 if has_gradient else 4)


@pytest.mark.parametrize("search", [spatial_attack, patch_attack])
def test_targets_misread_digits_and_any_number_of_images(search):
    targets = (LABELS + 1) % 10
    result = search(NETWORK, IMAGES, LABELS, target=targets)
    assert result.fooled.any()
    assert (result.fooled == (NETWORK.answers(result.images) == targets)).all()
    assert search(NETWORK, IMAGES[:3], targets[:3]).fooled.all()
    for rows in (slice(0), 0):
        assert search(NETWORK, IMAGES[rows], LABELS[rows]).images.shape == IMAGES[rows].shape


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: spatial_attack(NETWORK, IMAGES, LABELS, shift=0.5), "shift must be a whole"),
        (lambda: spatial_attack(NETWORK, IMAGES, LABELS, degrees=-1), "degrees must be"),
        (lambda: rotate_and_shift(IMAGES, (27, 27)), "729 pixels"),
        (lambda: patch_attack(NETWORK, IMAGES, LABELS, 29), "size must be"),
        (lambda: patch_attack(NETWORK, IMAGES, LABELS, top=3), "left must be"),
        (lambda: patch_attack(NETWORK, IMAGES, LABELS, top=25, left=0), "from 0 to 24"),
        (lambda: apply_patch(IMAGES, (28, 28), np.ones((2, 3)), top=0, left=0), "a square"),
        (lambda: apply_patch(IMAGES, (28, 28), np.full((2, 2), 2), top=0, left=0), r"in \[0, 1\]"),
    ],
)
def test_bad_arguments_are_named(call, message):
    with pytest.raises(ValueError, match=message):
        call()
