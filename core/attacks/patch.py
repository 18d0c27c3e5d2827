"""A sticker: one small square whose pixels may take any value, while all others stay as they are.

After Brown, Mané, Roy, Abadi and Gilmer, "Adversarial patch" (2017). Their one patch works on any
scene. Here each image gets its own, which can be much smaller.
"""

import math
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import ArrayLike

from fooled.core.attacks.averaging import averaged
from fooled.core.attacks.balls import LinfBall
from fooled.core.attacks.goal import Goal, check_goal, loss_gradient
from fooled.core.attacks.judge import ask, in_form_of
from fooled.core.attacks.pgd import pgd
from fooled.core.attacks.rivals import best_runs, digits_at_once, run_per_rival
from fooled.core.attacks.smoothing import smoothing
from fooled.core.attacks.streams import RandomStreams
from fooled.core.inputs import (
    check_digits,
    check_pixels,
    check_whole,
    chunks,
    warn_of_masking,
    with_channels,
)
from fooled.core.network import Flags, Floats, Integers, Network, Shape

PLACES = 8
# The steps cross a pixel's whole range at first, and then settle.
STEP_SIZES = np.geomspace(1, 0.1, 8, dtype=np.float32)
QUERIES = 1000


@dataclass(frozen=True)
class PatchResult:
    """The `images` with their `patches` on, the network's `answers`, and where it was `fooled`."""

    images: Floats
    answers: Integers
    fooled: Flags
    patches: Floats
    top: Integers
    left: Integers


def paint(network: Network, images: Floats, goal: Goal, covered: Flags) -> Floats:
    """PGD in which a covered pixel has a budget of 1, its whole range, and any other has none."""
    return pgd(network, LinfBall(images, covered.astype(np.float32)), goal, images, STEP_SIZES)


def promising_places(network: Network, images: Floats, goal: Goal, size: int) -> Iterator[Integers]:
    """A (top, left) for each image: first where the gradient promises most, then the next best."""
    gradient, _ = loss_gradient(network, images, goal)
    # What the loss gains if a pixel turns white where its gradient is positive, or else black.
    gains = (gradient * ((gradient > 0) - images)).reshape(-1, *with_channels(network.image_shape))
    totals = sliding_window_view(gains.sum(axis=1), (size, size), (1, 2)).sum(axis=(3, 4))
    for _ in range(PLACES):
        places = np.column_stack(
            np.divmod(totals.reshape(len(totals), -1).argmax(1), totals.shape[2])
        )
        yield places
        # A neighbouring place covers nearly the same pixels, so look elsewhere next.
        totals[_covered(totals.shape[1:], places - 1, 3)] = -1


def search(
    network: Network, images: Floats, goal: Goal, size: int, place: Integers | None
) -> tuple[Floats, Integers]:
    """Each image with the best patch of several places and rival classes, and its place."""
    smoothed, distance = smoothing(network, "l2"), np.array(size, np.float32)
    digits, runs = run_per_rival(goal, network.scores(images))
    starts, margins = images[digits], np.full(len(digits), np.inf)
    best, best_places = starts.copy(), np.zeros((len(digits), 2), np.intp)
    choices = promising_places(smoothed(distance), starts, runs, size)
    for places in choices if place is None else [np.tile(place, (len(digits), 1))]:
        covered = _covered(with_channels(network.image_shape), places, size).reshape(starts.shape)
        points = paint(smoothed(0.3 * distance), starts, runs, covered)
        found = goal[digits].margin(network.scores(points))
        better = found < margins
        best[better], best_places[better] = points[better], places[better]
        margins[better] = found[better]
    kept = best_runs(margins, len(images), 1)
    return best[kept], best_places[kept]


