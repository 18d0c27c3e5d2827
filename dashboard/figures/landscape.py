"""The map around a digit: who wins where, how the loss rises, and the attack's path across it."""

from typing import NamedTuple

import holoviews as hv
import numpy as np

from fooled.core import Network, rival_loss
from fooled.core.network import Flags, Floats
from fooled.core.plane import Plane
from fooled.dashboard.figures.charts import curve, dots, points
from fooled.dashboard.figures.palette import INK, RIGHT_LAND, WRONG_LAND
from fooled.dashboard.figures.style import frame, styled, with_data
from fooled.dashboard.figures.tiles import ramp

ALONG, ACROSS = (-1.25, 1.75), (-1.25, 1.25)
_SAMPLES, _PIXELS = (25, 11), (192, 160)
_SHADES = 7
_COLOURS = np.array([ramp(*WRONG_LAND, count=_SHADES), ramp(*RIGHT_LAND, count=_SHADES)])
_FRAME = frame(xlim=ALONG, ylim=ACROSS)
_BUDGET = curve((1, 0, -1, 0, 1), (0, 1, 0, -1, 0), INK, width=1.3)
_GROUND = styled(hv.RGB).clone(
    np.zeros((*_PIXELS[::-1], 3), np.uint8), bounds=(ALONG[0], ACROSS[0], ALONG[1], ACROSS[1])
)
_NAMES = styled(hv.Labels, text_font_size="26px", text_font_style="bold", text_color=INK)


class Landscape(NamedTuple):
    ground: hv.RGB
    names: hv.Labels


def _interpolation(samples: int, pixels: int) -> Floats:
    """The matrix that spreads samples over more pixels, in straight lines."""
    distances = np.linspace(0, samples - 1, pixels)[:, None] - np.arange(samples)
    return np.maximum(1 - np.abs(distances), 0).astype(np.float32)


_WIDEN, _HEIGHTEN = map(_interpolation, _SAMPLES, _PIXELS)


def landscape(network: Network, plane: Plane, label: int) -> Landscape:
    along, across = np.linspace(*ALONG, _SAMPLES[0]), np.linspace(*ACROSS[::-1], _SAMPLES[1])
    sampled = plane.scores(network, along, across)
    answers = (_HEIGHTEN @ sampled.transpose(2, 0, 1) @ _WIDEN.T).argmax(axis=0)
    losses = rival_loss(sampled.reshape(-1, sampled.shape[-1]), label).reshape(sampled.shape[:2])
    height = np.abs(_HEIGHTEN @ losses.astype(np.float32) @ _WIDEN.T)
    shades = (height * ((_SHADES - 0.01) / (height.max() or 1))).astype(int)
    canvas = _COLOURS[(answers == label).astype(int), shades]
    canvas[np.diff(answers, axis=0, append=answers[-1:]) != 0] = 255
    canvas[np.diff(answers, axis=1, append=answers[:, -1:]) != 0] = 255
    return Landscape(with_data(_GROUND, canvas), _names(answers))


def _names(answers: np.ndarray) -> hv.Labels:
    """Each region is named above the budget's diamond, or else wherever it has room."""
    x, y, present = [], [], np.flatnonzero(np.bincount(answers.ravel()) > answers.size / 100)
    for answer in present:
        rows, columns = np.nonzero(answers == answer)
        chosen = np.abs(rows - _PIXELS[1] // 16).argsort(kind="stable")[: len(rows) // 8]
        x.append(np.interp(np.median(columns[chosen]), (0, _PIXELS[0]), ALONG))
        y.append(np.interp(np.median(rows[chosen]), (0, _PIXELS[1]), ACROSS[::-1]))
    return with_data(_NAMES, points(x, y) | {"Label": present.astype(str)})


def map_chart(land: Landscape, places: Floats, wrong: Flags) -> hv.Overlay:
    """A step whose own answer is wrong is a filled dot. The last one is large."""
    x, y = places.T
    path = [
        curve(x, y, INK),
        dots(x[~wrong], y[~wrong], "#ffffff", 7, INK),
        dots(x[wrong], y[wrong], INK, 7),
        dots(x[-1:], y[-1:], INK if wrong[-1] else "#ffffff", 14, INK),
    ]
    return _FRAME([*land, _BUDGET, *path])
