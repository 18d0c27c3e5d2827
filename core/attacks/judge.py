"""The one place that says whether an attack worked, so that no attack can flatter itself."""

import numpy as np
from numpy.typing import ArrayLike

from fooled.core.attacks.balls import Ball
from fooled.core.attacks.goal import Goal
from fooled.core.network import Flags, Floats, Integers, Network

# What rounding to float32 may add to a change.
TOLERANCE = 1e-6


def judge(network: Network, ball: Ball, goal: Goal, points: Floats) -> tuple[Integers, Flags]:
    """Ask the network about the points, and check that they keep to the budget."""
    answers, reached = ask(network, goal, points)
    sizes = ball.size(points - ball.centre)
    if not (within := sizes <= ball.radius.ravel() + TOLERANCE).all():
        raise ValueError(
            f"The attack left its budget of {ball.radius.max():.7g}: it changed an image by "
            f"{sizes[~within][0]:.7g} in the {ball.norm} norm."
        )
    if points.min(initial=0) < 0 or points.max(initial=1) > 1:
        raise ValueError("The attack left [0, 1], the range of a pixel.")
    return answers, reached


def ask(network: Network, goal: Goal, points: Floats) -> tuple[Integers, Flags]:
    """The network's answers to the points, and which of them reach the goal."""
    if type(network).answers is not Network.answers:
        raise ValueError(
            f"This {type(network).__name__} has an `answers` of its own, but attacks go by the "
            "highest score. Override `forward` instead."
        )
    scores = network.scores(points)
    if not np.isfinite(scores).all():
        raise ValueError("The network's scores overflow float32, so it has no answer to judge.")
    return scores.argmax(axis=1), goal.reached(scores)


def in_form_of(images: ArrayLike, points: Floats) -> Floats:
    """The points in the shape and precision of the images, untouched pixels bit for bit."""
    originals = np.asarray(images)
    points = points.reshape(originals.shape)
    if originals.dtype != np.float64:
        return points
    return np.where(points == originals.astype(np.float32), originals.clip(0, 1), points)
