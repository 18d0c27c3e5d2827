"""Telling ink from paper, under any light and on ruled or squared sheets."""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from fooled.core.network import Floats, Integers
from fooled.core.pictures.filters import block_means, blurred, connected, spread
from fooled.core.pictures.strokes import boldness, cropped

WIDEST_STROKE = 0.3  # of the picture's longer side
FAINTEST_INK = 0.04  # how much darker than its paper
GLINT = 25  # how many grey levels brighter than its paper
COARSEST = 48  # pixels a side, where the boldest pen looks like a line
SAMPLES = 16  # columns in which to look for ruled lines
STEEPEST_RULE = 0.18  # about ten degrees


def ink_in(brightness: Floats) -> Floats:
    """How strongly each pixel differs from the paper around it: 0 for none, 1 for the most."""
    glance = block_means(brightness, max(brightness.shape) // 100 + 1)
    corners = glance[[0, 0, -1, -1], [0, -1, 0, -1]]
    ink_is_dark = bool(corners.mean() + rim(glance).mean() > glance.min() + glance.max())
    marks = _marks_on_plain_paper(glance if ink_is_dark else 1 - glance)
    if marks is None:
        ink_is_dark = _lines_are_dark(brightness)
    sheet = brightness if ink_is_dark else 1 - brightness
    is_close_up = marks is not None and (np.divide(marks.shape, glance.shape) > 0.7).all()
    # A close-up leaves too little paper to judge the light by.
    return sheet.max() - sheet if is_close_up else _ink_under_any_light(sheet)


def _marks_on_plain_paper(sheet: Floats) -> Floats | None:
    """The dark marks, if they are bold strokes on even paper: no rules, shadow or desk."""
    ink = sheet.max() - sheet
    marked = ink > 0.3 * ink.max()
    if not marked.any() or np.median(ink[~marked]) > 0.1 * ink.max():
        return None
    long_sides = (marked.T if len(marked) > marked.shape[1] else marked)[[0, -1]]
    if long_sides.mean(axis=1).max() > 0.85:  # a 7's bar may cover a short side, but not these
        return None
    marks = cropped(marked.astype(np.float32))
    reach = round(0.16 * max(marks.shape))
    holds_a_block = spread(np.pad(marks, reach), reach, np.minimum).any()
    is_solid = holds_a_block or (marks.mean() > 0.75 and len(marks) < 2 * marks.shape[1])
    return marks if boldness(marks) > 0.06 and not is_solid else None


def _ink_under_any_light(sheet: Floats) -> Floats:
    if max(sheet.shape) > 200:
        sheet = blurred(sheet)  # against a camera's grain
    sheet = np.rint(255 * sheet)
    paper = _wiped(_without_glints(sheet.astype(np.uint8)))
    # A shadow dims ink and paper alike, so their ratio is what stays the same. The floor keeps
    # the grain of a dark desk from counting as ink.
    ink = (paper - sheet) / np.maximum(paper, 100, dtype=np.float32)
    ink -= np.median(ink[::3, ::3])
    rules = _rules(ink)
    # A lone upright line is a 1. It is only a margin or a grid on paper that is ruled across.
    if rules.max() > FAINTEST_INK:
        # Strokes are darker than rules, and stay whole where they cross one.
        ink = np.minimum(ink, 3 * (ink - 1.15 * (rules + _rules(ink.T).T)))
    return ink


def rim(picture: Floats) -> Floats:
    return np.concatenate([picture[0], picture[-1], picture[:, 0], picture[:, -1]])


def grain(brightness: Floats) -> float:
    """The usual difference between nearby pixels. Ink has to stand out from it."""
    return float(np.median(np.abs(np.diff(brightness[::3, ::2], prepend=brightness[::3, :1]))))


def _without_glints(sheet: np.ndarray) -> np.ndarray:
    """The sheet without specks that are much brighter than the paper around them."""
    reach = max(sheet.shape) // 80
    darkened = spread(np.pad(sheet, 4 * reach, mode="edge"), reach, np.minimum)
    paper = spread(darkened, 3 * reach)  # the brightest nearby that is wider than a speck
    return np.where(sheet > paper.astype(int) + GLINT, paper, sheet)


def _wiped(sheet: np.ndarray) -> np.ndarray:
    """The sheet without its narrow dark marks (a closing). Shadows are wide, and stay."""
    reach = int(WIDEST_STROKE * max(sheet.shape) / 2) + 1
    return spread(spread(np.pad(sheet, 2 * reach, mode="edge"), reach), reach, np.minimum)


def _lines_are_dark(brightness: Floats) -> bool:
    """A stroke is further from its surroundings than the paper beside it is.

    So the cubes of those differences add up to the ink's sign, at the scale of the pen. The edge
    of a shadow or a desk is as bright on one side as it is dark on the other, and cancels out.
    """
    skew = total = 0.0
    while True:
        detail = brightness - blurred(blurred(brightness))
        cubes = (_without_specks(detail) ** 3 - _without_specks(-detail) ** 3) / max(
            brightness.shape
        )
        skew, total = skew + cubes.sum(), total + np.abs(cubes).sum()
        if max(brightness.shape) <= COARSEST:
            return skew < 0.05 * total  # when in doubt: most people write in dark ink
        brightness = block_means(brightness, 2)


def _without_specks(detail: Floats) -> Floats:
    """What is above 0, but for small bright spots. Those may be far brighter than any ink."""
    detail = detail.clip(min=0)
    strong = detail > 0.25 * detail.max()
    spots = connected(strong)
    detail[strong] *= np.bincount(spots)[spots] > 0.15 * min(200, max(detail.shape))
    return detail


def _rules(ink: Floats) -> Floats:
    """The ink of straight lines that cross the whole picture from left to right."""
    height, width = ink.shape
    if min(height, width) < 4 * SAMPLES:
        return np.zeros_like(ink)
    margin = int(STEEPEST_RULE * width) + 2
    columns = np.linspace(0, width - 1, SAMPLES).astype(int)
    samples = np.pad(ink[:, columns].T, ((0, 0), (2 * margin, 2 * margin)), constant_values=np.nan)
    slopes = np.arange(2 - margin, margin - 1) / width
    drops = np.rint(slopes[:, None] * columns).astype(int) + margin

    def level(samples: Floats, drops: Integers) -> Floats:
        """The sampled columns, each slid up so that a tilted line runs level through them."""
        return sliding_window_view(samples, height + 2 * margin, axis=1)[np.arange(SAMPLES), drops]

    # At the true tilt, the rules' ink piles up in the fewest rows.
    best = np.square(level(np.nan_to_num(samples), drops).sum(axis=1)).sum(axis=1).argmax()
    along = np.sort(_widened(level(samples, drops[best])), axis=0)  # NaN, off the picture, is last
    seen = np.isfinite(along).sum(axis=0)
    # A rule has ink in every column, and the digit in only some. A rule may fade, within reason.
    line = np.minimum(along[seen // 2, np.arange(len(seen))], 4 * along[0])
    line = _widened(np.where(seen > 1, line, 0))
    tops = margin - np.rint(slopes[best] * np.arange(width)).astype(int)
    return sliding_window_view(np.maximum(line, 0), height)[tops].T


def _widened(rows: Floats) -> Floats:
    return np.fmax.reduce([np.roll(rows, shift, axis=-1) for shift in (-2, -1, 0, 1, 2)])
