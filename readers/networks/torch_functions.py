"""What each of PyTorch's functions does to a `Chain`. The parameters have PyTorch's names."""

from collections.abc import Callable
from typing import Any

import numpy as np
import torch

from fooled.core import layers
from fooled.readers.networks import operations
from fooled.readers.networks.chain import ARITHMETIC, Chain
from fooled.readers.networks.limits import Unsupported

SAME_VALUES = {
    *("view", "reshape", "flatten", "unflatten", "squeeze", "unsqueeze"),
    *("clone", "contiguous", "detach", "to", "cpu", "cuda", "float", "double", "type", "type_as"),
}
REORDERS = {"permute", "transpose", "swapaxes", "movedim", "flip", "t"}
ACTIVATIONS: dict[str, Callable[..., layers.Layer]] = {
    "relu": lambda inplace=False: layers.ReLU(),
    "leaky_relu": lambda negative_slope=0.01, inplace=False: layers.LeakyReLU(negative_slope),
    "tanh": layers.Tanh,
    "sigmoid": layers.Sigmoid,
    "elu": lambda alpha=1.0, inplace=False: layers.ELU(alpha),
    "gelu": lambda approximate="none": layers.GELU(approximate == "tanh"),
    "silu": lambda inplace=False: layers.SiLU(),
}


def apply(chain: Chain, func: Any, args: Any, options: dict[str, Any], *, swapped: bool) -> None:
    """`swapped` says that the tensor being followed is not the first argument."""
    name, (first, *others) = func.__name__.strip("_"), args
    arithmetic = name.replace("truediv", "div").removeprefix("r").removeprefix("i")
    if arithmetic in ARITHMETIC and not options:
        constant = _array(first if swapped else others[0])
        chain.arithmetic(arithmetic, constant, swapped=swapped != (name[0] == "r"))
    elif swapped:
        raise Unsupported(chain.step)
    elif name in REORDERS:
        chain.rearrange(func(torch.tensor(chain.places.copy()), *others, **options).numpy())
    elif name in ACTIVATIONS:
        chain.add(ACTIVATIONS[name](*others, **options))
    elif name in FUNCTIONS:
        FUNCTIONS[name](chain, *others, **options)
    elif "dropout" in name:
        _require(chain, not options.get("training", True))
    elif name not in SAME_VALUES:
        raise Unsupported(chain.step)


def _linear(chain: Chain, weight: Any, bias: Any = None) -> None:
    chain.add(layers.Linear(_array(weight), _array(bias, np.zeros(len(weight)))))


def _conv2d(
    chain: Chain,
    weight: Any,
    bias: Any = None,
    stride: Any = 1,
    padding: Any = 0,
    dilation: Any = 1,
    groups: int = 1,
) -> None:
    if padding == "same":
        padding = operations.same_padding(chain.places.shape[-2:], weight.shape[2:], 1, dilation)
    window = {"stride": stride, "padding": 0 if padding == "valid" else padding}
    bias = _array(bias, np.zeros(len(weight)))
    chain.add(layers.Convolution(_array(weight), bias, groups, dilation=dilation, **window))


def _max_pool2d(
    chain: Chain,
    kernel_size: Any,
    stride: Any = None,
    padding: Any = 0,
    dilation: Any = 1,
    ceil_mode: bool = False,
    return_indices: bool = False,
) -> None:
    layer = layers.MaxPool(kernel_size, stride=stride or None, padding=padding, dilation=dilation)
    operations.pool(chain, layer, ceil_mode=ceil_mode)


def _avg_pool2d(
    chain: Chain,
    kernel_size: Any,
    stride: Any = None,
    padding: Any = 0,
    ceil_mode: bool = False,
    count_include_pad: bool = True,
    divisor_override: int | None = None,
) -> None:
    _require(chain, divisor_override is None)
    window = {"stride": stride or None, "padding": padding}
    layer = layers.AveragePool(kernel_size, counts_padding=count_include_pad, **window)
    operations.pool(chain, layer, ceil_mode=ceil_mode)


def _batch_norm(
    chain: Chain,
    running_mean: Any,
    running_var: Any,
    weight: Any = None,
    bias: Any = None,
    training: bool = False,
    momentum: float = 0.1,
    eps: float = 1e-5,
) -> None:
    _require(chain, not training)
    mean, variance = _array(running_mean), _array(running_var)
    operations.batch_norm(chain, mean, variance, _array(weight, 1), _array(bias, 0), eps)


def _pad(chain: Chain, pad: Any, mode: str = "constant", value: float | None = None) -> None:
    _require(chain, mode == "constant" and not value and min(pad) >= 0)
    sizes = [*pad, *[0] * (2 * chain.places.ndim - len(pad))]  # from the last axis to the first
    operations.pad(chain, sizes[-2::-2], sizes[::-2])


def _mean(chain: Chain, dim: Any = (), keepdim: bool = False) -> None:
    operations.mean(chain, np.ravel(dim).tolist(), keep_axes=keepdim)


def _softmax(chain: Chain, dim: int | None = None, *_: Any, **__: Any) -> None:
    chain.softmax(1 if dim is None else dim)
    _require(chain, dim != 0 or chain.places.ndim == 1)


def _clamp(chain: Chain, min: Any = None, max: Any = None) -> None:
    _require(chain, max is None and np.ndim(min) == 0 and min == 0)
    chain.add(layers.ReLU())


def _adaptive(kind: type[layers.MaxPool | layers.AveragePool]) -> Callable[..., None]:
    return lambda chain, output_size, **_: operations.adaptive_pool(chain, kind, output_size)


FUNCTIONS: dict[str, Callable[..., None]] = {
    "linear": _linear,
    **dict.fromkeys(("matmul", "mm"), lambda chain, other: _linear(chain, other.T)),
    "conv2d": _conv2d,
    "max_pool2d": _max_pool2d,
    "avg_pool2d": _avg_pool2d,
    "adaptive_max_pool2d": _adaptive(layers.MaxPool),
    "adaptive_avg_pool2d": _adaptive(layers.AveragePool),
    "mean": _mean,
    "batch_norm": _batch_norm,
    "pad": _pad,
    **dict.fromkeys(("softmax", "log_softmax"), _softmax),
    "log": Chain.log,
    **dict.fromkeys(("clamp", "clamp_min"), _clamp),
}


def _require(chain: Chain, condition: bool) -> None:
    if not condition:
        raise Unsupported(chain.step, "is not supported in this form")


def _array(value: Any, default: Any = None) -> np.ndarray:
    value = default if value is None else value
    return torch.as_tensor(value, dtype=torch.float64, device="cpu").numpy(force=True)
