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

from fooled.core.layers import Affine, LeakyReLU, MaxPool, ReLU
from fooled.core.network import Floats, Network


def smoothing(network: Network, norm: str) -> Callable[[Floats], Network]:
    """A function from a distance, or a column of them, to the network smoothed over it."""
    if network.unprovable:
        # It may compute anything besides its layers, so only its own passes can be trusted.
        return lambda distance: network
    return partial(Smoothed, network, _sensitivities(network, norm))


def _sensitivities(network: Network, norm: str) -> list[Floats]:
    """Roughly how far a change of size 1 can move each value, after each layer."""
    moves: Floats = np.ones((1, network.shape[0]))
    found: list[Floats] = []
    for layer in network.sequence:
        if isinstance(layer, Affine) and norm == "linf" and not found:
            # Most pixels are black or white, and can move only one way: in a box, count half.
            moves = layer.with_weight(np.abs(layer.weight)).linear(moves) / 2
        elif isinstance(layer, Affine):
            # The values below do not all pull one way, so their effects add up like random errors.
            moves = np.sqrt(layer.with_weight(layer.weight.astype(float) ** 2).linear(moves**2))
        elif isinstance(layer, MaxPool):
            moves = layer.forward(moves)[0]
        found.append(moves.astype(np.float32))
    return found


class Smoothed(Network):
    def __init__(self, network: Network, sensitivities: list[Floats], distance: Floats) -> None:
        self.exact, self.sequence, self.image_shape = network, network.sequence, network.image_shape
        self.widths = [
            distance * moves + 1e-20 if isinstance(layer, ReLU | LeakyReLU) else None
            for layer, moves in zip(self.sequence, sensitivities, strict=True)
        ]
        # Each row of a column belongs to one image, so their batch cannot be split.
        self.batch_size = max(network.batch_size, distance.size)
        # Scores are measured against their own sensitivity, so that scaling them changes nothing.
        self.temperature = distance * sensitivities[-1].mean() / 5 + 1e-20

    def scores(self, images: ArrayLike) -> Floats:
        return self.exact.scores(images)

    def forward(self, pixels: Floats) -> tuple[Floats, list[NDArray]]:
        values, cache = pixels, []
        for layer, width in zip(self.sequence, self.widths, strict=True):
            inputs, (values, saved) = values, layer.forward(values)
            if saved is not None:
                cache.append(saved if width is None else 0.5 + 0.5 * np.tanh(inputs / width))
        return values / self.temperature, cache
