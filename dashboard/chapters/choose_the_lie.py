"""Targeted attacks, and three ways to count what they cost."""

from typing import Any, NamedTuple

import holoviews as hv
import numpy as np
import param
from panel.viewable import Viewable

from fooled.core import Network, attack, smallest_budget
from fooled.core.attacks.goal import Goal
from fooled.core.challenges import Evidence, Material
from fooled.core.challenges.evidence import TARGETED_STEPS, WHOLE_RANGES
from fooled.core.network import Floats
from fooled.dashboard.chapters.chapter import Chapter
from fooled.dashboard.components.inputs import PairTable
from fooled.dashboard.components.progress_bar import ProgressBar
from fooled.dashboard.figures.tiles import digit_tile, own_scale_tile, tiles
from fooled.dashboard.model.base import cached
from fooled.dashboard.model.drawing import Digit
from fooled.dashboard.model.slow_work import SlowWork, Steps, batches
from fooled.dashboard.views import controls
from fooled.dashboard.views.digits import Attacked, attacked_digit
from fooled.dashboard.views.layout import Box, chart_title, html, markdown, row, table
from fooled.dashboard.views.maths import Maths
from fooled.dashboard.views.pictures import change_key, tiled

EXAMPLES = 10
NORMS = "L-infinity", "L2", "Fewest pixels"
TEXT = """
These are the cheapest ways we could find to turn this digit into the one you aim at. Limit the
largest change, the **L-infinity norm**, and the attack spreads itself over every pixel. Limit the
length, the **L2 norm**, and it spends where the gradient is steepest. Count pixels, the
**L0 norm**, and it turns a few fully on or off. Each change is drawn at its own scale.
"""

# For a true class and a target: the test digits that were turned into it.
Turned = dict[tuple[int, int], list[int]]


class Cheapest(NamedTuple):
    """The smallest change found by one norm."""

    image: Floats
    found: bool


