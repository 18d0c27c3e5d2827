"""Why tiny changes add up: the attack on a logistic regression, where all is in plain sight."""

from typing import NamedTuple

import numpy as np

from fooled.core.network import Floats, Integers


class Regression(NamedTuple):
    points: Floats
    labels: Integers
    weights: Floats
    bias: float
    random_signs: Integers


def train(dimensions: int) -> Regression:
    rng = np.random.default_rng(1)
    labels = rng.integers(0, 2, 400)
    # The classes keep one L2 distance at any size.
    shift = (2 * labels - 1) * 3 / np.sqrt(dimensions)
    points = rng.normal(size=(400, dimensions))
    points += shift[:, None]

    weights, bias = np.zeros(dimensions), 0.0
    for _ in range(500):
        scores = points @ weights + bias
        errors = 1 / (1 + np.exp(-scores)) - labels
        weights -= 0.1 * errors @ points / 400
        bias -= 0.1 * errors.mean()

    signs = rng.choice([-1, 1], points.shape)
    return Regression(points, labels, weights, bias, signs)


def margins(model: Regression, epsilon: float) -> list[Floats]:
    """Clean, noisy and attacked. Above 0 is right."""
    points, labels, weights, bias, signs = model
    side = 2 * labels - 1
    clean = side * (points @ weights + bias)
    # Random signs mostly cancel each other out ...
    noise = side * (signs @ weights)
    # ... but the gradient's all push the same way.
    step = -np.sign(weights) @ weights
    return [clean + epsilon * by for by in (0, noise, step)]


def shifts(model: Regression, epsilon: float) -> tuple[float, float]:
    """How far the score moves: under the gradient's signs, and typically under random ones."""
    return (
        epsilon * float(np.linalg.norm(model.weights, 1)),
        epsilon * float(np.linalg.norm(model.weights, 2)),
    )
