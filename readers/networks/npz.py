"""Fooled's own format: each layer's weight and bias under its number, as an `.npz`.

The format version is the zip file's comment, and a file that carries it takes raw pixels. Format 1
is a stack of linear layers with ReLU between them. Format 2 lists any layers, as JSON in the array
`layers`. A network is saved in the oldest format that holds it.
"""

import io
import json
import math
import os
import zipfile
from dataclasses import fields
from pathlib import Path
from typing import IO, Any

import numpy as np
from numpy.lib import format as npy

from fooled.core.layers import KINDS, Convolution, Linear
from fooled.core.network import Network, as_image_shape
from fooled.readers.files import write_atomically
from fooled.readers.networks.limits import (
    MOST_LAYERS,
    Refusal,
    check_layers,
    check_size,
    open_archive,
    reporting_damage,
)

STAMP = b"fooled network, format "
VERSIONS = (b"1", b"2")
ROLES = ("weight", "bias")


def save_network(network: Network, path: str | os.PathLike[str]) -> None:
    """Write the file that the page and a contest take. It needs no options to be read."""
    write_atomically(path, npz_bytes(network))


def npz_bytes(network: Network) -> bytes:
    """The same network always gives the same bytes."""
    if network.unprovable:
        raise ValueError(f"This network cannot be saved as layers: {network.unprovable}.")
    arrays = {
        f"{number}.{role}": getattr(layer, role).astype("<f4")
        for number, layer in enumerate(network.sequence)
        if isinstance(layer, Linear | Convolution)
        for role in ROLES
    }
    if not (network.is_relu_stack and network.image_shape == as_image_shape(network.shape[:1])):
        arrays["layers"] = np.array(_layout(network).encode())
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        archive.comment = STAMP + VERSIONS["layers" in arrays]
        for name, array in arrays.items():
            member = zipfile.ZipInfo(f"{name}.npy")
            member.create_system = 3  # otherwise it records the operating system
            with archive.open(member, "w") as file:
                npy.write_array(file, array)
    return buffer.getvalue()


def _layout(network: Network) -> str:
    layers = []
    for layer in network.sequence:
        if type(layer) not in KINDS.values():
            raise ValueError(f"This network cannot be saved: {layer!r} is a layer of your own.")
        options = {f.name: getattr(layer, f.name) for f in fields(layer) if f.name not in ROLES}
        layers.append({"kind": type(layer).__name__, **options})
    return json.dumps({"image_shape": network.image_shape, "layers": layers}, default=int)


def saved_network(arrays: dict[str, np.ndarray]) -> Network:
    """The network in the arrays of a file that Fooled wrote."""
    arrays = dict(arrays)
    with reporting_damage("a network that Fooled saved"), np.errstate(all="ignore"):
        stack = [{"kind": ("Linear", "ReLU")[number % 2]} for number in range(len(arrays) - 1)]
        text = arrays.pop("layers", None)
        layout: Any = {"layers": stack} if text is None else json.loads(text.item())
        layers = []
        for number, options in enumerate(layout["layers"][: MOST_LAYERS + 1]):
            options |= {r: arrays.pop(f"{number}.{r}") for r in ROLES if f"{number}.{r}" in arrays}
            if "input_shape" in options:
                options["input_shape"] = _shape(options["input_shape"])
            layers.append(KINDS[options.pop("kind")](**options))
        check_layers(layers)
        if arrays:
            raise KeyError(min(arrays))
        network = Network(layers, _shape(layout.get("image_shape", [])))
        check_layers(network.sequence)
        return network


def _shape(sizes: list[int]) -> tuple[int, ...]:
    if len(sizes) > 8 or not all(type(size) is int and size > 0 for size in sizes):
        raise ValueError(sizes)
    return tuple(sizes)


def npz_arrays(content: bytes | Path, limit: int) -> tuple[dict[str, np.ndarray], bool]:
    """The named arrays, and whether Fooled wrote them."""
    check_size(content.stat().st_size if isinstance(content, Path) else len(content), limit)
    with reporting_damage("an .npz file of arrays"), open_archive(content, limit) as archive:
        ours = archive.comment.startswith(STAMP)
        if ours and archive.comment.removeprefix(STAMP) not in VERSIONS:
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
