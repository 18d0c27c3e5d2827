"""Black-box attacks: on a network whose weights are secret."""

import math
from typing import Any, NamedTuple

import holoviews as hv
import param
from panel.viewable import Viewable

from fooled.core import Network, square_steps
from fooled.core.attacks.methods import transfer
from fooled.core.attacks.square import QUERIES
from fooled.core.attacks.square import search as square_search
from fooled.core.challenges import Evidence
from fooled.core.network import Floats
from fooled.dashboard import words
from fooled.dashboard.chapters.chapter import Chapter
from fooled.dashboard.components.progress_bar import ProgressBar
from fooled.dashboard.figures.charts import curve, trace_chart
from fooled.dashboard.figures.palette import DASHES, colour_of
from fooled.dashboard.model.base import cached
from fooled.dashboard.model.drawing import Digit
from fooled.dashboard.model.slow_work import SlowWork, Steps, accuracies
from fooled.dashboard.views import controls
from fooled.dashboard.views.digits import compared_attacks
from fooled.dashboard.views.layout import Box, chart_title, html, row, table
from fooled.dashboard.views.maths import Maths
from fooled.dashboard.views.pictures import picture

ALL = "lab.result", "source", "lab.computed"


class Search(NamedTuple):
    """The best image so far, and how the true class's lead fell as the queries were spent."""

    image: Floats
    queries: list[int]
    leads: list[float]


class NoGradient(Chapter):
    lead = """
    Keep the weights secret, and an attacker cannot backpropagate. They could estimate the gradient
    by finite differences, at a query for each pixel, but **black-box attacks** have cheaper ways.
    They attack another network and reuse the change, which is called **transfer**. Or they try
    random squares, ask for the scores each time, and keep whatever helps (the **Square attack**).
    """
    takeaway = """
    Secret weights raise the attacker’s price, in budget or in queries, but guarantee nothing.
    **Transfer** works best between networks that were trained alike.
    """
    maths = Maths(
        r"""
        Transfer runs PGD on the loss of another network, and needs no access to the victim.

        The Square attack needs only the true class’s lead over its best rival, in logits:

        $$m(x) = z_y(x) - \max_{k \ne y} z_k(x)$$

        It moves a random square of pixels to $\pm\varepsilon$, and keeps the move unless $m$ rose.
        Once $m < 0$ the answer is wrong. Finite differences,
        $(m(x + h e_i) - m(x)) / h$ for each pixel $i$, would cost 784 queries for one gradient.
        """,
        (transfer, square_search),
        "Papernot, McDaniel and Goodfellow, [Transferability in machine learning]"
        "(https://arxiv.org/abs/1605.07277), 2016. Andriushchenko and others, [Square Attack]"
        "(https://arxiv.org/abs/1912.00049), 2020.",
    )

    source: param.Selector[str] = param.Selector(
        default="adversarial", objects=["adversarial"], label="Borrow from"
    )

    def __init__(self, *arguments: Any, **params: Any) -> None:
        super().__init__(*arguments, **params)
        self.param.source.objects = list(self.lab.material.right)
        if "surrogate" in self.lab.material.right:  # A cache from release 0.1.0 lacks it.
            self.source = self.param.source.default = "surrogate"

    def controls(self) -> list[Viewable]:
        return controls.without_attack(self.lab)

    def __panel__(self) -> Box:
        lab, source = self.lab, self.param.source
        texts = "With the gradient", "Transfer", "Scores only"
        attacks = compared_attacks(lab, self._attacks, texts)
        title = f"The true digit’s lead in score as queries are spent, of at most {QUERIES:,}"
        search = Box(
            html(chart_title(title)),
            picture(self._trace, self._description, "chart"),
            ProgressBar(lab, self._works, label="Searching"),
            html(self._table),
        )
        borrow = controls.choice(lab, source, styles=controls.coloured(source))
        return Box(Box(Box(borrow, css="row tools"), attacks), search, css="columns")

    def evidence(self) -> Evidence:
        image = self.search().value.image if self.search().done else None
        return self.lab.evidence(source=self.source, image=image)

    @cached("lab.result", "source")
    def _by_gradient(self) -> list[Floats]:
        lent = self.lab.run("transfer", source=self.lab.named(self.source))
        return [self.lab.run("pgd").images[0], lent.images[0]]

    @cached("lab.victim", "lab.subject", "lab.epsilon")
    def search(self) -> SlowWork[Search]:
        network, digit = self.lab.victim, self.lab.subject
        scores = network.scores(digit.pixels)[0].tolist()
        start = Search(digit.pixels, [0], [scores.pop(digit.label) - max(scores)])
        return SlowWork(_ask(network, digit, self.lab.epsilon, start), start)

    @cached("lab.victim", "lab.epsilon")
    def rates(self) -> SlowWork[dict[str, float]]:
        lab, sources = self.lab, self.param.source.objects
        common = {"network": lab.victim, "epsilon": lab.epsilon, "method": "transfer"}
        return accuracies(lab.material, {n: common | {"source": lab.named(n)} for n in sources})

    @param.depends("lab.result")
    def _works(self) -> list[SlowWork[Any]]:
        return [self.search(), self.rates()]

    @param.depends(*ALL)
    def _attacks(self) -> list[tuple[str, Floats]]:
        search, spent = self.search(), self.search().value.queries[-1]
        asked = f"{spent:,} {'query' if spent == 1 else 'queries'}{'' if search.done else '…'}"
        images = *self._by_gradient(), search.value.image
        return list(zip(["10 gradients", "No queries", asked], images, strict=True))

    @param.depends("lab.result", "lab.computed")
    def _trace(self) -> hv.Overlay:
        (_, queries, leads), colour = self.search().value, colour_of(self.lab.network)
        trace = curve(queries, leads, colour, DASHES["square"])
        return trace_chart([trace], max(queries[-1], 20), (queries[-1], leads[-1]), colour)

    @param.depends("lab.result", "lab.computed")
    def _description(self) -> str:
        _, queries, leads = self.search().value
        return (
            f"The lead goes from {words.signed(leads[0])} to {words.signed(leads[-1])} in "
            f"{queries[-1]} queries. Below zero the answer is wrong."
        )

    @param.depends(*ALL)
    def _table(self) -> str:
        rows = (
            row(
                words.title(source)
                + " (itself, so no secret is kept)" * (source == self.lab.network),
                [words.points(self.rates().value.get(source, math.nan))],
                "chosen" if source == self.source else "",
            )
            for source in self.param.source.objects
        )
        return table(["Change made on", "Of 200 digits, still right"], *rows)


def _ask(network: Network, digit: Digit, epsilon: float, so_far: Search) -> Steps[Search]:
    for state in square_steps(network, digit.pixels[None], [digit.label], epsilon, every=10):
        queries, lead = int(state.queries[0]), float(state.margins[0])
        so_far = Search(state.images[0], [*so_far.queries, queries], [*so_far.leads, lead])
        yield queries / QUERIES, so_far
