"""Writing files so that an interruption never leaves half of one."""

import os
import secrets
import zlib
from contextlib import suppress
from pathlib import Path

PARTIAL = ".partial"


def write_atomically(path: str | os.PathLike[str], content: bytes) -> None:
    """Put `content` at `path` whole, or leave what was there. Makes missing parent folders."""
    path = Path(path)
    path.parent.mkdir(parents=True, exist_ok=True)
    # Beside the target, because a rename is only atomic within one file system.
    prefix = f".{zlib.crc32(os.fsencode(path.name)):08x}"
    temporary = path.with_name(f"{prefix}.{secrets.token_hex(8)}{PARTIAL}")
    try:
        with temporary.open("xb") as file:
            file.write(content)
            file.flush()
            os.fsync(file.fileno())
        temporary.replace(path)
    except FileNotFoundError:
        if not path.exists():  # or else another writer finished first, and cleared ours away
            raise
    finally:
        temporary.unlink(missing_ok=True)
    for leftover in path.parent.glob(f"{prefix}.*{PARTIAL}"):  # of writes that were killed
        with suppress(OSError):
            leftover.unlink()


def can_write_in(folder: Path) -> bool:
    """Whether files can be put there, making it first if need be."""
    nearest = next(place for place in (folder, *folder.absolute().parents) if place.exists())
    return nearest.is_dir() and os.access(nearest, os.W_OK | os.X_OK)
