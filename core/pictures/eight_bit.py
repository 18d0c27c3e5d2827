"""An attack that survives being saved: a picture file holds only 256 grey levels."""

import math
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from fooled.core.attacks.run import attack
from fooled.core.inputs import check_epsilon, check_images, check_norm
from fooled.core.network import Floats, Network


class EightBitAttack(NamedTuple):
    """All of it describes `picture`. `undone`: the attack worked until it was rounded."""

    picture: NDArray[np.uint8]
    answer: int
    largest_change: float
    fooled: bool
    undone: bool


def attack_8bit(
    network: Network, image: ArrayLike, label: int, epsilon: float, **options: Any
) -> EightBitAttack:
    """Attack one digit in whole grey levels, and judge the rounded picture. See `attack`."""
    norm = check_norm(options.get("norm", "linf"))
    epsilon = check_epsilon(epsilon, norm)
    levels = np.rint(check_images(network, image) * 255)
    if len(levels) != 1:
        raise ValueError(f"Give one image, not {len(levels)}.")
    # With a budget of whole levels, rounding to the nearest level cannot leave it.
    budget = math.floor(255 * epsilon + 1e-9) / 255 if norm == "linf" else epsilon
    result = attack(network, as_pixels(levels), [label], budget, **options)
    change = result.images * 255 - levels
    # A length can grow by rounding to the nearest level, but not by rounding towards the digit.
    change = np.rint(change) if norm == "linf" else np.trunc(change.round(3))
    answer = int(network.answers(as_pixels(levels + change))[0])
    target = options.get("target")
    fooled = bool(answer != label if target is None else answer == target)
    return EightBitAttack(
        picture=(levels + change).astype(np.uint8).reshape(np.shape(image)),
        answer=answer,
        largest_change=int(np.abs(change).max()) / 255,
        fooled=fooled,
        undone=bool(result.fooled[0]) and not fooled,
    )


def as_pixels(levels: ArrayLike) -> Floats:
    """Grey levels from 0 to 255, as floats from 0 to 1."""
    return np.asarray(levels, np.float32) / 255
