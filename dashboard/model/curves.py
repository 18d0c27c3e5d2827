"""Accuracy against epsilon: from the cache for our networks, computed live for the student's."""

import math
from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np

from fooled.core import Network, still_right
from fooled.core.challenges import Material
from fooled.core.challenges.material import percent
from fooled.core.network import Flags, Floats
from fooled.core.proofs import proved_steps
from fooled.dashboard.model.slow_work import TEN_STEPS, SlowWork, Steps, accuracies, batches

# About what `strongest` spends on a digit that it cannot fool, in passes through the network.
STRONGEST_PASSES = 1000

# Accuracy by network, method and stop of the slider.
Measured = dict[tuple[str, str, int], float]


class AccuracyCurves:
    """Percentages of the curves' digits. `live` has the networks that the cache does not know."""

    def __init__(
        self, material: Material, live: Mapping[str, Network], methods: Mapping[str, Any]
    ) -> None:
        self.material, self.live, self.methods = material, live, methods
        # The student's own attack is measured on the first lesson's networks too.
        self._uncached = [
            (name, method)
            for name in (*live, "standard", "adversarial")
            for method in methods
            if not self._is_cached(name, method)
        ]
        # A rough curve first, and then the stops in between.
        stops = sorted(range(len(material.epsilons)), key=lambda n: (n % 10 > 0, n % 2))
        attacks = {
            (name, method, stop): self._attack(name, method, material.epsilons[stop])
            for stop in stops
            for name, method in self._uncached
        }
        self.attacks = accuracies(material, attacks)
        self.bounds: SlowWork[Measured] = SlowWork(self._bounds() if live else None, {})

    def line(self, network: str, method: str) -> tuple[Floats, Floats]:
        """The epsilons at which the accuracy is known so far, and its values there."""
        epsilons = self.material.epsilons
        if self._is_cached(network, method):
            return epsilons, 100 * self.material.right[network][method].mean(axis=1)
        values = np.array([self.at(network, method, epsilon) for epsilon in epsilons])
        return epsilons[~np.isnan(values)], values[~np.isnan(values)]

    def at(self, network: str, method: str, epsilon: float) -> float:
        """NaN where a live curve has no value yet."""
        if self._is_cached(network, method):
            return self.material.accuracy(network, method, epsilon)
        work = self.attacks if method in self.methods else self.bounds
        stop = self.material.stop_for(method, epsilon)
        return math.nan if stop is None else work.value.get((network, method, stop), math.nan)

    def missing_at(self, epsilon: float) -> SlowWork[dict[tuple[str, str], float]]:
        """Measures, by network and attack, what the curves do not have for this epsilon."""
        attacks = {
            (name, method): self._attack(name, method, epsilon)
            for name, method in self._uncached
            if math.isnan(self.at(name, method, epsilon))
        }
        return accuracies(self.material, attacks)

    def _attack(self, name: str, method: str, epsilon: float) -> dict[str, object]:
        network = self.live.get(name) or self.material.networks[name]
        return {"network": network, "epsilon": epsilon, "method": self.methods[method]}

    def _is_cached(self, network: str, method: str) -> bool:
        return network not in self.live and method in self.material.right[network]

    def _bounds(self) -> Steps[Measured]:
        found = Measured()
        for number, (name, network) in enumerate(self.live.items()):
            for news in _band(name, network, self.material):
                if isinstance(news, tuple):
                    found = found | news[1]
                    yield (number + news[0]) / len(self.live), found
                else:
                    yield news


def _band(name: str, network: Network, material: Material) -> Steps[Measured]:
    """The two edges, stop by stop: upwards with ten steps, then back down with `strongest`."""
    epsilons, (images, labels) = material.epsilons, material.curve_digits
    proved, standing = np.ones((2, len(epsilons), len(labels)), bool)
    proved &= not network.unprovable

    def attack(stop: int, wanted: Flags, method: str, passes: int) -> Iterator[None]:
        digits = np.flatnonzero(wanted & ~proved[stop])
        for rows in (digits[part] for part in batches(network, len(digits), passes)):
            job = network, images[rows], labels[rows], [epsilons[stop]], method
            standing[stop:, rows] &= still_right(*job)
            yield None

    def edges(stop: int) -> Measured:
        digits = {"proved": proved[stop], "attacked": standing[stop]}
        return {(name, edge, stop): percent(flags) for edge, flags in digits.items()}

    # More budget brings back no digit that is fooled, and no proof that has failed.
    for stop, epsilon in enumerate(epsilons):
        if (left := proved[stop].copy()).any():
            batch = network, images[left], labels[left]
            proved[stop:, left] = yield from proved_steps(*batch, epsilon)
        yield from attack(stop, standing[stop], "pgd", TEN_STEPS)
        yield stop / len(epsilons) / 2, edges(stop)
    # An attack is dear only when it fails, and from the top down it fails once for each digit.
    survived = np.zeros(len(labels), bool)
    for stop in reversed(range(len(epsilons))):
        yield from attack(stop, standing[stop] & ~survived, "strongest", STRONGEST_PASSES)
        survived = standing[stop]
        yield 1 - stop / len(epsilons) / 2, edges(stop)
