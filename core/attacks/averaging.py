"""Attacking a network whose answers are random.

One pass shows only how the network happened to answer, and an image that fools it once may not do
so again. So attacks see the mean of several passes, and push on until luck no longer matters. This
is the expectation over transformation of Athalye, Carlini and Wagner (2018).
"""

from dataclasses import replace
from typing import Any

import numpy as np

from fooled.core.attacks.goal import Goal
from fooled.core.network import Floats, Network

SAMPLES = 8


class Averaged(Network):
    is_random = True

    def __init__(self, network: Network) -> None:
        self.network, self.has_gradient, self.sequence = network, network.has_gradient, ()
        self.shape, self.image_shape = network.shape, network.image_shape
        self.batch_size = max(network.batch_size // SAMPLES, 1)

    def forward(self, pixels: Floats) -> tuple[Floats, Any]:
        scores, cache = self.network.forward(np.tile(pixels, (SAMPLES, 1)))
        return scores.reshape(SAMPLES, -1, self.shape[-1]).mean(axis=0), cache

    def backward(self, score_gradient: Floats, cache: Any) -> Floats:
        gradient = self.network.backward(np.tile(score_gradient, (SAMPLES, 1)), cache)
        return gradient.reshape(SAMPLES, -1, self.shape[0]).mean(axis=0)


def averaged(network: Network, images: Floats, goal: Goal) -> tuple[Network, Goal]:
    """What to attack, and with which goal. Both stay as they are unless the network is random."""
    if not (network.is_random and len(images)):
        return network, goal
    margins = np.array([goal.margin(network.scores(images)) for _ in range(SAMPLES)])
    return Averaged(network), replace(goal, confidence=2 * float(margins.std(axis=0).mean()))
