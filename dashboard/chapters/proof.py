"""What is proved, what is broken, and what nobody knows yet."""

import math
from typing import Any

import holoviews as hv
import numpy as np
import param
from panel.viewable import Viewable

from fooled.core import gradient
from fooled.core.challenges import Challenge, Evidence
from fooled.core.challenges.evidence import RANGES
from fooled.course.chapters import proof
from fooled.dashboard import words
from fooled.dashboard.chapters.chapter import Chapter
from fooled.dashboard.components.progress_bar import ProgressBar
from fooled.dashboard.figures.charts import accuracy_chart, band, curve
from fooled.dashboard.figures.palette import colour_of
from fooled.dashboard.figures.tiles import digit_tile, own_scale_tile, tiles
from fooled.dashboard.model.base import cached
from fooled.dashboard.model.slow_work import SlowWork, Steps
from fooled.dashboard.model.verdicts import Ruler
from fooled.dashboard.views import controls
from fooled.dashboard.views.curves import TABLE_BELOW, full_test_note
from fooled.dashboard.views.layout import Box, chart_title, html, line, network_name, row, table
from fooled.dashboard.views.pictures import CHANGE_KEY, picture, tiled

MOST = RANGES["epsilon"][1]
BOUNDS = "proved", "attacked"
NOTE = """<p class="aside">The <i>certified</i> network was trained to make proofs easy. Ten steps
overrate it beyond 0.1. For our networks the bands also draw on a long search made in advance, so
they can prove more than the quick bounds of the ruler do.</p>"""


