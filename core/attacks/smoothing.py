"""A gradient that looks further than the point it stands on.

A ReLU that is off hides its neuron from the true gradient, even when a small step would turn it
on. Networks trained for proofs are full of such neurons, and look safer than they are. So on the
way back each ReLU's step from 0 to 1 is smoothed, while the answers stay exact. This is the
backward pass differentiable approximation (BPDA) of Athalye, Carlini and Wagner (2018).
"""

from collections.abc import Callable
from functools import partial

import numpy as np
from numpy.typing import ArrayLike, NDArray

from fooled.core.attacks.balls import L2Ball
from fooled.core.network import Floats, Network


def smoothing(network: Network, norm: str) -> Callable[[Floats], Network]:
    """A function from a distance, or a column of them, to the network smoothed over it."""
    if type(network) is not Network:
        # A subclass may compute anything, so only its own passes can be trusted.
        return lambda distance: network
    return partial(Smoothed, network, _sensitivities(network, norm))


def _sensitivities(network: Network, norm: str) -> list[Floats]:
    """Roughly how far a change of size 1 can move each neuron, layer by layer."""
    weight = network.layers[0].weight
    # Most pixels are black or white, and can move only one way: in a box, count half.
    layers = [np.abs(weight).sum(axis=1) / 2 if norm == "linf" else L2Ball.size(weight)]
    for weight, _ in network.layers[1:]:
        # The neurons below do not all pull one way, so their effects add up like random errors.
        layers.append(np.linalg.norm(weight * layers[-1].astype(np.float64), axis=1))
    return [layer.astype(np.float32) for layer in layers]


class Smoothed(Network):
    def __init__(self, network: Network, sensitivities: list[Floats], distance: Floats) -> None:
        self.exact, self.layers = network, network.layers
        self.widths = [distance * layer + 1e-20 for layer in sensitivities[:-1]]
        # Scores are measured against their own sensitivity, so that scaling them changes nothing.
        self.temperature = distance * sensitivities[-1].mean() / 5 + 1e-20

    def scores(self, images: ArrayLike) -> Floats:
        return self.exact.scores(images)

    def forward(self, pixels: Floats) -> tuple[Floats, list[NDArray]]:
        scores, slopes = super().forward(pixels)
        return scores / self.temperature, slopes

    def relu_slopes(self, values: Floats, depth: int) -> Floats:
        return 0.5 + 0.5 * np.tanh(values / self.widths[depth])
