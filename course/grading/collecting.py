"""Finding a class's work among files, folders and zips. Nothing is unpacked to disk."""

import io
import os
import re
import unicodedata
import zlib
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from itertools import chain, islice
from pathlib import Path, PurePath, PureWindowsPath
from typing import IO, Any, NamedTuple
from zipfile import ZIP_DEFLATED, ZIP_STORED, BadZipFile, ZipFile, ZipInfo

from fooled.core.challenges import require

MOST_FILES = 20_000
MOST_UNPACKED = 2_000_000_000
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
ZIP_ERRORS = (BadZipFile, zlib.error, EOFError, OSError, ValueError, NotImplementedError)


class Submission(NamedTuple):
    """One file: the work that it holds, or else what kind of `problem` it has and the `reason`."""

    file: str
    work: Any = None
    problem: str = ""
    reason: str = ""
    # Its path within the zip or folder that was given, and that one's own path.
    within: str = ""
    root: PurePath = PurePath()

    @property
    def names(self) -> list[str]:
        """Those that may hold a student's id. A file that was given by itself has its folder's."""
        if self.within:
            return [*re.split(r"[/\\]", self.within), self.root.name]
        return [self.root.name, self.root.parent.name]


class OverLimitError(Exception):
    """A zip holds more than its allowance."""


@dataclass
class Allowance:
    """How many files and bytes a zip may still unpack to, the zips within it included."""

    files: int
    size: int
    outer: "Allowance | None" = None
    depth: int = 1

    def spend(self, files: int = 0, size: int = 0) -> None:
        self.files, self.size = self.files - files, self.size - size
        if min(self.files, self.size) < 0:
            raise OverLimitError(self)
        if self.outer:
            self.outer.spend(files, size)


@dataclass(frozen=True)
class Collector:
    """`read` turns a file's first `most_bytes + 1` bytes into work, or raises ValueError."""

    read: Callable[[bytes], Any]
    most_bytes: int

    def collect(self, paths: Iterable[str | os.PathLike[str]]) -> list[Submission]:
        """Every file under the paths. Raises ValueError if one is missing or they hold too many."""
        roots = [Path(path) for path in paths]
        for root in roots:
            require(root.exists(), f"There is no file or folder {root}.")
        found = list(islice(chain.from_iterable(map(self._under, roots)), MOST_FILES + 1))
        require(len(found) <= MOST_FILES, f"These are more than {MOST_FILES:,} files. Split them.")
        require(found, f"There are no files in {', '.join(map(str, roots))}.")
        # The name of the one zip or folder would only lengthen every row.
        shared = f"{roots[0].as_posix()}/" if len(roots) == 1 else ""
        return [one._replace(file=one.file.removeprefix(shared)) for one in found]

    def _under(self, root: Path) -> Iterator[Submission]:
        for one in self._on_disk(root):
            below = one.file.removeprefix(root.as_posix()) if root.parts else one.file
            yield one._replace(within=below.lstrip("/"), root=root.absolute())

    def _on_disk(self, path: Path, parents: tuple[Path, ...] = ()) -> Iterator[Submission]:
        name = path.as_posix()
        try:
            if path.is_dir():
                # A link can lead back to a folder that we are already in.
                if (folder := path.resolve()) not in parents:
                    for entry in sorted(path.iterdir()):
                        if not _is_litter(entry.name):
                            yield from self._on_disk(entry, (*parents, folder))
            elif parents and not path.is_file():
                yield Submission(name, None, "foreign", "It is not an ordinary file.")
            else:
                with path.open("rb") as file:
                    if _is_zip(name, content := file.read(self.most_bytes + 1)):
                        yield from self._in_zip(name, file, Allowance(MOST_FILES, MOST_UNPACKED))
                    else:
                        yield self._file(name, content)
        except OSError as error:
            yield Submission(name, None, "damaged", f"It cannot be read: {error.strerror}.")

    def _in_zip(self, name: str, file: IO[bytes], allowance: Allowance) -> list[Submission]:
        limit = f"{allowance.files:,} files or {allowance.size // 10**6:,} MB"
        found = []
        try:
            with ZipFile(file) as archive:
                # If the end is cut off, zipfile takes the last zip within for the whole.
                if min((member.header_offset for member in archive.infolist()), default=0):
                    raise BadZipFile
                members = [member for member in archive.infolist() if _is_work(member)]
                allowance.spend(files=len(members))
                for member in members:
                    found += self._member(f"{name}/{_name(member)}", archive, member, allowance)
        except OverLimitError as error:
            if error.args[0] is not allowance:
                raise
            reason = f"The zip unpacks to more than {limit}, so none of it was read."
            return [Submission(name, None, "too large", reason)]
        except ZIP_ERRORS:
            return [Submission(name, None, "damaged", "The zip is damaged or cut short.")]
        return found or [Submission(name, None, "foreign", "The zip holds no files.")]

    def _member(
        self, name: str, archive: ZipFile, member: ZipInfo, allowance: Allowance
    ) -> list[Submission]:
        if member.flag_bits & ENCRYPTED:
            return [Submission(name, None, "damaged", "It is locked with a password.")]
        # zipfile unpacks the other methods without limit, however little is asked of it.
        if member.compress_type not in (ZIP_STORED, ZIP_DEFLATED):
            return [
                Submission(name, None, "packed", "Its zip does not use Deflate. Unpack it first.")
            ]
        try:
            with archive.open(member) as file:
                content = file.read(self.most_bytes + 1)
                if is_zip := _is_zip(name, content):
                    content += file.read(MOST_INNER_ZIP)
        except ZIP_ERRORS:
            return [Submission(name, None, "damaged", "This part of the zip is damaged.")]
        allowance.spend(size=len(content))
        if not is_zip:
            return [self._file(name, content)]
        if len(content) > MOST_INNER_ZIP or allowance.depth >= MOST_DEPTH:
            reason = f"It is over {MOST_INNER_ZIP // 10**6} MB, or within {MOST_DEPTH} other zips."
            return [Submission(name, None, "too large", f"{reason} Unpack it first.")]
        inner = Allowance(MOST_INNER_FILES, MOST_INNER_UNPACKED, allowance, allowance.depth + 1)
        return self._in_zip(name, io.BytesIO(content), inner)

    def _file(self, name: str, content: bytes) -> Submission:
        if ARCHIVE.match(content):
            return Submission(name, None, "packed", "Only zips are opened. Unpack it first.")
        try:
            return Submission(name, self.read(content))
        except ValueError as error:
            return Submission(name, None, getattr(error, "status", "damaged"), str(error))


def _name(member: ZipInfo) -> str:
    """macOS and others write UTF-8 without saying so, and zipfile then reads it as cp437."""
    name = member.filename
    if not member.flag_bits & UTF8_NAME:
        with suppress(UnicodeError):
            name = name.encode("cp437").decode()
    return unicodedata.normalize("NFC", name)


def _is_zip(name: str, content: bytes) -> bool:
    path = PurePath(name)
    # Word files and many others are zips too, but hold no hand-ins.
    named = not path.suffix or ".zip" in path.name.lower()
    return named and content.startswith(ZIP_STARTS)


def _is_work(member: ZipInfo) -> bool:
    # Some tools part folders with backslashes; a Windows path takes both kinds.
    parts = PureWindowsPath(member.filename).parts
    return not (member.filename.endswith(("/", "\\")) or any(map(_is_litter, parts)))


def _is_litter(name: str) -> bool:
    """What operating systems and tools leave beside people's files."""
    return name.lower() in LITTER or name.startswith("._")
