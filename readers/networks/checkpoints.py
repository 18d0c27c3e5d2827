"""What `torch.save` writes: a state dict, alone or in a checkpoint. PyTorch is not needed."""

import io
import math
import re
import struct
import zipfile
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np

from fooled.readers.networks.limits import Refusal, check_size, open_archive, reporting_damage
from fooled.readers.networks.pickles import Thing, read_pickle
from fooled.readers.networks.tensors import DTYPES, numbers

SAVE_PROPERLY = "Save the weights instead: torch.save(model.state_dict(), path)"
OLD_MAGIC = 0x1950A86A20F9469CFC6C  # opens files from before PyTorch 1.6
USUAL_KEYS = ("state_dict", "model_state_dict", "model_state", "model", "net")
# No call is ever made. But whoever was sent a file that asks for one of these should know.
HARMFUL = re.compile(
    r"(os|posix|nt|subprocess|shutil|socket|runpy)\.[a-z]\w*|\w*builtin\w*\.(eval|exec|__import__)"
)
TENSORS = ("torch._utils._rebuild_tensor_v2", "torch._utils._rebuild_tensor")

Storages = Callable[[str], bytes]


def checkpoint_arrays(content: bytes) -> tuple[dict[str, np.ndarray], list[str]]:
    """The state dict's arrays, and a note if one of several had to be chosen."""
    with reporting_damage("a file that torch.save wrote"):
        root, storages = (_zipped if content.startswith(b"PK") else _old_format)(content)
        state_dict, notes = _choose(dict(_state_dicts(root)))
        arrays, size = {}, 0
        for key, value in state_dict.items():
            if tensor := _tensor(value):
                _, kind, storage, _, _, *part = tensor.arguments[0].arguments
                stored = numbers(storages(storage), kind.name.removeprefix("torch."), key)
                start = part[0][1] if any(part) else 0  # PyTorch 0.3 had views of storages
                arrays[key] = _view(stored[start:], *tensor.arguments[1:4])
                size += max(stored.nbytes, 4 * arrays[key].size)
                check_size(size)
            elif "." in key:  # "epoch" may stand beside the layers
                raise Refusal(f"{key[:80]!r} is not a plain tensor: is its layer quantised?")
        return arrays, notes


def _zipped(content: bytes) -> tuple[Any, Storages]:
    archive = open_archive(content)
    members = {name.partition("/")[2]: name for name in archive.namelist()}
    if "constants.pkl" in members or "archive_format" in members:
        raise Refusal(f"The file is TorchScript or an exported program: code. {SAVE_PROPERLY}")

    def read(name: str) -> bytes:
        member = archive.getinfo(members[name])
        if member.CRC or member.compress_type != zipfile.ZIP_STORED:
            return archive.read(member)
        # torch.save can leave the checksums out, and then zipfile refuses to read.
        lengths = struct.unpack_from("<HH", content, member.header_offset + 26)
        start = member.header_offset + 30 + sum(lengths)
        return content[start : start + member.file_size]

    if "byteorder" in members and read("byteorder") != b"little":
        raise Refusal("The file was saved on a big-endian machine. Save it as safetensors.")
    return _unpickled(io.BytesIO(read("data.pkl"))), lambda key: read(f"data/{key}")


def _old_format(content: bytes) -> tuple[Any, Storages]:
    """Five pickles, then each storage after its length."""
    file = io.BytesIO(content)
    if _unpickled(file) != OLD_MAGIC:
        raise Refusal(f"The file is a plain pickle, which could run code. {SAVE_PROPERLY}")
    _, _, root, keys = (_unpickled(file) for _ in range(4))
    kinds = {t.arguments[2]: t.arguments[1].name for t in _things(root) if t.name == "storage"}
    storages = {}
    for key in keys:
        length = int.from_bytes(file.read(8), "little")
        storages[key] = file.read(length * DTYPES[kinds[key].removeprefix("torch.")].itemsize)
    return root, storages.__getitem__


