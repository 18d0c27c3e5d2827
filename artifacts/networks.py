"""The documented ways to load and save a network: by name, from a file, or from a module."""

import os
import sys
import warnings
from functools import cache
from pathlib import Path
from typing import Any

from fooled.artifacts.cache import SHIPPED, read_network
from fooled.artifacts.digits import load_digits
from fooled.core.network import Network
from fooled.readers.networks import (  # noqa: F401  (the page imports the others from here)
    MOST_UPLOAD_BYTES,
    Reading,
    check_reads_digits,
    npz_bytes,
    open_file,
    open_npz,
    read_npz,
    save_network,
)
from fooled.readers.networks.interpreting import from_graph
from fooled.readers.networks.normalisation import RAW, stated
from fooled.readers.networks.plausibility import DIGITS_TO_CHECK, Digits

__all__ = ["AssumptionWarning", "load_network", "open_network", "save_network"]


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


def open_network(
    source: Any,
    *,
    mean: Any = None,
    std: Any = None,
    check: bool = True,
    digits: Digits | None = None,
) -> Reading:
    """`load_network`, with the assumptions returned as sentences.

    The check uses `digits`, a pair of images and labels, or else MNIST's training digits.
    """
    given = stated(mean, std)
    if isinstance(source, Network):
        return Reading((given or RAW).folded_into(source))
    is_shipped = isinstance(source, str) and source in SHIPPED
    if is_shipped and given is None:
        return Reading(_shipped(read_network(source)))
    digits = (digits or load_digits(DIGITS_TO_CHECK, "train")) if check else None
    if is_shipped:
        return from_graph(_shipped(read_network(source)), given, digits)
    if isinstance(source, str | os.PathLike):
        return open_file(_existing(Path(source).expanduser()), given, digits)
    if (torch := sys.modules.get("torch")) and isinstance(source, torch.nn.Module):
        from fooled.readers.networks.modules import read_module

        return from_graph(read_module(source), given, digits)
    raise ValueError(f"Give a name, a path or a PyTorch module, not {type(source).__name__}.")


_shipped = cache(read_npz)


def _existing(path: Path) -> Path:
    # TensorFlow names a checkpoint by the start of its files' names, and a model by its folder.
    for file in path, Path(f"{path}.index"), path / "saved_model.pb":
        if file.is_file():
            return file
    raise ValueError(
        f"There is no file {str(path)!r}, and the shipped networks are: {', '.join(SHIPPED)}."
    )
