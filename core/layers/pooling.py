"""Layers that sum up each window of each channel in one number."""

import math
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np

from fooled.core.arrays import Floats, Integers, Shape, frozen
from fooled.core.layers.affine import Affine
from fooled.core.layers.windows import Sliding, as_rows, planes


@dataclass(eq=False, repr=False)
class Pool(Sliding):
    """Unless a `stride` is given, the windows lie side by side."""

    kernel: Any
    stride: Any = field(default=None, kw_only=True)

    def __post_init__(self) -> None:
        self.stride = self.kernel if self.stride is None else self.stride
        self._settle(self.kernel)
        self.kernel = self.window
        if any(pad >= size for pad, size in zip(self.padding, 2 * self.window, strict=True)):
            raise ValueError(f"{self!r} would have windows that hold only padding.")

    def __repr__(self) -> str:
        return f"{type(self).__name__}({self.window[0]}x{self.window[1]})"

    @property
    def output_shape(self) -> Shape:
        return (self.input_shape[0], *self.positions)

    @property
    def terms(self) -> int:
        return math.prod(self.window)

    @property
    def multiply_adds(self) -> int:
        return self.outputs * self.terms


@dataclass(eq=False, repr=False)
class AveragePool(Pool, Affine):
    """`counts_padding` says whether the padding's zeros count towards a window's size."""

    counts_padding: bool = True

    @cached_property
    def weight(self) -> Floats:  # type: ignore[override]
        """One for each output."""
        counted = (self.table < math.prod(self.input_shape[1:])) | self.counts_padding
        return frozen(np.tile(1 / counted.sum(axis=0), self.input_shape[0]))

    def linear(self, values: Floats) -> Floats:
        return self.in_batches(self._sums, values, self.outputs) * self.weight

    def backward(self, gradient: Floats, saved: None = None) -> Floats:
        return self.in_batches(self._spread, gradient * self.weight, self.inputs)

    def _sums(self, values: Floats) -> Floats:
        return as_rows(self.gather(values).sum(axis=1))

    def _spread(self, gradient: Floats) -> Floats:
        return self.scatter(planes(gradient, self.output_shape)[:, None].repeat(self.terms, axis=1))


class MaxPool(Pool):
    def forward(self, values: Floats) -> tuple[Floats, Integers]:
        windows = self.gather(values, -np.inf)
        largest = windows.max(axis=1, keepdims=True)
        # Among equals the first place wins, as in PyTorch. This is argmax, several times faster.
        winners = ((windows == largest).view(np.uint8) * self._ranks).max(axis=1)
        return as_rows(largest), as_rows(winners)

    def backward(self, gradient: Floats, winners: Integers) -> Floats:
        won = planes(winners, self.output_shape)[:, None] == self._ranks
        return self.scatter(planes(gradient, self.output_shape)[:, None] * won)

    def bounds(self, lower: Floats, upper: Floats) -> tuple[Floats, Floats]:
        return self.forward(lower)[0], self.forward(upper)[0]

    @cached_property
    def members(self) -> Integers:
        """The inputs in each window (columns). Where there is padding, one of them is repeated."""
        channels, area = self.input_shape[0], math.prod(self.input_shape[1:])
        table = np.where(self.table < area, self.table, self.table.min(axis=0))
        return (table[:, None] + area * np.arange(channels)[:, None]).reshape(self.terms, -1)

    @cached_property
    def _ranks(self) -> Integers:
        return np.arange(self.terms, 0, -1, dtype=np.min_scalar_type(self.terms))[:, None, None]
