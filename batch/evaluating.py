"""Clean, attacked and proved accuracy over a range of epsilons, and a ranking by them."""

import math
import warnings
from collections.abc import Callable, Mapping, Sequence
from functools import partial
from itertools import accumulate, product
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from fooled.batch.certifying import Effort, pixels_of
from fooled.batch.jobs import as_finished
from fooled.core import attack
from fooled.core.attacks.goal import Goal
from fooled.core.layers import Sliding
from fooled.core.network import Flags, Floats, Integers, Network

Z = 1.959964  # 95% of a normal distribution lies within this many deviations
# Where proofs are costly, they end once the failures outnumber them by so many.
SPARE_FAILURES = 3
UNTRIED = "untried"


class Evaluation(NamedTuple):
    """For each digit (columns) and epsilon (rows): still right after attack, and proved."""

    clean: Flags
    attacked: Flags
    proved: Flags


class Accuracy(NamedTuple):
    """A fraction of the digits, with its 95% confidence interval."""

    accuracy: float
    low: float
    high: float

    @classmethod
    def of(cls, right: Flags) -> "Accuracy":
        """Wilson's interval, which stays sensible at 0% and 100%."""
        n, p = len(right), float(right.mean())
        centre = (n * p + Z**2 / 2) / (n + Z**2)
        radius = Z * math.sqrt(n * p * (1 - p) + Z**2 / 4) / (n + Z**2)
        return cls(p, *(abs(round(centre + side, 12)) for side in (-radius, radius)))


def evaluate(
    networks: Mapping[str, Network],
    images: np.ndarray,
    labels: Integers,
    epsilons: Sequence[float],
    effort: Effort,
    advance: Callable[[int], object] = lambda _: None,
    **where: Any,
) -> tuple[dict[str, Evaluation], dict[str, str]]:
    """Each network's evaluation, and why others have none. `where` goes to `as_finished`."""
    if list(epsilons) != sorted(epsilons):
        raise ValueError("The epsilons must rise.")
    shape = len(epsilons), len(labels)
    results = {
        name: Evaluation(np.zeros(shape[1], bool), np.zeros(shape, bool), np.zeros(shape, bool))
        for name in networks
    }
    failures, plan = {}, list(product(networks, effort.parts(len(labels))))
    tasks = ((networks[name], images[rows], labels[rows], epsilons, effort) for name, rows in plan)
    for number, found in as_finished(partial(_or_explain, _evaluate_chunk), tasks, **where):
        name, rows = plan[number]
        if isinstance(found, str):
            failures[name] = found
        else:
            for whole, part in zip(results[name], found, strict=True):
                whole[..., rows] = part
        advance(len(labels[rows]))
    return {name: result for name, result in results.items() if name not in failures}, failures


def merit(result: Evaluation, row: int, by: str) -> tuple[int, ...]:
    """What networks are compared by. The other accuracies break a tie."""
    kinds = ("attacked", "proved") if by == "attacked" else ("proved", "attacked")
    return *(int(getattr(result, kind)[row].sum()) for kind in kinds), int(result.clean.sum())


def ranks(merits: Mapping[str, tuple[float, ...]]) -> dict[str, int]:
    """Best first. Networks of equal merit have the same rank."""
    order = sorted(merits, key=merits.__getitem__, reverse=True)
    return {name: 1 + sum(other > merits[name] for other in merits.values()) for name in order}


def clearly_ahead(first: Flags, second: Flags) -> bool:
    """McNemar's exact test at 5%. Only the digits on which the two differ count."""
    wins, losses = int((first & ~second).sum()), int((second & ~first).sum())
    # Of all the ways in which a fair coin could decide those digits, how many are as lopsided?
    ways = accumulate(range(losses), lambda n, k: n * (wins + losses - k) // (k + 1), initial=1)
    return 2 * sum(ways) / 2 ** (wins + losses) < 0.05


def _or_explain[Result](work: Callable[..., Result], *task: Any) -> Result | str:
    try:
        # That a network is random or has no gradient is said once, when it is read.
        with warnings.catch_warnings(action="ignore", category=UserWarning):
            return work(*task)
    except Exception as error:  # a user's module can fail in any way
        return str(error) or type(error).__name__


def _evaluate_chunk(
    network: Network,
    images: np.ndarray,
    labels: Integers,
    epsilons: Sequence[float],
    effort: Effort,
) -> Evaluation:
    images = pixels_of(images)
    clean = network.answers(images) == labels
    attacked, proved = np.zeros((2, len(epsilons), len(labels)), bool)
    standing, hopeful = clean.copy(), clean & (not network.unprovable)
    for row, epsilon in enumerate(epsilons):
        verdicts = np.full(len(labels), UNTRIED, "<U7")
        if (rows := np.flatnonzero(hopeful & standing)).size:
            verdicts[rows] = _verdicts(network, images[rows], labels[rows], epsilon, effort)
        standing &= verdicts != "fooled"
        if (rows := np.flatnonzero(standing & (verdicts == UNTRIED))).size:
            result = attack(network, images[rows], labels[rows], epsilon, "strongest")
            standing[rows] = ~result.fooled
        # A proof holds for every smaller budget, and an attack for every larger one.
        proved[: row + 1, verdicts == "proved"] = True
        attacked[row] = standing
        if not effort.exact:  # Proofs get harder as epsilon grows, and failures cost the most.
            hopeful &= proved[row]
    return Evaluation(clean, attacked, proved)


def _verdicts(
    network: Network, images: Floats, labels: Integers, epsilon: float, effort: Effort
) -> NDArray[np.str_]:
    """Bounds on convolutions cost up to a hundred times the attacks, and may prove nothing.

    So there the most promising digits go first, until the failures outnumber the proofs.
    """
    if effort.exact or not any(isinstance(layer, Sliding) for layer in network.sequence):
        return effort.certify(network, images, labels, epsilon).verdicts
    result = attack(network, images, labels, epsilon, "pgd")
    verdicts = np.where(result.fooled, "fooled", UNTRIED)
    by_margin = np.argsort(-Goal(labels).margin(network.scores(result.images)), kind="stable")
    waiting, allowed = by_margin[~result.fooled[by_margin]], SPARE_FAILURES
    while (rows := waiting[:allowed]).size:
        verdicts[rows] = effort.certify(network, images[rows], labels[rows], epsilon).verdicts
        waiting = waiting[allowed:]
        allowed += int(np.where(verdicts[rows] == "proved", 1, -1).sum())
    return verdicts
