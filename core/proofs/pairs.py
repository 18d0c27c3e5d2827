"""Max pooling as ReLUs: `max(a, b) = b + relu(a - b)`, round after round as in a tournament.

So the lines around a ReLU bound it too, and splitting that ReLU asks which of the two is larger.
"""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from fooled.core.arrays import Flags, Floats, Integers, Shape
from fooled.core.layers import Layer, Lines, MaxPool, ReLU
from fooled.core.proofs.intervals import Bounds


@dataclass(eq=False, repr=False)
class PairMax(Layer):
    """Output i is the larger of the inputs `first[i]` and `second[i]`."""

    first: Integers
    second: Integers

    @property
    def output_shape(self) -> Shape:
        return self.first.shape

    def forward(self, values: Floats) -> tuple[Floats, Flags]:
        first, second = values[:, self.first], values[:, self.second]
        return np.maximum(first, second), first > second

    def backward(self, gradient: Floats, slopes: Floats | Flags) -> Floats:
        """`slopes` are those of the ReLU: the first input gets so much, and the second the rest."""
        starts = self.inputs * np.arange(len(gradient))[:, None]
        places = np.hstack([starts + self.first, starts + self.second])
        parts = np.hstack([gradient * slopes, gradient * (1 - slopes)])
        sums = np.bincount(places.ravel(), parts.ravel(), len(gradient) * self.inputs)
        return sums.reshape(len(gradient), self.inputs)

    def bounds(self, lower: Floats, upper: Floats) -> tuple[Floats, Floats]:
        return self.forward(lower)[0], self.forward(upper)[0]

    def differences(self, inputs: Bounds) -> Bounds:
        """Bounds on `a - b`. An input that is paired with itself differs by exactly 0."""
        lower, upper, apart = inputs.lower, inputs.upper, self.first != self.second
        return Bounds(
            (lower[:, self.first] - upper[:, self.second]) * apart,
            (upper[:, self.first] - lower[:, self.second]) * apart,
        )

    def lines(self, lower: Floats, upper: Floats) -> Lines:
        """The lines around `relu(a - b)`, given the bounds on `a - b`."""
        return ReLU().lines(lower, upper)


def rounds_of(pool: MaxPool) -> Iterator[PairMax]:
    members, inputs = pool.members, pool.inputs
    while True:
        if len(members) % 2:
            members = np.vstack([members, members[-1]])
        yield PairMax(members[::2].ravel(), members[1::2].ravel(), input_shape=(inputs,))
        if len(members) == 2:
            return
        inputs = members.size // 2
        members = np.arange(inputs).reshape(-1, pool.outputs)
