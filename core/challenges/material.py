"""What challenges are set on: the networks, digits and curves."""

from bisect import bisect_left
from collections.abc import Mapping
from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from fooled.core.curves import still_right
from fooled.core.network import Flags, Floats, Integers, Network


@dataclass(frozen=True, eq=False)
class Material:
    """`right[network][method]` has a row per epsilon and a column per curve digit.

    A network that a course adds has no such curves.
    """

    networks: Mapping[str, Network]
    images: Floats
    labels: Integers
    epsilons: Floats
    right: Mapping[str, Mapping[str, Flags]]

    @property
    def curve_digits(self) -> tuple[Floats, Integers]:
        count = self.right["standard"]["fgsm"].shape[1]
        return self.images[:count], self.labels[:count]

    def accuracy(self, network: str, method: str, epsilon: float) -> float:
        """The percentage of curve digits still right. Half points are exact, unlike fractions."""
        stop = self.stop_for(method, epsilon)
        if stop is not None and method in self.right.get(network, {}):
            return percent(self.right[network][method][stop])
        if method in ("attacked", "proved"):
            raise ValueError(
                f"The challenge needs measured bounds, and the {network} network has none."
            )
        return live_accuracy(self, self.networks[network], method, epsilon)

    def stop_for(self, method: str, epsilon: float) -> int | None:
        """The row of the curves that holds for epsilon, if any does."""
        above = bisect_left(self.epsilons, epsilon - 1e-9)
        # A proof for more budget still holds, and an attack that works with less still works.
        if self.epsilons[above] <= epsilon + 1e-9 or method == "proved":
            return above
        return above - 1 if method == "attacked" else None


def percent(right: Flags) -> float:
    return 100 * int(np.count_nonzero(right)) / len(right)


@lru_cache(maxsize=64)
def live_accuracy(
    material: Material, network: Network, method: str, epsilon: float, **options: str
) -> float:
    return percent(still_right(network, *material.curve_digits, [epsilon], method, **options)[0])


@lru_cache(maxsize=64)
def masked_network(material: Material, factor: int) -> Network:
    """The false defence: the standard network with its scores multiplied."""
    return material.networks["standard"].scaled(factor)


@lru_cache(maxsize=4096)
def masked_accuracy(material: Material, factor: int, epsilon: float) -> float:
    """What the false defence seems to keep, under ten steps of the textbook gradient."""
    network = masked_network(material, factor)
    return live_accuracy(material, network, "pgd", epsilon, loss="textbook")
