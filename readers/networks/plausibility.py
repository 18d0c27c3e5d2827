"""Catching a misread network, by asking real digits whether another reading fits it better.

Accuracy alone cannot tell: a network that wants normalised pixels still reads about 95% of raw
ones, while its robustness comes out wrong by tens of points.
"""

import math
from collections.abc import Callable, Iterator, Sequence
from itertools import pairwise, permutations
from typing import NamedTuple

import numpy as np

from fooled.core import attack
from fooled.core.network import Floats, Integers, Layer, Network
from fooled.readers.networks.limits import SUPPORTED, Refusal
from fooled.readers.networks.normalisation import RAW, Normalisation

Digits = tuple[Floats, Integers]
Activation = Callable[[np.ndarray], np.ndarray]

# Each with the share of the loss that it must get below to be believed. Networks trained against
# large attacks do a little better on pixels made brighter, so 0 to 255 has to win by more.
NORMALISATIONS = {
    RAW: 0.85,
    Normalisation(0.1307, 0.3081): 0.85,
    Normalisation(0.5, 0.5): 0.85,
    Normalisation(0, 1 / 255): 0.5,
}
ACTIVATIONS: dict[str, Activation] = {
    "Tanh": np.tanh,
    "Sigmoid": lambda values: (1 + np.tanh(values / 2)) / 2,
    "ELU": lambda values: np.maximum(values, np.expm1(np.minimum(values, 0))),
    "LeakyReLU": lambda values: np.maximum(values, 0.2 * values),
    "no activation": lambda values: values,
}
DIGITS_TO_CHECK = 2000
MAY_BE_MISREAD = "The network may be misread"
MOST_LAYERS_TO_REORDER = 6
MOST_WEIGHTS_TO_TRY = 100_000_000


class Fit(NamedTuple):
    """How well one reading of a network explains the digits."""

    accuracy: float
    losses: Floats

    def beats(self, other: "Fit", share: float, standard_errors: float = 3) -> bool:
        # Square roots, so that a few digits with huge losses do not drown the rest.
        gains = np.sqrt(other.losses) - np.sqrt(self.losses)
        beyond_chance = gains.mean() > standard_errors * gains.std() / math.sqrt(len(gains))
        much_lower = self.losses.mean() < share * other.losses.mean()
        return bool(self.accuracy > 0.5 and beyond_chance and much_lower)


class Rival(NamedTuple):
    """Another reading, and the fit of the chosen one by the same measure."""

    fit: Fit
    ours: Fit
    share: float
    how: str
    advice: str
    may_refuse: bool = True

    def __str__(self) -> str:
        theirs, ours = (
            f"{fit.accuracy:.1%} right, loss {fit.losses.mean():.2f}"
            for fit in (self.fit, self.ours)
        )
        return (
            f"it fits known digits better with {self.how} ({theirs}) than as read ({ours}). "
            f"{self.advice}"
        )


def doubts(
    network: Network, given: Normalisation | None, digits: Digits, *, relu_assumed: bool
) -> list[str]:
    """Sentences on what looks wrong. Raises ValueError if an assumption is clearly wrong.

    A normalisation that was `given` is no assumption: it may be doubted, but is not refused.
    """
    ours = _fit(network.layers, given or RAW, digits)
    rivals = list(_other_normalisations(network, given, digits, ours))
    if relu_assumed and len(network.layers) > 1:
        for name, activation in ACTIVATIONS.items():
            fit = _fit(network.layers, given or RAW, digits, activation)
            rivals.append(Rival(fit, ours, 0.8, f"{name} in place of ReLU", SUPPORTED))
    rivals.sort(key=lambda r: r.fit.losses.mean() / (r.share * r.ours.losses.mean() + 1e-12))
    clear = [rival for rival in rivals if rival.fit.beats(rival.ours, rival.share)]
    if clear and clear[0].may_refuse:
        raise Refusal(f"The network would be misread: {clear[0]}")
    likely = clear or [r for r in rivals if r.fit.beats(r.ours, r.share + 0.1, standard_errors=2)]
    if likely:
        return [f"{MAY_BE_MISREAD}: {likely[0]}"]
    if ours.accuracy < 0.8:
        return [
            f"The network reads only {ours.accuracy:.1%} of known digits right. It is barely "
            "trained, or it is misread, and then no figure about it can be trusted."
        ]
    return []


def best_order(network: Network, given: Normalisation | None, digits: Digits) -> tuple[int, ...]:
    """The layers' places, changed only if another order clearly reads the digits better."""
    layers, digits = network.layers, (digits[0][:200], digits[1][:200])
    first, *middle, last = as_given = tuple(range(len(layers)))
    ours = _fit(layers, given or RAW, digits)
    if ours.accuracy > 0.9 or len(middle) > MOST_LAYERS_TO_REORDER:
        return as_given
    orders = [
        order
        for order in ((first, *between, last) for between in permutations(middle))
        if all(len(layers[a].bias) == layers[b].weight.shape[1] for a, b in pairwise(order))
    ]
    affordable = 1 + MOST_WEIGHTS_TO_TRY // sum(layer.weight.size for layer in layers)
    fits = {
        order: _fit([layers[place] for place in order], given or RAW, digits)
        for order in orders[:affordable]
    }
    best = min(fits, key=lambda order: fits[order].losses.sum())
    return best if fits[best].beats(ours, 0.85) else as_given


def _other_normalisations(
    network: Network, given: Normalisation | None, digits: Digits, ours: Fit
) -> Iterator[Rival]:
    def under_attack(normalisation: Normalisation) -> Fit:
        with np.errstate(all="ignore"):
            images = attack(normalisation.folded_into(network), *digits, 0.1, "fgsm").images
        return _fit(network.layers, normalisation, (images, digits[1]))

    # A defended network was trained to fit attacked digits, and clean ones say little about it.
    attacked = under_attack(given or RAW)
    if is_defended := attacked.accuracy > 0.5:
        ours = Fit(ours.accuracy, (ours.losses + attacked.losses) / 2)
    for other, share in NORMALISATIONS.items():
        if other != (given or RAW):
            fit = _fit(network.layers, other, digits)
            if is_defended:
                fit = Fit(fit.accuracy, (fit.losses + under_attack(other).losses) / 2)
            advice = f"If it was trained that way, give mean {other.mean:g} and std {other.std:g}."
            if given is None:
                advice += " If it was trained on raw pixels, give mean 0 and std 1."
            yield Rival(fit, ours, share, str(other), advice, may_refuse=given is None)


def _fit(
    layers: Sequence[Layer],
    normalisation: Normalisation,
    digits: Digits,
    activation: Activation = lambda values: np.maximum(values, 0),
) -> Fit:
    images, labels = digits
    with np.errstate(all="ignore"):  # a wrong reading may overflow, and then fits badly
        values = (images.reshape(len(labels), -1) - normalisation.mean) / normalisation.std
        for weight, bias in layers[:-1]:
            values = activation(values @ weight.T + bias)
        scores = np.nan_to_num(values @ layers[-1].weight.T + layers[-1].bias).astype(np.float64)
    scores -= scores.max(axis=1, keepdims=True)
    # Each reading gets its best scale of scores: merely being surer of itself must not win.
    scaled = np.geomspace(0.1, 100, 25)[:, None, None] * (scores / (scores.std() or 1))
    losses = np.log(np.exp(scaled).sum(axis=2)) - scaled[:, np.arange(len(labels)), labels]
    return Fit(float(np.mean(scores.argmax(axis=1) == labels)), losses[losses.sum(axis=1).argmin()])
