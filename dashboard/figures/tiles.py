"""Digits and changes: alone, or side by side in one picture."""

from collections.abc import Sequence
from functools import cache

import holoviews as hv
import numpy as np
from numpy.typing import ArrayLike, NDArray

from fooled.core.challenges.evidence import RANGES
from fooled.core.network import Floats
from fooled.core.pictures import MNIST_SHAPE
from fooled.dashboard.figures.palette import DARKER, LIGHTER, UNCHANGED
from fooled.dashboard.figures.style import NO_AXES, group_with, with_data

# Red, green and blue in the last axis.
Colours = NDArray[np.uint8]
GAP = 2

_PICTURE = group_with(hv.RGB, **NO_AXES)
_CMAP = [f"#{3 * f'{n:02x}'}" for n in range(256)]
_DIGIT = group_with(hv.Image, **NO_AXES | {"responsive": False}, cmap=_CMAP, clim=(0, 1))


def ramp(*stops: tuple[int, int, int], count: int = 256) -> Colours:
    places = np.linspace(0, count - 1, len(stops))
    channels = [np.interp(range(count), places, levels) for levels in zip(*stops, strict=True)]
    return np.rint(np.stack(channels, -1)).astype(np.uint8)


_GREYS, _SIGNED = ramp((0, 0, 0), (255, 255, 255)), ramp(DARKER, UNCHANGED, LIGHTER)


def digit_image(pixels: ArrayLike) -> hv.Image:
    """One digit, from black at 0 to white at 1."""
    bounds = 0, 0, *MNIST_SHAPE[::-1]
    return hv.Image(np.reshape(pixels, MNIST_SHAPE), bounds=bounds, group=_DIGIT)


def digit_tile(pixels: Floats) -> Colours:
    return _GREYS[np.rint(pixels * 255).astype(np.uint8).reshape(MNIST_SHAPE)]


def change_tile(change: Floats, full: float = RANGES["epsilon"][1]) -> Colours:
    """Strongest at `full`. The square root keeps the smallest changes visible."""
    strength = np.copysign(np.sqrt(np.minimum(np.abs(change) / full, 1)), change)
    return _SIGNED[np.rint(127.5 * (1 + strength)).astype(np.uint8).reshape(MNIST_SHAPE)]


def own_scale_tile(values: Floats) -> Colours:
    """A change or a gradient of any size, strongest at its own largest value."""
    return change_tile(values, float(np.abs(values).max()) or 1)


def tiles_size(across: int, down: int) -> tuple[int, int]:
    """The width and height, in pixels, of so many tiles and the gaps between them."""
    return across * (MNIST_SHAPE[1] + GAP) - GAP, down * (MNIST_SHAPE[0] + GAP) - GAP


def tiles(*rows: Sequence[Colours]) -> hv.RGB:
    width, height = tiles_size(len(rows[0]), len(rows))
    padded = np.pad(rows, [(0, 0), (0, 0), (0, GAP), (0, GAP), (0, 0)], constant_values=255)
    canvas = np.vstack([np.hstack(row) for row in padded])[:height, :width]
    return with_data(_blank(width, height), canvas)


@cache
def _blank(width: int, height: int) -> hv.RGB:
    black = np.zeros((height, width, 3), np.uint8)
    return hv.RGB(black, bounds=(0, 0, width, height), group=_PICTURE)


def attack_tiles(original: Floats, attacked: Floats) -> hv.RGB:
    original, attacked = original.ravel(), attacked.ravel()
    return tiles([digit_tile(original), change_tile(attacked - original), digit_tile(attacked)])


def comparison_tiles(original: Floats, attacked: Sequence[Floats]) -> hv.RGB:
    """A column for each attack: its change above the attacked digit."""
    changes = [change_tile(image - original) for image in attacked]
    return tiles(changes, [digit_tile(image) for image in attacked])
