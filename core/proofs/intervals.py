"""Interval bounds: the range of every neuron over a whole box of images (Gowal et al., 2018)."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from fooled.core.attacks.judge import TOLERANCE
from fooled.core.network import Floats, Integers, Layer, product

FLOAT32 = np.finfo(np.float32)


@dataclass(frozen=True)
class Bounds:
    """Every value lies between `lower` and `upper`. Both are float64, with a row per digit."""

    lower: Floats
    upper: Floats

    @cached_property
    def centre(self) -> Floats:
        return (self.upper + self.lower) / 2

    @cached_property
    def radius(self) -> Floats:
        return (self.upper - self.lower) / 2

    def lowest(self, digits: Integers, coefficients: Floats) -> Floats:
        """The least that `coefficients @ values` can be, where row i is about digit `digits[i]`."""
        return np.vecdot(coefficients, self.centre[digits]) - np.vecdot(
            np.abs(coefficients), self.radius[digits]
        )


def box_around(pixels: Floats, epsilon: float | Floats) -> Bounds:
    """All images within epsilon of the digits, and the hair that rounding may add to an attack."""
    reach = np.reshape(epsilon + np.minimum(epsilon, TOLERANCE), (-1, 1))
    return Bounds(np.maximum(pixels - reach, 0), np.minimum(pixels + reach, 1))


def through_relu(values: Bounds) -> Bounds:
    return Bounds(np.maximum(values.lower, 0), np.maximum(values.upper, 0))


def through_layer(layer: Layer, inputs: Bounds) -> tuple[Bounds, Floats]:
    """Bounds on a layer's outputs, and how much of their width allows for rounding."""
    weight, bias = layer
    sizes = np.abs(weight)
    rounding = _rounding(product(inputs.upper, sizes.T) + np.abs(bias), inputs)
    # At worst, every input moves as far from its centre as it can, in the direction of its weight.
    centre = product(inputs.centre, weight.T) + bias
    radius = product(inputs.radius, sizes.T) + rounding
    return Bounds(centre - radius, centre + radius), rounding


def _rounding(total_size: Floats, inputs: Bounds) -> Floats:
    """The most by which float32 can miss a neuron's exact sum, in whatever order it adds.

    Each term that is not zero costs at most half a unit in the last place of the sum of the terms'
    sizes. The spare terms cover the bias, and the far finer rounding of the proof itself.
    """
    terms = np.count_nonzero(inputs.upper, axis=1, keepdims=True) + 3
    relative = terms * float(FLOAT32.eps) / 2
    error = total_size * relative / (1 - relative) + terms * float(FLOAT32.tiny)
    # Nothing holds for a sum that may overflow. NaN spreads to every bound, and proves nothing.
    return np.where(total_size + error < FLOAT32.max, error, np.nan)
