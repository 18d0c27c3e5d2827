"""What every layer can do."""

import math
from abc import ABC, abstractmethod
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple, Self

import numpy as np

from fooled.core.arrays import Floats, Shape


class Lines(NamedTuple):
    """An output lies between these two lines, as long as the input stays within its bounds."""

    lower_slope: Floats
    lower_intercept: Floats
    upper_slope: Floats
    upper_intercept: Floats


@dataclass(eq=False, repr=False)
class Layer(ABC):
    """Takes and gives one flat row of values per image, so flattening needs no layer of its own.

    `input_shape` says how such a row is laid out. A `Network` fills it in from the layer before.
    Nothing changes its arguments, and float64 rows give float64 results.
    """

    input_shape: Shape = field(default=(), kw_only=True)

    def __repr__(self) -> str:
        return type(self).__name__

    def after(self, shape: Shape) -> Self:
        """This layer, ready for what the layer before gives."""
        return self if self.input_shape else replace(self, input_shape=shape)

    @property
    def output_shape(self) -> Shape:
        return self.input_shape

    @property
    def inputs(self) -> int:
        return math.prod(self.input_shape)

    @property
    def outputs(self) -> int:
        return math.prod(self.output_shape)

    @property
    def multiply_adds(self) -> int:
        """The work of one forward pass on one image."""
        return self.outputs

    @abstractmethod
    def forward(self, values: Floats) -> tuple[Floats, Any]:
        """The outputs, and what `backward` needs: an array with a row per image, or None."""

    @abstractmethod
    def backward(self, gradient: Floats, saved: Any) -> Floats:
        """Carry a gradient on the outputs back to the inputs."""

    @abstractmethod
    def bounds(self, lower: Floats, upper: Floats) -> tuple[Floats, Floats]:
        """The range of each output in exact arithmetic, while the inputs stay within theirs."""

    def rounding(self, lower: Floats, upper: Floats) -> Floats:
        """The most by which a float32 `forward` can miss each exact output, for such inputs."""
        return np.zeros((len(lower), self.outputs))
