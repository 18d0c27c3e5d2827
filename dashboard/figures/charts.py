"""Curves, bands, bars and histograms."""

from collections.abc import Iterable, Sequence
from functools import lru_cache
from typing import Any

import holoviews as hv
import numpy as np
from numpy.typing import ArrayLike

from fooled.core.network import Floats
from fooled.dashboard.figures.palette import GREY, INK, PALE, WRONG
from fooled.dashboard.figures.style import axes, frame, styled, with_data

_PERCENTS = [(level, f"{level}%") for level in (0, 25, 50, 75, 100)]
_ACCURACY = frame(xlim=(-0.004, 0.306), ylim=(-3, 104), **axes(list(np.arange(7) / 20), _PERCENTS))
_PROBABILITY = frame(xlim=(-0.6, 9.6), ylim=(-2, 106), **axes(list(range(10)), _PERCENTS[::2]))
_TRACE = frame(**axes(5, 4, **{"xaxis.ticker.min_interval": 1}))  # there are no half steps
_ROWS = [(0.1, "One step"), (1.1, "Noise"), (2.1, "Clean")]
_MARGINS = frame(xlim=(-22, 21), ylim=(0, 3), **axes([-20, -10, 0, 10, 20], _ROWS))


def points(x: ArrayLike, y: ArrayLike) -> dict[str, Floats]:
    # Floats, because HoloViews fails on whole-number positions where integers have 32 bits.
    return {"x": np.asarray(x, float), "y": np.asarray(y, float)}


def through[E: hv.Element](layer: E, x: ArrayLike, y: ArrayLike) -> E:
    """A layer with these points. One that recurs is the same object, and is not sent again."""
    return _through(layer, *(np.asarray(values, float).tobytes() for values in (x, y)))


@lru_cache(maxsize=1024)
def _through(layer: hv.Element, x: bytes, y: bytes) -> Any:
    return with_data(layer, points(np.frombuffer(x), np.frombuffer(y)))


def curve(
    x: ArrayLike, y: ArrayLike, colour: str, dash: str = "solid", width: float = 2.8
) -> hv.Curve:
    line = styled(hv.Curve, line_color=colour, line_dash=dash, line_width=width, line_join="round")
    return through(line, x, y)


def dots(x: ArrayLike, y: ArrayLike, fill: str, size: int = 9, rim: str = "") -> hv.Scatter:
    return through(styled(hv.Scatter, fill_color=fill, line_color=rim or fill, size=size), x, y)


def band(x: Floats, lower: Floats, upper: Floats, colour: str) -> hv.Area:
    area = styled(hv.Area, fill_color=colour, fill_alpha=0.22, line_alpha=0)
    return area.clone(points(x, lower) | {"y2": upper}, vdims=["y", "y2"])


def accuracy_chart(
    layers: Sequence[hv.Element], epsilon: float, marked: Iterable[tuple[float, str]]
) -> hv.Overlay:
    """The layers, and a rule at epsilon with a dot for each accuracy and colour."""
    rule = curve([epsilon] * 2, (0, 100), GREY, width=1)
    return _ACCURACY([*layers, rule, *(dots([epsilon], [y], colour) for y, colour in marked)])


def probability_bars(before: Floats, after: Floats, colour: str) -> hv.Overlay:
    classes = np.arange(len(before))
    return _PROBABILITY(
        [
            through(
                styled(hv.Bars, fill_color=fill, line_color=fill, bar_width=0.34),
                classes + shift,
                100 * probabilities,
            )
            for probabilities, shift, fill in ((before, -0.2, PALE), (after, 0.2, colour))
        ]
    )


def trace_chart(
    traces: Sequence[hv.Curve], length: float, here: tuple[float, float], colour: str
) -> hv.Overlay:
    """Curves that climb or fall towards zero, where the answer flips. One point is marked."""
    heights = np.concatenate([[0], *(trace["y"] for trace in traces)])
    room = 0.08 * float(np.ptp(heights)) + 0.1
    ylim = float(heights.min()) - room, float(heights.max()) + room
    zero, rule = (
        curve((0, length), (0, 0), INK, width=1.3),
        curve([here[0]] * 2, ylim, GREY, width=1),
    )
    chart = _TRACE([zero, *traces, rule, dots([here[0]], [here[1]], colour)])
    return chart.opts(xlim=(-0.02 * length, 1.02 * length), ylim=ylim, backend="bokeh")


def margin_chart(rows: Sequence[Floats]) -> hv.Overlay:
    """A histogram for each row of margins, red where they are below zero."""
    edges = np.linspace(-22, 20, 85)
    counts = np.array([np.histogram(row.clip(*edges[[0, -1]]), edges)[0] for row in rows])
    row, column = np.nonzero(counts)
    floor, left = 2.1 - row, edges[column]
    top = floor + 0.8 * counts[row, column] / counts.max()
    boxes = {"x0": left, "y0": floor, "x1": left + 0.44, "y1": top}
    sides = [
        styled(hv.Rectangles, fill_color=colour, line_alpha=0).clone(
            {name: values[side] for name, values in boxes.items()}
        )
        for side, colour in ((left < 0, WRONG), (left >= 0, PALE))
    ]
    return _MARGINS([*sides, curve((0, 0), (0, 3), INK, width=1.3)])
