"""Fooled's layers as PyTorch's functions, for networks that are slow in NumPy."""

from collections.abc import Callable
from functools import cached_property, partial
from typing import Any

import torch
from torch.nn import functional as F

from fooled.core import layers
from fooled.core.network import Network
from fooled.readers.networks.torch_network import TorchNetwork

Step = Callable[[torch.Tensor], torch.Tensor]


class LargeNetwork(TorchNetwork):
    """Fooled's layers, which can be saved and proved as ever, computed by PyTorch."""

    @property
    def unprovable(self) -> None:
        return None

    def scaled(self, factor: float) -> Network:
        return LargeNetwork(super().scaled(factor).sequence, self.image_shape)

    def run(self, pixels: torch.Tensor) -> torch.Tensor:
        values = pixels
        for layer, step in zip(self.sequence, self.steps, strict=True):
            # A needless reshape of one image makes PyTorch forget that its channels come last.
            needs_shape = isinstance(layer, layers.Linear | layers.Sliding)
            if needs_shape and values.shape[1:] != layer.input_shape:
                values = values.reshape(len(values), *layer.input_shape)
            values = step(values)
        return values

    @cached_property
    def steps(self) -> list[Any]:
        """A function for each layer, or None where PyTorch has none."""
        with torch.inference_mode(False):
            return [_in_torch(layer) for layer in self.sequence]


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
    """None for a window that PyTorch's own function does not take."""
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
    if not isinstance(layer, layers.AveragePool):
        return partial(F.max_pool2d, kernel_size=layer.window, **window)
    if window.pop("dilation") != (1, 1):
        return None
    counts = layer.counts_padding
    return partial(F.avg_pool2d, kernel_size=layer.window, count_include_pad=counts, **window)
