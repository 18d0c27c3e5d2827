"""From a file, an upload or a module to a network."""

from pathlib import Path
from typing import Any

from fooled.core.network import Network
from fooled.readers.networks import kinds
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
)
from fooled.readers.networks.normalisation import Normalisation, stated
from fooled.readers.networks.npz import npz_arrays
from fooled.readers.networks.plausibility import Digits
from fooled.readers.networks.state_dict import stack_from
from fooled.readers.networks.tensors import safetensors_arrays


def open_file(path: Path, given: Normalisation | None, digits: Digits | None) -> Reading:
    check_size(path.stat().st_size)
    content = path.read_bytes()
    match kinds.kind_of(content, path.name):
        case kinds.NPZ:
            return _from_npz(content, given, digits, MOST_BYTES)
        case kinds.SAFETENSORS:
            return from_arrays(safetensors_arrays(content), given, digits, keeps_order=False)
        case kinds.ONNX:
            from fooled.readers.networks.onnx_file import read_onnx

            return from_graph(read_onnx(content, path.parent), given, digits)
    arrays, notes = checkpoint_arrays(content)
    reading = from_arrays(arrays, given, digits)
    return Reading(reading.network, (*notes, *reading.notes))


def open_npz(content: bytes, digits: Digits, *, mean: Any = None, std: Any = None) -> Reading:
    """An uploaded network for MNIST, checked against `digits` (images and labels). NumPy only."""
    if (kind := kinds.kind_of(content)) != kinds.NPZ:
        raise Refusal(
            f"This is {kind}, and the page takes .npz files. Convert it in Python: "
            'save_network(load_network("FILE"), "mine.npz")'
        )
    network = read_npz(content)  # the check against digits costs more, so the limits come first
    check_reads_digits(network)
    if sum(network.shape[1:-1]) > MOST_UPLOAD_UNITS:
        raise Refusal(
            f"An upload may have {MOST_UPLOAD_UNITS:,} hidden units. Use fooled evaluate for more."
        )
    return _from_npz(content, stated(mean, std), digits, MOST_UPLOAD_BYTES)


def read_npz(content: bytes) -> Network:
    """The network in an .npz file, with no check against digits."""
    return _from_npz(content, None, None, MOST_UPLOAD_BYTES).network


def _from_npz(
    content: bytes, given: Normalisation | None, digits: Digits | None, limit: int
) -> Reading:
    arrays, ours = npz_arrays(content, limit)
    if not ours:
        return from_arrays(arrays, given, digits)
    network = stack_from(arrays).network
    return from_graph(network, given, digits) if given else Reading(network)
