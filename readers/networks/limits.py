"""What a network file may hold, and what a reader says about one that is damaged."""

import io
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

# Room for 784-4096-4096-10 in a checkpoint with Adam's state, twice over.
MOST_BYTES = 512_000_000
# Room for 784-1024-1024-10 in float64. A server reads uploads from a whole class.
MOST_UPLOAD_BYTES = 16_000_000
MOST_UPLOAD_UNITS = 4096
MOST_WIDTH = 65_536
MOST_LAYERS = 500
MOST_ARRAYS = 20 * MOST_LAYERS
SUPPORTED = "Fooled reads linear layers with ReLU between them."


def check_size(size: int, limit: int = MOST_BYTES) -> None:
    if size > limit:
        raise Refusal(f"The file is too large: the limit is {limit // 10**6} MB, unpacked.")


def check_width(width: int) -> None:
    if width > MOST_WIDTH:
        raise Refusal(f"The network is {width:,} values wide, and the limit is {MOST_WIDTH:,}.")


def open_archive(content: bytes | Path, limit: int = MOST_BYTES) -> zipfile.ZipFile:
    """A zip file that is known to unpack to at most `limit` bytes."""
    archive = zipfile.ZipFile(content if isinstance(content, Path) else io.BytesIO(content))
    members = archive.infolist()
    if len(members) > MOST_ARRAYS:
        raise Refusal(f"The file holds more than {MOST_ARRAYS:,} arrays.")
    # Only for these two does zipfile stop unpacking at the size that a member declares.
    if any(m.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED) for m in members):
        raise Refusal("The file is compressed in a way that NumPy and PyTorch never use.")
    check_size(sum(member.file_size for member in members), limit)
    return archive


class Refusal(ValueError):
    """A file that was understood, and cannot be used. Any other failure means damage."""


@contextmanager
def reporting_damage(kind: str) -> Iterator[None]:
    """Parsers fail on damaged input with errors of every type: give them all one message."""
    try:
        yield
    except (Refusal, ImportError):
        raise
    except Exception as error:
        raise Refusal(f"The file is damaged, or is not {kind}.") from error