def _unpickled(file: io.BytesIO) -> Any:
    root, called = read_pickle(file)
    if isinstance(root, Thing) and _is_module(root):
        raise Refusal(f"The file is a whole pickled module, which is code. {SAVE_PROPERLY}")
    if name := min(filter(HARMFUL.fullmatch, called), default=None):
        raise Refusal(f"The file asks to run {name[:80]}, and was not run. {SAVE_PROPERLY}")
    return root


def _is_module(thing: Thing) -> bool:
    return isinstance(thing.state, Thing) and "_modules" in thing.state.items


def _things(root: Any) -> Iterator[Thing]:
    """Everything inside, once each: a pickle can hold itself."""
    waiting, seen = [root], set()
    while waiting:
        value = waiting.pop()
        if isinstance(value, Thing | list) and id(value) not in seen:
            seen.add(id(value))
            if isinstance(value, Thing):
                yield value
                value = [value.arguments, value.state, *value.items.values()]
            waiting += value


def _state_dicts(root: Any) -> Iterator[tuple[str, dict[str, Any]]]:
    things = list(_things(root))
    # A module's own dicts hold one layer each, and would pass for whole networks.
    inside_modules = {id(thing) for thing in _things([t for t in things if _is_module(t)])}
    keys = {id(value): key for thing in things for key, value in thing.items.items()}
    found = [t for t in things if id(t) not in inside_modules and _has_weights(t.items)]
    if not found and isinstance(root, Thing) and any(map(_tensor, root.items.values())):
        found = [root]  # a module's own parameters may have any names
    if not found:
        held = "a whole pickled module, which is code" if inside_modules else "no state dict"
        raise Refusal(f"The file holds {held}. {SAVE_PROPERLY}")
    names = [keys.get(id(thing), "") for thing in found]
    if len(set(names)) < len(names):
        raise Refusal(f"The checkpoint holds {len(names)} state dicts. Save one network alone.")
    return zip(names, (thing.items for thing in found), strict=True)


def _has_weights(items: dict[str, Any]) -> bool:
    named = any("weight" in k or k.lower().rstrip("_0123456789").endswith("w") for k in items)
    return named and _matrices(items) > 0


def _matrices(items: dict[str, Any]) -> int:
    return sum(len(t.arguments[2]) > 1 for value in items.values() if (t := _tensor(value)))


def _choose(found: dict[str, dict[str, Any]]) -> tuple[dict[str, Any], list[str]]:
    if len(found) == 1:
        return found.popitem()[1], []
    names = ", ".join(repr(name[:40]) for name in sorted(found)[:8])
    usual = [key for key in USUAL_KEYS if key in found]
    # Copies, such as a moving average, have as many matrices. Parts of one network seldom do.
    if len(usual) != 1 or len(set(map(_matrices, found.values()))) > 1:
        raise Refusal(f"The checkpoint holds several state dicts ({names}). Save one alone.")
    return found[usual[0]], [f"Assumed that {usual[0]!r} is the network, out of {names}."]


def _tensor(value: Any) -> Thing | None:
    if isinstance(value, Thing) and value.name.startswith("torch._utils._rebuild_parameter"):
        value = value.arguments[0]
    return value if isinstance(value, Thing) and value.name in TENSORS else None


def _view(stored: np.ndarray, offset: int, shape: list[int], strides: list[int]) -> np.ndarray:
    """Unlike `as_strided`, `np.ndarray` checks that the view stays inside its buffer."""
    sizes = [offset, *shape, *strides]
    if len(sizes) > 17 or not all(type(n) is int and 0 <= n < 2**40 for n in sizes):
        raise ValueError
    check_size(4 * math.prod(shape))
    size = stored.itemsize
    return np.ndarray(shape, stored.dtype, stored, offset * size, [size * n for n in strides])
