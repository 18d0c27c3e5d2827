"""The documented ways to load and save a network: by name, from a file, or from a module."""

import os
import sys
import warnings
from functools import cache
from pathlib import Path
from typing import Any

from fooled.artifacts.cache import SHIPPED, read_network
from fooled.artifacts.digits import load_digits
from fooled.core.arrays import Shape
from fooled.core.inputs import check_count
from fooled.core.network import Network
from fooled.readers.networks import (  # noqa: F401  (the page imports the others from here)
    MOST_UPLOAD_BYTES,
    NeedsActivation,
    NeedsModel,
    Reading,
    check_reads_digits,
    npz_bytes,
    open_npz,
    read_npz,
    save_network,
)
from fooled.readers.networks.interpreting import Source, interpret
from fooled.readers.networks.normalisation import RAW, stated
from fooled.readers.networks.plausibility import DIGITS_TO_CHECK, Digits
from fooled.readers.networks.sources import read_file
from fooled.readers.networks.speed import fastest
from fooled.readers.networks.state_dict import activation_named

__all__ = ["AssumptionWarning", "load_network", "open_network", "save_network"]


class AssumptionWarning(UserWarning):
    """A network's source left something unsaid, or its results need a word of caution."""


def load_network(source: Any, **options: Any) -> Network:
    """A shipped network by name, an .npz, .safetensors, .pt or .onnx file, or a PyTorch module.

    Options:
        mean, std: if it was trained on `(pixels - mean) / std`. The result takes raw pixels.
        activation: for bare weights of linear layers, what stands between them, such as "relu".
        model: for any other bare weights, their class as "net.py:Net". That file is run.
        image_shape: what a module takes, such as (3, 32, 32), if not 28x28 pixels.
        check: unless this is False, a network that is clearly misread raises ValueError.
        digits: the images and labels for that check. By default, MNIST's training digits.

    Whatever had to be assumed comes as an `AssumptionWarning`.
    """
    network, notes = open_network(source, **options)
    if notes:
        warnings.warn(" ".join(notes), AssumptionWarning, stacklevel=2)
    return network


def open_network(
    source: Any,
    *,
    mean: Any = None,
    std: Any = None,
    activation: str | None = None,
    model: str | None = None,
    image_shape: Shape | None = None,
    check: bool = True,
    digits: Digits | None = None,
) -> Reading:
    """`load_network`, with the assumptions returned as sentences."""
    given = stated(mean, std)
    if activation_named(activation) and model:
        raise ValueError("Give either an activation or a model, which has its own activations.")
    if image_shape is not None:
        image_shape = tuple(check_count(size, "A size in image_shape", 1) for size in image_shape)
    if isinstance(source, Network):
        return Reading((given or RAW).folded_into(source))
    if isinstance(source, str) and source in SHIPPED:
        found = Source(_shipped(read_network(source)), declares_raw=True)
    elif isinstance(source, str | os.PathLike):
        try:
            found = read_file(_existing(Path(source).expanduser()), activation, model, image_shape)
        except NeedsModel as error:
            scale = f", mean={given.mean}, std={given.std}" if given else ""
            call = f'load_network("{Path(source).as_posix()}"{scale}, '
            raise error.advising(
                call + 'activation="relu")', call + 'model="net.py:Net")'
            ) from None
    elif (torch := sys.modules.get("torch")) and isinstance(source, torch.nn.Module):
        from fooled.readers.networks.modules import read_module

        found = read_module(source, image_shape)
    else:
        raise ValueError(f"Give a name, a path or a PyTorch module, not {type(source).__name__}.")
    found = found._replace(network=fastest(found.network))
    if found.declares_raw and given is None:
        return Reading(found.network)
    known = (digits or load_digits(DIGITS_TO_CHECK, "train")) if check else None
    network, notes = interpret(found, given, known)
    return Reading(fastest(network), notes)


_shipped = cache(read_npz)


def _existing(path: Path) -> Path:
    # TensorFlow names a checkpoint by the start of its files' names, and a model by its folder.
    for file in path, Path(f"{path}.index"), path / "saved_model.pb":
        if file.is_file():
            return file
    raise ValueError(
        f"There is no file {str(path)!r}, and the shipped networks are: {', '.join(SHIPPED)}."
    )
