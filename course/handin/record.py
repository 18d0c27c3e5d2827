"""One met challenge as JSON: in the browser's storage, and inside a hand-in."""

import base64
import json
import math
import zlib
from dataclasses import dataclass, fields
from functools import lru_cache
from itertools import pairwise
from typing import Any

import numpy as np

from fooled.artifacts.material import load_material
from fooled.core.challenges import Evidence, require
from fooled.core.challenges.evidence import WHOLE_RANGES, check_trained_shape, count_weights
from fooled.core.network import Floats, Network

# Raise this when a change would make an older release misread a record or a hand-in.
VERSION = 1

FIELDS = tuple(field.name for field in fields(Evidence) if field.name != "settings")
PICTURES = ("drawing", "image")
FLOAT = np.dtype("<f4")


class NewerFormatError(ValueError):
    """A later release wrote this. It is not damaged, and must not be thrown away."""

    status = "newer format"


@dataclass(frozen=True, eq=False)
class Record:
    """The evidence for one challenge, and the fingerprints of the networks that it was met on."""

    evidence: Evidence
    networks: dict[str, str]


def encode_record(record: Record) -> str:
    stored = {"version": VERSION, "networks": record.networks, **pack_evidence(record.evidence)}
    return json.dumps(stored, separators=(",", ":"))


def decode_record(text: str) -> Record:
    """Raises ValueError if the text is damaged, or comes from a newer release."""
    try:
        stored = json.loads(text)
    except (ValueError, TypeError, RecursionError):
        stored = None
    if not isinstance(stored, dict):
        raise ValueError("The record is damaged.")
    check_version(stored.pop("version", None), "record")
    return unpack_record(stored)


def check_version(version: object, what: str) -> None:
    version = _whole(version)
    if type(version) is not int or version < 1:
        raise ValueError(f"The {what} is damaged: its format version is not a number from 1 up.")
    if version > VERSION:
        raise NewerFormatError(
            f"The {what} is in a newer format than version {VERSION}, which this release reads. "
            "Update Fooled."
        )


def check_networks(networks: object, what: str) -> dict[str, str]:
    if not (networks and isinstance(networks, dict) and set(map(type, networks.values())) == {str}):
        raise ValueError(f"The {what} is damaged: it does not name its networks.")
    return networks


def pack_evidence(evidence: Evidence) -> dict[str, Any]:
    stored = {name: _pack(v, name) for name in FIELDS if (v := getattr(evidence, name)) is not None}
    own = {name: np.asarray(v).item() for name, v in evidence.settings.items() if v is not None}
    return stored | ({"settings": own} if own else {})


def _pack(value: Any, name: str) -> Any:
    if name == "trained":
        weights = np.concatenate([array.ravel() for array in value.parameters])
        return {"shape": list(value.shape), "weights": _pack_floats(weights)}
    return _pack_floats(value) if name in PICTURES else np.asarray(value).item()


def unpack_record(stored: Any, networks: dict[str, str] | None = None) -> Record:
    """Checks the form alone: what values a setting may have is for the challenges to say."""
    require(isinstance(stored, dict), "The record holds no evidence.")
    values = {name: _unpack(stored[name], name) for name in FIELDS if stored.get(name) is not None}
    for name in ("network", "epsilon"):
        require(name in values, f"The evidence has no {name}.")
    own = stored.get("settings", {})
    plain = isinstance(own, dict) and all(map(_is_plain, own.values()))
    require(plain, "The evidence's settings are not all numbers and words.")
    networks = check_networks(stored.get("networks", networks), "record")
    return Record(Evidence(**values, settings=own), networks)


def _unpack(value: object, name: str) -> Any:
    if name == "trained":
        return _unpack_network(value)
    if name in PICTURES:
        return _unpack_floats(value, load_material().images[0].size, name)
    require(_is_plain(value), f"The evidence's {name} is neither a number nor a word.")
    return _whole(value) if name in WHOLE_RANGES else value


def _is_plain(value: object) -> bool:
    return isinstance(value, str | int) or (isinstance(value, float) and math.isfinite(value))


def _whole(value: object) -> object:
    """To JSON, 3.0 and 3 are one number."""
    return int(value) if isinstance(value, float) and value.is_integer() else value


def _unpack_network(stored: Any) -> Network:
    shape, weights = (isinstance(stored, dict) and stored.get(key) for key in ("shape", "weights"))
    if not (isinstance(shape, list) and isinstance(weights, str)):
        raise ValueError("The evidence's network is damaged.")
    widths: tuple[Any, ...] = tuple(map(_whole, shape))
    check_trained_shape(widths, load_material())
    return _network(widths, weights)


# Training is seeded, so a class hands in the same few networks many times over.
@lru_cache(maxsize=32)
def _network(shape: tuple[int, ...], weights: str) -> Network:
    rest, layers = _unpack_floats(weights, count_weights(shape), "network"), []
    require(np.isfinite(rest).all(), "The evidence's network is damaged.")
    for inputs, outputs in pairwise(shape):
        weight, bias, rest = np.split(rest, [inputs * outputs, (inputs + 1) * outputs])
        layers.append((weight.reshape(outputs, inputs), bias))
    return Network(layers)


def _pack_floats(values: Floats) -> str:
    # Every bit is kept: rounding can undo an attack that only just works.
    return base64.b64encode(zlib.compress(np.asarray(values, FLOAT).tobytes(), 9)).decode()


def _unpack_floats(text: Any, count: int, name: str) -> Floats:
    size, stream = count * FLOAT.itemsize, zlib.decompressobj()
    try:
        content = stream.decompress(base64.b64decode(text), size + 1)
    except (ValueError, TypeError, zlib.error):
        content = b""
    require(len(content) == size and stream.eof, f"The evidence's {name} is damaged.")
    return np.frombuffer(content, FLOAT)
