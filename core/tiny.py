"""A network with two inputs and four ReLUs, small enough to draw, and to prove by hand.

Its first score is its lead, and its second is always 0. So it is right where the lead is above 0.
"""

from collections.abc import Iterable, Mapping
from functools import cached_property
from itertools import combinations
from typing import NamedTuple

import numpy as np

from fooled.core.network import Floats, Network
from fooled.core.proofs import bound_case, interval_bounds
from fooled.core.proofs.inspection import Plane

NAMES = "ABCD"
# Each row has a ReLU's weights for x and y, and its bias.
HIDDEN = np.array([[-2, -2, 1.7], [1, -1, 0.2], [2, 0, -0.9], [-1, 2, -0.2]])
LEAD_WEIGHTS, LEAD_BIAS = np.array([-2.0, 2, -1, -1]), 1.2
NETWORK = Network([(HIDDEN[:, :2], HIDDEN[:, 2]), (np.outer([1, 0], LEAD_WEIGHTS), [LEAD_BIAS, 0])])
# Steps of ascent for each linear bound.
STEPS = 15

# Which ReLUs are forced on (True) or off, by number.
type Forced = Mapping[int, bool]


class Case(NamedTuple):
    """In a case the lead stays above the plane `below`, and between `lowest` and `highest`."""

    forced: Forced
    below: Plane
    lowest: float
    highest: float


class Square:
    """The box of all inputs within epsilon of (x, y), and what can be said of the lead in it."""

    def __init__(self, x: float, y: float, epsilon: float) -> None:
        self.centre, self.epsilon = np.array([x, y]), epsilon
        self.lower, self.upper = ((self.centre + d).clip(0, 1) for d in (-epsilon, epsilon))
        (self.neurons,), self.lead = interval_bounds(NETWORK, self.centre, 0, 1, epsilon)

    @property
    def unstable(self) -> list[int]:
        """The ReLUs that are on in one part of the box and off in another."""
        # Rounding widens each interval by a hair, which is no reason to split.
        return np.flatnonzero((self.neurons.lower < -1e-4) & (self.neurons.upper > 1e-4)).tolist()

    @cached_property
    def is_fooled(self) -> bool:
        return bool(self.true_leads({}).min() < -1e-6)

    @cached_property
    def whole(self) -> Case:
        return self.case({})

    def case(self, forced: Forced) -> Case:
        by_layer = {(0, neuron): on for neuron, on in forced.items()}
        case = bound_case(NETWORK, self.centre, 0, 1, self.epsilon, by_layer, steps=STEPS)
        rising, offset = case.above
        highest = rising @ np.where(rising > 0, self.upper, self.lower) + offset
        return Case(forced, case.below, case.lowest, highest)

    def split(self, neurons: Iterable[int]) -> list[Case]:
        """Branch and bound: each ReLU in turn splits the cases that are still open."""
        cases = [self.whole]
        for neuron in sorted(set(neurons) & set(self.unstable)):
            still_open = [case.forced for case in cases if case.lowest <= 0]
            cases = [case for case in cases if case.lowest > 0]
            for forced in still_open:
                cases += [self.case({**forced, neuron: on}) for on in (True, False)]
        return cases

    def walls(self, forced: Forced) -> Floats:
        """Rows (a, b, c), each of which says that a x + b y + c >= 0 in this case."""
        sides = np.column_stack([[1, 0, -1, 0], [0, 1, 0, -1], np.append(-self.lower, self.upper)])
        return np.vstack([sides, *(HIDDEN[n] if on else -HIDDEN[n] for n, on in forced.items())])

    def true_leads(self, forced: Forced) -> Floats:
        """Some leads in a case, with the lowest and the highest. An empty case has none.

        The lead is flat between the ReLUs' creases, so its extremes lie where lines cross.
        """
        walls = self.walls(forced)
        return NETWORK.scores(crossings(np.vstack([walls, HIDDEN]), walls))[:, 0]


def crossings(lines: Floats, walls: Floats) -> Floats:
    """The points, within the walls, where two of the lines a x + b y + c = 0 cross."""
    pairs = lines[list(combinations(range(len(lines)), 2))]
    pairs = pairs[np.abs(np.linalg.det(pairs[..., :2])) > 1e-9]
    points = np.linalg.solve(pairs[..., :2], -pairs[..., 2:])[..., 0]
    return points[(points @ walls[:, :2].T + walls[:, 2] >= -1e-9).all(axis=1)]
