"""A network whose gradient looks further than the point it stands on.

A ReLU that is off hides its neuron from the true gradient, even when a small step would switch it
on. Networks trained for proofs are full of such neurons, and look safer than they are. So on the
way back each ReLU counts as partly on, by how near it is to switching. The answers stay exact.
The idea is the backward pass approximation of Athalye, Carlini and Wagner (2018).
"""

import numpy as np
from numpy.typing import ArrayLike, NDArray

from fooled.core.attacks.balls import Ball
from fooled.core.network import Floats, Network


def sways(network: Network, ball: Ball | type[Ball]) -> list[Floats]:
    """Roughly how far each neuron moves within a ball of radius 1, layer by layer."""
    layers = [ball.sway(network.layers[0].weight)]
    for weight, _ in network.layers[1:]:
        # The neurons below do not all pull one way, so their effects add up like random errors.
        layers.append(np.linalg.norm(weight * layers[-1].astype(np.float64), axis=1))
    return [layer.astype(np.float32) for layer in layers]


class Blurred(Network):
    """`blur` is a distance in the ball's norm: one number, or a column with one for each digit."""

    def __init__(self, network: Network, sways: list[Floats], blur: Floats) -> None:
        self.sharp, self.layers = network, network.layers
        self.widths = [blur * sway + 1e-20 for sway in sways[:-1]]
        # Scores are measured against their own sway too, so that scaling them changes nothing.
        self.temperature = blur * sways[-1].mean() / 5 + 1e-20

    def scores(self, images: ArrayLike) -> Floats:
        return self.sharp.scores(images)

    def forward(self, pixels: Floats) -> tuple[Floats, list[NDArray]]:
        scores, switches = super().forward(pixels)
        return scores / self.temperature, switches

    def relu_slopes(self, values: Floats, depth: int) -> Floats:
        return 0.5 + 0.5 * np.tanh(values / self.widths[depth])
