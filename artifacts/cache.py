"""The cache: a folder of .npz files, and a manifest with their settings and hashes.

A file's name holds its hash, so new files can stand beside the old ones. Replacing the manifest
is then the one step that switches to a new cache.
"""

import hashlib
import io
import json
import os
from collections.abc import Callable, Iterator, Mapping
from dataclasses import asdict, dataclass
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from fooled.readers.files import write_atomically

FORMAT = 1
MANIFEST = "manifest.json"
# Every cache has the first three, which load with the page. The others load when asked for.
REQUIRED = ("standard", "adversarial", "certified")
SHIPPED = (*REQUIRED, "convolutional", "surrogate")
PACKAGED = Path(__file__).parent / "data"

Arrays = dict[str, NDArray[Any]]


class CacheError(ValueError):
    """Part of the cache is missing, damaged, or does not belong with the rest."""

    def __init__(self, folder: Path, problem: str) -> None:
        super().__init__(folder, problem)

    def __str__(self) -> str:
        folder, problem = self.args
        return f"The cache in {folder} cannot be used: {problem}. Rebuild it with: fooled build"


@dataclass(frozen=True)
class Entry:
    """What the manifest says of one artifact. `inputs` has the hashes of those it was made from."""

    file: str
    sha256: str
    settings: dict[str, Any]
    inputs: dict[str, str]


def cache_folder() -> Path:
    """The folder that FOOLED_CACHE names, or else the one that ships in the package."""
    chosen = os.environ.get("FOOLED_CACHE")
    return Path(chosen).expanduser().absolute() if chosen else PACKAGED


def read_manifest(path: Path) -> dict[str, Entry]:
    try:
        manifest = json.loads(path.read_bytes())
        if manifest["format"] == FORMAT:
            return {name: Entry(**entry) for name, entry in manifest["artifacts"].items()}
    except FileNotFoundError:
        raise CacheError(path.parent, f"{path.name} is missing") from None
    except (ValueError, KeyError, TypeError, AttributeError):
        raise CacheError(path.parent, f"{path.name} is damaged") from None
    raise CacheError(
        path.parent, f"it has format {manifest['format']}, and this release reads format {FORMAT}"
    )


def write_manifest(path: Path, entries: dict[str, Entry]) -> None:
    manifest = {"format": FORMAT, "artifacts": {name: asdict(e) for name, e in entries.items()}}
    _put(path, f"{json.dumps(manifest, indent=1)}\n".encode())


def read_entry(folder: Path, entry: Entry) -> bytes:
    """An artifact's file, checked against its hash."""
    try:
        content = (folder / entry.file).read_bytes()
    except FileNotFoundError:
        raise CacheError(folder, f"{entry.file} is missing") from None
    if hashlib.sha256(content).hexdigest() != entry.sha256:
        raise CacheError(folder, f"{entry.file} is damaged")
    return content


def write_entry(
    folder: Path, name: str, content: bytes, settings: dict[str, Any], inputs: dict[str, str]
) -> Entry:
    """Add a file to the folder. It is no part of the cache until the manifest lists it."""
    sha256 = hashlib.sha256(content).hexdigest()
    entry = Entry(f"{name}.{sha256[:12]}.npz", sha256, settings, inputs)
    _put(folder / entry.file, content)
    return entry


def pack(arrays: Arrays) -> bytes:
    buffer = io.BytesIO()
    np.savez_compressed(buffer, allow_pickle=False, **arrays)
    return buffer.getvalue()


def unpack(content: bytes) -> Arrays:
    with np.load(io.BytesIO(content)) as archive:
        return dict(archive)


def read_arrays(name: str) -> Arrays:
    """An artifact's arrays, read-only because everyone in the process shares them."""
    return dict(_arrays(cache_folder(), name))


def read_network(name: str) -> bytes:
    """The checked .npz file of one of the SHIPPED networks."""
    if name not in SHIPPED:
        raise ValueError(f"No network is called {name!r}. Choose from: {', '.join(SHIPPED)}.")
    return _content(cache_folder(), name)


def cached_networks() -> tuple[str, ...]:
    """The SHIPPED networks that the cache in use has. One built by release 0.1.0 has three."""
    entries = _manifest(cache_folder())
    return tuple(name for name in SHIPPED if name in REQUIRED or name in entries)


def page_files() -> list[Path]:
    """What the page reads as it starts: the manifest, the first digits, the REQUIRED networks."""
    files = [path for name in REQUIRED for path in network_files(name)]
    return [cache_folder() / MANIFEST, *files, _path("first-digits")]


def network_files(name: str) -> list[Path]:
    """A network and its curves."""
    return [_path(f"{name}{part}") for part in ("", "-steps", "-bounds")]


class Lazy[Value](Mapping[str, Value]):
    """A value for each cached network, read when it is first asked for. Listing reads none."""

    def __init__(self, load: Callable[[str], Value]) -> None:
        self._names, self._load = cached_networks(), cache(load)

    def __getitem__(self, name: str) -> Value:
        if name not in self:
            raise KeyError(name)
        return self._load(name)

    def __contains__(self, name: object) -> bool:
        return name in self._names

    def __iter__(self) -> Iterator[str]:
        return iter(self._names)

    def __len__(self) -> int:
        return len(self._names)


def _put(path: Path, content: bytes) -> None:
    if not (path.is_file() and path.read_bytes() == content):
        write_atomically(path, content)


def _path(name: str) -> Path:
    folder = cache_folder()
    _content(folder, name)  # A path is only handed out once its file has been checked.
    return folder / _manifest(folder)[name].file


@cache
def _manifest(folder: Path) -> dict[str, Entry]:
    return read_manifest(folder / MANIFEST)


@cache
def _content(folder: Path, name: str) -> bytes:
    entries = _manifest(folder)
    if name not in entries:
        raise CacheError(folder, f"the manifest does not list {name}")
    for source, sha256 in entries[name].inputs.items():
        if source not in entries or entries[source].sha256 != sha256:
            raise CacheError(folder, f"{name} was made from another version of {source}")
    return read_entry(folder, entries[name])


@cache
def _arrays(folder: Path, name: str) -> Arrays:
    arrays = unpack(_content(folder, name))
    for array in arrays.values():
        array.flags.writeable = False
    return arrays
