"""Fooled's own format: the state dict of the matching `torch.nn.Sequential`, as an `.npz`.

The format version is the zip file's comment, so that `np.load` gives the state dict and nothing
else. A file that carries it is known to use ReLU and to take raw pixels.
"""

import io
import math
import os
import zipfile
from pathlib import Path
from typing import IO

import numpy as np
from numpy.lib import format as npy

from fooled.core.network import Network
from fooled.readers.files import write_atomically
from fooled.readers.networks.limits import Refusal, check_size, open_archive, reporting_damage

STAMP = b"fooled network, format "
VERSION = b"1"


def save_network(network: Network, path: str | os.PathLike[str]) -> None:
    write_atomically(path, npz_bytes(network))


def npz_bytes(network: Network) -> bytes:
    """The same network always gives the same bytes."""
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        archive.comment = STAMP + VERSION
        for number, layer in enumerate(network.layers):
            for role, array in layer._asdict().items():
                member = zipfile.ZipInfo(f"{2 * number}.{role}.npy")
                member.create_system = 3  # otherwise it records the operating system
                with archive.open(member, "w") as file:
                    npy.write_array(file, array.astype("<f4"))
    return buffer.getvalue()


def npz_arrays(content: bytes | Path, limit: int) -> tuple[dict[str, np.ndarray], bool]:
    """The named arrays, and whether Fooled wrote them."""
    check_size(content.stat().st_size if isinstance(content, Path) else len(content), limit)
    with reporting_damage("an .npz file of arrays"), open_archive(content, limit) as archive:
        ours = archive.comment.startswith(STAMP)
        if ours and archive.comment != STAMP + VERSION:
            raise Refusal("A newer release of Fooled saved this network. Upgrade to open it.")
        arrays = {
            member.filename.removesuffix(".npy"): _array(archive.open(member), member.file_size)
            for member in archive.infolist()
        }
    return arrays, ours


def _array(file: IO[bytes], size: int) -> np.ndarray:
    """`np.load` would reserve whatever a header asks for, so hold it to the member's size."""
    first_format = npy.read_magic(file) == (1, 0)
    shape, _, dtype = (npy.read_array_header_1_0 if first_format else npy.read_array_header_2_0)(
        file
    )
    if dtype.hasobject:
        raise Refusal(
            "The file holds pickled Python objects, which could run code. Save plain arrays: "
            "np.savez(path, **{k: v.cpu().numpy() for k, v in model.state_dict().items()})"
        )
    if math.prod(shape) * dtype.itemsize > size:
        raise EOFError
    file.seek(0)
    return npy.read_array(file, allow_pickle=False)
