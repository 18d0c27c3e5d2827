"""Measuring a shipped network: its curves on the first digits, and figures on the full test set."""

from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from fooled.artifacts.cache import Arrays
from fooled.artifacts.reference import CURVE_DIGITS, EPSILONS, FULL_TEST_EPSILON
from fooled.batch import autograd
from fooled.batch.jobs import Task, parallel_map
from fooled.core import still_right
from fooled.core.inputs import chunks
from fooled.core.network import Flags, Floats, Integers, Network
from fooled.core.proofs import certify, proved
from fooled.core.proofs.search import Search
from fooled.core.threats import THREATS
from fooled.readers.files import write_atomically

# Given a description and a number of steps, gives the function to call after each step.
Bar = AbstractContextManager[Callable[[], object]]
Progress = Callable[[str, int], Bar]


class Round(NamedTuple):
    """Searches of so much `work`, at the stops where more than `most_open` digits are open."""

    work: float
    most_open: int = 0


def step_curves(network: Network, images: Floats, labels: Integers, progress: Progress) -> Arrays:
    """The attacks of the first lesson. The gradient attacks come from PyTorch."""
    first = images[:CURVE_DIGITS], labels[:CURVE_DIGITS]
    arrays: dict[str, Any] = {
        "noise": still_right(network, *first, EPSILONS, "noise", seed=0),
        "full_clean": np.mean(network.answers(images) == labels),
    }
    with progress("step attacks", len(autograd.STEP_ATTACKS)) as advance:
        for method in autograd.STEP_ATTACKS:
            right = partial(autograd.still_right, network, method=method)
            arrays[method] = np.array([right(*first, epsilon) for epsilon in EPSILONS])
            arrays[f"full_{method}"] = right(images, labels, FULL_TEST_EPSILON).mean()
            advance()
    return arrays


def under_threats(network: Network, images: Floats, labels: Integers, progress: Progress) -> Arrays:
    """Which of the curves' digits each threat model leaves right."""
    arrays = {}
    with progress("other threats", len(THREATS)) as advance:
        for key, threat in THREATS.items():
            arrays[key] = threat.still_right(network, images[:CURVE_DIGITS], labels[:CURVE_DIGITS])
            advance()
    return arrays


def bound_curves(
    network: Network,
    images: Floats,
    labels: Integers,
    progress: Progress,
    rounds: Sequence[Round],
    state: Path,
) -> Arrays:
    """Bracket the truth between what is proved and what survives every attack."""
    first = images[:CURVE_DIGITS], labels[:CURVE_DIGITS]
    arrays: dict[str, Any] = dict(bracket(network, *first, progress, rounds, state))
    tasks = [(network, images[rows], labels[rows]) for rows in chunks(len(images), 500)]
    with progress("full test set", len(tasks)) as advance:
        verdicts = np.concatenate(parallel_map(_quick_verdicts, tasks, progress=advance))
    arrays["full_attacked"] = np.mean(verdicts != "fooled")
    arrays["full_proved_quickly"] = np.mean(verdicts == "proved")
    return arrays


def bracket(
    network: Network,
    images: Floats,
    labels: Integers,
    progress: Progress,
    rounds: Sequence[Round],
    state: Path,
) -> dict[str, Flags]:
    """A proof also holds at every smaller epsilon, and a fooling image at every larger one.

    The folder `state` keeps each search's verdict, so that a build can carry on after a kill.
    """
    tasks: list[Task] = [(network, images[rows], labels[rows]) for rows in chunks(len(labels), 20)]
    with progress("bounds and attacks", len(tasks)) as advance:
        quickly, standing = np.concatenate(parallel_map(_quick, tasks, progress=advance), axis=2)
    safe = quickly.copy()

    def search(wanted: Flags, work: float) -> None:
        digits = np.flatnonzero(wanted.any(axis=0))
        stops = [np.flatnonzero(wanted[:, digit]).tolist() for digit in digits]
        tasks = [
            (network, images[digit], labels[digit], its_stops, work, state / str(digit))
            for digit, its_stops in zip(digits, stops, strict=True)
        ]
        with progress(f"searches of {work:.0e} multiply-adds", len(tasks)) as advance:
            found = parallel_map(_climb, tasks, progress=advance)
        for digit, verdicts in zip(digits, found, strict=True):
            safe[: verdicts.get("proved", -1) + 1, digit] = True
            standing[verdicts.get("fooled", len(EPSILONS)) :, digit] = False

    # Most digits are safe right up to the first attack, and then one search settles every stop.
    # If it finds an image instead, the stop below is next.
    tried = np.zeros_like(safe)
    while (last := (np.diff(standing, axis=0, append=False) & ~safe & ~tried)).any():
        search(last, rounds[0].work)
        tried |= last
    for work, most_open in rounds:
        still_open = standing & ~safe
        search(still_open & (still_open.sum(axis=1, keepdims=True) > most_open), work)
    return {"attacked": standing, "proved": safe, "proved_quickly": quickly}


def _quick(network: Network, images: Floats, labels: Integers) -> tuple[Flags, Flags]:
    """At each stop, the digits that the bounds prove and those that no attack fools."""
    quickly = np.zeros((len(EPSILONS), len(labels)), bool)
    standing, provable = np.ones_like(quickly), np.arange(len(labels))
    for stop, epsilon in enumerate(EPSILONS):
        provable = provable[proved(network, images[provable], labels[provable], epsilon)]
        quickly[stop, provable] = True
        left = np.flatnonzero(standing[stop] & ~quickly[stop])
        for method in ("fgsm", "pgd", "strongest"):
            (right,) = still_right(network, images[left], labels[left], [epsilon], method)
            standing[stop:, left[~right]] = False
            left = left[right]
    return quickly, standing


def _climb(
    network: Network, image: Floats, label: int, stops: list[int], work: float, folder: Path
) -> dict[str, int]:
    """The last stop with each verdict. Searches get harder as epsilon grows, so a failure ends."""
    last = {}
    folder.mkdir(parents=True, exist_ok=True)
    for stop in stops:
        if not (path := folder / f"{stop}-{work:g}").exists():
            verdict = Search(network, image, label, EPSILONS[stop]).run(work).verdict
            write_atomically(path, verdict.encode())
        last[verdict := path.read_text()] = stop
        if verdict != "proved":
            break
    return last


def _quick_verdicts(network: Network, images: Floats, labels: Integers) -> np.ndarray:
    return certify(network, images, labels, FULL_TEST_EPSILON, work=0).verdicts
