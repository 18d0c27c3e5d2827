"""The table of every network against every threat."""

import math
from collections.abc import Generator
from typing import Any
from weakref import WeakKeyDictionary

import numpy as np
import param
from panel.viewable import Viewer

from fooled.artifacts.threats import cached_threats
from fooled.core import Network
from fooled.core.challenges import Material
from fooled.core.challenges.material import percent
from fooled.core.threats import DEGREES, EPSILON, SHIFT, THREATS
from fooled.dashboard import words
from fooled.dashboard.components.progress_bar import ProgressBar
from fooled.dashboard.model.base import cached
from fooled.dashboard.model.slow_work import SlowWork, Steps, batches
from fooled.dashboard.views.layout import Box, chart_title, html, network_name, row, table
from fooled.dashboard.views.pictures import drawn

HEADINGS = {
    "none": "No<br>change",
    "pixels": f"Pixels<br>by {EPSILON}",
    "turn": f"Turn<br>{DEGREES}°",
    "shift": f"Shift<br>by {SHIFT}",
    "patch-2": "Sticker<br>2 × 2",
    "patch-3": "Sticker<br>3 × 3",
}
NOTE = """<p class="aside">Each digit gets the worst that we found for it. Every whole turn and
shift is tried, the pixels are moved by ten steps (PGD), and a search places and paints the
stickers. Our defences were trained against the pixels’ threat alone.</p>"""

# What the cache lacks is measured once, for all visitors.
_measured: WeakKeyDictionary[Network, dict[str, float]] = WeakKeyDictionary()


class ThreatTable(Viewer):
    lab: Any = param.Parameter()

    def __panel__(self) -> Box:
        return Box(
            html(chart_title("Of 200 test digits, how many are still read rightly")),
            drawn(self.table),
            ProgressBar(self.lab, self.works, label="Attacking"),
            html(NOTE),
        )

    def accuracies(self, name: str) -> dict[str, float]:
        """By threat, as far as they are known."""
        if name not in self.lab.added and (stored := cached_threats(name)):
            return {threat: percent(right) for threat, right in stored.items()}
        return _measured.setdefault(self.lab.named(name), {})

    @cached("lab.added")
    def works(self) -> list[SlowWork[Any]]:
        lab, names = self.lab, self.lab.param.network.objects
        missing = [
            (lab.named(name), threat)
            for threat in THREATS
            for name in names
            if threat not in self.accuracies(name)
        ]

        def steps() -> Steps[None]:
            for done, (network, threat) in enumerate(missing, 1):
                if threat not in (known := _measured.setdefault(network, {})):
                    known[threat] = yield from _accuracy(lab.material, network, threat)
                yield done / len(missing), None

        return [SlowWork(steps() if missing else None, None)]

    @param.depends("lab.added", "lab.network", "lab.computed")
    def table(self) -> str:
        def cells(name: str) -> list[str]:
            accuracies = self.accuracies(name)
            return [_shaded(accuracies.get(threat, math.nan)) for threat in THREATS]

        rows = (
            row(network_name(name), cells(name), "chosen" * (name == self.lab.network))
            for name in self.lab.param.network.objects
        )
        headings = "", *(HEADINGS[threat] for threat in THREATS)
        return f'<div class="threats">{table(headings, *rows)}</div>'


def _accuracy(material: Material, network: Network, threat: str) -> Generator[None, None, float]:
    images, labels = material.curve_digits
    right = np.empty(len(labels), bool)
    for rows in batches(network, len(labels), THREATS[threat].passes):
        yield
        right[rows] = THREATS[threat].still_right(network, images[rows], labels[rows])
    return percent(right)


def _shaded(percentage: float) -> str:
    """The more digits are lost, the redder."""
    lost = 0 if math.isnan(percentage) else 100 - percentage
    red = f"rgb(238 160 170 / {lost}%)"
    return f'<span style="background: {red}">{words.points(percentage)}</span>'
