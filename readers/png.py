"""Small PNG files without Pillow, so that the page can save an attack and read it back exactly."""

import io
import struct
import zlib

import numpy as np
import png

from fooled.core.pictures import MNIST_SHAPE, WORKING_SIDE, FoundDigit, as_pixels, find_digit

# The keyword of a text chunk, in every PNG that Fooled saves.
MARK = "Fooled"
DAMAGED = "The picture's file is damaged or cut short."
MOST_PIXELS = WORKING_SIDE**2  # decoding in Python is slow
MOST_BYTES = 10 * MOST_PIXELS  # a pixel has at most eight


def png_bytes(levels: np.ndarray) -> bytes:
    """A PNG of uint8 levels, marked so that Fooled takes it as it is and fits nothing."""
    if levels.shape == (np.prod(MNIST_SHAPE),):
        levels = levels.reshape(MNIST_SHAPE)
    if levels.dtype != np.uint8 or levels.ndim < 2 or levels.shape[2:] not in [(), (3,)]:
        raise ValueError("A picture to save is uint8, with shape (h, w) or (h, w, 3).")
    height, width = levels.shape[:2]
    plain, marked = io.BytesIO(), io.BytesIO()
    writer = png.Writer(width, height, greyscale=levels.ndim == 2)
    writer.write(plain, levels.reshape(height, -1).tolist())
    header, *rest = png.Reader(bytes=plain.getvalue()).chunks()
    png.write_chunks(marked, [header, (b"tEXt", f"{MARK}\0exact pixels".encode()), *rest])
    return marked.getvalue()


def is_small_png(content: bytes) -> bool:
    """Whether the file is one for `read_png`."""
    if not (content.startswith(png.signature) and 24 <= len(content) <= MOST_BYTES):
        return False
    width, height = struct.unpack(">II", content[16:24])
    return width * height <= MOST_PIXELS


def read_png(content: bytes) -> FoundDigit:
    """The digit in a small PNG file of any colour type, and whether it had to be fitted."""
    if not is_small_png(content):
        raise ValueError(f"The file is not a PNG of at most {MOST_PIXELS:,} pixels.")
    try:
        chunks = list(png.Reader(bytes=content).chunks())
        packed = b"".join(data for kind, data in chunks if kind == b"IDAT")
        if len(zlib.decompressobj().decompress(packed, MOST_BYTES)) == MOST_BYTES:
            raise ValueError("It holds more pixels than it declares.")
        width, height, rows, about = png.Reader(bytes=content).asRGBA()
        pixels = np.array(list(rows)).reshape(height, width, 4) / (2 ** about["bitdepth"] - 1)
    except Exception as error:  # decoders fail on damaged input with errors of every type
        raise ValueError(DAMAGED) from error
    keywords = [data.partition(b"\0")[0] for kind, data in chunks if kind == b"tEXt"]
    return digit_in(pixels, marked=MARK.encode() in keywords)


def digit_in(pixels: np.ndarray, *, marked: bool) -> FoundDigit:
    """`find_digit` for a decoded file, unless it is a grey digit that Fooled saved."""
    grey, *others = np.moveaxis(np.atleast_3d(pixels), 2, 0)[:3]
    if marked and grey.shape == MNIST_SHAPE and all((other == grey).all() for other in others):
        return FoundDigit(
            as_pixels(grey if grey.dtype == np.uint8 else (255 * grey).round()), False
        )
    return find_digit(pixels)


def refuse_heic(content: bytes) -> None:
    """An iPhone's photo is sound, but neither Pillow nor most browsers can decode it."""
    if content[4:8] == b"ftyp" and any(brand in content[8:40] for brand in (b"hei", b"hev")):
        raise ValueError("HEIC photos cannot be read. Export this one as JPEG.")
