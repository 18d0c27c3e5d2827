"""Builds a network from the steps of a computation: an ONNX graph's, or a module's `forward`."""

import math

import numpy as np
from numpy.typing import ArrayLike

from fooled.core.arrays import Floats, Integers, Shape
from fooled.core.layers import Convolution, Layer, Linear, MaxPool, ReLU, Sliding
from fooled.core.network import Network, as_image_shape
from fooled.readers.networks import folding
from fooled.readers.networks.limits import (
    MOST_LAYERS,
    MOST_WEIGHTS,
    Refusal,
    Unsupported,
    check_layers,
    check_width,
)

ARITHMETIC = ("add", "sub", "mul", "div")
# Each weight is read, and then written to a layer.
MOST_NUMBERS = 2 * MOST_WEIGHTS


class Chain:
    """Follows one image. Arithmetic with constants and reshaping wait to be folded into a layer.

    With `outputs` the flat row that the last layer gave, the tensor being followed is
    `(scale * outputs + shift)[places]`. So to reshape or transpose it is to do that to `places`.
    Callers set `step` to the name of what they are about to apply.
    """

    places: Integers
    scale: Floats
    shift: Floats

    def __init__(self, shape: Shape) -> None:
        self.layers: list[Layer] = []
        self.step = ""
        self.is_closed = False  # by a softmax
        self.centres_pixels = False
        self.image_shape = as_image_shape(shape)
        self._numbers = 0
        check_width(math.prod(shape))
        self._restart(shape)

    def add(self, layer: Layer) -> None:
        self._check_open()
        if isinstance(layer, Linear):
            self._add_linear(layer)
        elif isinstance(layer, Sliding):
            self._add_sliding(layer)
        else:  # an activation, to which the order of the values is all the same
            self._settle_arithmetic()
            self._append(layer.after(self._last_shape))

    def arithmetic(self, operation: str, constant: ArrayLike, *, swapped: bool = False) -> None:
        """`values <operation> constant`, or the other way round if `swapped`."""
        self._check_open()
        shape = np.broadcast_shapes(self.places.shape, np.shape(constant))
        if math.prod(shape) != self.places.size or (swapped and operation == "div"):
            raise Unsupported(self.step, "is not supported in this form")
        self._reserve(self.places.size)
        self.places, each = self.places.reshape(shape), np.empty(self.places.size)
        each[self.places] = constant
        if operation == "add":
            self.shift = self.shift + each
        elif operation == "sub" and swapped:
            self.scale, self.shift = -self.scale, each - self.shift
        elif operation == "sub":
            self.shift = self.shift - each
        else:
            factor = each if operation == "mul" else 1 / each
            self.scale, self.shift = self.scale * factor, self.shift * factor
        self.centres_pixels |= not self.layers and bool((self.shift < 0).any())

    def reshape(self, shape: Shape) -> None:
        self.rearrange(self.places.reshape(shape))

    def rearrange(self, places: Integers) -> None:
        self._reserve(places.size)
        self.places = places

    def softmax(self, axis: int) -> None:
        """A closing softmax keeps the order of the scores, so it changes no answer."""
        if self.places.shape[axis] != self.places.size:
            raise Unsupported(self.step, "is not over the scores")
        self.is_closed = True

    def log(self) -> None:
        if not self.is_closed:
            raise Unsupported(self.step)

    def network(self) -> Network:
        if not any(isinstance(layer, Linear | Convolution) for layer in self.layers):
            raise Unsupported("it", "has no linear or convolutional layer")
        self._add_identity()
        check_layers(self.layers)
        return Network(self.layers, self.image_shape)

    def _add_linear(self, layer: Linear) -> None:
        if layer.inputs != self.places.size or self.places.shape[-1] != self.places.size:
            raise Unsupported(self.step, f"does not take all {self.places.size} values at once")
        self._reserve(layer.weight.size)
        layer = folding.into_linear(self.scale, self.shift, self.places.ravel(), layer)
        if self.layers and isinstance(last := self.layers[-1], Linear):
            self._reserve(layer.outputs * last.inputs)
            layer = folding.linear_after_linear(last, layer)
            self.layers.pop()
        self._append(layer)
        self._restart((*self.places.shape[:-1], layer.outputs))

    def _add_sliding(self, layer: Sliding) -> None:
        batch, grid = self.places.shape[:-3], self.places.shape[-3:]
        if len(grid) < 3 or math.prod(batch) != 1:
            raise Unsupported(self.step, "does not take one image at a time")
        check_layers([layer := layer.after(grid)])
        if (np.diff(self.places.ravel()) < 0).any():
            self._reorder(grid)
        if not (isinstance(layer, Convolution) and folding.by_channel(self.scale, grid[0])):
            self._settle_arithmetic()
        elif self._is_pending:
            self._reserve(layer.multiply_adds // 16)
            layer = folding.into_convolution(self.scale, self.shift, layer)
        if isinstance(layer, MaxPool) and self.layers and isinstance(self.layers[-1], ReLU):
            # The other way round gives the same, with a quarter of the ReLUs.
            self.layers[-1] = layer
            self._append(ReLU().after(layer.output_shape))
        else:
            self._append(layer)
        self._restart((*batch, *layer.output_shape))

    def _reorder(self, grid: Shape) -> None:
        """A window needs its values in reading order, channel after channel."""
        if (np.diff(self.places.reshape(grid).transpose(1, 2, 0).ravel()) < 0).any():
            return self._add_identity()
        scale, shift = (part[self.places.ravel()] for part in (self.scale, self.shift))
        self._append(folding.channels_first(grid))
        self._restart(self.places.shape)
        self.scale, self.shift = scale, shift

    def _add_identity(self) -> None:
        """Makes the last layer a linear one that gives the tensor as it is, in reading order."""
        size, order = self.places.size, self.places.ravel()
        if self.layers and isinstance(last := self.layers[-1], Linear):
            last = folding.out_of(last, self.scale, self.shift)
            self.layers[-1] = Linear(last.weight[order], last.bias[order])
        else:
            self._reserve(size * size)
            identity = Linear(np.eye(size, dtype=np.float32), np.zeros(size))
            self._append(folding.into_linear(self.scale, self.shift, order, identity))
        self._restart(self.places.shape)

    def _settle_arithmetic(self) -> None:
        if not self._is_pending:
            return
        last, shape = self.layers[-1] if self.layers else None, self._last_shape
        by_channel = len(shape) == 3 and folding.by_channel(self.scale, shape[0])
        if isinstance(last, Linear) or (isinstance(last, Convolution) and by_channel):
            self.layers[-1] = folding.out_of(last, self.scale, self.shift)
        else:
            identity = folding.identity(shape if by_channel else (self.scale.size, 1, 1))
            self._append(folding.out_of(identity, self.scale, self.shift))
        self.scale, self.shift = np.ones_like(self.scale), np.zeros_like(self.shift)

    @property
    def _is_pending(self) -> bool:
        return bool(self.shift.any() or (self.scale != 1).any())

    @property
    def _last_shape(self) -> Shape:
        if self.layers:
            return self.layers[-1].output_shape
        return (1, *self.image_shape) if len(self.image_shape) == 2 else self.image_shape

    def _append(self, layer: Layer) -> None:
        self._reserve(layer.outputs + np.size(getattr(layer, "weight", 0)))
        self.layers.append(layer)
        check_layers(self.layers if len(self.layers) > MOST_LAYERS else [layer])

    def _restart(self, shape: Shape) -> None:
        self.places = np.arange(math.prod(shape)).reshape(shape)
        self.scale = np.ones(self.places.size)
        self.shift = np.zeros(self.places.size)

    def _reserve(self, numbers: int) -> None:
        """A small file can use one matrix many times, or describe a huge product."""
        self._numbers += numbers
        if self._numbers > MOST_NUMBERS:
            raise Refusal(f"The network is too large: the limit is {MOST_WEIGHTS:,} weights.")

    def _check_open(self) -> None:
        if self.is_closed:
            raise Unsupported(self.step, "follows a softmax, which may only come last")
