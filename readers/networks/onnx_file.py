"""ONNX files, as PyTorch and Keras export them. The graph is read, and never run."""

import math
import warnings
from pathlib import Path
from typing import Any

import numpy as np

from fooled.core.extras import needs_extra
from fooled.core.network import Network
from fooled.readers.networks.chain import ARITHMETIC, Chain, unsupported
from fooled.readers.networks.limits import MOST_ARRAYS, Refusal, check_size, reporting_damage

with needs_extra("onnx"):
    import onnx
    from onnx import TensorProto, external_data_helper, helper, numpy_helper

RESHAPES = ("Flatten", "Reshape", "Squeeze", "Unsqueeze")
FLOATS = (TensorProto.FLOAT, TensorProto.DOUBLE, TensorProto.FLOAT16, TensorProto.BFLOAT16)


def read_onnx(content: bytes, folder: Path) -> Network:
    """`folder` is where the file of weights that PyTorch writes beside the graph may be."""
    with reporting_damage("an ONNX file"), np.errstate(all="ignore"):
        graph = onnx.load_model_from_string(content).graph
        if len(graph.node) + len(graph.initializer) > MOST_ARRAYS:
            raise Refusal(f"The graph has more than {MOST_ARRAYS:,} parts.")
        chain = _Walk(graph, folder).to_the_end()
    with np.errstate(all="ignore"):
        return chain.network()


class _Walk:
    """ONNX lists its nodes in an order in which they can run, so one pass follows the image."""

    def __init__(self, graph: Any, folder: Path) -> None:
        self.graph, self.folder, self.bytes_read = graph, folder, 0
        self.constants = {tensor.name: self._array(tensor) for tensor in graph.initializer}
        # What is computed on the side, by its operator. Exporters work out shapes this way.
        self.asides: dict[str, str] = {}
        image, *others = [given for given in graph.input if given.name not in self.constants]
        if others:
            raise Refusal(
                f"The graph needs {others[0].name[:80]!r} as well as an image. Keras exports a "
                "Normalization layer this way: leave it out, and give its mean and std."
            )
        self.current = image.name
        self.passed = {image.name}
        sizes = [size.dim_value for size in image.type.tensor_type.shape.dim]
        self.shape = (1, *(sizes[1:] if len(sizes) > 1 else sizes))
        width = math.prod(self.shape) if sizes and min(self.shape) > 0 else 784
        self.chain = Chain(width)

    def to_the_end(self) -> Chain:
        for node in self.graph.node:
            options = {option.name: helper.get_attribute_value(option) for option in node.attribute}
            followed = [name for name in node.input if name in self.passed]
            self.chain.step = f"{node.op_type[:80]} (node {node.name[:80]!r})"
            if node.domain not in ("", "ai.onnx"):
                raise unsupported(self.chain.step)
            if not followed or node.op_type == "Shape":
                self._note_aside(node, options)
                continue
            if followed != [self.current]:
                raise unsupported(self.chain.step, "joins or starts a branch")
            self._apply(node, options)
            self.current = node.output[0]
            self.passed.update(name for name in node.output if name)
        if self.current not in [output.name for output in self.graph.output]:
            raise Refusal("The graph's output is not what its last layer gives.")
        return self.chain

    def _apply(self, node: Any, options: dict[str, Any]) -> None:
        chain, kind = self.chain, node.op_type
        swapped = node.input[0] != self.current
        others = [name for name in node.input if name and name != self.current]
        if kind.lower() in ARITHMETIC:
            chain.arithmetic(kind.lower(), self._constant(others[0]), swapped=swapped)
        elif swapped or options.get("transA"):
            raise unsupported(chain.step, "is not supported in this form")
        elif kind in ("Gemm", "MatMul"):
            weight, *bias = map(self._constant, others)
            chain.linear(weight if options.get("transB") else weight.T)
            chain.arithmetic("mul", options.get("alpha", 1))
            chain.arithmetic("add", options.get("beta", 1) * np.float64(bias[0]) if bias else 0)
            self.shape = (1, chain.shift.size)
        elif kind == "Relu":
            chain.relu()
        elif kind in ("Softmax", "LogSoftmax") and options.get("axis", -1) in (1, -1):
            chain.softmax()
        elif kind == "Log":
            chain.log()
        elif kind == "Transpose":
            axes = tuple(options.get("perm", [-1]))
            chain.transpose(self.shape, axes)
            self.shape = tuple(self.shape[axis] for axis in axes)
        elif kind in RESHAPES:
            # The values keep their order. The new shape matters only if a Transpose follows.
            sizes = self.constants.get(others[0], ()) if kind == "Reshape" else ()
            self.shape = (1, *map(int, sizes[1:8]))
        elif not (kind in ("Identity", "Dropout") or _casts_to_floats(kind, options)):
            raise unsupported(chain.step)

    def _note_aside(self, node: Any, options: dict[str, Any]) -> None:
        kind, name = node.op_type, node.output[0]
        source = self.constants.get(node.input[0]) if node.input else None
        if kind == "Constant":
            (value,) = options.values()
            is_tensor = isinstance(value, TensorProto)
            self.constants[name] = self._array(value) if is_tensor else np.asarray(value)
        elif source is not None and kind == "Transpose":
            self.constants[name] = source.transpose(options.get("perm"))
        elif source is not None and (kind == "Identity" or _casts_to_floats(kind, options)):
            self.constants[name] = source
        else:
            self.asides.update(dict.fromkeys(node.output, self.chain.step))

    def _constant(self, name: str) -> np.ndarray:
        if name in self.asides:
            raise unsupported(self.asides[name])
        return self.constants[name]

    def _array(self, tensor: Any) -> np.ndarray:
        if external_data_helper.uses_external_data(tensor):
            with warnings.catch_warnings(action="ignore"):
                self._fetch(tensor, external_data_helper.ExternalDataInfo(tensor))
        return numpy_helper.to_array(tensor)

    def _fetch(self, tensor: Any, place: Any) -> None:
        path = self.folder / place.location
        if Path(place.location).name != place.location or path.is_symlink():
            raise Refusal("The graph takes its weights from outside its own folder.")
        if not path.is_file():
            raise Refusal(f"The weights are in {place.location!r}, which must be beside this file.")
        self.bytes_read += path.stat().st_size if place.length is None else place.length
        check_size(self.bytes_read)
        external_data_helper.load_external_data_for_tensor(tensor, str(self.folder))
        tensor.data_location = TensorProto.DEFAULT


def _casts_to_floats(kind: str, options: dict[str, Any]) -> bool:
    return kind == "Cast" and options["to"] in FLOATS