def random_search(
    network: Network, images: Floats, goal: Goal, size: int, place: Integers | None
) -> tuple[Floats, Integers]:
    """Without a gradient: try black and white patches anywhere, then vary the best one's pixels."""
    shape, streams = with_channels(network.image_shape), RandomStreams.of(images, 0)
    best, margins = images.copy(), goal.margin(network.scores(images))
    best_places = np.tile((0, 0) if place is None else place, (len(images), 1))
    for query in range(QUERIES):
        places, trials, chance = best_places, best.copy(), 2 / size**2
        if place is None and query < QUERIES / 2:
            places = (streams.uniform(2) * (np.array(shape[1:]) - size + 1)).astype(np.intp)
            trials, chance = images.copy(), 1
        draws = streams.uniform(shape[0] * size**2).ravel()
        covered = _covered(shape, places, size).reshape(images.shape)
        trials[covered] = np.where(draws < chance, draws < chance / 2, trials[covered])
        found = goal.margin(network.scores(trials))
        keep = found <= margins
        best[keep], best_places[keep], margins[keep] = trials[keep], places[keep], found[keep]
    return best, best_places


def _covered(shape: Shape, places: Integers, size: int) -> Flags:
    """For each (top, left), which pixels of an image lie under a square there."""
    down = np.arange(shape[-2]) - places[:, :1]
    across = np.arange(shape[-1]) - places[:, 1:]
    square = ((down >= 0) & (down < size))[:, :, None] & ((across >= 0) & (across < size))[:, None]
    return square if len(shape) == 2 else square[:, None].repeat(shape[0], axis=1)


def _check_place(shape: Shape, size: int, top: object, left: object) -> Integers:
    _, height, width = shape
    return np.array(
        [check_whole(top, "top", 0, height - size), check_whole(left, "left", 0, width - size)]
    )


def apply_patch(
    images: ArrayLike, image_shape: Shape, patch: ArrayLike, *, top: int, left: int
) -> Floats:
    """Stick one patch on all the images: (size, size), or (channels, size, size) for colour."""
    channels, *sides = shape = with_channels(image_shape)
    size = np.shape(patch)[-1] if np.ndim(patch) else 0
    if np.shape(patch) not in ((size, size), (channels, size, size)) or not 0 < size <= min(sides):
        raise ValueError(f"A patch must be a square that fits in the image, not {np.shape(patch)}.")
    top, left = _check_place(shape, size, top, left)
    pictures = check_pixels(images, math.prod(shape)).reshape(-1, *shape).copy()
    values = check_pixels(patch, np.size(patch)).reshape(np.shape(patch))
    pictures[..., top : top + size, left : left + size] = values
    return in_form_of(images, pictures)


def patch_attack(
    network: Network,
    images: ArrayLike,
    labels: ArrayLike,
    size: int = 4,
    *,
    top: int | None = None,
    left: int | None = None,
    target: ArrayLike | None = None,
) -> PatchResult:
    """Attack with a patch of size x size pixels, at (top, left) or the best place found."""
    pixels, labels = check_digits(network, images, labels)
    goal, shape = check_goal(network, labels, target), with_channels(network.image_shape)
    size = check_whole(size, "size", 1, min(shape[1:]))
    place = None if top is None and left is None else _check_place(shape, size, top, left)
    warn_of_masking(network)
    method = search if network.has_gradient else random_search
    patch_shape = (size, size) if shape[0] == 1 else (shape[0], size, size)
    points, places = pixels.copy(), np.empty((len(pixels), 2), np.intp)
    patches = np.empty((len(pixels), *patch_shape), np.float32)
    for rows in chunks(len(pixels), digits_at_once(network)):
        attacked, aim = averaged(network, pixels[rows], goal[rows])
        found, places[rows] = method(attacked, pixels[rows], aim, size, place)
        # Only the square is taken from the search, so nothing outside it can have changed.
        covered = _covered(shape, places[rows], size).reshape(found.shape)
        points[rows][covered] = found[covered]
        patches[rows] = found[covered].reshape(-1, *patch_shape)
    return PatchResult(in_form_of(images, points), *ask(network, goal, points), patches, *places.T)
