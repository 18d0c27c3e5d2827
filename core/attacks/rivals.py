"""Several runs per digit, side by side as rows of one batch: one for each rival class.

The class that scores second on the clean digit is often not the easiest to reach, and a single run
rarely changes its mind (Gowal and others, "An alternative surrogate loss for PGD-based
adversarial testing", 2019).
"""

from dataclasses import replace

import numpy as np

from fooled.core.attacks.goal import Goal
from fooled.core.network import Floats, Integers, Network

MOST_RIVALS = 9
# With several runs each, fewer digits fit in the processor's cache at a time.
DIGITS_AT_ONCE = 32


def digits_at_once(network: Network) -> int:
    """So few that all their runs fit in one of the network's batches."""
    return max(min(network.batch_size // MOST_RIVALS, DIGITS_AT_ONCE), 1)


def run_per_rival(goal: Goal, scores: Floats, targeted_runs: int = 1) -> tuple[Integers, Goal]:
    """Each run's digit and goal. A target must beat all rivals at once, so its goal repeats."""
    runs = targeted_runs if goal.targeted else min(scores.shape[1] - 1, MOST_RIVALS)
    digits = np.repeat(np.arange(len(scores)), runs)
    if goal.targeted:
        return digits, goal[digits]
    rivals = np.argsort(-goal.others(scores), axis=1, kind="stable")[:, :runs]
    return digits, replace(goal[digits], rivals=rivals.ravel())


def best_runs(costs: Floats, digits: int, keep: int) -> Integers:
    """The rows of each digit's cheapest runs, best first."""
    ranks = costs.reshape(digits, -1).argsort(axis=1, kind="stable")
    return (ranks[:, :keep] + np.arange(digits)[:, None] * ranks.shape[1]).ravel()
