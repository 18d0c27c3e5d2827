"""A few threat models side by side. A defence against one promises nothing against the others."""

from collections.abc import Callable
from functools import partial
from typing import Any, NamedTuple

from fooled.core.attacks.patch import patch_attack
from fooled.core.attacks.run import attack
from fooled.core.attacks.spatial import spatial_attack
from fooled.core.network import Flags, Floats, Integers, Network

EPSILON, DEGREES, SHIFT = 0.1, 15, 2


class Threat(NamedTuple):
    """An attack with its budget, and about how many passes through the network a digit takes."""

    attack: Callable[[Network, Floats, Integers], Any]
    passes: int

    def still_right(self, network: Network, images: Floats, labels: Integers) -> Flags:
        """A digit that is misread as it is counts as lost, even if the attack mends it."""
        return (network.answers(images) == labels) & ~self.attack(network, images, labels).fooled


THREATS = {
    "none": Threat(partial(attack, epsilon=0, method="noise"), 2),
    "pixels": Threat(partial(attack, epsilon=EPSILON, method="pgd"), 20),
    "turn": Threat(partial(spatial_attack, degrees=DEGREES, shift=0), 2 * DEGREES + 1),
    "shift": Threat(partial(spatial_attack, degrees=0, shift=SHIFT), (2 * SHIFT + 1) ** 2),
    "patch-2": Threat(partial(patch_attack, size=2), 1200),
    "patch-3": Threat(partial(patch_attack, size=3), 1200),
}
