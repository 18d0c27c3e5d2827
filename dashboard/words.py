"""How names and numbers read on the page."""

import math

import numpy as np

from fooled.core.network import Floats

NAMES = {
    "own": "Yours",
    "trained": "Trained",
    "fgsm": "One step (FGSM)",
    "pgd": "Ten steps (PGD)",
    "square": "Scores only",
}


def title(key: object) -> str:
    return NAMES.get(str(key), str(key)[:1].upper() + str(key)[1:])


def confidence(probability: float) -> str:
    """Rounded down, so that nothing looks surer than it is."""
    return f"{min(math.floor(1000 * probability), 999) / 10:.1f}%"


def points(percentage: float) -> str:
    return "…" if math.isnan(percentage) else f"{percentage:.1f}%"


def budget(epsilon: float) -> str:
    return f"{epsilon:.3f}"


def at_least(bound: float) -> str:
    """Rounded down, so that it still holds."""
    return budget(math.floor(1000 * bound + 1e-9) / 1000)


def at_most(bound: float) -> str:
    return budget(math.ceil(1000 * bound - 1e-9) / 1000)


def signed(number: float) -> str:
    return f"{number:+.1f}".replace("-", "−")


def in_words(probabilities: Floats) -> str:
    """The text equivalent of a bar chart."""
    likely = [label for label in np.argsort(-probabilities) if probabilities[label] >= 0.01]
    return ", ".join(f"{label} at {confidence(probabilities[label])}" for label in likely)
