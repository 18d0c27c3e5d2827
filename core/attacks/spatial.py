"""Rotate and shift the whole image, and keep the worst of a grid of such moves.

No pixel is attacked, yet many change from black to white, far outside any L-infinity budget. After
Engstrom, Tran, Tsipras, Schmidt and Madry, "Exploring the landscape of spatial robustness" (2019).
"""

import math
from dataclasses import dataclass
from itertools import product

import numpy as np
from numpy.typing import ArrayLike

from fooled.core.attacks.averaging import averaged
from fooled.core.attacks.goal import Goal, check_goal
from fooled.core.attacks.judge import ask, in_form_of
from fooled.core.inputs import (
    check_digits,
    check_pixels,
    check_whole,
    chunks,
    warn_of_chance,
    with_channels,
)
from fooled.core.network import Flags, Floats, Integers, Network, Shape

# Shifted pixels that the search holds at a time.
CHUNK = 1_000_000


@dataclass(frozen=True)
class SpatialResult:
    """The moved `images`, the network's `answers`, where it was `fooled`, and each image's move."""

    images: Floats
    answers: Integers
    fooled: Flags
    degrees: Integers
    right: Integers
    down: Integers


def rotate(images: Floats, degrees: float) -> Floats:
    """Turn anticlockwise about the centre. Rows and columns are the last two axes."""
    height, width = images.shape[-2:]
    y, x = np.indices((height, width)) - np.array([height - 1, width - 1])[:, None, None] / 2
    cos, sin = math.cos(math.radians(degrees)), math.sin(math.radians(degrees))
    # The place that each pixel comes from lies between four pixels: blend them by nearness.
    rows, columns = cos * y + sin * x + (height - 1) / 2, cos * x - sin * y + (width - 1) / 2
    turned = np.zeros_like(images)
    for i, j in product((0, 1), (0, 1)):
        row, column = np.floor(rows).astype(np.intp) + i, np.floor(columns).astype(np.intp) + j
        inside = (row >= 0) & (row < height) & (column >= 0) & (column < width)
        weight = inside * (1 - np.abs(rows - row)) * (1 - np.abs(columns - column))
        turned += weight.astype(np.float32) * images[..., row % height, column % width]
    return turned.clip(0, 1)


def translate(images: Floats, right: int, down: int) -> Floats:
    """Shift by whole pixels. What leaves the frame is lost, and black comes in."""
    height, width = images.shape[-2:]
    rows, columns = max(height - abs(down), 0), max(width - abs(right), 0)
    kept = images[..., max(-down, 0) :, max(-right, 0) :][..., :rows, :columns]
    shifted = np.zeros_like(images)
    shifted[..., max(down, 0) :, max(right, 0) :][..., :rows, :columns] = kept
    return shifted


def worst_move(network: Network, images: Floats, goal: Goal, degrees: int, shift: int) -> Integers:
    """For each image, the (degrees, right, down) that leaves the smallest margin."""
    # Small moves come first, so that they win a tie.
    angles = sorted(range(-degrees, degrees + 1), key=abs)
    shifts = list(product(sorted(range(-shift, shift + 1), key=abs), repeat=2))
    goals = goal[np.tile(np.arange(len(images)), len(shifts))]
    margins = []
    for angle in angles:
        turned = rotate(images, angle)
        moved = np.concatenate([translate(turned, right, down) for right, down in shifts])
        margins.append(goals.margin(network.scores(moved)).reshape(len(shifts), -1))
    moves = np.array([(angle, right, down) for angle in angles for right, down in shifts])
    return moves[np.concatenate(margins).argmin(axis=0)]


def rotate_and_shift(
    images: ArrayLike, image_shape: Shape, *, degrees: int = 0, right: int = 0, down: int = 0
) -> Floats:
    """Turn the images anticlockwise by whole degrees, and then shift them by whole pixels."""
    _, height, width = shape = with_channels(image_shape)
    pictures = check_pixels(images, math.prod(shape)).reshape(-1, *shape)
    turned = rotate(pictures, check_whole(degrees, "degrees", -360, 360))
    right, down = (
        check_whole(right, "right", -width, width),
        check_whole(down, "down", -height, height),
    )
    return in_form_of(images, translate(turned, right, down))


def spatial_attack(
    network: Network,
    images: ArrayLike,
    labels: ArrayLike,
    *,
    degrees: int = 15,
    shift: int = 2,
    target: ArrayLike | None = None,
) -> SpatialResult:
    """Try every turn of up to `degrees` with every shift of up to `shift` pixels on each axis."""
    pixels, labels = check_digits(network, images, labels)
    goal, shape = check_goal(network, labels, target), with_channels(network.image_shape)
    degrees = check_whole(degrees, "degrees", 0, 180)
    shift = check_whole(shift, "shift", 0, max(shape[1:]) // 2)
    warn_of_chance(network)
    pictures, moves = pixels.reshape(-1, *shape), np.empty((len(pixels), 3), np.intp)
    for rows in chunks(len(pixels), max(CHUNK // (pixels.shape[1] * (2 * shift + 1) ** 2), 1)):
        attacked, aim = averaged(network, pixels[rows], goal[rows])
        moves[rows] = worst_move(attacked, pictures[rows], aim, degrees, shift)
    moved = np.empty_like(pictures)
    for row, (angle, right, down) in enumerate(moves.tolist()):
        moved[row] = translate(rotate(pictures[row], angle), right, down)
    return SpatialResult(in_form_of(images, moved), *ask(network, goal, moved), *moves.T)
