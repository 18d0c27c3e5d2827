"""What the page knows about one digit on one network, and the one verdict that follows from it."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, field

import numpy as np

from fooled.core import Network, attack, smallest_budget
from fooled.core.challenges.evidence import TOLERANCE
from fooled.core.network import Floats
from fooled.core.proofs import Progress, Search, proved_radius_steps, proved_steps
from fooled.dashboard.model.drawing import Digit
from fooled.dashboard.model.slow_work import Steps

# In multiply-adds: about two minutes on a server, after which the search gives up.
MOST_SEARCH = 2 * 10**12


@dataclass
class Known:
    """The digit is safe up to `proved`, and can be flipped from `fooled` on."""

    proved: float = -math.inf
    fooled: float = math.inf

    def verdict(self, epsilon: float) -> str:
        if epsilon + TOLERANCE >= self.fooled:
            return "fooled"
        return "proved" if epsilon <= self.proved else "open"


@dataclass(eq=False)
class Ruler:
    """`quick` comes from the quick bounds and the attacks, `searched` from the complete search."""

    network: Network
    digit: Digit
    quick: Known = field(default_factory=Known)
    searched: Known = field(default_factory=Known)
    # What the search found at `searched.fooled`.
    image: Floats | None = None
    measured: bool = False
    tried: set[float] = field(default_factory=set)

    @property
    def known(self) -> Known:
        quick, searched = self.quick, self.searched
        return Known(max(quick.proved, searched.proved), min(quick.fooled, searched.fooled))

    def is_decided(self, epsilon: float) -> bool:
        """Whether all that is quick has been tried."""
        return self.measured and (self.quick.verdict(epsilon) != "open" or epsilon in self.tried)

    def decide(self, epsilon: float) -> Iterator[int | None]:
        batch, quick = (self.network, self.digit.pixels[None], [self.digit.label]), self.quick
        provable = not self.network.unprovable
        if not self.measured:
            if provable:
                quick.proved = float((yield from proved_radius_steps(*batch))[0])
            yield None
            quick.fooled, self.measured = float(smallest_budget(*batch).budgets[0]), True
        # Both searches stop within a tolerance, so the budget itself gets a try of its own.
        if provable and not self.is_decided(epsilon):
            if np.all((yield from proved_steps(*batch, epsilon))):
                quick.proved = epsilon
            yield None
        if not self.is_decided(epsilon) and attack(*batch, epsilon, "strongest").fooled[0]:
            quick.fooled = epsilon
        self.tried.add(epsilon)

    def search(self, epsilon: float) -> Steps[Progress | None]:
        search = Search(self.network, self.digit.pixels, self.digit.label, epsilon)
        for progress in search.steps():
            if search.work > MOST_SEARCH:
                break
            yield min(progress.done, 0.99), progress
        if search.verdict == "proved":
            self.searched.proved = epsilon
        elif search.verdict == "fooled":
            self.searched.fooled, self.image = epsilon, search.image
        yield 1, search.progress
