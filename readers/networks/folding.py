"""Folding `scale * values + shift` into the layer before or after it. The sums are in float64."""

from dataclasses import replace

import numpy as np

from fooled.core.arrays import Floats, Integers, Shape
from fooled.core.layers import Convolution, Linear


def by_channel(values: Floats, channels: int) -> bool:
    """Whether each channel has one value all over."""
    rows = values.reshape(channels, -1)
    return bool((rows == rows[:, :1]).all())


def identity(shape: Shape, padding: Shape = (0, 0)) -> Convolution:
    """Passes each channel on, for where there is no other layer to fold into."""
    weight, bias = np.ones((shape[0], 1, 1, 1)), np.zeros(shape[0])
    return Convolution(weight, bias, groups=shape[0], padding=padding, input_shape=shape)


def channels_first(shape: Shape) -> Convolution:
    """Turns (height, width, channels) into that shape: each pixel is a window of its channels."""
    channels, height, width = shape
    weight, bias = np.eye(channels)[:, None, None], np.zeros(channels)
    return Convolution(
        weight, bias, stride=(1, channels), input_shape=(1, height, width * channels)
    )


def into_linear(scale: Floats, shift: Floats, order: Integers, layer: Linear) -> Linear:
    """The layer on `(scale * values + shift)[order]`, as a layer on `values`."""
    weight = layer.weight[:, np.argsort(order)]
    return Linear(weight * scale, layer.bias + weight @ shift)


def into_convolution(scale: Floats, shift: Floats, layer: Convolution) -> Convolution:
    """The same for a convolution. The scale must be `by_channel`."""
    scales = scale.reshape(layer.groups, 1, layer.weight.shape[1], -1)[..., :1, None]
    weight = layer.weight.reshape(layer.groups, -1, *layer.weight.shape[1:]) * scales
    # The padding is not shifted, so near the edge the bias differs from output to output.
    return _with(layer, weight, layer.forward(shift[None])[0][0])


def out_of[Kind: Linear | Convolution](layer: Kind, scale: Floats, shift: Floats) -> Kind:
    """`scale * layer(values) + shift` as one layer. For a convolution, a scale `by_channel`."""
    filters = len(layer.weight)
    weight = layer.weight.reshape(filters, -1) * scale.reshape(filters, -1)[:, :1]
    return _with(layer, weight, scale * layer.offset + shift)


def linear_after_linear(first: Linear, second: Linear) -> Linear:
    weight = second.weight.astype(np.float64)
    return Linear(weight @ first.weight, weight @ first.bias + second.bias)


def _with[Kind: Linear | Convolution](layer: Kind, weight: Floats, offset: Floats) -> Kind:
    bias, filters = offset.astype(np.float32), len(layer.weight)
    if by_channel(bias, filters):
        bias = bias.reshape(filters, -1)[:, 0]
    else:
        bias = bias.reshape(layer.output_shape)
    return replace(layer, weight=weight.reshape(layer.weight.shape), bias=bias)
