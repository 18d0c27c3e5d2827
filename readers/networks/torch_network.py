"""Networks whose two passes PyTorch runs: any module at all, and large layers for speed."""

from abc import abstractmethod
from collections.abc import Callable
from functools import cached_property, partial
from typing import Any

import numpy as np
import torch
from numpy.typing import ArrayLike
from torch.nn import functional as F

from fooled.core import layers
from fooled.core.arrays import Floats, Shape
from fooled.core.inputs import chunks
from fooled.core.layers.windows import IMAGES_AT_ONCE
from fooled.core.network import Network, as_image_shape

# From here on, PyTorch's convolutions are faster than NumPy's.
LARGE = 2_000_000

Step = Callable[[torch.Tensor], torch.Tensor]


class TorchNetwork(Network):
    """The cache is autograd's graph."""

    @abstractmethod
    def run(self, pixels: torch.Tensor) -> torch.Tensor:
        """The scores for rows of pixels."""

    def scores(self, images: ArrayLike) -> Floats:
        pixels = np.asarray(images, np.float32).reshape(-1, self.shape[0])
        scores = np.empty((len(pixels), self.shape[-1]), np.float32)
        for rows in chunks(len(pixels), self.batch_size):
            scores[rows] = self.run(torch.tensor(pixels[rows].copy())).numpy(force=True)
        return scores

    def forward(self, pixels: Floats) -> tuple[Floats, list[Any]]:
        if not (self.has_gradient and len(pixels)):
            return self.scores(pixels), []
        with torch.inference_mode(False), torch.enable_grad():
            inputs = torch.from_numpy(np.array(pixels, np.float32, order="C")).requires_grad_()
            scores = self.run(inputs)
        return scores.numpy(force=True).copy(), [scores, inputs]

    def backward(self, score_gradient: Floats, cache: list[Any]) -> Floats:
        if not cache:
            return np.zeros((len(score_gradient), self.shape[0]), np.float32)
        scores, inputs = cache
        start = torch.from_numpy(np.array(score_gradient, np.float32, order="C"))
        gradient = torch.autograd.grad(scores, inputs, start, retain_graph=True)[0]
        # A root or a logarithm of a black pixel has no finite slope.
        return gradient.nan_to_num(0, 1e15, -1e15).contiguous().numpy()


class ModuleNetwork(TorchNetwork):
    """Any function from images of that shape to scores. `reason` says why it has no layers."""

    def __init__(self, function: Step, shape: Shape, classes: int, name: str, reason: str) -> None:
        self.function, self.input_shape, self.description, self.reason = (
            function,
            shape,
            name,
            reason,
        )
        self.sequence, self.image_shape = (), as_image_shape(shape)
        self.shape, self.batch_size = (int(np.prod(shape)), classes), IMAGES_AT_ONCE

    @property
    def unprovable(self) -> str:
        return self.reason

    def run(self, pixels: torch.Tensor) -> torch.Tensor:
        return self.function(pixels.reshape(-1, *self.input_shape))


class LargeNetwork(TorchNetwork):
    """Fooled's layers, which can be saved and proved as ever, computed by PyTorch."""

    @property
    def unprovable(self) -> None:
        return None

    def scaled(self, factor: float) -> Network:
        return LargeNetwork(super().scaled(factor).sequence, self.image_shape)

    def run(self, pixels: torch.Tensor) -> torch.Tensor:
        values = pixels
        for layer, step in zip(self.sequence, self._steps, strict=True):
            if isinstance(layer, layers.Linear | layers.Sliding):
                values = values.reshape(len(values), *layer.input_shape)
            values = step(values)
        return values

    @cached_property
    def _steps(self) -> list[Step]:
        with torch.inference_mode(False):
            return [step for layer in self.sequence if (step := _in_torch(layer))]


def fastest(network: Network) -> Network:
    """The same network, run by PyTorch if that is faster."""
    convolutions = [layer for layer in network.sequence if isinstance(layer, layers.Convolution)]
    if sum(layer.multiply_adds for layer in convolutions) < LARGE:
        return network
    large = LargeNetwork(network.sequence, network.image_shape)
    return large if len(large._steps) == len(network.sequence) else network


def _in_torch(layer: layers.Layer) -> Step | None:
    if isinstance(layer, layers.Sliding):
        return _sliding_in_torch(layer)
    match layer:
        case layers.Linear(weight=weight, bias=bias):
            return partial(F.linear, weight=torch.tensor(weight), bias=torch.tensor(bias))
        case layers.LeakyReLU(negative_slope=slope):
            return partial(F.leaky_relu, negative_slope=slope)
        case layers.ELU(alpha=alpha):
            return partial(F.elu, alpha=alpha)
        case layers.GELU(approximate=approximate):
            return partial(F.gelu, approximate="tanh" if approximate else "none")
    return getattr(F, type(layer).__name__.lower())  # relu, tanh, sigmoid or silu


def _sliding_in_torch(layer: layers.Sliding) -> Step | None:
    """None for padding that PyTorch's own function does not take."""
    padding = layer.padding[:2]
    if padding != layer.padding[2:]:
        return None
    window = {"stride": layer.stride, "padding": padding, "dilation": layer.dilation}
    if isinstance(layer, layers.Convolution):
        # With the channels last in memory, convolution and pooling are much faster.
        weight = torch.tensor(layer.weight).to(memory_format=torch.channels_last)
        convolve = partial(F.conv2d, weight=weight, groups=layer.groups, **window)
        bias = torch.tensor(layer.bias)
        if bias.ndim == 1:
            return partial(convolve, bias=bias)
        return lambda values: convolve(values).add_(bias)
    if any(2 * pad > size for pad, size in zip(padding, layer.window, strict=True)):
        return None
    if isinstance(layer, layers.MaxPool):
        return partial(F.max_pool2d, kernel_size=layer.window, **window)
    assert isinstance(layer, layers.AveragePool)
    del window["dilation"]
    counts = layer.counts_padding
    return partial(F.avg_pool2d, kernel_size=layer.window, count_include_pad=counts, **window)
