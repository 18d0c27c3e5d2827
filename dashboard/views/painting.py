"""An attack by hand: the student paints the change, and races the gradient."""

from typing import Any

import holoviews as hv
import numpy as np
import param

from fooled.core import rival_loss
from fooled.core.network import Floats
from fooled.core.pictures import MNIST_SHAPE
from fooled.course.chapters.own_digit import BRUSH_RADIUS
from fooled.dashboard import words
from fooled.dashboard.components.inputs import Brush
from fooled.dashboard.figures.palette import INK, colour_of
from fooled.dashboard.figures.tiles import change_tile, digit_tile, tiles
from fooled.dashboard.model.base import Model, cached
from fooled.dashboard.views import controls
from fooled.dashboard.views.digits import reading
from fooled.dashboard.views.layout import Box, html, markdown, terms
from fooled.dashboard.views.pictures import CHANGE_KEY, tiled

BRUSHES = {"lighten": 1, "darken": -1, "erase": 0}
TEXT = """
Your brush moves each pixel it touches by epsilon, so you have the same budget as the attack. Push
the digit towards another one, and watch the **loss**. It measures how far the network leans away
from the true digit, and every attack tries to raise it.
"""


class Painting(Model):
    lab: Any = param.Parameter()
    brush: param.Selector[str] = param.Selector(objects=list(BRUSHES), precedence=-1)
    dabs = param.Integer(precedence=-1, doc="Goes up whenever the strokes change.")

    def by_hand(self, **params: Any) -> Box:
        texts = "Paint on the digit", f'Your change <span class="swatches">{CHANGE_KEY}</span>'
        brush = Brush(self._paint, side=MNIST_SHAPE[0], css_classes=["brush-place"])
        easel = Box(tiled(self._picture, self._description, texts), brush, css="easel")
        tools = controls.choice(None, self.param.brush), controls.button("Start again", self._wipe)
        beside = Box(markdown(TEXT), Box(*tools, css="row spread tools"), html(self._race))
        columns = Box(easel, beside, css="columns")
        return Box(html("<h2>Now try by hand</h2>"), columns, css="section", **params)

    @cached("lab.subject")
    def strokes(self) -> Floats:
        """1 where the student lightened this digit, and -1 where they darkened it."""
        return np.zeros(MNIST_SHAPE, np.float32)

    def painted(self) -> Floats:
        return (self.lab.original + self.lab.epsilon * self.strokes()).clip(0, 1).ravel()

    def _paint(self, places: list[list[float]], settled: bool) -> None:
        (height, width), (rows, columns) = MNIST_SHAPE, np.indices(MNIST_SHAPE) + 0.5
        for x, y in places:
            near = np.hypot(rows - height * y, columns - width * x) <= BRUSH_RADIUS
            self.strokes()[near] = BRUSHES[self.brush]
        self.dabs += 1
        self.lab.settled = settled

    def _wipe(self) -> None:
        self.strokes().fill(0)
        self.dabs += 1

    @param.depends("lab.result", "dabs")
    def _picture(self) -> hv.RGB:
        painted = self.painted()
        return tiles([digit_tile(painted), change_tile(painted - self.lab.subject.pixels)])

    @param.depends("lab.result", "dabs")
    def _description(self) -> str:
        return f"The digit with your change, read as {self.lab.victim.answers(self.painted())[0]}."

    @cached("lab.victim", "lab.subject", "lab.epsilon")
    def _ten_steps(self) -> Floats:
        return self.lab.run("pgd").images[0]

    @param.depends("lab.result", "dabs")
    def _race(self) -> str:
        network, digit, painted = self.lab.victim, self.lab.subject, self.painted()
        losses = rival_loss(network.scores([digit.pixels, painted, self._ten_steps()]), digit.label)
        gains = losses[1:] - losses[0]

        def bar(gain: float, colour: str) -> str:
            share = max(gain, 0) / max(*gains, 0.001)
            return f'<i style="--share: {share:.3f}; background: {colour}"></i>{words.signed(gain)}'

        rows = {
            "Answer on your painting": reading(network.probabilities(painted)[0], digit.label),
            "Loss gained by your hand": bar(gains[0], INK),
            "Loss gained by ten steps": bar(gains[1], colour_of(self.lab.network)),
        }
        return terms(rows.items(), "race")
