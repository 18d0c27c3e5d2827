"""Checks of what callers pass in. Everything behind them may trust its arguments."""

import math
import warnings
from collections.abc import Iterator
from numbers import Integral, Real

import numpy as np
from numpy.typing import ArrayLike

from fooled.core.network import Floats, Integers, Network, Shape

# How far rounding may carry a pixel out of [0, 1], as when a normalisation is undone.
ROUNDING = 1e-5
SCALING = "Divide 8-bit images by 255, and do not normalise them."


def check_digits(network: Network, images: ArrayLike, labels: ArrayLike) -> tuple[Floats, Integers]:
    """The images as float32 rows of pixels, and one label for each."""
    pixels = check_images(network, images)
    return pixels, check_classes(network, labels, len(pixels))


def check_images(network: Network, images: ArrayLike, hint: str = SCALING) -> Floats:
    """A batch of images, or a single one, as float32 rows. Copies only where it must."""
    return check_pixels(images, check_network(network).shape[0], hint)


def check_pixels(images: ArrayLike, width: int, hint: str = SCALING) -> Floats:
    array = np.asarray(images)
    if array.dtype.kind not in "biuf":
        raise ValueError(f"Images must be an array of numbers, not of {array.dtype}.")
    if array.ndim == 0 or width not in (math.prod(array.shape[1:]), array.size):
        raise ValueError(
            f"The network takes {width} pixels per image, but the images have shape {array.shape}."
        )
    if array.size:
        darkest, brightest = array.min(), array.max()
        if math.isnan(darkest):
            raise ValueError("The images hold NaN.")
        if darkest < -ROUNDING or brightest > 1 + ROUNDING:
            raise ValueError(
                f"Pixels must lie in [0, 1], but these run from {darkest:g} to {brightest:g}. "
                + hint
            )
        if darkest < 0 or brightest > 1:
            array = array.clip(0, 1)
    return np.ascontiguousarray(array, np.float32).reshape(-1, width)


def with_channels(image_shape: Shape) -> Shape:
    """Any image's shape as (channels, height, width)."""
    *channels, height, width = (1, *image_shape)
    return math.prod(channels), height, width


def check_classes(
    network: Network, classes: ArrayLike, count: int, name: str = "label"
) -> Integers:
    """One class number for each of `count` images."""
    array = np.atleast_1d(classes)
    if array.shape != (count,):
        raise ValueError(f"Give one {name} per image: got shape {array.shape} for {count} images.")
    if array.dtype.kind not in "iuf":
        raise ValueError(f"A {name} must be a whole number, not {array.dtype}.")
    last = network.shape[-1] - 1
    wrong = (array < 0) | (array > last) | (array != array.round())
    if np.count_nonzero(wrong):
        raise ValueError(
            f"A {name} must be a whole number from 0 to {last}, not {array[wrong][0]}."
        )
    return array.astype(np.intp, copy=False)


def check_network(network: object, name: str = "network") -> Network:
    if not isinstance(network, Network):
        raise ValueError(
            f"The {name} must be a Network, not {type(network).__name__}. "
            "fooled.artifacts.load_network makes one from a name, a file or a PyTorch module."
        )
    if network.shape[-1] < 2:
        raise ValueError(f"The {name} has one output, but needs a score for each of its classes.")
    return network


def warn_of_masking(network: Network) -> None:
    """Such a network would look robust to a plain gradient attack. Say what is done instead."""
    if not network.has_gradient:
        warnings.warn(
            "This network's gradient is zero or missing. Attacks that need one are replaced by "
            "searches that use only its scores, such as the Square attack.",
            stacklevel=2,
        )
    warn_of_chance(network)


def warn_of_chance(network: Network) -> None:
    if network.is_random:
        warnings.warn(
            "This network's answers are random. Attacks use the mean of several passes, and their "
            "verdicts may differ from one run to the next.",
            stacklevel=2,
        )


def check_epsilon(epsilon: object, norm: str = "linf") -> float:
    value = check_amount(epsilon, "epsilon")
    if norm == "linf" and value > 1:
        raise ValueError(
            f"epsilon must be at most 1, the whole range of a pixel, not {value:g}. "
            "Divide 8-bit levels by 255."
        )
    if value > 1e9:
        raise ValueError(f"epsilon must be at most 1e9, not {value:g}.")
    return value


def check_epsilons(epsilons: ArrayLike, norm: str = "linf") -> list[float]:
    if np.ndim(epsilons) != 1:
        raise ValueError("epsilons must be a list of numbers, such as [0, 0.05, 0.1].")
    return [check_epsilon(epsilon, norm) for epsilon in np.asarray(epsilons).tolist()]


def check_amount(value: object, name: str) -> float:
    array = np.asarray(value)
    number = array.item() if array.ndim == 0 else None
    if (
        isinstance(number, bool)
        or not isinstance(number, Real)
        or not 0 <= float(number) < math.inf
    ):
        raise ValueError(f"{name} must be a finite number, 0 or more, not {value!r}.")
    return float(number)


def check_count(value: object, name: str, least: int = 0) -> int:
    if isinstance(value, bool) or not isinstance(value, Integral) or int(value) < least:
        raise ValueError(f"{name} must be a whole number, {least} or more, not {value!r}.")
    return int(value)


def check_whole(value: object, name: str, least: int, most: int) -> int:
    if (
        isinstance(value, bool)
        or not isinstance(value, Integral)
        or not least <= int(value) <= most
    ):
        raise ValueError(f"{name} must be a whole number from {least} to {most}, not {value!r}.")
    return int(value)


def check_norm(norm: object) -> str:
    """Either "linf" or "l2", from any of their usual spellings."""
    spelling = str(norm).lower().replace("-", "").replace("_", "").removeprefix("l")
    if spelling in ("inf", "infinity", "∞"):
        return "linf"
    if spelling in ("2", "2.0"):
        return "l2"
    raise ValueError(
        f'norm must be "linf" or "l2", not {norm!r}. For the fewest pixels, use method="sparse".'
    )


def chunks(count: int, size: int) -> Iterator[slice]:
    """Cut a job into pieces, so that its working arrays stay in the processor's cache."""
    return (slice(start, start + size) for start in range(0, count, size))
