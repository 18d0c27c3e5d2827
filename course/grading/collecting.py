"""Finding a class's work among files, folders and zips. Nothing is unpacked to disk."""

import io
import os
import re
import unicodedata
import zipfile
import zlib
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import islice
from pathlib import Path, PurePath, PureWindowsPath
from typing import IO, Any

from fooled.core.challenges import require

MOST_FILES = 20_000
MOST_UNPACKED = 1_000_000_000
# A zip inside a zip is most likely one student's, and must not use up the whole class's limit.
MOST_INNER_FILES = 2_000
MOST_INNER_UNPACKED = 100_000_000
MOST_INNER_ZIP = 25_000_000
MOST_DEPTH = 4

LITTER = ("__macosx", ".ds_store", "thumbs.db", "desktop.ini", ".ipynb_checkpoints", ".git")
ZIP_STARTS = (b"PK\x03\x04", b"PK\x05\x06")
# How gzip, bzip2, xz, Zstandard, 7z, RAR and tar files begin.
ARCHIVE = re.compile(rb"(?s)\x1f\x8b|BZh\d|\xfd7zXZ|\(\xb5/\xfd|7z\xbc\xaf|Rar!|.{257}ustar *\x00")
ENCRYPTED, UTF8_NAME = 0x1, 0x800
# What zipfile raises on damaged input.
ZIP_ERRORS = (zipfile.BadZipFile, zlib.error, EOFError, OSError, ValueError, NotImplementedError)


@dataclass(frozen=True)
class Submission:
    """One file: the work that it holds, or else what kind of `problem` it has and the `reason`."""

    file: str
    work: Any = None
    problem: str = ""
    reason: str = ""


@dataclass(frozen=True)
class Reader:
    """`read(file, content)` is given at most `most_bytes + 1` bytes."""

    read: Callable[[str, bytes], Submission]
    most_bytes: int

    def __call__(self, file: str, content: bytes) -> Submission:
        if ARCHIVE.match(content):
            return Submission(file, None, "packed", "Only zips are opened. Unpack it first.")
        return self.read(file, content)


class OverLimitError(Exception):
    """A zip holds more than its allowance."""


@dataclass
class Allowance:
    """How many files and bytes a zip may still unpack to."""

    files: int
    size: int

    def __post_init__(self) -> None:
        self.limit = f"{self.files:,} files or {self.size // 10**6:,} MB"

    def spend(self, files: int = 0, size: int = 0) -> None:
        self.files, self.size = self.files - files, self.size - size
        if min(self.files, self.size) < 0:
            raise OverLimitError(self)


def collect(paths: Iterable[str | os.PathLike[str]], reader: Reader) -> list[Submission]:
    """Every file under the paths. Raises ValueError if a path is missing or they hold too many."""
    roots = [Path(path) for path in paths]
    for root in roots:
        require(root.exists(), f"There is no file or folder {root}.")
    found = (submission for root in roots for submission in _from_disk(root, reader))
    submissions = list(islice(found, MOST_FILES + 1))
    if len(submissions) > MOST_FILES:
        raise ValueError(f"These are more than {MOST_FILES:,} files. Grade them in parts.")
    require(submissions, f"There are no files in {', '.join(map(str, roots))}.")
    # The name of the one zip or folder would only lengthen every row.
    shared = f"{roots[0].as_posix()}/" if len(roots) == 1 else ""
    return [replace(one, file=one.file.removeprefix(shared)) for one in submissions]


def _from_disk(path: Path, reader: Reader, parents: tuple[Path, ...] = ()) -> Iterator[Submission]:
    name = path.as_posix()
    try:
        if path.is_dir():
            # A link can lead back to a folder that we are already in.
            if (folder := path.resolve()) not in parents:
                for entry in sorted(path.iterdir()):
                    if not _is_litter(entry.name):
                        yield from _from_disk(entry, reader, (*parents, folder))
        elif parents and not path.is_file():
            yield Submission(name, None, "foreign", "It is not an ordinary file.")
        else:
            with path.open("rb") as file:
                content = file.read(reader.most_bytes + 1)
                if _is_zip(path, content):
                    yield from _from_zip(name, file, reader, [Allowance(MOST_FILES, MOST_UNPACKED)])
                else:
                    yield reader(name, content)
    except OSError as error:
        yield Submission(name, None, "damaged", f"It cannot be read: {error.strerror}.")


