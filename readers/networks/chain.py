"""Builds a network from the steps of a computation: an ONNX graph's, or a module's `forward`."""

import numpy as np
from numpy.typing import ArrayLike

from fooled.core.network import Floats, Integers, Layer, Network
from fooled.readers.networks.limits import (
    MOST_LAYERS,
    SUPPORTED,
    Refusal,
    check_size,
    check_width,
)

ARITHMETIC = ("add", "sub", "mul", "div")


def unsupported(what: str, why: str = "is not supported") -> Refusal:
    return Refusal(f"{what} {why}. {SUPPORTED}")


class Chain:
    """Follows one image. Whatever happens between two ReLUs is linear, and becomes one layer.

    Since the last ReLU, `values = scale * (matrix @ inputs)[places] + shift`. Values are kept in
    reading order, which flattening and reshaping leave alone. Callers set `step` to the name of
    what they are about to apply.
    """

    matrix: Floats | None
    places: Integers
    scale: Floats
    shift: Floats

    def __init__(self, width: int) -> None:
        self.layers: list[Layer] = []
        self.step = ""
        self._closed = False
        self._bytes = 0
        check_width(width)
        self._restart(None, np.zeros(width))

    def linear(self, weight: Floats) -> None:
        self._check_open()
        if weight.ndim != 2 or weight.shape[1] != len(self.shift) or not weight.size:
            raise unsupported(self.step, f"does not take all {len(self.shift)} values at once")
        check_width(len(weight))
        self._reserve(len(weight) * (weight if self.matrix is None else self.matrix).shape[1])
        weight = weight.astype(np.float64)
        matrix = np.empty_like(weight)
        matrix[:, self.places] = weight * self.scale
        self._restart(matrix if self.matrix is None else matrix @ self.matrix, weight @ self.shift)

    def arithmetic(self, operation: str, constant: ArrayLike, *, swapped: bool = False) -> None:
        """`values <operation> constant`, or the other way round if `swapped`."""
        self._check_open()
        constant = np.asarray(constant, np.float64).ravel()
        if constant.size not in (1, self.shift.size) or (swapped and operation == "div"):
            raise unsupported(self.step, "is not supported in this form")
        if operation == "add":
            self.shift = self.shift + constant
        elif operation == "sub" and swapped:
            self.scale, self.shift = -self.scale, constant - self.shift
        elif operation == "sub":
            self.shift = self.shift - constant
        else:
            factor = constant if operation == "mul" else 1 / constant
            self.scale, self.shift = self.scale * factor, self.shift * factor

    def transpose(self, shape: tuple[int, ...], axes: tuple[int, ...]) -> None:
        """Both count the batch as their first axis, which has to stay first."""
        self._check_open()
        if len(axes) != len(shape) or axes[0] != 0 or np.prod(shape[1:]) != self.shift.size:
            raise unsupported(self.step, "is not supported in this form")
        order = np.arange(self.shift.size).reshape(1, *shape[1:]).transpose(axes).ravel()
        self.places, self.scale = self.places[order], self.scale[order]
        self.shift = self.shift[order]

    def relu(self) -> None:
        self._check_open()
        if self.matrix is None and (self.scale >= 0).all() and not self.shift.any():
            return  # pixels, and what a ReLU gave, are never negative
        self._end_layer()

    def softmax(self) -> None:
        """A closing softmax keeps the order of the scores, so it changes no answer."""
        self._closed = True

    def log(self) -> None:
        if not self._closed:
            raise unsupported(self.step)

    def network(self) -> Network:
        if self.matrix is None and not self.layers:
            raise unsupported("The network", "has no linear layer")
        self._end_layer()
        return Network(self.layers)

    def _end_layer(self) -> None:
        if self.matrix is None:
            self._reserve(self.shift.size**2)
        matrix = np.eye(self.shift.size) if self.matrix is None else self.matrix
        weight = self.scale[:, None] * matrix[self.places]
        self.layers.append(Layer(weight.astype(np.float32), self.shift))
        if len(self.layers) > MOST_LAYERS:
            raise Refusal(f"The network has more than {MOST_LAYERS} layers.")
        self._restart(None, np.zeros_like(self.shift))

    def _restart(self, matrix: Floats | None, shift: Floats) -> None:
        self.matrix, self.shift = matrix, shift
        self.places, self.scale = np.arange(shift.size), np.ones(shift.size)

    def _reserve(self, weights: int) -> None:
        """A small file can use one matrix many times, or describe a huge product."""
        self._bytes += 4 * weights
        check_size(self._bytes)

    def _check_open(self) -> None:
        if self._closed:
            raise unsupported(self.step, "follows a softmax, which may only come last")
