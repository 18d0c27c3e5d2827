"""From a name, a file or a module to a network. A file is known by its content, not its name."""

import os
import sys
import warnings
from functools import cache
from pathlib import Path
from typing import Any

from fooled.artifacts.cache import SHIPPED, read_network
from fooled.artifacts.digits import load_digits
from fooled.core.network import Network
from fooled.readers.networks.checkpoints import checkpoint_arrays
from fooled.readers.networks.interpreting import (
    Reading,
    check_reads_digits,
    from_arrays,
    from_graph,
)
from fooled.readers.networks.limits import (
    MOST_BYTES,
    MOST_UPLOAD_BYTES,
    MOST_UPLOAD_UNITS,
    Refusal,
    check_size,
    open_archive,
    reporting_damage,
)
from fooled.readers.networks.normalisation import RAW, Normalisation, stated
from fooled.readers.networks.npz import npz_arrays, npz_bytes, save_network
from fooled.readers.networks.plausibility import Digits
from fooled.readers.networks.state_dict import stack_from
from fooled.readers.networks.tensors import safetensors_arrays

__all__ = [
    "MOST_UPLOAD_BYTES",
    "AssumptionWarning",
    "Reading",
    "check_reads_digits",
    "load_network",
    "npz_bytes",
    "open_network",
    "open_npz",
    "read_npz",
    "save_network",
]

KINDS = ".npz, .safetensors, .pt or .onnx"
FROM_KERAS = 'Export the model as ONNX: model.export("network.onnx", format="onnx")'
DIGITS_TO_CHECK = 2000


class AssumptionWarning(UserWarning):
    """A network's source left something unsaid, and Fooled had to assume it."""


def load_network(source: Any, *, mean: Any = None, std: Any = None, check: bool = True) -> Network:
    """A shipped network by name, an .npz, .safetensors, .pt or .onnx file, or a PyTorch module.

    Give `mean` and `std` if it was trained on `(pixels - mean) / std`. The result takes raw pixels
    either way. Whatever had to be assumed comes as an `AssumptionWarning`. Unless `check` is off,
    a network that real digits show to be misread raises ValueError.
    """
    network, notes = open_network(source, mean=mean, std=std, check=check)
    if notes:
        warnings.warn(" ".join(notes), AssumptionWarning, stacklevel=2)
    return network


def open_network(source: Any, *, mean: Any = None, std: Any = None, check: bool = True) -> Reading:
    """`load_network`, with the assumptions returned as sentences."""
    given = stated(mean, std)
    if isinstance(source, Network):
        return Reading((given or RAW).folded_into(source))
    is_shipped = isinstance(source, str) and source in SHIPPED
    if is_shipped and given is None:
        return Reading(_shipped(read_network(source)))
    digits = load_digits(DIGITS_TO_CHECK, "train") if check else None
    if is_shipped:
        return _from_npz(read_network(source), given, digits, MOST_BYTES)
    if isinstance(source, str | os.PathLike):
        return _from_file(Path(source).expanduser(), given, digits)
    if (torch := sys.modules.get("torch")) and isinstance(source, torch.nn.Module):
        from fooled.readers.networks.modules import read_module

        return from_graph(read_module(source), given, digits)
    raise ValueError(f"Give a name, a path or a PyTorch module, not {type(source).__name__}.")


def open_npz(content: bytes, digits: Digits, *, mean: Any = None, std: Any = None) -> Reading:
    """An uploaded network for MNIST, checked against `digits` (images and labels). NumPy only."""
    network = read_npz(content)  # the check against digits costs more, so the limits come first
    check_reads_digits(network)
    if sum(network.shape[1:-1]) > MOST_UPLOAD_UNITS:
        raise Refusal(
            f"An upload may have {MOST_UPLOAD_UNITS:,} hidden units. Use fooled evaluate for more."
        )
    return _from_npz(content, stated(mean, std), digits, MOST_UPLOAD_BYTES)


def read_npz(content: bytes, *, mean: Any = None, std: Any = None) -> Network:
    """The network in an .npz file, with no check against digits."""
    return _from_npz(content, stated(mean, std), None, MOST_UPLOAD_BYTES).network


_shipped = cache(read_npz)


def _from_npz(
    content: bytes, given: Normalisation | None, digits: Digits | None, limit: int
) -> Reading:
    arrays, ours = npz_arrays(content, limit)
    if not ours:
        return from_arrays(arrays, given, digits)
    network = stack_from(arrays).network
    return from_graph(network, given, digits) if given else Reading(network)


def _from_file(path: Path, given: Normalisation | None, digits: Digits | None) -> Reading:
    content = _content(path)
    if content[8:9] == b"{" and content[4:8] == bytes(4):
        return from_arrays(safetensors_arrays(content), given, digits, keeps_order=False)
    if content.startswith(b"\x08"):  # protobuf's first field, ONNX's version
        from fooled.readers.networks.onnx_file import read_onnx

        return from_graph(read_onnx(content, path.parent), given, digits)
    members = []
    if content.startswith(b"PK"):
        with reporting_damage(f"a network ({KINDS})"):
            members = open_archive(content).namelist()
        if all(name.endswith(".npy") for name in members):
            return _from_npz(content, given, digits, MOST_BYTES)
    if content.startswith(b"\x89HDF") or "model.weights.h5" in members:
        raise Refusal(f"Keras's own files cannot be read. {FROM_KERAS}")
    if content.startswith(b"version https://git-lfs"):
        raise Refusal("The file is only a Git LFS pointer. Fetch the network with: git lfs pull")
    if not (members or content.startswith(b"\x80")):  # how a pickle starts
        raise Refusal(f"The file is damaged, or is not a network ({KINDS}).")
    arrays, notes = checkpoint_arrays(content)
    reading = from_arrays(arrays, given, digits)
    return Reading(reading.network, (*notes, *reading.notes))


def _content(path: Path) -> bytes:
    if not path.is_file():
        raise ValueError(
            f"There is no file {str(path)!r}, and the shipped networks are: {', '.join(SHIPPED)}."
        )
    check_size(path.stat().st_size)
    if content := path.read_bytes():
        return content
    raise Refusal("The file is empty.")
