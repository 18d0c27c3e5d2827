"""A graph's weights, and what exporters compute beside the image: shapes, mostly."""

import math
import warnings
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
from onnx import TensorProto, external_data_helper, helper, numpy_helper

from fooled.readers.networks.limits import MOST_ARRAYS, Refusal, Unsupported, check_size

ELEMENTWISE: dict[str, Callable[..., np.ndarray]] = {
    "Add": np.add,
    "Sub": np.subtract,
    "Mul": np.multiply,
    "Div": lambda a, b: (a / b).astype(np.result_type(a, b)),
    "Pow": np.power,
    "Neg": np.negative,
    "Sqrt": np.sqrt,
    "Reciprocal": np.reciprocal,
    "Max": np.maximum,
}
REARRANGING = ("Identity", "Flatten", "Reshape", "Squeeze", "Unsqueeze", "Transpose")


def rearranged(kind: str, array: np.ndarray, more: Any, options: dict[str, Any]) -> np.ndarray:
    """`more` is the second input. In older graphs, an option stands in its place."""
    given: Any = options.get("axes", options.get("shape")) if more is None else more.tolist()
    match kind:
        case "Flatten":
            return array.reshape(math.prod(array.shape[: options.get("axis", 1)]), -1)
        case "Reshape":
            return array.reshape([size or array.shape[axis] for axis, size in enumerate(given)])
        case "Squeeze":
            return array.squeeze(None if given is None else tuple(np.ravel(given)))
        case "Unsqueeze":
            return np.expand_dims(array, given)
        case "Transpose":
            return array.transpose(options.get("perm"))
    return array


class Constants:
    """By name. `folder` is where the file of weights that PyTorch writes beside a graph may be."""

    def __init__(self, tensors: Any, folder: Path) -> None:
        self.folder, self.bytes_used = folder, 0
        self.arrays = {tensor.name: self._array(tensor) for tensor in tensors}
        self.unknown: dict[str, str] = {}  # by the step that could not be computed

    def __getitem__(self, name: str) -> Any:
        """None for an optional input that was left out."""
        if name in self.unknown:
            raise Unsupported(self.unknown[name])
        return self.arrays[name] if name else None

    def compute(self, node: Any, options: dict[str, Any], step: str) -> None:
        """What cannot be computed matters only if a layer turns out to need it."""
        try:
            result = self._result(node.op_type, [self[name] for name in node.input], options)
        except Unsupported as error:
            result, step = None, error.step
        if result is None:
            self.unknown.update(dict.fromkeys(node.output, step))
        else:
            self._reserve(np.size(result) * 4)
            self.arrays[node.output[0]] = np.asarray(result)

    def _result(self, kind: str, inputs: list[Any], options: dict[str, Any]) -> Any:
        first, second, *rest = inputs + [None] * 2
        if kind in REARRANGING:
            return rearranged(kind, first, second, options)
        if kind in ELEMENTWISE:
            self._reserve(4 * math.prod(np.broadcast_shapes(*map(np.shape, inputs))))
            return ELEMENTWISE[kind](*inputs[:2])
        match kind:
            case "Constant":
                (value,) = options.values()
                return self._array(value) if isinstance(value, TensorProto) else value
            case "Cast":
                return first.astype(helper.tensor_dtype_to_np_dtype(options["to"]))
            case "CastLike":
                return first
            case "Shape":
                return np.array(first.shape[options.get("start") : options.get("end")], int)
            case "ConstantOfShape":
                value = self._array(options["value"]) if options else np.zeros(1)
                return np.broadcast_to(value[0], first.tolist())
            case "Expand":
                return np.broadcast_to(first, np.broadcast_shapes(first.shape, second.tolist()))
            case "ReduceL2":
                axes = tuple(options["axes"] if second is None else second)
                return np.sqrt((first * first).sum(axes, keepdims=options.get("keepdims", 1) == 1))
        if sum(map(np.size, inputs)) > MOST_ARRAYS // 10:  # the rest only work out shapes
            return None
        match kind:
            case "Gather":
                return first.take(second, options.get("axis", 0))
            case "Concat":
                return np.concatenate(inputs, options["axis"])
            case "ReduceProd" if first.ndim == 1:
                return first.prod(keepdims=options.get("keepdims", 1) == 1)
            case "Slice":
                old = [options.get(name) for name in ("starts", "ends", "axes", "steps")]
                return _sliced(first, *(old if options else [second, *rest][:4]))
        return None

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
        self._reserve(path.stat().st_size if place.length is None else place.length)
        external_data_helper.load_external_data_for_tensor(tensor, str(self.folder))
        tensor.data_location = TensorProto.DEFAULT

    def _reserve(self, size: int) -> None:
        self.bytes_used += size
        check_size(self.bytes_used)


def _sliced(array: np.ndarray, starts: Any, ends: Any, axes: Any, steps: Any) -> np.ndarray:
    parts = [slice(None)] * array.ndim
    for number, axis in enumerate(range(len(starts)) if axes is None else axes):
        parts[axis] = slice(starts[number], ends[number], None if steps is None else steps[number])
    return array[tuple(parts)]
