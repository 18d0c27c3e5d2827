"""The cases of a search: parts of the box in which some ReLUs are known to be on or off."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from fooled.core.arrays import Flags, Floats, Integers
from fooled.core.proofs.program import Program


@dataclass(frozen=True)
class Cases:
    """Each row is a case, and asks whether `objective @ neurons` stays above 0 in it.

    A case is no more than its bounds: to force a ReLU on is to raise its `lower` to 0.
    """

    objective: Floats
    lower: Floats
    upper: Floats
    # Any values of these two give a valid bound, and good ones give a high one.
    slopes: Floats
    duals: Floats
    # The last bound on the objective, and the coefficient that each ReLU had in it.
    lowest: Floats
    coefficients: Floats
    # How often the case has come back with nothing left to split.
    retries: Integers
    # How many splits led to the case.
    depth: Integers

    @classmethod
    def of(cls, objective: Floats, lower: Floats, upper: Floats) -> Self:
        """A case for each objective, all with the same bounds, and with the slopes of CROWN."""
        lower, upper = (np.tile(bound, (len(objective), 1)) for bound in (lower, upper))
        slopes, zeros = (upper > -lower).astype(np.float32), np.zeros(lower.shape, np.float32)
        lowest, counts = np.full(len(objective), -np.inf), np.zeros(len(objective), int)
        return cls(objective, lower, upper, slopes, zeros, lowest, zeros, counts, counts)

    @classmethod
    def whole_box(cls, program: Program) -> Self:
        """One case for each rival, with no ReLU forced."""
        neurons = np.arange(len(program.bias))
        objective = 1.0 * (neurons[program.layers[-1], None] == neurons)
        return cls.of(objective, program.lower, program.upper)

    @classmethod
    def joined(cls, parts: list[Self]) -> Self:
        return cls(*map(np.concatenate, zip(*(vars(part).values() for part in parts), strict=True)))

    def __len__(self) -> int:
        return len(self.lowest)

    def __getitem__(self, rows: slice | Integers | Flags) -> Self:
        return type(self)(*(field[rows] for field in vars(self).values()))

    @property
    def unstable(self) -> Flags:
        return (self.lower < 0) & (self.upper > 0)

    def gaps(self) -> Floats:
        """How much of each bound is lost, at most, between each ReLU and its chord."""
        return np.maximum(-self.coefficients, 0) * chords(self.lower, self.upper)[1]

    def scores(self) -> Floats:
        """How much each ReLU is worth splitting: 0 where it is stable.

        One that adds to the objective loses nothing itself, but blurs the neurons after it.
        """
        weight = np.maximum(-self.coefficients, 0) + 1e-3 * np.abs(self.coefficients) + 1e-12
        # The powers were found by trial.
        below, above = np.maximum(-self.lower, 0), np.maximum(self.upper, 0)
        return weight * (below + above) ** 0.5 * (below * above) ** 0.25

    def split(self, neurons: Integers) -> Self:
        """Two cases for each: with that neuron's ReLU on, and with it off."""
        children = self[np.arange(len(self)).repeat(2)]
        children.lower[0::2][np.arange(len(self)), neurons] = 0
        children.upper[1::2][np.arange(len(self)), neurons] = 0
        return replace(children, retries=0 * children.retries, depth=children.depth + 1)

    def retried(self) -> Self:
        return replace(self, retries=self.retries + 1)


def chords(lower: Floats, upper: Floats) -> tuple[Floats, Floats]:
    """The slope and intercept of the line above each ReLU. A stable ReLU is that line."""
    below, above = np.minimum(lower, 0), np.maximum(upper, 0)
    slopes = above / np.maximum(above - below, np.finfo(lower.dtype).tiny)
    return slopes, -below * slopes
