"""Gradient masking: a defence that only breaks the attacker's arithmetic."""

import math
from collections.abc import Iterable
from typing import Any

import holoviews as hv
import param
from panel.viewable import Viewable

from fooled.core import Network, gradient
from fooled.core.attacks.goal import Goal
from fooled.core.challenges import Evidence
from fooled.core.challenges.evidence import FACTORS
from fooled.core.challenges.material import masked_network, percent
from fooled.core.network import Floats
from fooled.dashboard.chapters.chapter import Chapter
from fooled.dashboard.components.progress_bar import ProgressBar
from fooled.dashboard.figures.charts import accuracy_chart, curve
from fooled.dashboard.figures.palette import DASHES, GREY, colour_of
from fooled.dashboard.model.base import cached
from fooled.dashboard.model.slow_work import SlowWork, accuracies
from fooled.dashboard.views import controls
from fooled.dashboard.views.curves import TABLE_BELOW, TITLE
from fooled.dashboard.views.digits import compared_attacks
from fooled.dashboard.views.layout import Box, chart_title, html, line, row, table
from fooled.dashboard.views.maths import Maths
from fooled.dashboard.views.pictures import picture
from fooled.dashboard.words import budget, points

QUERIES = 200
# Each second opinion's name, and what it does.
OPINIONS = {
    "noise": ("Noise", "Random signs"),
    "transfer": ("Undo the factor", "Ten steps on the same weights, before they were multiplied"),
    "square": ("Scores only", f"A search that asks for {QUERIES} scores"),
    "pgd": ("Careful gradient", "Ten steps of a gradient computed so that it cannot round to 0"),
}
ALL = "lab.result", "factor", "opinion", "lab.computed"
BLUE = colour_of("standard")


