"""Long computations, cut into slices so that they give way to the controls."""

import time
from collections.abc import Generator, Iterator, Mapping
from typing import Any

import numpy as np

from fooled.core import Network, still_right
from fooled.core.challenges import Material
from fooled.core.challenges.material import percent
from fooled.core.inputs import chunks

SLICE_SECONDS = 0.03
# Multiply-adds in one step of a generator: about a twentieth of a second in the browser.
STEP_WORK = 100_000_000
# What ten steps of an attack cost, in passes through the network.
TEN_STEPS = 20

# Each step yields the share done and the result so far, or anything else if it only pauses.
type Steps[T] = Iterator[tuple[float, T] | int | None]


class SlowWork[T]:
    """A generator and its latest result. Nothing runs until a `ProgressBar` asks for more.

    Return one from a `cached` method, and it is dropped unfinished when an input changes.
    """

    def __init__(self, steps: Steps[T] | None, value: T) -> None:
        self._steps, self.value = steps or iter(()), value
        self.share, self.done = 0.0, steps is None

    def advance(self, seconds: float = SLICE_SECONDS) -> None:
        deadline = time.perf_counter() + seconds
        for news in self._steps:
            if isinstance(news, tuple):
                self.share, self.value = news
            if self.share < 1 and time.perf_counter() > deadline:
                return
        self.share, self.done = 1.0, True


def batches(network: Network, count: int, passes: int = TEN_STEPS) -> Iterator[slice]:
    """Cut `count` digits into steps of bounded work, when each takes so many passes."""
    return chunks(count, max(1, STEP_WORK // (passes * network.multiply_adds)))


def accuracy(
    material: Material, network: Network, epsilon: float, method: str, **options: Any
) -> Generator[None, None, float]:
    """The percentage of the curves' digits that survive an attack."""
    images, labels = material.curve_digits
    right = np.empty(len(labels), bool)
    for rows in batches(network, len(labels), options.get("queries", TEN_STEPS)):
        yield
        right[rows] = still_right(network, images[rows], labels[rows], [epsilon], method, **options)
    return percent(right)


def accuracies[Key](
    material: Material, attacks: Mapping[Key, dict[str, Any]]
) -> SlowWork[dict[Key, float]]:
    """Each attack is given by the arguments of `accuracy`."""

    def steps() -> Steps[dict[Key, float]]:
        found: dict[Key, float] = {}
        for key, arguments in attacks.items():
            found = found | {key: (yield from accuracy(material, **arguments))}
            yield len(found) / len(attacks), found

    return SlowWork(steps() if attacks else None, {})