class Proof(Chapter):
    lead = """
    An attack that fails proves nothing. A **certificate** takes the whole box of allowed images
    through the network at once, and shows that no rival score can catch up anywhere in it. Proofs
    are cautious and attacks are fallible, so between them lies a gap that is simply *open*.
    """

    def controls(self) -> list[Viewable]:
        return controls.without_attack(self.lab)

    def __panel__(self) -> Box:
        key = "".join(f'<i class="{name}"></i>{name} ' for name in ("proved", "open", "fooled"))
        description = "The digit, and each network’s gradient on it, drawn at its own scale."
        one_digit = Box(
            html(chart_title(f"This digit, as epsilon grows from 0 to {MOST}", key)),
            html(self._rulers),
            ProgressBar(self.lab, self._works, label="Proving"),
            html(chart_title("Each network’s gradient: what would raise its loss", CHANGE_KEY)),
            tiled(self._gradients, description, self._captions),
        )
        description = f"Bands between the proved and the attacked accuracy. {TABLE_BELOW}"
        all_digits = Box(
            html(
                chart_title("Of 200 test digits, how many are truly safe: somewhere in each band")
            ),
            picture(self._chart, description, "chart"),
            html(self._table),
        )
        return Box(one_digit, all_digits, css="columns")

    def evidence(self) -> Evidence:
        return self.lab.evidence()

    def missing(self, challenge: Challenge) -> str | None:
        """The ruler knows of more attacks than the rule tries, and the two must agree."""
        if challenge.rule is not proof.gap.rule:
            return None
        ruler = self.ruler(self.lab.network)
        if (verdict := ruler.verdict(self.lab.epsilon)) is None:
            return "The verdict is still being worked out. Check again in a moment."
        if verdict == "fooled":
            return f"The digit is fooled from {words.at_most(ruler.fooled)}, so it is not open."
        return None

    @property
    def networks(self) -> list[str]:
        return self.lab.beside("standard", "adversarial", "certified")

    @param.depends("lab.result")
    def _works(self) -> list[SlowWork[Any]]:
        curves = self.lab.curves()
        return [self.verdicts(), self.here(), curves.attacks, curves.bounds]

    # One digit

    @cached("lab.subject", "lab.added")
    def _known(self) -> dict[str, Ruler]:
        return {}

    def ruler(self, name: str) -> Ruler:
        lab = self.lab
        if name not in self._known():
            ruler = self._known()[name] = Ruler(lab.named(name), lab.subject)
            # The cache's attacks had far longer than the page's.
            standing = lab.material.right.get(name, {}).get("attacked", np.empty((0, 0)))
            if not lab.on_own_digit and lab.digit < standing.shape[1]:
                ruler.fooled = min(lab.material.epsilons[~standing[:, lab.digit]], default=math.inf)
        return self._known()[name]

    @cached("lab.result")
    def verdicts(self) -> SlowWork[None]:
        rulers = [self.ruler(name) for name in dict.fromkeys([self.lab.network, *self.networks])]

        def steps(epsilon: float) -> Steps[None]:
            for done, ruler in enumerate(rulers, 1):
                yield from ruler.decide(epsilon)
                yield done / len(rulers), None

        known = all(ruler.measured and ruler.verdict(self.lab.epsilon) for ruler in rulers)
        return SlowWork(None if known else steps(self.lab.epsilon), None)

    @param.depends("lab.result", "lab.computed")
    def _rulers(self) -> str:
        return f'<div class="rulers">{"".join(map(self._ruler, self.networks))}</div>'

    def _ruler(self, name: str) -> str:
        ruler, epsilon = self.ruler(name), self.lab.epsilon
        verdict, stretches, summary = ruler.verdict(epsilon) or "…", "", "&nbsp;"
        if ruler.measured:
            proved, fooled = np.clip([ruler.proved / MOST, 1 - ruler.fooled / MOST], 0, 1)
            stretches = f'<i class="proved" style="width: {proved:.1%}"></i><i class="open"></i>'
            stretches += f'<i class="fooled" style="width: {fooled:.1%}"></i>'
            summary = _in_words(ruler)
        return (
            f'<div class="{"chosen" * (name == self.lab.network)}">{network_name(name)}'
            f'<span class="ruler" style="--here: {epsilon / MOST}">{stretches}</span>'
            f'<b class="verdict-{verdict}">{verdict}</b><small>{summary}</small></div>'
        )

    @param.depends("lab.network", "lab.added")
    def _captions(self) -> list[str]:
        return ["The digit", *map(words.title, self.networks)]

    @param.depends("lab.subject", "lab.network", "lab.added")
    def _gradients(self) -> hv.RGB:
        digit, networks = self.lab.subject, map(self.lab.named, self.networks)
        slopes = (gradient(network, digit.pixels[None], [digit.label]) for network in networks)
        return tiles([digit_tile(digit.pixels), *map(own_scale_tile, slopes)])

    # All the curves' digits

    @cached("lab.added", "lab.epsilon")
    def here(self) -> SlowWork[dict[tuple[str, str], float]]:
        return self.lab.curves().missing_at(self.lab.epsilon)

    def accuracy(self, network: str, method: str) -> float:
        known = self.lab.curves().at(network, method, self.lab.epsilon)
        return self.here().value.get((network, method), known)

    @cached("lab.added", "lab.network", "lab.computed")
    def bands(self) -> list[hv.Element]:
        layers = []
        for name in self.networks:
            (x, lower), (_, upper) = (self.lab.curves().line(name, bound) for bound in BOUNDS)
            colour = colour_of(name)
            edges = curve(x, lower, colour), curve(x, upper, colour, width=1.2)
            layers += [band(x, lower, upper, colour), *edges]
        return layers

    @param.depends("lab.result", "lab.computed")
    def _chart(self) -> hv.Overlay:
        chosen = self.lab.network
        marked = [(self.accuracy(chosen, bound), colour_of(chosen)) for bound in BOUNDS]
        return accuracy_chart(self.bands(), self.lab.epsilon, marked)

    @param.depends("lab.result", "lab.computed")
    def _table(self) -> str:
        headings = {
            "pgd": "Survive ten steps",
            "attacked": line("pgd", width=1.2) + "At most: survive our best attacks",
            "proved": line("pgd") + "At least: proved",
        }
        rows = (
            row(heading, (words.points(self.accuracy(name, method)) for name in self.networks))
            for method, heading in headings.items()
        )
        top = f"At epsilon {words.budget(self.lab.epsilon)}", *map(network_name, self.networks)
        return table(top, *rows) + full_test_note(self.networks) + NOTE


def _in_words(ruler: Ruler) -> str:
    if ruler.fooled == 0:
        return "misread without any change"
    end = f"fooled from {words.at_most(ruler.fooled)}" if ruler.fooled <= 1 else "no attack found"
    return f"proved up to {words.at_least(ruler.proved)}, {end}"
