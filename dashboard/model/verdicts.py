"""What the page knows about one digit on one network, and the one verdict that follows from it."""

import math
from collections.abc import Generator
from dataclasses import dataclass, field

import numpy as np

from fooled.core import Network, attack, smallest_budget
from fooled.core.challenges.evidence import TOLERANCE
from fooled.core.proofs import proved_radius_steps, proved_steps
from fooled.dashboard.model.drawing import Digit


@dataclass(eq=False)
class Ruler:
    """The digit is safe up to `proved`, and can be flipped from `fooled` on.

    Each finding moves one of the two, and so holds for every smaller or larger budget too.
    """

    network: Network
    digit: Digit
    proved: float = -math.inf
    fooled: float = math.inf
    measured: bool = False
    tried: set[float] = field(default_factory=set)

    def verdict(self, epsilon: float) -> str | None:
        """None until all that could decide it has been tried."""
        if epsilon + TOLERANCE >= self.fooled:
            return "fooled"
        if epsilon <= self.proved:
            return "proved"
        return "open" if epsilon in self.tried else None

    def decide(self, epsilon: float) -> Generator[None, None, None]:
        batch = self.network, self.digit.pixels[None], [self.digit.label]
        if not self.measured:
            radius = float((yield from proved_radius_steps(*batch))[0])
            yield
            self.fooled = min(self.fooled, float(smallest_budget(*batch).budgets[0]))
            self.proved, self.measured = max(self.proved, radius), True
        # Both searches stop within a tolerance, so the budget itself gets a try of its own.
        if self.verdict(epsilon) is None and np.all((yield from proved_steps(*batch, epsilon))):
            self.proved = epsilon
        if self.verdict(epsilon) is None:
            yield
            if attack(*batch, epsilon, "strongest").fooled[0]:
                self.fooled = epsilon
        self.tried.add(epsilon)
