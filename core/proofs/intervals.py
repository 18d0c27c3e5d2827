"""Interval bounds: the range of every neuron over a whole box of images (Gowal et al., 2018)."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from fooled.core.arrays import Floats, Integers
from fooled.core.attacks.judge import TOLERANCE
from fooled.core.layers import Layer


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
        centre, radius = self.centre[digits], self.radius[digits]
        return np.vecdot(coefficients, centre) - np.vecdot(np.abs(coefficients), radius)


def box_around(pixels: Floats, epsilon: float | Floats) -> Bounds:
    """All images within epsilon of the digits, and the hair that rounding may add to an attack."""
    reach = np.reshape(epsilon + np.minimum(epsilon, TOLERANCE), (-1, 1))
    return Bounds(np.maximum(pixels - reach, 0), np.minimum(pixels + reach, 1))


def through_layer(layer: Layer, inputs: Bounds) -> tuple[Bounds, Floats]:
    """Bounds on a layer's outputs, and how much of their width allows for float32 rounding."""
    lower, upper = layer.bounds(inputs.lower, inputs.upper)
    rounding = layer.rounding(inputs.lower, inputs.upper)
    return Bounds(lower - rounding, upper + rounding), rounding
