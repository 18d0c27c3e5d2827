"""A stack of linear layers with ReLU between them, and its derivative."""

import math
import sys
from collections.abc import Callable, Iterable
from functools import cached_property, partial
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

Floats = NDArray[np.floating]
Integers = NDArray[np.integer]
Flags = NDArray[np.bool_]
Shape = tuple[int, ...]

# NumPy would convert a plain 0 at every use, which shows when attacking a single digit.
ZERO = np.zeros((), np.float32)

# In the browser NumPy has no BLAS, and einsum multiplies matrices faster than matmul does.
product: Callable[[Floats, Floats], Floats] = (
    partial(np.einsum, "ij,jk->ik") if sys.platform == "emscripten" else np.matmul
)


class Layer(NamedTuple):
    """`weight @ inputs + bias`, with the weight shaped (outputs, inputs) as in PyTorch."""

    weight: Floats
    bias: Floats


class Network:
    """Gives each image one score per class. Its answer is the class with the highest score.

    Images come as flat rows of pixels, and `image_shape` says how such a row is laid out.
    """

    def __init__(
        self, layers: Iterable[tuple[ArrayLike, ArrayLike]], image_shape: Shape | None = None
    ) -> None:
        self.layers = tuple(Layer(_frozen(weight), _frozen(bias)) for weight, bias in layers)
        _check(self.layers)
        self.image_shape = tuple(image_shape or _square_or_flat(self.shape[0]))
        if math.prod(self.image_shape) != self.shape[0]:
            raise ValueError(f"The network takes {self.shape[0]} pixels, not {self.image_shape}.")

    def __repr__(self) -> str:
        return f"Network({'-'.join(map(str, self.shape))})"

    @cached_property
    def shape(self) -> Shape:
        """The number of pixels, each hidden layer's width, and the number of classes."""
        return (self.layers[0].weight.shape[1], *(len(layer.bias) for layer in self.layers))

    def forward(self, pixels: Floats) -> tuple[Floats, list[NDArray]]:
        """The scores for rows of pixels, and the slopes of the ReLUs, which `backward` needs."""
        values, slopes = pixels, []
        for depth, (weight, bias) in enumerate(self.layers[:-1]):
            values = product(values, weight.T)
            values += bias
            slopes.append(self.relu_slopes(values, depth))
            np.maximum(values, ZERO, out=values)
        weight, bias = self.layers[-1]
        return product(values, weight.T) + bias, slopes

    def relu_slopes(self, values: Floats, depth: int) -> NDArray:
        """The slope of each ReLU in one layer: 1 where it is on, 0 where it is off."""
        return values > ZERO

    def backward(self, score_gradient: Floats, slopes: list[NDArray]) -> Floats:
        """Carry a gradient on the scores back to the pixels, by the chain rule."""
        gradient = score_gradient
        for layer, slope in zip(self.layers[:0:-1], slopes[::-1], strict=True):
            # A ReLU that is on passes the gradient through; one that is off blocks it.
            gradient = product(gradient, layer.weight)
            gradient *= slope
        return product(gradient, self.layers[0].weight)

    def scores(self, images: ArrayLike) -> Floats:
        """One row of scores (logits) per image."""
        return self.forward(np.asarray(images, np.float32).reshape(-1, self.shape[0]))[0]

    def probabilities(self, images: ArrayLike) -> Floats:
        return softmax(self.scores(images).astype(np.float64))

    def answers(self, images: ArrayLike) -> Integers:
        return self.scores(images).argmax(axis=1)

    def scaled(self, factor: float) -> "Network":
        """The same answers with every score multiplied: surer of itself, and no more robust."""
        weight, bias = self.layers[-1]
        return Network([*self.layers[:-1], (weight * factor, bias * factor)], self.image_shape)


def softmax(scores: Floats) -> Floats:
    # Shifting the scores changes nothing, and keeps exp from overflowing.
    odds = np.exp(scores - scores.max(axis=-1, keepdims=True))
    odds /= odds.sum(axis=-1, keepdims=True)
    return odds


def _square_or_flat(pixels: int) -> Shape:
    side = math.isqrt(pixels)
    return (side, side) if side * side == pixels else (pixels,)


def _frozen(values: ArrayLike) -> Floats:
    """A read-only copy, so that one network can serve every visitor."""
    array = np.array(values, dtype=np.float32, order="C")
    array.flags.writeable = False
    return array


def _check(layers: tuple[Layer, ...]) -> None:
    if not layers:
        raise ValueError("A network needs at least one layer.")
    for number, (weight, bias) in enumerate(layers, 1):
        if weight.ndim != 2 or weight.size == 0 or bias.shape != weight.shape[:1]:
            raise ValueError(
                f"Layer {number} is not a linear layer: its weight has shape {weight.shape} "
                f"and its bias {bias.shape}."
            )
        if not (np.isfinite(weight).all() and np.isfinite(bias).all()):
            raise ValueError(f"Layer {number} holds NaN or infinite values.")
    for number, (first, second) in enumerate(pairwise(layers), 1):
        if len(first.bias) != second.weight.shape[1]:
            raise ValueError(
                f"Layer {number} gives {len(first.bias)} values, "
                f"but layer {number + 1} takes {second.weight.shape[1]}."
            )