class FalseSecurity(Chapter):
    lead = """
    Here is a defence that needs no training: multiply the standard network’s scores, its
    **logits**. No answer changes, so it cannot be any safer. But the rivals’ probabilities
    become too small for the computer to hold, so the textbook gradient of the **cross-entropy** is
    0, and the attack stands still. This is **gradient masking**. Turn it up, admire the curve, then
    get a second opinion.
    """
    takeaway = """
    An attack that fails may only be broken. Before you believe a defence, look for the warning
    signs, and try attacks that do not lean on its gradient.
    """
    maths = Maths(
        r"""
        The cross-entropy’s gradient with respect to the logits is the probabilities less the
        true class’s row of the identity, $e_y$. With the logits $z$ multiplied by $c$, it is

        $$c \cdot (\mathrm{softmax}(c z) - e_y)$$

        As $c$ grows, the softmax comes so close to $e_y$ that the difference is 0 in floating
        point. (The page’s readouts stop at 99.9%.) The careful gradient takes the softmax over the
        rival classes alone, which points the same way and always sums to 1. Everywhere else, this
        lab uses the careful one.
        """,
        (Goal.score_gradient,),
        "Athalye, Carlini and Wagner, [Obfuscated gradients give a false sense of security]"
        "(https://arxiv.org/abs/1802.00420), 2018, found masking in most of the defences that "
        "they examined.",
    )

    factor: param.Selector[int] = param.Selector(
        objects=list(FACTORS), label="Scores multiplied by"
    )
    opinion: param.Selector[str] = param.Selector(objects=list(OPINIONS), label="Second opinion")

    def controls(self) -> list[Viewable]:
        lab = self.lab
        return [
            controls.slider(lab, self.param.factor),
            controls.epsilon(lab),
            controls.digits(lab),
        ]

    def __panel__(self) -> Box:
        lab, names = self.lab, {name: key for key, (name, _) in OPINIONS.items()}
        texts = "Textbook gradient", "Second opinion"
        attacks = compared_attacks(lab, self._attacks, texts, lambda: self.masked)
        curves = Box(
            controls.choice(lab, self.param.opinion, names),
            html(chart_title(TITLE)),
            picture(self._chart, f"Accuracy under both attacks. {TABLE_BELOW}", "chart short"),
            ProgressBar(lab, self._works, label="Computing the curves"),
            html(self._table),
        )
        return Box(Box(attacks, curves, css="columns narrow-first"), html(self._signs, "section"))

    def evidence(self) -> Evidence:
        image = self.second_image().value if self.second_image().done else None
        return self.lab.evidence(network="standard", factor=self.factor, image=image)

    @property
    def masked(self) -> Network:
        return masked_network(self.lab.material, self.factor)

    def _arguments(self, attack: str) -> dict[str, Any]:
        options: dict[str, dict[str, Any]] = {
            "textbook": {"method": "pgd", "loss": "textbook"},
            "transfer": {"source": self.lab.named("standard")},
            "square": {"queries": QUERIES},
        }
        return {"network": self.masked, "method": attack, **options.get(attack, {})}

    # On the chosen digit

    def _image(self, attack: str) -> Floats:
        return self.lab.run(**self._arguments(attack)).images[0]

    @cached("factor", "lab.result")
    def textbook_image(self) -> Floats:
        return self._image("textbook")

    @cached("factor", "opinion", "lab.result")
    def second_image(self) -> SlowWork[Floats]:
        """Only the search by scores takes long enough to be put off."""
        if self.opinion != "square":
            return SlowWork(None, self._image(self.opinion))
        return SlowWork(((1, self._image(a)) for a in [self.opinion]), self.lab.subject.pixels)

    @param.depends(*ALL)
    def _attacks(self) -> list[tuple[str, Floats]]:
        return [
            ("Answer after", self.textbook_image()),
            ("Answer after", self.second_image().value),
        ]

    # On the curves' digits

    def _measure(self, attack: str, epsilons: Iterable[float]) -> SlowWork[dict[float, float]]:
        arguments = self._arguments(attack)
        return accuracies(self.lab.material, {e: arguments | {"epsilon": e} for e in epsilons})

    @cached("factor", "lab.epsilon")
    def seeming(self) -> SlowWork[dict[float, float]]:
        return self._measure("textbook", [self.lab.epsilon])

    @cached("factor", "opinion", "lab.epsilon")
    def second(self) -> SlowWork[dict[float, float]]:
        return self._measure(self.opinion, [self.lab.epsilon])

    @cached("factor")
    def unlimited(self) -> SlowWork[dict[float, float]]:
        return self._measure("textbook", [1])

    @cached("factor")
    def seeming_curve(self) -> SlowWork[dict[float, float]]:
        return self._measure("textbook", self.lab.material.epsilons[::4])

    @cached("factor", "opinion")
    def second_curve(self) -> SlowWork[dict[float, float]]:
        every = 10 if self.opinion == "square" else 4
        return self._measure(self.opinion, self.lab.material.epsilons[::every])

    @cached("factor")
    def without_gradient(self) -> float:
        slopes = gradient(self.masked, *self.lab.material.curve_digits, loss="textbook")
        return percent(~slopes.any(axis=1))

    @param.depends("lab.result", "factor", "opinion")
    def _works(self) -> list[SlowWork[Any]]:
        here: list[SlowWork[Any]] = [self.second_image(), self.seeming(), self.second()]
        return [*here, self.unlimited(), self.seeming_curve(), self.second_curve()]

    @param.depends(*ALL)
    def _chart(self) -> hv.Overlay:
        seeming, second = self.seeming_curve().value, self.second_curve().value
        curves = [
            curve(list(seeming), list(seeming.values()), GREY),
            curve(list(second), list(second.values()), BLUE, DASHES[self.opinion]),
        ]
        marked = (_figure(self.seeming()), GREY), (_figure(self.second()), BLUE)
        return accuracy_chart(curves, self.lab.epsilon, marked)

    @param.depends(*ALL)
    def _table(self) -> str:
        textbook = line("pgd", GREY) + "Ten steps of the textbook gradient"
        second = line(self.opinion, BLUE) + OPINIONS[self.opinion][1]
        return table(
            [f"At epsilon {budget(self.lab.epsilon)}", "Accuracy"],
            row(textbook, [points(_figure(self.seeming()))]),
            row(second, [points(_figure(self.second()))]),
        )

    @param.depends("lab.epsilon", "factor", "lab.computed")
    def _signs(self) -> str:
        lab, zero = self.lab, self.without_gradient()
        seeming, unlimited = _figure(self.seeming()), _figure(self.unlimited())
        noise, plain = (lab.curves().at("standard", a, lab.epsilon) for a in ("noise", "pgd"))
        signs = [
            _sign(
                "The gradient is zero",
                zero,
                f"It is exactly 0 in every pixel on {points(zero)} of the digits.",
            ),
            _sign(
                "No budget is enough",
                unlimited - 5,
                f"At epsilon 1, which could redraw the digit, {points(unlimited)} still survive.",
            ),
            _sign(
                "Noise beats the gradient",
                seeming - noise,
                f"Here noise leaves {points(noise)}, and the gradient {points(seeming)}.",
            ),
            _sign(
                "A borrowed change wins",
                seeming - 5 - plain,
                f"A change made on the same weights, unmultiplied, leaves {points(plain)}.",
            ),
        ]
        return f'<h2>Warning signs</h2><ol class="cards signs">{"".join(signs)}</ol>'


def _figure(work: SlowWork[dict[float, float]]) -> float:
    return next(iter(work.value.values()), math.nan)


def _sign(title: str, excess: float, finding: str) -> str:
    """It is seen if the excess is above 0, and not known while that is NaN."""
    state = "…" if math.isnan(excess) else "Seen here" if excess > 0 else "Not seen"
    header = f'<header><h3>{title}</h3><span class="state">{state}</span></header>'
    return f'<li class="{"seen" * (excess > 0)}">{header}<p>{finding}</p></li>'
