"""A sequence of layers, and its derivative."""

import math
from collections.abc import Iterable
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from fooled.core import layers as kinds
from fooled.core.arrays import ZERO, Flags, Floats, Integers, Shape, frozen, product
from fooled.core.layers import Convolution, Linear, ReLU, Sliding
from fooled.core.layers.windows import IMAGES_AT_ONCE

__all__ = ["ZERO", "Flags", "Floats", "Integers", "Network", "Shape", "product", "softmax"]

MOST_VALUES_AT_ONCE = 2**24


class Weights(NamedTuple):
    weight: Floats
    bias: Floats


Layer = Weights


class Network:
    """Gives each image one score per class. Its answer is the class with the highest score.

    Give it layers, of which the last is `Linear`, or `(weight, bias)` pairs for linear layers with
    ReLU between them. Images come as flat rows, and `image_shape` says how a row is laid out.
    """

    # Layers always compute the same, and have a gradient. A network that PyTorch runs may not.
    is_random = False
    has_gradient = True

    def __init__(self, layers: Iterable[Any], image_shape: Shape | None = None) -> None:
        sequence = _as_layers(list(layers))
        self.image_shape = tuple(image_shape or _image_shape(sequence[0]))
        self.sequence = _connected(sequence, self.image_shape)

    def __repr__(self) -> str:
        return f"Network({self.description})"

    @cached_property
    def description(self) -> str:
        plain = self.is_relu_stack
        return "-".join(map(str, self.shape)) if plain else ", ".join(map(repr, self.sequence))

    @cached_property
    def is_relu_stack(self) -> bool:
        found = [type(layer) for layer in self.sequence]
        return found == [Linear, ReLU] * (len(found) // 2) + [Linear]

    @cached_property
    def layers(self) -> tuple[Any, ...]:
        """What makes this network again: `(weight, bias)` pairs if they do, or else `sequence`."""
        if self.is_relu_stack:
            return tuple(Weights(layer.weight, layer.bias) for layer in self._trained)
        return self.sequence

    @cached_property
    def shape(self) -> Shape:
        """The number of pixels, each hidden layer's width, and the number of classes."""
        return (math.prod(self.image_shape), *(layer.outputs for layer in self._trained))

    @cached_property
    def parameters(self) -> list[Floats]:
        """Every weight and bias, in order."""
        return [array for layer in self._trained for array in (layer.weight, layer.bias)]

    @cached_property
    def multiply_adds(self) -> int:
        """The work of one forward pass on one image."""
        return sum(layer.multiply_adds for layer in self.sequence)

    @cached_property
    def batch_size(self) -> int:
        """The most images to give `forward` at once. More cost memory, and are no faster."""
        if any(isinstance(layer, Sliding) for layer in self.sequence):
            return IMAGES_AT_ONCE
        return max(1, MOST_VALUES_AT_ONCE // max(self.shape))

    @property
    def unprovable(self) -> str | None:
        """Why nothing can be proved of this network, or None: proofs follow `sequence`."""
        for name in "forward", "scores", "answers":
            if getattr(getattr(self, name), "__func__", None) is not getattr(Network, name):
                return f"this {type(self).__name__} has a `{name}` of its own"
        return None

    @property
    def _trained(self) -> list[Linear | Convolution]:
        return [layer for layer in self.sequence if isinstance(layer, Linear | Convolution)]

    def forward(self, pixels: Floats) -> tuple[Floats, list[Any]]:
        """The scores for rows of pixels, and a cache for `backward`, such as which ReLUs are on."""
        values, cache = pixels, []
        for layer in self.sequence:
            values, saved = layer.forward(values)
            if saved is not None:
                cache.append(saved)
        return values, cache

    def backward(self, score_gradient: Floats, cache: list[Any]) -> Floats:
        """Carry a gradient on the scores back to the pixels, by the chain rule."""
        gradient, waiting = score_gradient, list(cache)
        for layer, saves in self._backwards:
            gradient = layer.backward(gradient, waiting.pop() if saves else None)
        return np.ascontiguousarray(gradient)

    @cached_property
    def _backwards(self) -> list[tuple[kinds.Layer, bool]]:
        return [(layer, not isinstance(layer, kinds.Affine)) for layer in self.sequence[::-1]]

    def scores(self, images: ArrayLike) -> Floats:
        """One row of scores (logits) per image."""
        pixels, size = np.asarray(images, np.float32).reshape(-1, self.shape[0]), self.batch_size
        if len(pixels) <= size:
            return self.forward(pixels)[0]
        starts = range(0, len(pixels), size)
        return np.concatenate([self.forward(pixels[start : start + size])[0] for start in starts])

    def probabilities(self, images: ArrayLike) -> Floats:
        return softmax(self.scores(images).astype(np.float64))

    def answers(self, images: ArrayLike) -> Integers:
        return self.scores(images).argmax(axis=1)

    def scaled(self, factor: float) -> "Network":
        """The same answers with every score multiplied: surer of itself, and no more robust."""
        if self.unprovable:
            return Rescaled(self, factor=factor)
        last = self._trained[-1]
        scaled = Linear(last.weight * factor, last.bias * factor)
        return Network([*self.sequence[:-1], scaled], self.image_shape)


class Rescaled(Network):
    """`factor * network((pixels - mean) / std)`, where there are no layers to fold that into."""

    def __init__(
        self, network: Network, mean: ArrayLike = 0, std: ArrayLike = 1, factor: float = 1
    ) -> None:
        self.inner = network
        self.mean, self.std, self.factor = frozen(mean), frozen(std), frozen(factor)
        self.sequence, self.image_shape, self.shape = (), network.image_shape, network.shape
        self.is_random, self.has_gradient = network.is_random, network.has_gradient
        self.multiply_adds, self.batch_size = network.multiply_adds, network.batch_size
        self.description = network.description
        self.parameters = [self.mean, self.std, *network.parameters, self.factor]

    @property
    def unprovable(self) -> str | None:
        return self.inner.unprovable

    def forward(self, pixels: Floats) -> tuple[Floats, list[Any]]:
        scores, cache = self.inner.forward((pixels - self.mean) / self.std)
        return scores * self.factor, cache

    def backward(self, score_gradient: Floats, cache: list[Any]) -> Floats:
        return self.inner.backward(score_gradient * self.factor, cache) / self.std


def softmax(scores: Floats) -> Floats:
    # Shifting the scores changes nothing, and keeps exp from overflowing.
    odds = np.exp(scores - scores.max(axis=-1, keepdims=True))
    odds /= odds.sum(axis=-1, keepdims=True)
    return odds


def as_image_shape(shape: Shape) -> Shape:
    """Without axes of length 1. A flat row of pixels is taken for a square, where it can be."""
    shape, side = tuple(size for size in shape if size != 1) or (1,), math.isqrt(math.prod(shape))
    return (side, side) if shape == (side * side,) else shape


def _as_layers(given: list[Any]) -> list[kinds.Layer]:
    if not any(isinstance(layer, kinds.Layer) for layer in given):
        given = [layer for pair in given for layer in (ReLU(), Linear(*pair))][1:]
    if not all(isinstance(layer, kinds.Layer) for layer in given):
        raise ValueError("Give a network either layers or (weight, bias) pairs, not both.")
    if not (given and isinstance(given[-1], Linear)):
        raise ValueError("A network needs at least one layer, and its last must be linear.")
    return given


def _image_shape(first: kinds.Layer) -> Shape:
    if not first.input_shape:
        raise ValueError(f"A network that starts with {first!r} needs its image_shape.")
    return as_image_shape(first.input_shape)


def _connected(sequence: list[kinds.Layer], shape: Shape) -> tuple[kinds.Layer, ...]:
    connected, number = [], 0
    for layer in sequence:
        connected.append(layer := layer.after(shape))
        if isinstance(layer, Linear | Convolution):
            number += 1
            if not (np.isfinite(layer.weight).all() and np.isfinite(layer.bias).all()):
                raise ValueError(f"Layer {number} holds NaN or infinite values.")
        if layer.inputs != math.prod(shape):
            raise ValueError(
                f"Layer {number}, {layer!r}, takes {layer.inputs} values, "
                f"but is given {math.prod(shape)}."
            )
        shape = layer.output_shape
    return tuple(connected)
