"""What a network file may hold, and what a reader says about one that is damaged."""

import io
import math
import zipfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from fooled.core.layers import Layer, Sliding
from fooled.core.network import Network

# Room for 784-4096-4096-10 in a checkpoint with Adam's state, twice over.
MOST_BYTES = 512_000_000
MOST_WEIGHTS = MOST_BYTES // 4
MOST_MULTIPLY_ADDS = 2_000_000_000
MOST_WIDTH = 2_000_000
MOST_LAYERS = 1000
MOST_ARRAYS = 10_000
# A server reads uploads from a whole class. These leave room for 784-4096-10, and for the
# convolutional network of PyTorch's MNIST example.
MOST_UPLOAD_BYTES = 17_000_000
MOST_UPLOAD_WEIGHTS = 4_000_000
MOST_UPLOAD_MULTIPLY_ADDS = 15_000_000
MOST_UPLOAD_VALUES = 500_000


def check_size(size: int, limit: int = MOST_BYTES) -> None:
    if size > limit:
        raise Refusal(f"The file is too large: the limit is {limit // 10**6} MB, unpacked.")


def check_width(width: int) -> None:
    if width > MOST_WIDTH:
        raise Refusal(f"The network is {width:,} values wide, and the limit is {MOST_WIDTH:,}.")


def check_layers(layers: Sequence[Layer]) -> None:
    """From their shapes alone: a few bytes can ask for any amount of padding."""
    if len(layers) > MOST_LAYERS:
        raise Refusal(f"The network has more than {MOST_LAYERS:,} layers.")
    for layer in layers:
        check_width(_values(layer))
    if (work := sum(layer.multiply_adds for layer in layers)) > MOST_MULTIPLY_ADDS:
        raise Refusal(
            f"The network takes {work:,} multiply-adds for an image, "
            f"and the limit is {MOST_MULTIPLY_ADDS:,}."
        )


def _values(layer: Layer) -> int:
    """The most that it holds for one image. Windows overlap, so they hold more than the image."""
    windows = 0
    if isinstance(layer, Sliding) and layer.input_shape:
        windows = math.prod([layer.input_shape[0], *layer.window, *layer.positions])
    return max(layer.inputs, layer.outputs, windows)


def check_upload(network: Network) -> None:
    values = sum(map(_values, network.sequence))
    for what, found, limit in (
        ("weights", sum(array.size for array in network.parameters), MOST_UPLOAD_WEIGHTS),
        ("multiply-adds for an image", network.multiply_adds, MOST_UPLOAD_MULTIPLY_ADDS),
        ("values in its layers", values, MOST_UPLOAD_VALUES),
    ):
        if found > limit:
            raise Refusal(
                f"This network is too large for the page: it has {found:,} {what}, and the limit "
                f"is {limit:,}. The command fooled evaluate takes larger ones."
            )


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


class Unsupported(Refusal):
    """A computation that Fooled's layers cannot express. `reason` names the step, as a clause."""

    def __init__(self, step: str, why: str = "is not one of Fooled's layers") -> None:
        self.step, self.reason = step, f"{step} {why}"
        super().__init__(
            f"The network cannot be read as layers: {self.reason}. PyTorch can run any network: "
            "give load_network the module, or give its state dict with --model net.py:Net."
        )


@contextmanager
def reporting_damage(kind: str) -> Iterator[None]:
    """Parsers fail on damaged input with errors of every type: give them all one message."""
    try:
        yield
    except (Refusal, ImportError):
        raise
    except Exception as error:
        raise Refusal(f"The file is damaged, or is not {kind}.") from error
