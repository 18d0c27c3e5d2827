"""Changes that no budget for each pixel describes: turns, shifts and stickers."""

from collections.abc import Generator
from typing import Any

import numpy as np
import panel as pn
import param
from panel.viewable import Viewable

from fooled.core import Network, patch_attack, rotate_and_shift, spatial_attack
from fooled.core.attacks.patch import paint
from fooled.core.attacks.spatial import worst_move
from fooled.core.challenges import Evidence
from fooled.core.pictures import MNIST_SHAPE
from fooled.core.proofs import proved_radius_steps
from fooled.core.threats import DEGREES, EPSILON, SHIFT
from fooled.course.chapters.beyond import CHANGES
from fooled.dashboard import words
from fooled.dashboard.chapters.chapter import Chapter
from fooled.dashboard.components.inputs import DragSurface
from fooled.dashboard.components.progress_bar import ProgressBar
from fooled.dashboard.model.base import cached
from fooled.dashboard.model.drawing import Digit
from fooled.dashboard.model.slow_work import SlowWork, Steps
from fooled.dashboard.views import controls, digits
from fooled.dashboard.views.layout import Box, html, network_name, row, table
from fooled.dashboard.views.maths import Maths
from fooled.dashboard.views.threats import ThreatTable

SIDE = MNIST_SHAPE[0]
MOVE, STICKER = ("degrees", "right", "down"), ("size", "top", "left")
CHANGE = "lab.victim", "lab.subject", "change", *MOVE, *STICKER


