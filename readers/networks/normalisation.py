"""Networks trained on `(pixels - mean) / std`, made to take raw pixels.

Normalising is linear, so it folds into the first layer. Attacks and proofs then need not know of
it, and epsilon always means raw pixels in [0, 1].
"""

import math
from typing import Any, NamedTuple

import numpy as np

from fooled.core.network import Network


class Normalisation(NamedTuple):
    mean: float = 0.0
    std: float = 1.0

    def __str__(self) -> str:
        if self == RAW:
            return "raw pixels in [0, 1]"
        return f"pixels normalised by mean {self.mean:.6g} and std {self.std:.6g}"

    def folded_into(self, network: Network) -> Network:
        if self == RAW:
            return network
        (weight, bias), *rest = network.layers
        with np.errstate(all="ignore"):  # Network refuses what overflows
            weight = weight.astype(np.float64) / self.std
            return Network(
                [(weight, bias - self.mean * weight.sum(axis=1)), *rest], network.image_shape
            )


RAW = Normalisation()


def stated(mean: Any, std: Any) -> Normalisation | None:
    """What a caller said, if anything. Takes `(0.1307,)` too, as torchvision spells it."""
    if mean is None and std is None:
        return None
    if mean is None or std is None:
        raise ValueError("Give both mean and std, or neither.")
    try:
        mean, std = (np.asarray(value, float).item() for value in (mean, std))
    except (TypeError, ValueError):
        raise ValueError("The mean and the std must be one number each.") from None
    if not (math.isfinite(mean) and 0 < std < math.inf):
        raise ValueError(f"The mean must be finite and the std above 0, not {mean} and {std}.")
    return Normalisation(mean, std)
