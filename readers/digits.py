"""Digits that users bring, such as a contest's secret test set."""

import math
from pathlib import Path

import numpy as np

from fooled.core.inputs import ROUNDING
from fooled.core.network import Integers
from fooled.core.pictures import MNIST_SHAPE
from fooled.readers.networks.npz import npz_arrays

MOST_BYTES = 2_000_000_000
MOST_CLASSES = 100_000
NAMES = ("images", "labels"), ("x_test", "y_test")  # the second as in Keras's mnist.npz


def load_own_digits(path: Path) -> tuple[np.ndarray, Integers]:
    """Images and their labels. Bytes stay bytes, at a quarter of the memory.

    Images of MNIST's size become rows. Others keep their shape, which a module may need to know.
    """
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
    if not labels.size or images.shape[:1] != labels.shape or images.ndim < 2 or not images.size:
        raise ValueError(f"{len(labels)} labels need as many images, not shape {images.shape}.")
    if labels.dtype.kind not in "iuf" or not np.isin(labels, range(MOST_CLASSES)).all():
        raise ValueError(f"Labels must be whole numbers from 0 to {MOST_CLASSES - 1:,}.")
    if images.dtype.kind == "f" and images.min() >= -ROUNDING and images.max() <= 1 + ROUNDING:
        images.clip(0, 1, out=images)
    elif images.dtype != np.uint8 or images.max() <= 1:
        raise ValueError("Pixels must be floats from 0 to 1, or uint8 from 0 to 255.")
    is_mnist = images[0].size == math.prod(MNIST_SHAPE)
    return images.reshape(len(images), -1) if is_mnist else images, labels.astype(int)
