"""Picture files: Pillow decodes them, and `fooled.core.pictures` finds the digit."""

import io
import os
import warnings
from pathlib import Path

import numpy as np
from PIL import Image, ImageOps, UnidentifiedImageError

from fooled.core.network import Floats
from fooled.core.pictures import MOST_PICTURE_BYTES, MOST_PICTURE_PIXELS, WORKING_SIDE, FoundDigit
from fooled.readers.files import write_atomically
from fooled.readers.png import DAMAGED, MARK, digit_in, png_bytes, refuse_heic

# Naming them keeps out the rest, such as EPS, for which Pillow would start Ghostscript.
FORMATS = ("PNG", "JPEG", "WEBP", "AVIF", "GIF", "BMP", "TIFF", "PPM")
TOO_LARGE = (
    f"The picture is too large: the limits are {MOST_PICTURE_BYTES // 10**6} MB "
    f"and {MOST_PICTURE_PIXELS // 10**6} megapixels."
)


def load_picture(path: str | os.PathLike[str]) -> Floats:
    """The digit in a picture file, in MNIST's form."""
    return open_picture(path).digit


def open_picture(path: str | os.PathLike[str]) -> FoundDigit:
    """The digit in a picture file, and whether it had to be fitted."""
    if not Path(path).is_file():
        raise ValueError(f"There is no file {str(path)!r}.")
    if Path(path).stat().st_size > MOST_PICTURE_BYTES:
        raise ValueError(TOO_LARGE)
    return decode_picture(Path(path).read_bytes())


def read_picture(content: bytes) -> Floats:
    """`load_picture` for a file's bytes."""
    return decode_picture(content).digit


def decode_picture(content: bytes) -> FoundDigit:
    """`open_picture` for a file's bytes."""
    if len(content) > MOST_PICTURE_BYTES:
        raise ValueError(TOO_LARGE)
    refuse_heic(content)
    try:
        # Pillow warns of odd metadata, and of sizes that are within our limit.
        with warnings.catch_warnings(action="ignore"):
            picture = Image.open(io.BytesIO(content), formats=FORMATS)
            pixels = _decoded(picture)
    except Image.DecompressionBombError:
        raise ValueError(TOO_LARGE) from None
    except UnidentifiedImageError:
        kinds = ", ".join(FORMATS)
        raise ValueError(f"The file is damaged, or is not a picture ({kinds}).") from None
    except Exception as error:  # decoders fail on damaged input with errors of every type
        raise ValueError(DAMAGED) from error
    return digit_in(pixels, marked=MARK in picture.info)


def save_picture(levels: np.ndarray, path: str | os.PathLike[str]) -> None:
    """Write uint8 grey levels as a PNG, which `load_picture` reads back exactly."""
    write_atomically(path, png_bytes(levels))


def _decoded(picture: Image.Image) -> np.ndarray:
    if picture.width * picture.height > MOST_PICTURE_PIXELS:
        raise Image.DecompressionBombError
    picture.draft(None, (WORKING_SIDE, WORKING_SIDE))  # a JPEG can be decoded small
    ImageOps.exif_transpose(picture, in_place=True)
    deep = picture.mode.startswith(("I", "F"))  # converting these to 8 bits would clip them
    mode = "F" if deep else "RGBA" if picture.has_transparency_data else "RGB"
    if picture.mode != mode:
        picture = picture.convert(mode)
    picture.thumbnail((WORKING_SIDE, WORKING_SIDE), Image.Resampling.BOX)
    pixels = np.asarray(picture)
    if deep:  # such files also hold 0 to 1, 0 to 255, or a scanner's 12 bits
        white = next((top for top in (1, 255, 4095) if pixels.max() <= top), 65535)
        return np.clip(np.nan_to_num(pixels) / white, 0, 1)
    return pixels
