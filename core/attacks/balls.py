"""The images that an attacker may choose from: a ball around each digit, inside [0, 1]."""

from abc import ABC, abstractmethod
from typing import Self

import numpy as np

from fooled.core.network import Flags, Floats, Integers


class Ball(ABC):
    """`centre` has one row of pixels per digit. `radius` is epsilon: a number, or a column."""

    norm: str

    def __init__(self, centre: Floats, radius: float | Floats) -> None:
        self.centre, self.radius = centre, np.asarray(radius, np.float32)

    def __getitem__(self, rows: Integers | Flags) -> Self:
        return type(self)(self.centre[rows], self.radius[rows] if self.radius.ndim else self.radius)

    def corner(self, signs: Floats) -> Floats:
        """Spread the whole budget evenly, and move each pixel up or down by its sign."""
        direction = signs / self.size(signs).astype(np.float32)[:, None]
        return self.project(self.centre + self.radius * direction)

    @staticmethod
    @abstractmethod
    def size(change: Floats) -> Floats:
        """The norm of each row."""

    @abstractmethod
    def project(self, points: Floats) -> Floats:
        """Bring the points into the ball and into [0, 1], in place."""


class LinfBall(Ball):
    """No pixel moves by more than the radius. This ball is a box."""

    norm = "linf"

    def __init__(self, centre: Floats, radius: float | Floats) -> None:
        super().__init__(centre, radius)
        self.lower = (centre - self.radius).clip(0, 1)
        self.upper = (centre + self.radius).clip(0, 1)

    @staticmethod
    def size(change: Floats) -> Floats:
        return np.abs(change).max(axis=1)

    def project(self, points: Floats) -> Floats:
        np.maximum(points, self.lower, out=points)
        return np.minimum(points, self.upper, out=points)


class L2Ball(Ball):
    """The change, as a straight line through the space of images, is no longer than the radius."""

    norm = "l2"

    @staticmethod
    def size(change: Floats) -> Floats:
        return np.sqrt(np.einsum("ij,ij->i", change, change, dtype=np.float64))

    def project(self, points: Floats) -> Floats:
        points -= self.centre
        # Stop a hair short, so that rounding to float32 cannot carry a point outside.
        radius = np.maximum(self.radius * (1 - 1e-6) - 3e-8 * points.shape[1] ** 0.5, 0)
        points *= np.minimum(radius / _nonzero(np.sqrt(np.vecdot(points, points))), 1)
        points += self.centre
        return points.clip(0, 1, out=points)


BALLS: dict[str, type[Ball]] = {"linf": LinfBall, "l2": L2Ball}


def unit_length(gradient: Floats) -> Floats:
    # Dividing by the largest first keeps the squares of a tiny gradient from vanishing.
    gradient = gradient / _nonzero(LinfBall.size(gradient))
    return gradient / _nonzero(np.sqrt(np.vecdot(gradient, gradient)))


def _nonzero(sizes: Floats) -> Floats:
    """A column to divide by, which leaves a row of zeros as it is."""
    return np.where(sizes > 0, sizes, 1)[:, None]