class Beyond(Chapter):
    lead = """
    A proof holds for one **threat model**, and ours let each pixel change by epsilon. But an
    attacker can also shift or turn the digit (a **spatial attack**), or drag a sticker onto it
    (an **adversarial patch**). Choose the certified network, and fool it on a digit proved safe.
    """
    takeaway = """
    A certificate is exact about the changes that it names, and silent about all others. So ask of
    any claim of robustness what the attacker was allowed to do: here the network with the best
    proofs is the easiest to fool with a sticker.
    """
    maths = Maths(
        r"""
        Every attack looks for the worst image in a set $S(x)$ of allowed changes to the digit:

        $$\max_{x' \in S(x)} L(x', y)$$

        The threat model is the choice of $S$. Until now it was the box
        $\|x' - x\|_\infty \le \varepsilon$. A shift by one pixel turns some pixels from black to
        white, so it lies in no box with $\varepsilon < 1$.

        Whole turns and shifts are so few that the attack tries them all. A sticker with the mask
        $m$ and the pixels $p$ gives

        $$x' = (1 - m) \odot x + m \odot p$$

        and PGD paints $p$, with the whole range from black to white for its budget.
        """,
        (worst_move, paint),
        "Engstrom and others, [Exploring the landscape of spatial robustness]"
        "(https://arxiv.org/abs/1712.02779), 2019. Brown and others, [Adversarial patch]"
        "(https://arxiv.org/abs/1712.09665), 2017.",
    )

    change: param.Selector[str] = param.Selector(objects=CHANGES)
    degrees = param.Integer(0, bounds=(-DEGREES, DEGREES), label="Turn")
    right = param.Integer(1, bounds=(-SHIFT, SHIFT), label="Shift right")
    down = param.Integer(0, bounds=(-SHIFT, SHIFT), label="Shift down")
    size = param.Integer(3, bounds=(1, 5))
    top = param.Integer(17, bounds=(0, SIDE - 1), label="From the top")
    left = param.Integer(5, bounds=(0, SIDE - 1), label="From the left")

    def controls(self) -> list[Viewable]:
        lab, options = self.lab, {"Turn and shift": "move", "Sticker": "sticker"}
        change = controls.choice(lab, self.param.change, options)
        return [controls.networks(lab), change, controls.digits(lab)]

    def __panel__(self) -> Box:
        lab = self.lab
        moving, sticking = (pn.bind(kind.__eq__, self.param.change) for kind in CHANGES)
        units = {"degrees": "°"}
        move = (controls.slider(lab, self.param[name], unit=units.get(name, "")) for name in MOVE)
        sticker = [controls.slider(lab, self.param.size)] + [
            controls.slider(lab, self.param[name], value=value, end=self._room)
            for name, value in (("top", self._top), ("left", self._left))
        ]
        toolbar = Box(
            Box(*move, css="toolbar thirds", visible=moving),
            Box(*sticker, css="toolbar thirds", visible=sticking),
            controls.button("Find the worst", controls.settling(lab, self.find_worst)),
            css="toolbar",
        )
        attacked: Any = digits.attacked_digit(self.attacked, css="movable")
        surface = Box(DragSurface(self._drag), css="sticker-place", visible=sticking)
        surface.styles = self._outline
        attacked[0].append(surface)
        one_digit = Box(
            attacked, html(self._table, "proofs"), ProgressBar(lab, self._works, label="Proving")
        )
        return Box(toolbar, Box(one_digit, ThreatTable(lab=lab), css="columns"))

    def evidence(self) -> Evidence:
        return self.lab.evidence(
            epsilon=EPSILON, image=self.attacked().image, settings=self.settings
        )

    # The change

    @cached(*CHANGE)
    def attacked(self) -> digits.Attacked:
        network, digit = self.lab.victim, self.lab.subject
        if self.change == "move":
            move = {name: getattr(self, name) for name in MOVE}
            image = rotate_and_shift(digit.pixels, MNIST_SHAPE, **move)
        else:
            batch, top, left = (digit.pixels[None], [digit.label]), self._top(), self._left()
            image = patch_attack(network, *batch, self.size, top=top, left=left).images
        return digits.Attacked.on(network, digit, image)

    def find_worst(self) -> None:
        digit = self.lab.victim, self.lab.subject.pixels[None], [self.lab.subject.label]
        if self.change == "move":
            move = spatial_attack(*digit, degrees=DEGREES, shift=SHIFT)
            self.param.update({name: int(getattr(move, name)[0]) for name in MOVE})
        else:
            sticker = patch_attack(*digit, self.size)
            self.param.update(top=int(sticker.top[0]), left=int(sticker.left[0]))

    @param.depends("size")
    def _room(self) -> int:
        return SIDE - self.size

    @param.depends("size", "top")
    def _top(self) -> int:
        return min(self.top, self._room())

    @param.depends("size", "left")
    def _left(self) -> int:
        return min(self.left, self._room())

    @param.depends(*STICKER)
    def _outline(self) -> dict[str, str]:
        pixels = {"--size": self.size, "--top": self._top(), "--left": self._left()}
        return {name: f"{count / SIDE:.2%}" for name, count in pixels.items()}

    def _drag(self, x: float, y: float, settled: bool) -> None:
        corner = np.rint(SIDE * np.array([y, x]) - self.size / 2).clip(0, self._room())
        self.param.update(top=int(corner[0]), left=int(corner[1]))
        if settled:
            self.lab.settle()

    # What is proved of the digit

    @property
    def networks(self) -> list[str]:
        return self.lab.beside("standard", "adversarial", "certified")

    @cached("lab.subject", "lab.added")
    def _radii(self) -> dict[str, str]:
        return {}

    @cached("lab.subject", "lab.added", "lab.network")
    def _works(self) -> list[SlowWork[Any]]:
        known, digit = self._radii(), self.lab.subject
        missing = {name: self.lab.named(name) for name in self.networks if name not in known}

        def steps() -> Steps[None]:
            for done, (name, network) in enumerate(missing.items(), 1):
                known[name] = yield from _proved_up_to(network, digit)
                yield done / len(missing), None

        return [SlowWork(steps() if missing else None, None)]

    @param.depends(*CHANGE, "lab.added", "lab.computed")
    def _table(self) -> str:
        lab, now = self.lab, self.attacked()

        def cells(name: str) -> tuple[str, str]:
            answer = digits.reading(lab.named(name).probabilities(now.image)[0], now.digit.label)
            return self._radii().get(name, "…"), answer

        rows = (
            row(network_name(n), cells(n), "chosen" * (n == lab.network)) for n in self.networks
        )
        return table(["This digit", "Proved safe up to", "Answer after"], *rows)


def _proved_up_to(network: Network, digit: Digit) -> Generator[int, None, str]:
    if network.unprovable or network.answers(digit.pixels)[0] != digit.label:
        return "–"
    (radius,) = yield from proved_radius_steps(network, digit.pixels[None], [digit.label])
    return words.at_least(radius)
