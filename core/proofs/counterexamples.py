"""Where a bound is lowest, the network may well be fooled: such images make good attack starts."""

import math

import numpy as np

from fooled.core.arrays import Floats, product
from fooled.core.attacks.balls import LinfBall
from fooled.core.network import Network
from fooled.core.proofs.program import Program
from fooled.core.proofs.steps import Steps

STARTS, STEPS = 8, 20


class Attacker:
    """Looks for an image within epsilon of one digit that fools the network, and keeps it."""

    def __init__(self, network: Network, digit: Floats, label: int, epsilon: float) -> None:
        self.network, self.digit, self.label = network, digit, label
        self.ball = LinfBall(digit, epsilon)
        self.found: Floats | None = None
        self.nearest = math.inf

    def check(self, images: Floats) -> None:
        """Only the network itself can say that it is fooled."""
        for image in images:
            if self.found is None and self.network.answers(image)[0] != self.label:
                self.found = image

    def start_from(self, program: Program, images: Floats, rate: float) -> Steps[None]:
        """If an image comes nearer to fooling than any before, run PGD from the nearest few."""
        last = program.layers[-1]
        margins = (program.forward(images)[:, last] * program.scale[last]).min(axis=1)
        yield program.work(len(images))
        if margins.min() >= self.nearest:
            return
        self.nearest, images = float(margins.min()), images[np.argsort(margins)[:STARTS]]
        for size in np.geomspace(rate, 0.003 * rate, STEPS).tolist():
            neurons = program.forward(images)
            if (fooling := (neurons[:, last] <= 0).any(axis=1)).any():
                self.check(self._in_pixels(program, images[fooling]))
            objective, on = np.zeros_like(neurons), (neurons > 0).astype(np.float32)
            rivals = (neurons[:, last] * program.scale[last]).argmin(axis=1)
            objective[np.arange(len(images)), last.start + rivals] = 1
            gradient = product(program.backward(objective, on, on)[0], program.on_pixels)
            images = np.clip(images - size * np.sign(gradient), -1, 1)
            yield 2 * program.work(len(images))

    def _in_pixels(self, program: Program, images: Floats) -> Floats:
        points = np.tile(self.digit, (len(images), 1))
        lower, upper = self.ball.lower[:, program.pixels], self.ball.upper[:, program.pixels]
        points[:, program.pixels] = lower + (images + 1) / 2 * (upper - lower)
        return self.ball.project(points)
