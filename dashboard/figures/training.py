"""A network as it learns: its accuracy, its weights, and the runs so far."""

from collections.abc import Mapping, Sequence

import holoviews as hv
import numpy as np

from fooled.core import Network
from fooled.course.chapters.train import EPOCHS
from fooled.dashboard.figures.charts import curve, dots, points
from fooled.dashboard.figures.palette import DASHES, GREY, INK, colour_of
from fooled.dashboard.figures.style import axes, frame, styled
from fooled.dashboard.figures.tiles import change_tile, tiles

ACROSS, DOWN = 8, 2
COLOUR = colour_of("trained")
COLOURS = {"fgsm": COLOUR, "noise": GREY}


def _percents(*levels: int) -> list[tuple[int, str]]:
    return [(level, f"{level}%") for level in levels]


_LEARNING = frame(
    xlim=(-0.06, EPOCHS + 0.06),
    ylim=(-3, 104),
    **axes(list(range(EPOCHS + 1)), _percents(0, 25, 50, 75, 100)),
)
_RUNS = frame(
    xlim=(58, 103),
    ylim=(-2, 82),
    **axes(_percents(60, 70, 80, 90, 100), _percents(*range(0, 81, 20))),
)
_NAMES = styled(hv.Labels, text_font_size="12px", text_color=INK)


def learning_chart(clean: Sequence[float], attacked: Sequence[float], count: int) -> hv.Overlay:
    """The measurements so far, of `count` in all."""
    epochs = np.linspace(0, EPOCHS, count)[: len(clean)]
    lines = curve(epochs, clean, INK, width=1.5), curve(epochs, attacked, COLOUR, DASHES["pgd"])
    return _LEARNING(list(lines))


def weight_tiles(network: Network) -> hv.RGB:
    """The first layer's strongest neurons, each at its own scale. Some others never learn."""
    weights = network.layers[0].weight
    largest = np.abs(weights).max(axis=1)
    shown = np.sort(np.argsort(-largest, kind="stable")[: ACROSS * DOWN])
    scaled = weights[shown] / largest[shown, None]
    # A change's tile takes the root, which would bring out the noise that the weights began as.
    pictures = [change_tile(row * np.abs(row), 1) for row in scaled]
    return tiles(*(pictures[start : start + ACROSS] for start in range(0, len(shown), ACROSS)))


def runs_chart(
    series: Mapping[str, Mapping[float, tuple[float, float]]], now: Sequence[tuple[float, float]]
) -> hv.Overlay:
    """For each kind of batch, the clean and attacked accuracy by budget. `now` gets a ring."""
    layers: list[hv.Element] = []
    for batches, runs in series.items():
        x, y = np.reshape(list(runs.values()), (-1, 2)).T
        layers += [
            curve(x, y, COLOURS[batches], DASHES[batches], 1.5),
            dots(x, y, COLOURS[batches]),
        ]
    # The runs on noise lie too close together for names. The table has them.
    x, y = np.reshape(list(series["fgsm"].values()), (-1, 2)).T
    names = np.array([f"{budget:g}" for budget in series["fgsm"]], str)
    aside = x > 94
    labels = _NAMES.clone(points(x + 3.2 * aside, y + 6 * ~aside) | {"Label": names})
    x, y = np.reshape(now, (-1, 2)).T
    ring = dots(x, y, "#ffffff", 17, INK)
    return _RUNS([ring, *layers, labels])
