"""Activations made of two straight pieces."""

from dataclasses import dataclass

import numpy as np

from fooled.core.arrays import FLOAT32, ZERO, Flags, Floats
from fooled.core.layers.layer import Layer, Lines


class ReLU(Layer):
    """`max(x, 0)`."""

    def forward(self, values: Floats) -> tuple[Floats, Flags]:
        return np.maximum(values, ZERO), values > ZERO

    def backward(self, gradient: Floats, is_on: Flags) -> Floats:
        # A ReLU that is on passes the gradient through; one that is off blocks it.
        return gradient * is_on

    def bounds(self, lower: Floats, upper: Floats) -> tuple[Floats, Floats]:
        return np.maximum(lower, 0), np.maximum(upper, 0)

    def lines(self, lower: Floats, upper: Floats) -> Lines:
        """A ReLU that is always on, or always off, is a line already: both lines are that one."""
        below, above = np.minimum(lower, 0), np.maximum(upper, 0)
        # The upper line is the chord. Any slope from 0 to 1 is below: take the closer fit.
        chord = above / np.where(above == below, 1, above - below)
        return Lines(chord.round(), np.zeros_like(chord), chord, -below * chord)


@dataclass(eq=False, repr=False)
class LeakyReLU(Layer):
    """`max(x, negative_slope * x)`: a mixture of a ReLU and a straight line."""

    negative_slope: float = 0.01

    def __post_init__(self) -> None:
        self.negative_slope = float(np.float32(self.negative_slope))
        if not 0 <= self.negative_slope <= 1:
            raise ValueError(f"A LeakyReLU's slope must be in [0, 1], not {self.negative_slope:g}.")

    def forward(self, values: Floats) -> tuple[Floats, Flags]:
        return np.maximum(values, self.negative_slope * values), values > ZERO

    def backward(self, gradient: Floats, is_on: Flags) -> Floats:
        return gradient * np.maximum(is_on, self.negative_slope, dtype=gradient.dtype)

    def bounds(self, lower: Floats, upper: Floats) -> tuple[Floats, Floats]:
        return self.forward(lower)[0], self.forward(upper)[0]

    def lines(self, lower: Floats, upper: Floats) -> Lines:
        leak, relu = self.negative_slope, ReLU().lines(lower, upper)
        return Lines(
            leak + (1 - leak) * relu.lower_slope,
            relu.lower_intercept,
            leak + (1 - leak) * relu.upper_slope,
            (1 - leak) * relu.upper_intercept,
        )

    def rounding(self, lower: Floats, upper: Floats) -> Floats:
        return np.maximum(-lower, 0) * float(FLOAT32.eps) + float(FLOAT32.tiny)
