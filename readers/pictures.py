"""Picture files: Pillow decodes them, and `fooled.core.pictures` finds the digit."""

import io
import os
import warnings
from pathlib import Path

import numpy as np
from PIL import Image, ImageOps, UnidentifiedImageError

from fooled.core.network import Floats
from fooled.core.pictures import MOST_PICTURE_BYTES, MOST_PICTURE_PIXELS, WORKING_SIDE, to_mnist
from fooled.readers.files import write_atomically

# Naming them keeps out the rest, such as EPS, for which Pillow would start Ghostscript.
FORMATS = ("PNG", "JPEG", "WEBP", "AVIF", "GIF", "BMP", "TIFF", "PPM")
TOO_LARGE = (
    f"The picture is too large: the limits are {MOST_PICTURE_BYTES // 10**6} MB "
    f"and {MOST_PICTURE_PIXELS // 10**6} megapixels."
)


def load_picture(path: str | os.PathLike[str]) -> Floats:
    """The digit in a picture file, in MNIST's form."""
    if not Path(path).is_file():
        raise ValueError(f"There is no file {str(path)!r}.")
    if Path(path).stat().st_size > MOST_PICTURE_BYTES:
        raise ValueError(TOO_LARGE)
    return read_picture(Path(path).read_bytes())


def read_picture(content: bytes) -> Floats:
    if len(content) > MOST_PICTURE_BYTES:
        raise ValueError(TOO_LARGE)
    try:
        # Pillow warns of odd metadata, and of sizes that are within our limit.
        with warnings.catch_warnings(action="ignore"):
            pixels = _decoded(content)
    except Image.DecompressionBombError:
        raise ValueError(TOO_LARGE) from None
    except UnidentifiedImageError:
        if content[4:10] == b"ftyphe":
            raise ValueError("HEIC photos cannot be read. Export this one as JPEG.") from None
        kinds = ", ".join(FORMATS)
        raise ValueError(f"The file is damaged, or is not a picture ({kinds}).") from None
    except Exception as error:  # decoders fail on damaged input with errors of every type
        raise ValueError("The picture's file is damaged or cut short.") from error
    return to_mnist(pixels)


def save_picture(levels: np.ndarray, path: str | os.PathLike[str]) -> None:
    """Write uint8 grey levels as a PNG, which keeps every one of them."""
    buffer = io.BytesIO()
    Image.fromarray(levels).save(buffer, "PNG")
    write_atomically(path, buffer.getvalue())


def _decoded(content: bytes) -> np.ndarray:
    picture: Image.Image = Image.open(io.BytesIO(content), formats=FORMATS)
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
