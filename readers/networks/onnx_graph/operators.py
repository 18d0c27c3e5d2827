"""What each of ONNX's operators does to a `Chain`."""

from collections.abc import Callable
from typing import Any

import numpy as np
from onnx import TensorProto

from fooled.core import layers
from fooled.readers.networks import operations
from fooled.readers.networks.chain import Chain
from fooled.readers.networks.limits import Refusal, Unsupported

Options = dict[str, Any]

FLOATS = (TensorProto.FLOAT, TensorProto.DOUBLE, TensorProto.FLOAT16, TensorProto.BFLOAT16)
ACTIVATIONS: dict[str, Callable[[Options], layers.Layer]] = {
    "Relu": lambda options: layers.ReLU(),
    "LeakyRelu": lambda options: layers.LeakyReLU(options.get("alpha", 0.01)),
    "Tanh": lambda options: layers.Tanh(),
    "Sigmoid": lambda options: layers.Sigmoid(),
    "Elu": lambda options: layers.ELU(options.get("alpha", 1)),
    "Gelu": lambda options: layers.GELU(options.get("approximate") == b"tanh"),
}
POOLS: dict[str, Any] = {"MaxPool": layers.MaxPool, "AveragePool": layers.AveragePool}


def apply(chain: Chain, kind: str, constants: list[Any], options: Options) -> None:
    """`constants` are the inputs after the first, which is the tensor being followed."""
    first, second, third, *_ = *constants, None, None, None
    match kind:
        case _ if kind in ACTIVATIONS:
            chain.add(ACTIVATIONS[kind](options))
        case "Swish" if options.get("alpha", 1) == 1:
            chain.add(layers.SiLU())
        case "Gemm" | "MatMul" if not options.get("transA"):
            weight = first if options.get("transB") else first.T
            chain.add(layers.Linear(weight, np.zeros(len(weight))))
            chain.arithmetic("mul", options.get("alpha", 1))
            chain.arithmetic("add", 0 if second is None else options.get("beta", 1.0) * second)
        case "Conv":
            bias = np.zeros(len(first)) if second is None else second
            window = _window(chain, first.shape[2:], options)
            chain.add(layers.Convolution(first, bias, options.get("group", 1), **window))
        case "MaxPool" | "AveragePool" if len(kernel := options["kernel_shape"]) == 2:
            window = _window(chain, kernel, options)
            if kind == "AveragePool":
                window["counts_padding"] = bool(options.get("count_include_pad"))
            ceil_mode = bool(options.get("ceil_mode"))
            operations.pool(chain, POOLS[kind](kernel, **window), ceil_mode=ceil_mode)
        case "GlobalMaxPool" | "GlobalAveragePool":
            operations.adaptive_pool(chain, POOLS[kind.removeprefix("Global")], (1, 1))
        case "ReduceMean":
            axes = options.get("axes", ()) if first is None else first.tolist()
            operations.mean(chain, axes, keep_axes=options.get("keepdims", 1) == 1)
        case "BatchNormalization" if not options.get("training_mode"):
            weight, bias, mean, variance = constants
            operations.batch_norm(chain, mean, variance, weight, bias, options.get("epsilon", 1e-5))
        case "Pad" if options.get("mode", b"constant") == b"constant" and third is None:
            before, after = np.reshape(options.get("pads", first), (2, chain.places.ndim)).tolist()
            if options.get("value") or second:
                raise Unsupported(chain.step, "pads with a number other than 0")
            operations.pad(chain, before, after)
        case "Neg":
            chain.arithmetic("mul", -1)
        case "Softmax" | "LogSoftmax":
            chain.softmax(options.get("axis", int(np.argmax(chain.places.shape))))
        case "Log":
            chain.log()
        case "Dropout" if not second:  # the second says that it is training
            pass
        case "Cast" if options["to"] in FLOATS:
            pass
        case _:
            _apply_scikit_learns(chain, kind, options)


def _apply_scikit_learns(chain: Chain, kind: str, options: Options) -> None:
    match kind:
        case "Scaler":
            chain.arithmetic("sub", options.get("offset", 0))
            chain.arithmetic("mul", options.get("scale", 1))
        case "LinearClassifier":
            weight = np.reshape(options["coefficients"], (-1, chain.places.size))
            chain.add(layers.Linear(weight, options.get("intercepts", np.zeros(len(weight)))))
            chain.softmax(-1)  # whatever it does to the scores, it answers with the highest
        case "Normalizer" if chain.is_closed:
            pass
        case _:
            raise Unsupported(chain.step)


def check_classes(names: Any) -> None:
    """A score's place is its class here. Labels may be text, as `fetch_openml` gives them."""
    found = [name.decode() if isinstance(name, bytes) else str(name) for name in list(names)]
    if [name.removesuffix(".0") for name in found] != [str(n) for n in range(len(found))]:
        raise Refusal(f"The classes must be 0, 1, 2 and so on, not {', '.join(found[:12])[:80]}.")


def _window(chain: Chain, kernel: Any, options: Options) -> Options:
    stride, dilation = options.get("strides", 1), options.get("dilations", 1)
    padding, automatic = options.get("pads", 0), options.get("auto_pad", b"")
    if automatic.startswith(b"SAME"):
        padding = operations.same_padding(chain.places.shape[-2:], kernel, stride, dilation)
        padding = padding if automatic == b"SAME_UPPER" else padding[2:] + padding[:2]
    return {"stride": stride, "dilation": dilation, "padding": padding}
