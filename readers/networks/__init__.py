"""Anyone's network. Importing this needs NumPy alone, and no code in a network file is ever run."""

from fooled.readers.networks.interpreting import Reading, check_reads_digits
from fooled.readers.networks.limits import MOST_UPLOAD_BYTES
from fooled.readers.networks.npz import npz_bytes, save_network
from fooled.readers.networks.sources import open_npz, read_npz
from fooled.readers.networks.state_dict import ACTIVATIONS, NeedsActivation, NeedsModel

__all__ = [
    "ACTIVATIONS",
    "MOST_UPLOAD_BYTES",
    "NeedsActivation",
    "NeedsModel",
    "Reading",
    "check_reads_digits",
    "npz_bytes",
    "open_npz",
    "read_npz",
    "save_network",
]
