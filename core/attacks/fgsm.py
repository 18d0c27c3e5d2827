"""The fast gradient sign method (Goodfellow, Shlens and Szegedy, 2015)."""

import numpy as np

from fooled.core.attacks.balls import L2Ball, unit_length
from fooled.core.attacks.goal import Goal, loss_gradient
from fooled.core.network import Floats, Network


def fgsm(network: Network, images: Floats, goal: Goal, epsilon: Floats, norm: str) -> Floats:
    """Spend the whole budget in one step up the loss."""
    gradient, _ = loss_gradient(network, images, goal)
    if norm == "l2":
        # The pixels share one budget, so each gets a part in proportion to its effect.
        return L2Ball(images, epsilon).project(images + epsilon * unit_length(gradient))
    # Each pixel has a budget of its own, and spends all of it, however small its effect.
    return np.clip(images + epsilon * np.sign(gradient), 0, 1)
