"""Anyone's network, read without running its code. Importing this needs NumPy alone."""

from fooled.readers.networks.interpreting import Reading, check_reads_digits
from fooled.readers.networks.limits import MOST_UPLOAD_BYTES
from fooled.readers.networks.npz import npz_bytes, save_network
from fooled.readers.networks.sources import open_file, open_npz, read_npz

__all__ = [
    "MOST_UPLOAD_BYTES",
    "Reading",
    "check_reads_digits",
    "npz_bytes",
    "open_file",
    "open_npz",
    "read_npz",
    "save_network",
]
