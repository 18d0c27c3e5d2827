"""From a file or an upload to a network."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np

from fooled.core.arrays import Shape
from fooled.core.network import Network
from fooled.readers.networks import kinds
from fooled.readers.networks.checkpoints import checkpoint_arrays
from fooled.readers.networks.interpreting import (
    Reading,
    Source,
    check_reads_digits,
    interpret,
    take_normalisation,
)
from fooled.readers.networks.limits import (
    MOST_BYTES,
    MOST_UPLOAD_BYTES,
    Refusal,
    check_size,
    check_upload,
)
from fooled.readers.networks.normalisation import stated
from fooled.readers.networks.npz import npz_arrays, saved_network
from fooled.readers.networks.plausibility import Digits
from fooled.readers.networks.state_dict import (
    NeedsActivation,
    NeedsModel,
    activation_named,
    stack_from,
)
from fooled.readers.networks.tensors import safetensors_arrays


def read_file(
    path: Path, activation: str | None, model: str | None, image_shape: Shape | None
) -> Source:
    """`activation` and `model` say how bare weights are used. Other files record that."""
    check_size(path.stat().st_size)
    content, notes = path.read_bytes(), list[str]()
    match kinds.kind_of(content, path.name):
        case kinds.ONNX:
            from fooled.readers.networks.onnx_graph import read_onnx

            return read_onnx(content, path.parent, image_shape)
        case kinds.NPZ:
            arrays, ours = npz_arrays(content, MOST_BYTES)
            if ours:
                return Source(saved_network(arrays), declares_raw=True)
        case kinds.SAFETENSORS:
            arrays = safetensors_arrays(content)
        case _:
            arrays, notes = checkpoint_arrays(content)
    if model is None:
        source = _stack(arrays, activation)
    else:
        from fooled.readers.networks.model_class import module_with_weights
        from fooled.readers.networks.modules import read_module

        source = read_module(module_with_weights(model, arrays), image_shape)
    return source._replace(notes=(*notes, *source.notes))


def open_npz(
    content: bytes,
    digits: Digits,
    *,
    activation: str | None = None,
    mean: Any = None,
    std: Any = None,
) -> Reading:
    """An uploaded network for MNIST, checked against `digits` (images and labels). NumPy only.

    Bare weights raise `NeedsActivation` until they are given an `activation`.
    """
    if (kind := kinds.kind_of(content)) != kinds.NPZ:
        raise Refusal(
            f"This is {kind}, and the page takes .npz files. "
            "Convert it with: fooled save FILE mine.npz"
        )
    arrays, ours = npz_arrays(content, MOST_UPLOAD_BYTES)
    try:
        source = Source(saved_network(arrays), (), True) if ours else _stack(arrays, activation)
    except NeedsActivation as error:
        raise NeedsActivation(error.finding, "Choose the one between its layers.") from None
    except NeedsModel as error:
        line = "fooled save FILE mine.npz --model net.py:Net"
        raise Refusal(f"{error} Convert it with the help of its class: {line}") from None
    check_reads_digits(source.network)
    check_upload(source.network)  # the check against digits costs more, so the limits come first
    return interpret(source, stated(mean, std), digits)


def read_npz(content: bytes) -> Network:
    """The network in a file that Fooled saved."""
    return saved_network(npz_arrays(content, MOST_BYTES)[0])


def _stack(arrays: Mapping[str, np.ndarray], activation: str | None) -> Source:
    stored = take_normalisation(arrays := dict(arrays))
    return Source(stack_from(arrays, activation_named(activation)), stored=stored)
