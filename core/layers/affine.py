"""Layers that multiply by weights and add a bias."""

import copy
from abc import abstractmethod
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np

from fooled.core.arrays import FLOAT32, Floats, Integers, Shape, frozen, product
from fooled.core.layers.layer import Layer


class Affine(Layer):
    """`linear(values) + offset`. Its gradient is the same everywhere, so it saves nothing."""

    weight: Floats

    @abstractmethod
    def linear(self, values: Floats) -> Floats:
        """The outputs without the bias. `backward` is the transpose of this map."""

    @abstractmethod
    def backward(self, gradient: Floats, saved: None = None) -> Floats: ...

    @property
    @abstractmethod
    def terms(self) -> int:
        """How many products add up to one output."""

    @cached_property
    def offset(self) -> Floats:
        """The bias of each output."""
        return np.zeros(self.outputs, np.float32)

    @property
    def multiply_adds(self) -> int:
        return self.outputs * self.terms

    def with_weight(self, weight: Floats) -> Self:
        """The same connections with other weights of that shape, kept in their own precision."""
        layer = copy.copy(self)
        layer.weight = weight
        return layer

    def forward(self, values: Floats) -> tuple[Floats, None]:
        outputs = self.linear(values)
        outputs += self.offset
        return outputs, None

    def rows(self, outputs: Integers) -> Floats:
        """The weight of every input in each of these outputs."""
        return self.backward(1.0 * (outputs[:, None] == np.arange(self.outputs)))

    def bounds(self, lower: Floats, upper: Floats) -> tuple[Floats, Floats]:
        # At worst, every input moves as far from its centre as it can, the way of its weight.
        centre = self.linear((upper + lower) / 2) + self.offset
        radius = self.with_weight(np.abs(self.weight)).linear((upper - lower) / 2)
        return centre - radius, centre + radius

    def rounding(self, lower: Floats, upper: Floats) -> Floats:
        """In whatever order float32 adds, each term that is not zero costs at most half a unit in
        the last place of the sum of the terms' sizes. Three more cover the bias, and the far finer
        rounding of the proof itself.
        """
        sizes = np.maximum(-lower, upper)
        total = self.with_weight(np.abs(self.weight)).linear(sizes) + np.abs(self.offset)
        terms = np.minimum(np.count_nonzero(sizes, axis=1, keepdims=True), self.terms) + 3
        relative = terms * float(FLOAT32.eps) / 2
        error = total * relative / (1 - relative) + terms * float(FLOAT32.tiny)
        # Nothing holds for a sum that may overflow. NaN spreads to every bound, and proves nothing.
        return np.where(total + error < FLOAT32.max, error, np.nan)


@dataclass(eq=False, repr=False)
class Linear(Affine):
    """`weight @ inputs + bias`, with the weight shaped (outputs, inputs) as in PyTorch."""

    weight: Floats
    bias: Floats

    def __post_init__(self) -> None:
        self.weight, self.bias = frozen(self.weight), frozen(self.bias)
        if self.weight.ndim != 2 or not self.weight.size or self.bias.shape != self.output_shape:
            raise ValueError(
                f"A weight of shape {self.weight.shape} and a bias of shape {self.bias.shape} "
                "do not make a linear layer."
            )
        self.input_shape, self.offset = self.weight.shape[1:], self.bias

    def __repr__(self) -> str:
        return f"Linear({self.outputs})"

    @property
    def output_shape(self) -> Shape:
        return self.weight.shape[:1]

    @property
    def terms(self) -> int:
        return self.inputs

    def linear(self, values: Floats) -> Floats:
        return product(values, self.weight.T)

    def backward(self, gradient: Floats, saved: None = None) -> Floats:
        return product(gradient, self.weight)

    def rows(self, outputs: Integers) -> Floats:
        return self.weight[outputs]