def _from_zip(
    name: str, file: IO[bytes], reader: Reader, allowances: list[Allowance]
) -> list[Submission]:
    """`allowances` has one for this zip, after those of the zips around it."""
    try:
        with zipfile.ZipFile(file) as archive:
            members = [member for member in archive.infolist() if _is_work(member)]
            for allowance in reversed(allowances):
                allowance.spend(files=len(members))
            found = []
            for member in members:
                found += _from_member(
                    f"{name}/{_name(member)}", archive, member, reader, allowances
                )
    except OverLimitError as error:
        if error.args[0] is not allowances[-1]:
            raise
        reason = f"The zip unpacks to more than {allowances[-1].limit}, so none of it was read."
        return [Submission(name, None, "too large", reason)]
    except ZIP_ERRORS:
        return [Submission(name, None, "damaged", "The zip is damaged or cut short.")]
    return found or [Submission(name, None, "foreign", "The zip holds no files.")]


def _from_member(
    name: str,
    archive: zipfile.ZipFile,
    member: zipfile.ZipInfo,
    reader: Reader,
    allowances: list[Allowance],
) -> list[Submission]:
    if member.flag_bits & ENCRYPTED:
        return [Submission(name, None, "damaged", "It is locked with a password.")]
    # zipfile unpacks the other methods without limit, however little is asked of it.
    if member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
        reason = "It is not packed with Deflate, zip's usual method. Unpack it first."
        return [Submission(name, None, "packed", reason)]
    try:
        with archive.open(member) as file:
            content = file.read(reader.most_bytes + 1)
            if is_zip := _is_zip(PurePath(member.filename), content):
                content += file.read(max(0, MOST_INNER_ZIP + 1 - len(content)))
    except ZIP_ERRORS:
        return [Submission(name, None, "damaged", "This part of the zip is damaged.")]
    for allowance in reversed(allowances):
        allowance.spend(size=len(content))
    if not is_zip:
        return [reader(name, content)]
    if len(content) > MOST_INNER_ZIP or len(allowances) >= MOST_DEPTH:
        reason = (
            f"A zip in a zip is opened up to {MOST_INNER_ZIP // 10**6} MB and {MOST_DEPTH} deep. "
            "Unpack it first."
        )
        return [Submission(name, None, "too large", reason)]
    inner = Allowance(MOST_INNER_FILES, MOST_INNER_UNPACKED)
    return _from_zip(name, io.BytesIO(content), reader, [*allowances, inner])


def _name(member: zipfile.ZipInfo) -> str:
    """macOS and others write UTF-8 without saying so, and zipfile then reads it as cp437."""
    name = member.filename
    if not member.flag_bits & UTF8_NAME:
        with suppress(UnicodeError):
            name = name.encode("cp437").decode()
    return unicodedata.normalize("NFC", name)


def _is_zip(path: PurePath, content: bytes) -> bool:
    # Word files and many others are zips too, but hold no hand-ins.
    named = not path.suffix or ".zip" in path.name.lower()
    return named and content.startswith(ZIP_STARTS)


def _is_work(member: zipfile.ZipInfo) -> bool:
    # Some tools part folders with backslashes; a Windows path takes both kinds.
    parts = PureWindowsPath(member.filename).parts
    return not (member.filename.endswith(("/", "\\")) or any(map(_is_litter, parts)))


def _is_litter(name: str) -> bool:
    """What operating systems and tools leave beside people's files."""
    return name.lower() in LITTER or name.startswith("._")
