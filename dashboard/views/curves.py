"""Accuracy against epsilon under the first lesson's attacks."""

from collections.abc import Iterable
from functools import cache
from itertools import product, starmap
from typing import Any

import holoviews as hv
import param
from panel.viewable import Viewer

from fooled.artifacts.reference import load_reference
from fooled.dashboard import words
from fooled.dashboard.components.progress_bar import ProgressBar
from fooled.dashboard.figures.charts import accuracy_chart, curve
from fooled.dashboard.figures.palette import DASHES, colour_of
from fooled.dashboard.model.base import cached
from fooled.dashboard.model.slow_work import SlowWork
from fooled.dashboard.views.layout import Box, chart_title, html, line, network_name, row, table
from fooled.dashboard.views.pictures import picture

FIRST_NETWORKS = "standard", "adversarial"
TITLE = "Accuracy on 200 test digits, as epsilon grows"
TABLE_BELOW = "The table below gives the values at the current epsilon."


@cache
def _clean_accuracy(network: str) -> str:
    fractions = load_reference().clean_accuracy
    return words.points(100 * fractions[network]) if network in fractions else "–"


def full_test_note(networks: Iterable[str]) -> str:
    """Apart from the table, whose rows are all about the same 200 digits."""
    known = [(name, _clean_accuracy(name)) for name in networks if _clean_accuracy(name) != "–"]
    figures = ", ".join(f"{name} {accuracy}" for name, accuracy in known)
    return f'<p class="aside">With no attack, on all 10,000 test digits: {figures}.</p>'


class StepCurves(Viewer):
    lab: Any = param.Parameter()

    def __panel__(self) -> Box:
        description = f"Accuracy against epsilon, for each network and attack. {TABLE_BELOW}"
        return Box(
            html(chart_title(TITLE)),
            picture(self.chart, description, "chart"),
            ProgressBar(self.lab, self.works, label="Computing the curves"),
            html(self.table),
        )

    @cached("lab.added", "lab.epsilon")
    def here(self) -> SlowWork[dict[tuple[str, str], float]]:
        return self.lab.curves().missing_at(self.lab.epsilon)

    @param.depends("lab.added", "lab.epsilon")
    def works(self) -> list[SlowWork[Any]]:
        return [self.here(), self.lab.curves().attacks]

    def accuracy(self, network: str, method: str) -> float:
        known = self.lab.curves().at(network, method, self.lab.epsilon)
        return self.here().value.get((network, method), known)

    @cached("lab.added", "lab.network", "lab.attack", "lab.computed")
    def lines(self) -> list[hv.Curve]:
        lab = self.lab

        def line(network: str, method: str) -> hv.Curve:
            x, y = lab.curves().line(network, method)
            width = 2.8 if method == lab.attack else 1.5
            return curve(x, y, colour_of(network), DASHES[method], width)

        return list(starmap(line, product(lab.beside(*FIRST_NETWORKS), lab.methods)))

    @param.depends("lab.result", "lab.computed")
    def chart(self) -> hv.Overlay:
        lab = self.lab
        marked = [(self.accuracy(n, lab.attack), colour_of(n)) for n in lab.beside(*FIRST_NETWORKS)]
        return accuracy_chart(self.lines(), lab.epsilon, marked)

    @param.depends("lab.result", "lab.computed")
    def table(self) -> str:
        lab, networks = self.lab, self.lab.beside(*FIRST_NETWORKS)
        rows = (
            row(
                line(method) + words.title(method),
                (words.points(self.accuracy(network, method)) for network in networks),
                "chosen" if method == lab.attack else "",
            )
            for method in lab.methods
        )
        headings = f"At epsilon {words.budget(lab.epsilon)}", *map(network_name, networks)
        return table(headings, *rows) + full_test_note(networks)
