"""An attack, step by step, over a map of the network's answers."""

from typing import NamedTuple

import holoviews as hv
import numpy as np
import panel as pn
import param
from panel.viewable import Viewable

from fooled.core import gradient, rival_loss
from fooled.core.attacks.pgd import pgd_step
from fooled.core.challenges import Evidence
from fooled.core.challenges.evidence import RANGES, WHOLE_RANGES
from fooled.core.network import Flags, Floats, softmax
from fooled.core.plane import Plane, plane_through
from fooled.dashboard import words
from fooled.dashboard.chapters.chapter import Chapter
from fooled.dashboard.figures.charts import curve, trace_chart
from fooled.dashboard.figures.landscape import Landscape, landscape, map_chart
from fooled.dashboard.figures.palette import DASHES, colour_of
from fooled.dashboard.model.base import cached
from fooled.dashboard.views import controls, digits
from fooled.dashboard.views.layout import Box, chart_title, html, line, row, swatch, table
from fooled.dashboard.views.maths import Maths
from fooled.dashboard.views.pictures import picture

WALK = "lab.result", "steps", "step_share"
MAP_NOTE = """<p class="aside">The map is one flat cut through 784 dimensions. Its shades are
terraces of the loss, palest at the border. The diamond is where the cut meets the budget’s box. The
dots are the steps’ shadows on it, filled where the step’s own answer is wrong.</p>"""


class Walk(NamedTuple):
    """One row for the digit, and one for each step."""

    images: Floats
    probabilities: Floats
    losses: Floats
    wrong: Flags
    plane: Plane


class BigStep(NamedTuple):
    """The loss after one step of the whole budget, and what the slope at the digit foretold."""

    loss: float
    promised: float
    fooled: bool


