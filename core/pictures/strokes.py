"""Picking the digit's strokes out of all the ink, and giving them the width of MNIST's pens."""

import numpy as np

from fooled.core.network import Floats
from fooled.core.pictures.filters import bounding_box, spread
from fooled.core.pictures.marks import OUTLINE, Marks

PEN_WIDTH = 0.11  # of the digit's size: a little under MNIST's average


def digit_strokes(ink: Floats, faintest: float) -> Floats:
    """The digit alone, from 0 to 1, without specks and smudges. All 0 if there is none."""
    threshold = faintest
    for _ in range(3):
        if ink.max() <= threshold:
            return np.zeros_like(ink)
        marks = Marks(ink, ink > threshold)
        marked = marks.digit()
        if (strength := float(np.quantile(ink[marked], 0.995))) < 1.5 * faintest:
            return np.zeros_like(ink)
        # Now that the pen's strength is better known, look again without what is much fainter.
        threshold = max(faintest, 0.35 * strength)
    if marks.are_many():
        raise ValueError("The picture holds several marks, not one digit. Crop it to one digit.")
    return np.clip(2 * ink / np.quantile(ink[marked], 0.9) - 0.5, 0, 1) * marked


def boldness(strokes: Floats) -> float:
    """The pen's width (the line's area over its length), as a fraction of the digit's size."""
    outline = sum(np.abs(np.diff(np.pad(strokes, 1), axis=axis)).sum() for axis in (0, 1))
    return float(OUTLINE * strokes.sum() / outline / max(strokes.shape))


def thickened(strokes: Floats) -> Floats:
    """A ballpoint's line would all but vanish at 20 pixels, and the networks never saw one."""
    reach = round((PEN_WIDTH - boldness(strokes)) * max(strokes.shape) / 2.2)
    return spread(np.pad(strokes, 2 * reach), reach) if reach > 0 else strokes


def cropped(strokes: Floats) -> Floats:
    return strokes[bounding_box(strokes > 0)]
