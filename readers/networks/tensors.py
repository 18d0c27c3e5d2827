"""Raw tensors as NumPy arrays, and safetensors files, which hold nothing else."""

import numpy as np

from fooled.readers.networks.limits import Refusal, reporting_damage

# By the names that safetensors uses, and those of PyTorch's storages.
DTYPES: dict[str, np.dtype] = {
    **dict.fromkeys(("F64", "DoubleStorage"), np.dtype("<f8")),
    **dict.fromkeys(("F32", "FloatStorage"), np.dtype("<f4")),
    **dict.fromkeys(("F16", "HalfStorage"), np.dtype("<f2")),
    **dict.fromkeys(("BF16", "BFloat16Storage"), np.dtype("<u2")),
    **dict.fromkeys(("I64", "LongStorage"), np.dtype("<i8")),
    **dict.fromkeys(("I32", "IntStorage"), np.dtype("<i4")),
    **dict.fromkeys(("U8", "ByteStorage", "BOOL", "BoolStorage"), np.dtype("u1")),
}


def numbers(content: bytes, kind: str, name: str) -> np.ndarray:
    if kind not in DTYPES:
        raise Refusal(f"{name!r} holds {kind} values, not floating-point numbers.")
    values = np.frombuffer(content, DTYPES[kind])
    if kind.startswith("BF"):  # NumPy has no bfloat16, which is the upper half of a float32
        return (values.astype(np.uint32) << 16).view(np.float32)
    return values


def safetensors_arrays(content: bytes) -> dict[str, np.ndarray]:
    import safetensors

    with reporting_damage("a safetensors file"):
        return {
            name: numbers(tensor["data"], tensor["dtype"], name).reshape(tensor["shape"])
            for name, tensor in sorted(safetensors.deserialize(content))
        }
