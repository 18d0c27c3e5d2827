"""The whole of MNIST, by LeCun, Cortes and Burges: downloaded once, or read from a folder."""

import gzip
import hashlib
import http.client
import io
import os
import urllib.request
import zlib
from pathlib import Path

import numpy as np
from platformdirs import user_cache_path

from fooled.core.network import Integers
from fooled.readers.files import write_atomically

MIRROR = "https://ossci-datasets.s3.amazonaws.com/mnist/"
# Of the unpacked files: copies of MNIST differ in how they were compressed.
SHA256 = {
    "train-images-idx3-ubyte": "ba891046e6505d7aadcbbe25680a0738ad16aec93bde7f9b65e87a2fc25776db",
    "train-labels-idx1-ubyte": "65a50cbbf4e906d70832878ad85ccda5333a97f0f4c3dd2ef09a8a9eef7101c5",
    "t10k-images-idx3-ubyte": "0fa7898d509279e482958e8ce81c8e77db3f2f8254e26661ceb7762c4d494ce7",
    "t10k-labels-idx1-ubyte": "ff7bcfd416de33731a308c3f266cc351222c34898ecbeaf847f06e48f7ec33f2",
}
FILES = {
    split: (f"{prefix}-images-idx3-ubyte", f"{prefix}-labels-idx1-ubyte")
    for split, prefix in [("train", "train"), ("test", "t10k")]
}
MOST_BYTES = 50_000_000  # The largest file has 47 MB.


def read_mnist(
    split: str, folder: str | os.PathLike[str] | None = None
) -> tuple[Integers, Integers]:
    """Rows of 784 grey levels, and labels, for "train" or "test". Downloads without a folder."""
    images, labels = (
        _downloaded(name) if folder is None else _found(name, Path(folder).expanduser())
        for name in FILES[split]
    )
    return (
        np.frombuffer(images, np.uint8, offset=16).reshape(-1, 784),
        np.frombuffer(labels, np.uint8, offset=8),
    )


def _found(name: str, folder: Path) -> bytes:
    """Packed or not, under its published name or Kaggle's, or where torchvision puts it."""
    for place in (folder, folder / "raw", folder / "MNIST" / "raw"):
        for spelling in (f"{name}.gz", name, name.replace("-idx", ".idx")):
            if (path := place / spelling).is_file():
                return _checked(name, path.read_bytes(), path)
    raise ValueError(f"{folder} has no {name} or {name}.gz, one of MNIST's four files.")


def _downloaded(name: str) -> bytes:
    kept = user_cache_path("fooled") / "mnist" / f"{name}.gz"
    try:
        return _checked(name, kept.read_bytes(), kept)
    except (FileNotFoundError, ValueError):
        url = f"{MIRROR}{name}.gz"
    try:
        with urllib.request.urlopen(url, timeout=30) as response:
            packed = response.read(MOST_BYTES)
    except (OSError, http.client.HTTPException) as error:
        raise OSError(
            f"Could not download {url} ({error}). "
            "If you have MNIST's four files, name their folder with --mnist DIR."
        ) from error
    content = _checked(name, packed, url)
    write_atomically(kept, packed)
    return content


def _checked(name: str, content: bytes, source: object) -> bytes:
    try:
        # Browsers unpack a download and keep its name, so the first bytes decide.
        if content.startswith(b"\x1f\x8b"):
            content = gzip.GzipFile(fileobj=io.BytesIO(content)).read(MOST_BYTES)
    except (OSError, EOFError, zlib.error) as error:
        raise ValueError(f"{source} is damaged: {error}") from error
    if hashlib.sha256(content).hexdigest() != SHA256[name]:
        raise ValueError(f"{source} is not MNIST's {name}: its checksum differs.")
    return content
