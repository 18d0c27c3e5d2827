"""The drawing pad's pen: from the points that it passed to a picture."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import ArrayLike, NDArray

PAD_SIDE = 130
PEN_RADIUS = 5  # a 26th of the pad
MOST_POINTS = 20_000


def draw_strokes(strokes: Sequence[ArrayLike]) -> NDArray[np.uint8]:
    """Black ink on a white pad. Each stroke is a list of points [x, y], from 0 to 1."""
    lines = [np.asarray(stroke, float).reshape(-1, 2) for stroke in strokes[: MOST_POINTS + 1]]
    if sum(len(line) or 1 for line in lines) > MOST_POINTS:
        raise ValueError(f"A drawing may have {MOST_POINTS:,} points. Clear it and start again.")
    touched = np.zeros((PAD_SIDE + 2 * PEN_RADIUS,) * 2, bool)  # with a margin for the pen
    for line in filter(len, lines):
        if not np.isfinite(line).all():
            raise ValueError("A drawing's points must be finite numbers.")
        points = line.clip(0, 1) * (PAD_SIDE - 1)
        travelled = np.append(0, np.hypot(*np.diff(points, axis=0).T).cumsum())
        stops = np.arange(travelled[-1] + 1)  # one for each pixel along the line
        x, y = (np.interp(stops, travelled, along).round().astype(int) for along in points.T)
        touched[y + PEN_RADIUS, x + PEN_RADIUS] = True
    tip = np.hypot(*np.indices((2 * PEN_RADIUS + 1,) * 2) - PEN_RADIUS) < PEN_RADIUS + 0.25
    ink = np.any([touched[y : y + PAD_SIDE, x : x + PAD_SIDE] for y, x in np.argwhere(tip)], axis=0)
    return np.where(ink, 0, 255).astype(np.uint8)
