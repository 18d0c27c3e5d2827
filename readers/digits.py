"""Digits that users bring, such as a contest's secret test set."""

from pathlib import Path

import numpy as np

from fooled.core.inputs import ROUNDING
from fooled.core.network import Integers
from fooled.readers.networks.npz import npz_arrays

MOST_BYTES = 2_000_000_000
NAMES = ("images", "labels"), ("x_test", "y_test")  # the second as in Keras's mnist.npz


def load_own_digits(path: Path) -> tuple[np.ndarray, Integers]:
    """Rows of 784 pixels and their labels. Bytes stay bytes, at a quarter of the memory."""
    try:
        return _digits(npz_arrays(path, MOST_BYTES)[0])
    except ValueError as error:
        raise ValueError(f"{path}: {error}") from error


def _digits(arrays: dict[str, np.ndarray]) -> tuple[np.ndarray, Integers]:
    names = next((pair for pair in NAMES if set(pair) <= arrays.keys()), None)
    if names is None:
        raise ValueError("Save the digits with: np.savez(path, images=images, labels=labels)")
    images, labels = (arrays[name] for name in names)
    labels = labels.ravel()
    if not labels.size or images.shape[:1] != labels.shape or images.size != 784 * len(labels):
        raise ValueError(f"{len(labels)} labels need as many 28x28 images, not {images.shape}.")
    if labels.dtype.kind not in "iuf" or not np.isin(labels, range(10)).all():
        raise ValueError("Labels must be whole numbers from 0 to 9.")
    if images.dtype.kind == "f" and images.min() >= -ROUNDING and images.max() <= 1 + ROUNDING:
        images.clip(0, 1, out=images)
    elif images.dtype != np.uint8 or images.max() <= 1:
        raise ValueError("Pixels must be floats from 0 to 1, or uint8 from 0 to 255.")
    return images.reshape(-1, 784), labels.astype(int)
