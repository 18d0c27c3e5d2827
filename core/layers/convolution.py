"""Convolution, as one matrix product over the windows of an image."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from fooled.core.arrays import Floats, Integers, Shape, frozen, product
from fooled.core.layers.affine import Affine
from fooled.core.layers.windows import Sliding, as_rows, planes


@dataclass(eq=False, repr=False)
class Convolution(Sliding, Affine):
    """The weight is shaped (filters, channels / groups, height, width), as in PyTorch.

    The bias has a number for each filter, or for each output. The second lets a normalisation be
    folded in exactly: near the edge, part of the window is padding, which was never normalised.
    """

    weight: Floats
    bias: Floats
    groups: int = 1

    def __post_init__(self) -> None:
        self.weight, self.bias = frozen(self.weight), frozen(self.bias)
        shape = self.weight.shape
        if len(shape) != 4 or 0 in shape or self.groups < 1 or shape[0] % self.groups:
            raise ValueError(f"A weight of shape {shape} does not make {self.groups} group(s).")
        self._settle(shape[2:])
        if self.input_shape and (
            self.input_shape[0] != shape[1] * self.groups
            or self.bias.shape not in (shape[:1], self.output_shape)
        ):
            raise ValueError(
                f"A weight of shape {shape} and a bias of shape {self.bias.shape} do not make a "
                f"convolution on values of shape {self.input_shape}."
            )

    def __repr__(self) -> str:
        return f"Convolution({len(self.weight)}, {self.window[0]}x{self.window[1]})"

    @property
    def output_shape(self) -> Shape:
        return (len(self.weight), *self.positions)

    @property
    def terms(self) -> int:
        return self.weight.size // len(self.weight)

    @cached_property
    def offset(self) -> Floats:
        return np.repeat(self.bias, self.outputs // self.bias.size)

    def linear(self, values: Floats) -> Floats:
        return self.in_batches(self._convolve, values, self.outputs)

    def backward(self, gradient: Floats, saved: None = None) -> Floats:
        return self.in_batches(self._transposed, gradient, self.inputs)

    def rows(self, outputs: Integers) -> Floats:
        channels, height, width = self.input_shape
        filters, windows = np.divmod(outputs[:, None, None], self.table.shape[1])
        group, per_group = filters * self.groups // len(self.weight), channels // self.groups
        seen = group * per_group + np.arange(per_group)[:, None]
        rows = np.zeros((len(outputs), channels, height * width + 1), self.weight.dtype)
        places = np.arange(len(outputs))[:, None, None], seen, self.table.T[windows[..., 0]]
        rows[places] = self.weight[filters.ravel()].reshape(len(outputs), per_group, -1)
        return rows[..., :-1].reshape(len(outputs), -1)

    def _convolve(self, values: Floats) -> Floats:
        filters = self.weight.reshape(self.groups, -1, self.terms)
        windows = self.gather(values).reshape(self.groups, self.terms, -1)
        return as_rows(product(filters, windows).reshape(-1, len(values)))

    def _transposed(self, gradient: Floats) -> Floats:
        filters = self.weight.reshape(self.groups, -1, self.terms)
        outputs = planes(gradient, self.output_shape).reshape(*filters.shape[:2], -1)
        return self.scatter(product(filters.mT, outputs).reshape(-1, len(gradient)))
