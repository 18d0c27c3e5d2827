"""What is proved, what is broken, and what nobody knows yet."""

from typing import Any

import holoviews as hv
import param
from panel.viewable import Viewable

from fooled.core import gradient
from fooled.core.challenges import Challenge, Evidence
from fooled.core.proofs.crown import Relaxation
from fooled.core.proofs.intervals import Bounds
from fooled.course.chapters import proof
from fooled.dashboard import words
from fooled.dashboard.chapters.chapter import Chapter
from fooled.dashboard.components.progress_bar import ProgressBar
from fooled.dashboard.figures.charts import accuracy_chart, band, curve
from fooled.dashboard.figures.palette import colour_of
from fooled.dashboard.figures.tiles import digit_tile, own_scale_tile, tiles
from fooled.dashboard.model.base import cached
from fooled.dashboard.model.slow_work import SlowWork
from fooled.dashboard.views import controls
from fooled.dashboard.views.curves import TABLE_BELOW, full_test_note
from fooled.dashboard.views.layout import Box, chart_title, html, line, network_name, row, table
from fooled.dashboard.views.maths import Maths
from fooled.dashboard.views.pictures import CHANGE_KEY, picture, tiled
from fooled.dashboard.views.rulers import Rulers

BOUNDS = "proved", "attacked"
NOTE = """<p class="aside">The <i>certified</i> network was trained to make proofs easy. Ten steps
overrate it beyond 0.1. For our networks the bands come from the same search, run in advance.</p>"""


class Proof(Chapter, Rulers):
    lead = """
    An attack that fails proves nothing. A **certificate** takes the whole box of allowed images
    through the network at once, and shows that no rival score can catch up anywhere in it. Quick
    bounds are cautious and attacks are fallible, so between them lies a gap that is *open*.
    **Branch and bound** can close it, at a price in time.
    """
    takeaway = """
    Attacks bound **robust accuracy** from above, and certificates from below. An honest report
    gives both, and calls only the second proved.
    """
    maths = Maths(
        r"""
        A digit $x$ of class $y$ is safe if its logit leads every rival $k$ all over the box:

        $$\min_{\|x' - x\|_\infty \le \varepsilon} z_y(x') - z_k(x') > 0$$

        The quick bounds put a line below and above each ReLU, which gives a lower bound
        $a \cdot x' + b$ on that lead. Its least value in the box is at least
        $a \cdot x + b - \varepsilon \|a\|_1$. If that is above 0, the digit is proved. If not, the
        search splits a ReLU into its on and off cases, in each of which it is exactly linear, and
        bounds both again.
        """,
        (Bounds.lowest, Relaxation.lowest_by_lines),
        "Zhang and others, [Efficient neural network robustness certification with general "
        "activation functions](https://arxiv.org/abs/1811.00866), 2018. Wang and others, "
        "[Beta-CROWN](https://arxiv.org/abs/2103.06624), 2021.",
    )

    def controls(self) -> list[Viewable]:
        return controls.without_attack(self.lab)

    def __panel__(self) -> Box:
        description = "The digit, and each network’s gradient on it, drawn at its own scale."
        gradients = Box(
            html(chart_title("Each network’s gradient: what would raise its loss", CHANGE_KEY)),
            tiled(self._gradients, description, self._captions),
        )
        progress = ProgressBar(self.lab, self._works, label="Proving")
        one_digit = Box(self.rulers(), progress, gradients)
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
        quick, epsilon = self.ruler().quick, self.lab.epsilon
        if not self.ruler().is_decided(epsilon):
            return "The verdict is still being worked out. Check again in a moment."
        if quick.verdict(epsilon) == "fooled":
            return f"An attack fools it from {words.at_most(quick.fooled)}, so it is not open."
        return None

    @param.depends("lab.result", "asked")
    def _works(self) -> list[SlowWork[Any]]:
        curves = self.lab.curves()
        return [self.verdicts(), self.search(), self.here(), curves.attacks, curves.bounds]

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
