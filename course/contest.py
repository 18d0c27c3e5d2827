"""A defence contest's entries: networks by name, in files, in folders and in downloaded zips."""

import hashlib
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path, PurePath
from tempfile import TemporaryDirectory
from typing import Any, NamedTuple

from fooled.artifacts import load_network
from fooled.artifacts.cache import SHIPPED, cached_networks
from fooled.core.network import Network
from fooled.course.gradebooks import Roster, Student
from fooled.course.gradebooks.matching import Matching
from fooled.course.grading.collecting import Collector, Submission
from fooled.readers.networks.limits import MOST_BYTES

# Some of these cannot be read, but whoever handed one in should be told so.
SUFFIXES = {".npz", ".safetensors", ".onnx", ".pt", ".pth", ".ckpt", ".bin", ".tar", ".pkl"}
SUFFIXES |= {".pt2", ".h5", ".keras", ".zip", ".gz", ".tgz", ".7z", ".rar"}
OTHER_FILE = "not named like a network"


class Matches(NamedTuple):
    """Whose each file is, which files a better one of the same student's replaces, and remarks."""

    owners: dict[str, Student]
    replaced: set[str]
    remarks: list[str]


def collect_entries(sources: Sequence[str], data: Path | None = None) -> list[Submission]:
    """An entry's `work` is its content if it was in a zip. Otherwise its `file` says where it is.

    The file `data` holds the digits, and is no entry.
    """
    found = (one for source in sources for one in _under(source, data))
    return list({one.file: one for one in found}.values())


@contextmanager
def unpacked(entry: Submission) -> Iterator[str]:
    """What to give `load_network`. A file on disk is read in place, as it may have a companion."""
    if entry.problem:
        raise ValueError(entry.reason)
    if entry.work is None:
        yield entry.file
        return
    with TemporaryDirectory() as folder:
        # Students choose their files' names, so none of them becomes a path here.
        (path := Path(folder, "entry")).write_bytes(entry.work)
        yield str(path)


def match_entries(
    entries: Sequence[Submission], roster: Roster, merits: Mapping[str, Any]
) -> Matches:
    """`merits` has the files that were evaluated. A shipped network is there for comparison."""
    entries = [one for one in entries if one.file not in SHIPPED]
    by_row = {row: merits[one.file] for row, one in enumerate(entries) if one.file in merits}
    matching = Matching(entries, roster, by_row)
    owners = matching.owners.items()
    replaced = {entries[row].file for row, one in owners if matching.best.get(one.id, row) != row}
    return Matches({entries[row].file: one for row, one in owners}, replaced, [*matching.remarks()])


def same_weights(networks: Mapping[str, Network]) -> list[list[str]]:
    """Groups of networks that are copies of each other, or of a shipped one."""
    groups = defaultdict(list)
    shipped = {name: load_network(name) for name in cached_networks()}
    for name, network in {**networks, **shipped}.items():
        weights = b"".join(array.tobytes() for array in network.parameters)
        groups[hashlib.sha256(weights).digest()].append(name)
    return [names for names in groups.values() if len(names) > 1]


def _under(source: str, data: Path | None) -> Iterator[Submission]:
    root = Path(source)
    if source in SHIPPED:
        yield Submission(source)
    elif root.is_dir():
        for path in sorted(root.rglob("*")):
            within = path.relative_to(root)
            hidden = any(part.startswith(".") for part in within.parts)
            companion = path.suffix == ".data"  # an ONNX file's weights
            if path.is_file() and not (hidden or companion or (data and path.samefile(data))):
                entry = Submission(str(path), within=within.as_posix(), root=root.absolute())
                yield from map(_if_named_like_a_network, _opened(entry))
    elif root.suffix.lower() == ".zip":
        yield from map(_if_named_like_a_network, _opened(Submission(source, root=root.absolute())))
    else:
        yield Submission(source, root=root.absolute())


def _opened(entry: Submission) -> Iterator[Submission]:
    """The files in it if it is a zip, or else itself."""
    if PurePath(entry.file).suffix.lower() != ".zip":
        yield entry
        return
    for one in Collector(bytes, MOST_BYTES).collect([entry.file]):
        file, within = (
            "/".join(filter(None, [path, one.within])) for path in (entry.file, entry.within)
        )
        yield one._replace(file=file, within=within, root=entry.root)


def _if_named_like_a_network(entry: Submission) -> Submission:
    named = PurePath(entry.file).suffix.lower() in SUFFIXES
    return entry if named else entry._replace(work=None, problem=OTHER_FILE)