class Inside(Chapter):
    lead = """
    An attack is a walk uphill on the **loss**, the log of the odds against the true digit. Each
    step follows the sign of the **gradient**, and is then brought back inside the budget: this is
    projected gradient descent (**PGD**). A slope describes only the ground underfoot, so small
    steps usually climb higher than one big one (**FGSM**). Press Play, and watch the walk.
    """
    takeaway = """
    The gradient is local. Asking for it again after each small step finds weak spots that one step
    misses, and steps that are too long zigzag. So a defence must be tested with many steps.
    """
    maths = Maths(
        r"""
        Projected gradient descent (PGD) starts at the digit, $x_0 = x$, and repeats one step of
        size $\alpha$:

        $$x_{t+1} = \Pi(x_t + \alpha \cdot \mathrm{sign}(\nabla_x L(x_t, y)))$$

        The projection $\Pi$ clips each pixel back to within $\varepsilon$ of the digit, and to the
        range from 0 to 1. FGSM is one such step with $\alpha = \varepsilon$. What the first slope
        promises for a change $\delta$ is $L(x, y) + \nabla_x L \cdot \delta$.
        """,
        (pgd_step,),
        "Madry and others, [Towards deep learning models resistant to adversarial attacks]"
        "(https://arxiv.org/abs/1706.06083), 2018.",
    )

    steps = param.Integer(10, bounds=WHOLE_RANGES["steps"])
    step_share = param.Number(0.25, bounds=RANGES["step_share"], step=0.05, label="Step size")
    step = param.Integer(WHOLE_RANGES["step"][1], bounds=WHOLE_RANGES["step"], doc="Or the last.")

    def controls(self) -> list[Viewable]:
        return controls.without_attack(self.lab)

    def __panel__(self) -> Box:
        lab, steps = self.lab, self.param.steps
        toolbar = Box(
            controls.slider(lab, self.param.step, value=self.now, end=steps, playable=True),
            controls.slider(lab, steps, lambda count: self.param.update(steps=count, step=count)),
            controls.slider(lab, self.param.step_share, decimals=2, unit=" × epsilon"),
            css="toolbar",
        )
        before, after = (pn.bind(getattr, self.attacked, name) for name in ("before", "after"))
        key = f"{line('pgd')}yours {line('fgsm')}one big step"
        charts = Box(
            digits.probabilities(lab, before, after, "Probabilities", "now"),
            Box(html(chart_title("Loss by step", key)), picture(self.trace, self._losses, "trace")),
            css="halves",
        )
        key = swatch("#b4bfd1", "right") + swatch("#eea0aa", "wrong")
        the_map = Box(
            html(chart_title("The walk, over a map of the network’s answers", key)),
            Box(
                html("a random direction →", "up"),
                picture(self.map, self._regions, "map"),
                html("the attack’s direction →", "along"),
                css="map-frame",
            ),
        )
        left = Box(digits.attacked_digit(self.attacked), charts)
        return Box(toolbar, Box(left, the_map, html(self.table), html(MAP_NOTE), css="columns"))

    def evidence(self) -> Evidence:
        return self.lab.evidence(steps=self.steps, step_share=self.step_share, step=self.now())

    @param.depends("step", "steps")
    def now(self) -> int:
        return min(self.step, self.steps)

    @cached(*WALK)
    def walk(self) -> Walk:
        lab, digit = self.lab, self.lab.subject
        size = self.step_share * lab.epsilon or None
        images = np.asarray(lab.run("pgd", steps=self.steps, step_size=size, path=True).path)[:, 0]
        scores = lab.victim.scores(images).astype(float)
        losses, wrong = rival_loss(scores, digit.label), scores.argmax(axis=1) != digit.label
        plane = plane_through(digit.pixels, images[-1], lab.epsilon)
        return Walk(images, softmax(scores), losses, wrong, plane)

    @cached(*WALK)
    def land(self) -> Landscape:
        return landscape(self.lab.victim, self.walk().plane, self.lab.subject.label)

    @cached("lab.result")
    def big_step(self) -> BigStep:
        network, digit, result = self.lab.victim, self.lab.subject, self.lab.run("fgsm")
        slope = gradient(network, digit.pixels[None], [digit.label])[0]
        start, end = rival_loss(network.scores([digit.pixels, result.images[0]]), digit.label)
        promised = start + slope @ (result.images[0] - digit.pixels)
        return BigStep(float(end), float(promised), bool(result.fooled[0]))

    @cached(*WALK, "step")
    def attacked(self) -> digits.Attacked:
        walk, now = self.walk(), self.now()
        return digits.Attacked(self.lab.subject, walk.images[now], *walk.probabilities[[0, now]])

    @param.depends(*WALK, "step")
    def map(self) -> hv.Overlay:
        walk, so_far = self.walk(), slice(self.now() + 1)
        return map_chart(self.land(), walk.plane.places(walk.images[so_far]), walk.wrong[so_far])

    @param.depends(*WALK, "step")
    def trace(self) -> hv.Overlay:
        colour, losses, now = colour_of(self.lab.network), self.walk().losses, self.now()
        big_step = curve((0, self.steps), [self.big_step().loss] * 2, colour, DASHES["fgsm"], 1.5)
        traces = [big_step, curve(range(len(losses)), losses, colour)]
        return trace_chart(traces, self.steps, (now, losses[now]), colour)

    @param.depends(*WALK, "step")
    def table(self) -> str:
        big, walk, now, answers = self.big_step(), self.walk(), self.now(), ("right", "wrong")
        yours = words.signed(walk.losses[now]), answers[int(walk.wrong[now])]
        return table(
            ["", "Loss", "Answer"],
            row("One big step, as the first slope promised", [words.signed(big.promised), ""]),
            row("One big step, as it landed", [words.signed(big.loss), answers[big.fooled]]),
            row(f"Your walk, at step {now}", yours, "chosen"),
        )

    @param.depends(*WALK)
    def _losses(self) -> str:
        first, *_, last = map(words.signed, self.walk().losses)
        return f"The loss goes from {first} to {last}."

    @param.depends(*WALK)
    def _regions(self) -> str:
        wrong, regions = self.walk().wrong, ", ".join(self.land().names["Label"])
        end = f"is first wrong at step {wrong.argmax()}" if wrong.any() else "is right at each step"
        return f"A map around the digit, with regions for {regions}. The answer {end}."
