"""Any picture of one digit, in MNIST's form: light on dark, fitted to 20x20, centred by mass."""

from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from fooled.core.inputs import ROUNDING
from fooled.core.network import Floats
from fooled.core.pictures.eight_bit import as_pixels
from fooled.core.pictures.filters import block_means, bounding_box, connected, resized
from fooled.core.pictures.paper import FAINTEST_INK, grain, ink_in, rim
from fooled.core.pictures.strokes import boldness, cropped, digit_strokes, thickened

# Above a phone's 108-megapixel photo. Whoever decodes a file refuses it past these.
MOST_PICTURE_BYTES = 100_000_000
MOST_PICTURE_PIXELS = 120_000_000
# Larger pictures are first shrunk to this many pixels a side.
WORKING_SIDE = 640

SIDE, BOX = 28, 20
MNIST_SHAPE = SIDE, SIDE
MOST_PIECES = 3  # of a digit that no attack has broken up
BOLDEST_DIGIT = 0.4  # a dot's boldness is about 0.5


class FoundDigit(NamedTuple):
    """`fitted`: the digit was cut out, resized and centred, and not taken as it was."""

    digit: Floats
    fitted: bool


def find_digit(pixels: ArrayLike) -> FoundDigit:
    """A digit of MNIST_SHAPE whose values fit in 8 bits, from a grey, RGB or RGBA picture.

    `pixels` are uint8, uint16, or floats in [0, 1]. What is in MNIST's form already, attacked or
    not, is taken as it is.
    """
    brightness = _brightness(np.asarray(pixels))
    if np.ptp(brightness) < FAINTEST_INK / 2:
        raise _no_digit()
    fitted = not _in_mnist_form(brightness)
    digit = _fitted(thickened(_digit_in(brightness))) if fitted else brightness
    return FoundDigit(as_pixels(np.rint(digit * 255)), fitted)


def to_mnist(pixels: ArrayLike) -> Floats:
    """The digit that `find_digit` finds."""
    return find_digit(pixels).digit


def _no_digit() -> ValueError:
    return ValueError("The picture looks blank: no digit found.")


def _brightness(pixels: np.ndarray) -> Floats:
    if pixels.ndim not in (2, 3) or pixels.shape[2:] not in [(), (3,), (4,)] or not pixels.size:
        raise ValueError(f"A picture has shape (h, w), (h, w, 3) or (h, w, 4), not {pixels.shape}.")
    if pixels.dtype.kind == "u" and pixels.itemsize <= 2:
        white = np.iinfo(pixels.dtype).max
    elif pixels.dtype.kind in "fb" and pixels.min() >= -ROUNDING and pixels.max() <= 1 + ROUNDING:
        pixels, white = pixels.astype(np.float32).clip(0, 1), 1
    else:
        raise ValueError("A picture's pixels must be uint8, uint16, or floats from 0 to 1.")
    channels = np.moveaxis(np.atleast_3d(pixels), 2, 0)
    colours = channels[:3]
    brightness = sum(colours[1:], colours[0].astype(np.float32)) / np.float32(white * len(colours))
    if len(channels) == 4 and channels[3].min() < white:
        brightness = _on_a_backing(brightness, channels[3].astype(np.float32) / white)
    side = -(-max(brightness.shape) // WORKING_SIDE)
    return block_means(brightness, side) if side > 1 else brightness


def _on_a_backing(brightness: Floats, opacity: Floats) -> Floats:
    """Fill in what is transparent: with more of the paper, or else to contrast with the ink."""
    solid = opacity > opacity.max() / 2
    if not solid.any():
        raise _no_digit()
    seen = brightness[solid]
    is_a_sheet = solid[bounding_box(solid)].mean() > 0.8 and np.ptp(seen) > 0.1
    backing = float(np.median(seen) if is_a_sheet else seen.mean() < 0.5)
    return backing + (brightness - backing) * opacity


def _in_mnist_form(brightness: Floats) -> bool:
    """Whether it is a centred digit of MNIST's size on black, with or without an attack on it."""
    # An attack may light most of the background, but it leaves some of the rim black.
    if brightness.shape != MNIST_SHAPE or np.quantile(rim(brightness), 0.05) > 0.02:
        return False
    # Most attacks leave the background darker than this, but for some lone pixels.
    bright = brightness > 0.45
    marks = connected(bright)
    if (
        len(np.unique(marks)) > MOST_PIECES or bright.mean() > 0.4
    ):  # a larger attack hides the digit
        return True
    places = np.argwhere(bright)[np.bincount(marks)[marks] > 3]
    if not len(places):
        return False
    size, offset = np.ptp(places, axis=0).max() + 1, np.abs(places.mean(axis=0) - SIDE / 2).max()
    return bool(abs(size - (BOX - 1)) <= 3 and offset <= 2)


def _digit_in(brightness: Floats) -> Floats:
    strokes = digit_strokes(ink_in(brightness), max(FAINTEST_INK, 3 * grain(brightness)))
    if not strokes.any():
        raise _no_digit()
    digit = cropped(strokes)
    is_a_speck = max(digit.shape) < max(6, max(strokes.shape) / 50)
    if is_a_speck or boldness(digit) > BOLDEST_DIGIT:
        raise _no_digit()
    return digit


def _fitted(strokes: Floats) -> Floats:
    height, width = (max(1, round(BOX * side / max(strokes.shape))) for side in strokes.shape)
    small = resized(strokes, height, width)
    small /= small.max()
    centre = (np.indices(small.shape) * small).sum(axis=(1, 2)) / small.sum()
    top, left = np.clip(np.rint(SIDE / 2 - centre), 0, (SIDE - height, SIDE - width)).astype(int)
    digit = np.zeros((SIDE, SIDE))
    digit[top : top + height, left : left + width] = small
    return digit
