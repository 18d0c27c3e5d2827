"""A whole proof, on a network small enough to draw."""

from functools import partial

import panel as pn
import param
from panel.viewable import Viewable

from fooled.core.challenges import Evidence
from fooled.core.layers import ReLU
from fooled.core.tiny import LEAD_BIAS, LEAD_WEIGHTS, NAMES, Case, Square
from fooled.course.chapters.bounds import MIDDLE, SPLITS
from fooled.dashboard.chapters.chapter import Chapter
from fooled.dashboard.components.inputs import DragSurface
from fooled.dashboard.figures import tiny as figures
from fooled.dashboard.figures.palette import INK
from fooled.dashboard.figures.tiny import BY_INTERVALS, BY_LINES, PROVED, WRONG, formula, span
from fooled.dashboard.model.base import cached
from fooled.dashboard.views import controls
from fooled.dashboard.views.layout import Box, chart_title, html, swatch
from fooled.dashboard.views.maths import Maths
from fooled.dashboard.views.pictures import drawn

BOX = "lab.epsilon", "x", "y"
PROOF = *BOX, "splits"


class Bounds(Chapter):
    lead = """
    This network has two inputs, and is right wherever its *lead* is above 0. A proof must show that
    for a whole box. Raise epsilon until **interval bounds** fail, and on until the tighter **linear
    bounds** fail too. Then click a **ReLU** to split it into on and off: **branch and bound**.
    """
    takeaway = """
    Intervals let every neuron take its worst value at once, lines remember that neurons move
    together, and a split removes one ReLU’s slack for up to twice the cases. A bound that fails
    says nothing about the network, but one above 0 holds against every attack.
    """
    maths = Maths(
        r"""
        A sum $z = w \cdot x + b$ over a box with centre $c$ lies in the interval
        $w \cdot c + b \pm \varepsilon \|w\|_1$. Call it $[l, u]$. The ReLU’s output then lies in
        $[\max(l, 0), \max(u, 0)]$, and so on to the lead.

        If $l < 0 < u$, the ReLU also lies between two lines, for any slope $\alpha$ from 0 to 1:

        $$\alpha z \le \mathrm{ReLU}(z) \le \frac{u (z - l)}{u - l}$$

        Put the lower line for a ReLU that adds to the lead, and the upper for one that takes from
        it. What is left is linear in the inputs, and so is lowest in a corner of the box.

        A split asks twice: for $z \ge 0$, where the ReLU is $z$, and for $z \le 0$, where it is 0.
        Gradient ascent tunes each $\alpha$, and a multiplier for each such condition. The same code
        bounds the networks that read digits, where the box has 784 dimensions.
        """,
        (ReLU.bounds, ReLU.lines, Square.split),
        "Zhang and others, [Efficient neural network robustness certification with general "
        "activation functions](https://arxiv.org/abs/1811.00866), 2018. Wang and others, "
        "[Beta-CROWN](https://arxiv.org/abs/2103.06624), 2021.",
    )

    x = param.Number(MIDDLE, bounds=(0, 1), step=0.01, label="x")
    y = param.Number(MIDDLE, bounds=(0, 1), step=0.01, label="y")
    splits: param.Selector[str] = param.Selector(objects=SPLITS)

    def controls(self) -> list[Viewable]:
        place = (controls.slider(self.lab, self.param[name], decimals=2) for name in "xy")
        return [controls.epsilon(self.lab), Box(*place, css="toolbar thirds")]

    def __panel__(self) -> Box:
        key = swatch(WRONG, "wrong") + swatch(PROVED, "proved") + '<i class="open"></i>open'
        the_map = drawn(self._map, self._map_in_words)
        the_map.insert(1, DragSurface(self._drag, css_classes=["over-map"]))
        inputs = Box(
            html(chart_title("Drag the box", key)),
            Box(html("y →", "up"), the_map, html("x →", "along"), css="map-frame"),
            html('<p class="aside">Each dashed line is where a ReLU turns on.</p>'),
        )
        network = drawn(self._network, self._network_in_words)
        network.extend(map(self._button, range(len(NAMES))))
        key = swatch(BY_INTERVALS, "intervals") + swatch(BY_LINES, "lines")
        title = f"lead = {formula(LEAD_BIAS, LEAD_WEIGHTS, NAMES)}"
        neurons = Box(html(chart_title(title, key)), network)
        title = chart_title("The lead in the box", swatch(INK, "its true range"))
        bounds = Box(
            html(title), drawn(self._bars, "A bar for each bound on the lead"), html(self._verdict)
        )
        return Box(inputs, neurons, bounds, css="columns proof-columns")

    def evidence(self) -> Evidence:
        # No rule reads the network that is named.
        return Evidence("standard", self.lab.epsilon, settings=self.settings)

    # The proof

    @cached(*BOX)
    def square(self) -> Square:
        return Square(self.x, self.y, self.lab.epsilon)

    @cached(*PROOF)
    def cases(self) -> list[Case]:
        """A search ends at the first input that is misread."""
        return self.square().split([] if self.square().is_fooled else self._chosen())

    def _chosen(self) -> list[int]:
        return [n for n in self.square().unstable if NAMES[n] in self.splits]

    def toggle(self, name: str) -> None:
        self.splits = "".join(sorted(set(self.splits) ^ {name}))

    def _drag(self, x: float, y: float, settled: bool) -> None:
        self.param.update(x=round(x, 2), y=round(1 - y, 2))
        if settled:
            self.lab.settle()

    def _button(self, neuron: int) -> Viewable:
        name = NAMES[neuron]

        def is_stable(square: Square) -> bool:
            return neuron not in square.unstable and name not in self.splits

        def label(square: Square, splits: str) -> str:
            if is_stable(square):
                return f"{name} stays {'on' if square.neurons.centre[neuron] > 0 else 'off'}"
            return f"Join {name}" if name in splits else f"Split {name}"

        return controls.button(
            pn.bind(label, self.square, self.param.splits),
            controls.settling(self.lab, partial(self.toggle, name)),
            "neuron",
            disabled=pn.bind(lambda square, _: is_stable(square), self.square, self.param.splits),
            styles={"--row": str(neuron)},
        )

    # The figures

    @param.depends(*PROOF)
    def _map(self) -> str:
        return figures.input_map(self.square(), self.cases())

    @param.depends(*BOX)
    def _map_in_words(self) -> str:
        x, y = map(span, self.square().lower, self.square().upper)
        where = "reaches into" if self.square().is_fooled else "stays clear of"
        return f"The box has x from {x} and y from {y}. It {where} the inputs that are misread."

    @param.depends(*PROOF)
    def _network(self) -> str:
        return figures.network_drawing(self.square(), self._chosen())

    @param.depends(*BOX)
    def _network_in_words(self) -> str:
        spans = map(span, self.square().neurons.lower, self.square().neurons.upper)
        each = "; ".join(f"{name} {values}" for name, values in zip(NAMES, spans, strict=True))
        return f"The network, with the interval that enters each ReLU: {each}."

    @param.depends(*PROOF)
    def _bars(self) -> str:
        return figures.lead_bars(self.square(), self.cases())

    @param.depends(*PROOF)
    def _verdict(self) -> str:
        square, cases = self.square(), self.cases()
        (slopes, offset), truth = square.whole.below, square.true_leads({})
        left = sum(case.lowest <= 0 for case in cases)
        if square.is_fooled:
            verdict = '<b class="wrong">Fooled.</b> Part of the box is wrong. No split can help.'
        elif square.lead.lower > 0:
            verdict = "<b>Proved</b> by intervals alone."
        elif square.whole.lowest > 0:
            verdict = "<b>Proved</b> by lines."
        elif not left:
            verdict = f"<b>Proved</b> in {len(cases)} cases."
        elif len(cases) > 1:
            verdict = f"<b>Open</b> in {left} of {len(cases)} cases. Try another split."
        else:
            verdict = "<b>Open.</b> Neither bound is above 0. Split a ReLU."
        note = (
            f"To two decimals, the lines say that lead ≥ {formula(offset, slopes, 'xy')} "
            f"in the box. Its true range, {span(truth.min(), truth.max())}, is easy to find only "
            "in so small a network."
        )
        return f'<p class="proof-verdict" role="status">{verdict}</p><p class="aside">{note}</p>'
