"""Networks trained on `(pixels - mean) / std`, made to take raw pixels.

Normalising is linear, so it folds into the first layer. Attacks and proofs then need not know of
it, and epsilon always means raw pixels in [0, 1].
"""

import math
from typing import Any, NamedTuple

import numpy as np

from fooled.core.arrays import Floats, Shape
from fooled.core.layers import Linear, Sliding
from fooled.core.network import Network, Rescaled
from fooled.readers.networks.chain import Chain
from fooled.readers.networks.limits import Refusal


class Normalisation(NamedTuple):
    """Each is one number, or a tuple with one for each channel."""

    mean: Any = 0.0
    std: Any = 1.0

    def __str__(self) -> str:
        if self == RAW:
            return "raw pixels in [0, 1]"
        mean, std = (", ".join(f"{number:.6g}" for number in np.ravel(part)) for part in self)
        return f"pixels normalised by mean {mean} and std {std}"

    def by_pixel(self, shape: Shape) -> list[Floats]:
        """The mean and the std as flat rows. The channels are the shorter end of the shape."""
        channels = min(shape[0], shape[2]) if len(shape) == 3 else 1
        if not {np.size(self.mean), np.size(self.std)} <= {1, channels}:
            raise Refusal(f"The mean and the std need a number for each of {channels} channel(s).")
        spread: Any = np.tile if channels == shape[-1] != shape[0] else np.repeat
        return [spread(part, math.prod(shape) // np.size(part)) for part in self]

    def folded_into(self, network: Network) -> Network:
        if self == RAW:
            return network
        mean, std = self.by_pixel(network.image_shape)
        if network.unprovable:  # its layers are not the whole story
            return Rescaled(network, mean, std)
        chain = Chain(network.image_shape)
        with np.errstate(all="ignore"):  # Network refuses what overflows
            chain.reshape((-1,))
            chain.arithmetic("sub", mean)
            chain.arithmetic("div", std)
            for layer in network.sequence:
                if isinstance(layer, Linear | Sliding):
                    chain.reshape(layer.input_shape)
                chain.add(layer)
            return Network(chain.network().sequence, network.image_shape)


RAW = Normalisation()


def stated(mean: Any, std: Any) -> Normalisation | None:
    """What a caller said, if anything. Takes `(0.1307,)` too, as torchvision spells it."""
    if mean is None and std is None:
        return None
    if mean is None or std is None:
        raise ValueError("Give both mean and std, or neither.")
    try:
        means, stds = (np.asarray(value, float).ravel() for value in (mean, std))
    except (TypeError, ValueError):
        raise ValueError("The mean and the std must be numbers.") from None
    if not (means.size and stds.size and np.isfinite([*means, *stds]).all() and stds.min() > 0):
        raise ValueError(f"The mean must be finite and the std above 0, not {mean} and {std}.")
    return Normalisation(*(a.item() if a.size == 1 else tuple(a.tolist()) for a in (means, stds)))
