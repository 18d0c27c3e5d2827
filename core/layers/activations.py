"""Curved activations. Each gives its value and its slope, and its bounds follow from those."""

import math
from abc import abstractmethod
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from typing import ClassVar

import numpy as np

from fooled.core.arrays import FLOAT32, Floats
from fooled.core.layers.layer import Layer, Lines

# Every curve here is straight beyond this distance from 0, to within 1e-7.
REACH = 20
# Points of contact are read from a table, which misses an extreme by much less than this.
ALLOWANCE = 1e-6


class Activation(Layer):
    # Where the slope turns from rising to falling, or back.
    inflections: ClassVar[tuple[float, ...]] = (0,)

    @abstractmethod
    def curve(self, x: Floats) -> tuple[Floats, Floats]:
        """The value and the slope at each x."""

    def forward(self, values: Floats) -> tuple[Floats, Floats]:
        return self.curve(values)

    def backward(self, gradient: Floats, slopes: Floats) -> Floats:
        return gradient * slopes

    def bounds(self, lower: Floats, upper: Floats) -> tuple[Floats, Floats]:
        return self.intercepts(np.zeros_like(lower), lower, upper)

    def lines(self, lower: Floats, upper: Floats) -> Lines:
        """Two lines as steep as the chord, pushed against the curve from below and from above."""
        slope = (self.curve(upper)[0] - self.curve(lower)[0]) / np.maximum(upper - lower, 1e-9)
        below, above = self.intercepts(slope, lower, upper)
        return Lines(slope, below, slope, above)

    def intercepts(self, slope: Floats, lower: Floats, upper: Floats) -> tuple[Floats, Floats]:
        """The least and the most of `curve(x) - slope * x`, for x between the bounds.

        They lie at an end, at 0, where ELU has a corner, or where the curve has that slope.
        """
        contacts = [np.interp(slope, slopes, places) for slopes, places in self._tables]
        points = np.clip(np.broadcast_arrays(lower, upper, 0, *contacts), lower, upper)
        gaps = self.curve(points)[0] - slope * points
        return gaps.min(axis=0) - ALLOWANCE, gaps.max(axis=0) + ALLOWANCE

    def rounding(self, lower: Floats, upper: Floats) -> Floats:
        return 16 * float(FLOAT32.eps) * (1 + np.maximum(-lower, upper).clip(max=REACH))

    @cached_property
    def _tables(self) -> list[tuple[Floats, Floats]]:
        """Between two inflections, each slope occurs once: the slopes in order, and where."""
        tables: list[tuple[Floats, Floats]] = []
        for start, stop in pairwise([-REACH, *self.inflections, REACH]):
            places = np.linspace(start + 1e-9, stop, 20_001)
            order = np.argsort(slopes := self.curve(places)[1], kind="stable")
            tables.append((slopes[order], places[order]))
        return tables


class Tanh(Activation):
    def curve(self, x: Floats) -> tuple[Floats, Floats]:
        # The slope is 1 - tanh², in a form that float32 does not round to 0 far from the middle.
        return np.tanh(x), 4 * _logistic(2 * x)[1]


class Sigmoid(Activation):
    def curve(self, x: Floats) -> tuple[Floats, Floats]:
        return _logistic(x)


class SiLU(Activation):
    """`x * sigmoid(x)`, also called swish."""

    inflections = (-2.3993573, 2.3993573)

    def curve(self, x: Floats) -> tuple[Floats, Floats]:
        gate, slope = _logistic(x)
        return x * gate, gate + x * slope


@dataclass(eq=False, repr=False)
class ELU(Activation):
    """`x` above 0, and `alpha * (exp(x) - 1)` below."""

    alpha: float = 1.0

    def __post_init__(self) -> None:
        self.alpha = float(np.float32(self.alpha))
        if not 0 < self.alpha <= 2:
            raise ValueError(f"An ELU's alpha must be in (0, 2], not {self.alpha:g}.")

    def curve(self, x: Floats) -> tuple[Floats, Floats]:
        below = self.alpha * np.exp(np.minimum(x, 0))
        return np.maximum(x, 0) + (below - self.alpha), np.where(x > 0, 1, below)


@dataclass(eq=False, repr=False)
class GELU(Activation):
    """`x` times the normal distribution function, or times its usual approximation by tanh."""

    approximate: bool = False
    inflections = (-math.sqrt(2), math.sqrt(2))

    def curve(self, x: Floats) -> tuple[Floats, Floats]:
        near = x.clip(-REACH, REACH)
        gate, slope = _nearly_normal(near) if self.approximate else _normal(near)
        return np.maximum(x, -REACH) * gate, gate + near * slope


def _logistic(x: Floats) -> tuple[Floats, Floats]:
    """The sigmoid and its slope. The exponent is never positive, so nothing overflows."""
    odds = np.exp(-np.abs(x))
    larger = 1 / (1 + odds)
    return np.exp(np.minimum(x, 0)) * larger, odds * larger * larger


def _normal(x: Floats) -> tuple[Floats, Floats]:
    """The distribution function to within 1e-7 (Abramowitz and Stegun, 26.2.17), and its slope."""
    density = np.exp(-x * x / 2) / math.sqrt(2 * math.pi)
    t, series = 1 / (1 + 0.2316419 * np.abs(x)), np.zeros_like(x)
    for coefficient in 1.330274429, -1.821255978, 1.781477937, -0.356563782, 0.319381530:
        series = (series + coefficient) * t
    return np.where(x > 0, 1 - density * series, density * series), density


def _nearly_normal(x: Floats) -> tuple[Floats, Floats]:
    scale, cubic = math.sqrt(8 / math.pi), 0.044715
    gate, slope = _logistic(scale * x * (1 + cubic * x * x))
    return gate, slope * scale * (1 + 3 * cubic * x * x)