class ChooseTheLie(Chapter):
    lead = """
    So far any wrong answer would do. In a **targeted attack** you name the one you want, and the
    attack walks towards it. Some lies cost far more than others, and the cost depends on the
    **norm** that measures it: the largest change to a pixel, the change’s whole length, or the
    number of pixels touched.
    """
    takeaway = """
    With enough budget an attacker can have nearly any answer. What counts as a small change depends
    on the **norm**, so the goal and the norm are both part of the **threat model**.
    """
    maths = Maths(
        r"""
        A targeted attack walks *down* the loss of the class $t$ that it wants. The smallest budget
        is that of the change $\delta$ which solves

        $$\min_\delta \|\delta\|_p \quad \text{such that} \quad
        \mathrm{argmax}_k \, z_k(x + \delta) = t$$

        where $z_k$ is the logit of class $k$. The three norms are
        $\|\delta\|_\infty = \max_i |\delta_i|$, $\|\delta\|_2 = \sqrt{\sum_i \delta_i^2}$, and
        $\|\delta\|_0$, the number of pixels with $\delta_i \ne 0$.
        """,
        (Goal.margin,),
        "Carlini and Wagner, [Towards evaluating the robustness of neural networks]"
        "(https://arxiv.org/abs/1608.04644), 2017.",
    )

    target = param.Integer(3, bounds=WHOLE_RANGES["target"])

    def controls(self) -> list[Viewable]:
        return controls.without_attack(self.lab)

    def __panel__(self) -> Box:
        lab = self.lab
        aim = controls.radios("Aim at", controls.titled(range(10)), self.aim, self._aim_at)
        left = Box(
            Box(aim, html(self._verdict), css="row spread tools"), attacked_digit(self.attacked)
        )
        title = (
            f"Of {EXAMPLES} digits of a class, how many turn into each other class at this epsilon"
        )
        pairs = PairTable(
            self._show_pair,
            counts=self._counts,
            chosen=self._pair,
            styles=controls.coloured(lab.param.network),
        )
        right = Box(
            html(chart_title(title)), pairs, ProgressBar(lab, self._works, label="Searching")
        )
        description = "The smallest change found by each norm, above the digit that it gives."
        note = '<p class="aside">Each is an upper bound: a better search might find less.</p>'
        three_ways = Box(
            Box(tiled(self._cheapest_tiles, description, NORMS, down=2), change_key()),
            Box(markdown(TEXT), html(self._sizes), html(note)),
            css="columns",
        )
        section = Box(html("<h2>The smallest budget, three ways</h2>"), three_ways, css="section")
        return Box(Box(left, right, css="columns"), section)

    def evidence(self) -> Evidence:
        sparse = self.cheapest().value[-1].image if self.cheapest().done else None
        return self.lab.evidence(target=self.aim(), image=sparse)

    @param.depends("target", "lab.subject")
    def aim(self) -> int:
        """The target, or its neighbour if the new digit happens to be of the target's class."""
        return (self.target + (self.target == self.lab.subject.label)) % 10

    def _aim_at(self, target: int) -> None:
        if target == self.lab.subject.label:
            self.lab.notice = f"This digit really is a {target}. Aim at another one."
        else:
            self.target = target
            self.lab.settle()

    @cached("lab.result", "target")
    def attacked(self) -> Attacked:
        image = self.lab.run("pgd", target=self.aim(), steps=TARGETED_STEPS).images[0]
        return Attacked.on(self.lab.victim, self.lab.subject, image)

    @param.depends("lab.result", "target")
    def _verdict(self) -> str:
        aim = self.aim()
        told = f'<b class="wrong">It says {aim}, as told</b>'
        text = told if self.attacked().after.argmax() == aim else f"Not {aim} yet"
        return f'<p class="verdict">{text}</p>'

    @param.depends("lab.result", "target")
    def _works(self) -> list[SlowWork[Any]]:
        return [self.cheapest(), self.turned()]

    # Every pair

    @cached("lab.victim", "lab.epsilon")
    def turned(self) -> SlowWork[Turned]:
        return SlowWork(_try_every_pair(self.lab.material, self.lab.victim, self.lab.epsilon), {})

    @param.depends("lab.result", "lab.computed")
    def _counts(self) -> list[list[int | None]]:
        counts = {pair: len(digits) for pair, digits in self.turned().value.items()}
        return [[counts.get((label, target)) for target in range(10)] for label in range(10)]

    @param.depends("lab.subject", "target")
    def _pair(self) -> list[int]:
        return [self.lab.subject.label, self.aim()]

    def _show_pair(self, label: int, target: int) -> None:
        self.target = target
        if turned := self.turned().value.get((label, target)):
            self.lab.show_digit(turned[0])
        else:
            self.lab.step_digit(1, label)
        self.lab.settle()

    # The smallest budget

    @cached("lab.victim", "lab.subject", "target")
    def cheapest(self) -> SlowWork[list[Cheapest]]:
        return SlowWork(_cheapest_lies(self.lab.victim, self.lab.subject, self.aim()), [])

    @param.depends("lab.victim", "lab.subject", "target", "lab.computed")
    def _cheapest_tiles(self) -> hv.RGB:
        digit = self.lab.subject.pixels
        images = [*(lie.image for lie in self.cheapest().value), digit, digit, digit][:3]
        return tiles([own_scale_tile(i - digit) for i in images], [digit_tile(i) for i in images])

    @param.depends("lab.victim", "lab.subject", "target", "lab.computed")
    def _sizes(self) -> str:
        lies, rows = self.cheapest().value, []
        sizes = ("Largest change", np.inf, 3), ("Length", 2, 2), ("Pixels changed", 0, 0)
        for own, (name, order, decimals) in enumerate(sizes):
            cells = ["…"] * 3
            for n, (image, found) in enumerate(lies):
                size = f"{np.linalg.norm(image - self.lab.subject.pixels, order):.{decimals}f}"
                cells[n] = (f"<b>{size}</b>" if n == own else size) if found else "none found"
            rows.append(row(name, cells))
        return table(["", *NORMS], *rows)


def _try_every_pair(material: Material, network: Network, epsilon: float) -> Steps[Turned]:
    turned = Turned()
    for label in range(10):
        of_class = np.flatnonzero(material.labels == label)
        examples = of_class[network.answers(material.images[of_class]) == label][:EXAMPLES]
        others = np.delete(np.arange(10), label)
        digits, targets = np.tile(examples, len(others)), np.repeat(others, len(examples))
        fooled = np.empty(len(digits), bool)
        for rows in batches(network, len(digits), 2 * TARGETED_STEPS):
            yield None
            batch = network, material.images[digits[rows]], material.labels[digits[rows]], epsilon
            fooled[rows] = attack(*batch, "pgd", target=targets[rows], steps=TARGETED_STEPS).fooled
        into = {(label, int(t)): digits[fooled & (targets == t)].tolist() for t in others}
        turned = turned | into
        yield (label + 1) / 10, turned


def _cheapest_lies(network: Network, digit: Digit, target: int) -> Steps[list[Cheapest]]:
    batch, lies = (network, digit.pixels[None], [digit.label]), list[Cheapest]()
    for norm in ("linf", "l2", None):
        if norm is None:
            image = attack(*batch, 1.0, "sparse", target=target).images[0]
        else:
            image = smallest_budget(*batch, norm=norm, target=target).images[0]
        lies = [*lies, Cheapest(image, bool(network.answers(image)[0] == target))]
        yield len(lies) / 3, lies
