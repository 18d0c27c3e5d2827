"""Steps that PyTorch and ONNX share, and that take more than one call on a `Chain`."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from fooled.core.arrays import Floats, Shape
from fooled.core.layers import AveragePool, MaxPool
from fooled.readers.networks import folding
from fooled.readers.networks.chain import Chain
from fooled.readers.networks.limits import Unsupported


def batch_norm(
    chain: Chain, mean: Floats, variance: Floats, weight: Floats, bias: Floats, epsilon: float
) -> None:
    """As in evaluation mode. It was learnt, so it is no sign of a normalisation of the pixels."""
    by_channel, centres_pixels = (-1, *[1] * (chain.places.ndim - 2)), chain.centres_pixels
    chain.arithmetic("sub", mean.reshape(by_channel))
    chain.arithmetic(
        "mul", np.reshape(weight / np.sqrt(variance + np.float64(epsilon)), by_channel)
    )
    chain.arithmetic("add", np.reshape(bias, by_channel))
    chain.centres_pixels = centres_pixels


def pad(chain: Chain, before: Sequence[int], after: Sequence[int]) -> None:
    """Zeros round an image. There is a number for each axis of the tensor."""
    padded, shape = np.flatnonzero(np.logical_or(before, after)), chain.places.shape
    if not padded.size:
        return
    if len(shape) == 4 and padded[0] == 1 and padded[-1] < 3:  # channels last
        axes = [0, 3, 1, 2]
        chain.places = chain.places.transpose(axes)
        pad(chain, np.take(before, axes).tolist(), np.take(after, axes).tolist())
        chain.places = chain.places.transpose(0, 2, 3, 1)
    elif len(shape) >= 3 and padded[0] >= len(shape) - 2:
        chain.add(folding.identity(shape[-3:], (*before[-2:], *after[-2:])))
    else:
        raise Unsupported(chain.step, "is not supported in this form")


def pool(chain: Chain, layer: MaxPool | AveragePool, *, ceil_mode: bool) -> None:
    """With `ceil_mode`, a last window may hang over the edge, as long as it starts inside."""
    if ceil_mode:
        layer, padding = layer.after(chain.places.shape[-3:]), list(layer.padding)
        for axis, size in enumerate(layer.input_shape[1:]):
            stride, span = layer.stride[axis], layer.dilation[axis] * (layer.window[axis] - 1) + 1
            start = layer.positions[axis] * stride - padding[axis]
            if start < size and start - stride + span < size + padding[axis + 2]:
                padding[axis + 2] = start + span - size
        if isinstance(layer, AveragePool) and tuple(padding) != layer.padding:
            if layer.counts_padding and any(layer.padding):
                raise Unsupported(chain.step, "is not supported with both padding and ceil_mode")
            layer = replace(layer, counts_padding=False)
        layer = replace(layer, padding=padding)
    chain.add(layer)


def adaptive_pool(chain: Chain, kind: type[MaxPool | AveragePool], size: Sequence[int]) -> None:
    """Pool down to that height and width."""
    kernel, left = np.divmod(chain.places.shape[-2:], size)
    if left.any():
        raise Unsupported(chain.step, "has windows of several sizes")
    chain.add(kind(kernel))


def mean(chain: Chain, axes: Sequence[int], *, keep_axes: bool) -> None:
    """Over the height and the width: global average pooling."""
    given = sorted(axis % chain.places.ndim for axis in axes)
    if chain.places.ndim != 4 or given not in ([2, 3], [1, 2]):
        raise Unsupported(chain.step)
    if channels_last := given == [1, 2]:
        chain.places = chain.places.transpose(0, 3, 1, 2)
    adaptive_pool(chain, AveragePool, (1, 1))
    if channels_last or not keep_axes:
        chain.reshape((1, 1, 1, -1) if keep_axes else (1, -1))


def same_padding(sizes: Shape, kernel: Shape, stride: Any, dilation: Any) -> list[int]:
    """Top, left, bottom and right, to keep an output for every `stride` inputs."""
    spans = np.multiply(dilation, np.subtract(kernel, 1)) + 1
    total = np.maximum(spans - 1 - np.subtract(sizes, 1) % stride, 0)
    return [*(total // 2).tolist(), *(total - total // 2).tolist()]
