"""The attack to trust: several searches in turn, each on the digits that still stand.

PGD stalls for three reasons, and each has its cure. It chases the wrong rival class, so every rival
gets a run of its own. Its steps are too long to settle, so they shrink. Its gradient is blind to
neurons that are off, so it starts smoothed and then sharpens.
"""

from typing import NamedTuple

import numpy as np

from fooled.core.attacks.balls import Ball
from fooled.core.attacks.goal import Goal
from fooled.core.attacks.methods import Attempt, run_fgsm, run_pgd
from fooled.core.attacks.pgd import pgd_until_success
from fooled.core.attacks.rivals import DIGITS_AT_ONCE, best_runs, run_per_rival
from fooled.core.attacks.smoothing import smoothing
from fooled.core.attacks.streams import RandomStreams
from fooled.core.inputs import chunks
from fooled.core.network import Floats, Network


class Stage(NamedTuple):
    """The first step's size and the first smoothing are fractions of epsilon."""

    restart: bool
    steps: int
    step_size: float
    smoothing: float
    keep: int  # How many of each digit's runs go on to the next stage.


STAGES = (
    Stage(restart=True, steps=20, step_size=2, smoothing=0.6, keep=3),
    Stage(restart=True, steps=32, step_size=2, smoothing=1.5, keep=3),
    Stage(restart=True, steps=32, step_size=2, smoothing=0.2, keep=1),
    Stage(restart=False, steps=32, step_size=0.3, smoothing=0.05, keep=1),
)
# What is left of a stage's smoothing in each quarter of its steps.
DECAY = (1, 0.5, 0.15, 0.01)


def strongest(network: Network, ball: Ball, goal: Goal, seed: int) -> Attempt:
    """Fool every digit that PGD or FGSM does, then search hard on the rest."""
    points = run_pgd(network, ball, goal, seed).points
    rows = np.flatnonzero(~goal.reached(network.scores(points)))
    if not rows.size or ball.radius == 0:
        return Attempt(points)
    points[rows] = run_fgsm(network, ball[rows], goal[rows], seed).points
    rows = rows[~goal[rows].reached(network.scores(points[rows]))]
    for part in (rows[chunk] for chunk in chunks(len(rows), DIGITS_AT_ONCE)):
        points[part] = _search(network, ball[part], goal[part], seed)
    return Attempt(points)


def _search(network: Network, ball: Ball, goal: Goal, seed: int) -> Floats:
    count, width = ball.centre.shape
    smoothed = smoothing(network, ball.norm)
    digits, goal = run_per_rival(goal, network.scores(ball.centre), targeted_runs=3)
    ball, streams = ball[digits], RandomStreams.of(ball.centre, seed).split(len(digits) // count)
    best, margins = ball.centre.copy(), np.full(len(digits), np.inf)

    for stage in STAGES:
        points = ball.corner(streams.signs(width)) if stage.restart else best
        fractions = stage.step_size * np.linspace(1, 0, stage.steps, endpoint=False) ** 2
        quarters = np.split(ball.radius * fractions.astype(np.float32), len(DECAY))
        for decay, step_sizes in zip(DECAY, quarters, strict=True):
            surrogate = smoothed(ball.radius * stage.smoothing * decay)
            points = pgd_until_success(surrogate, ball, goal, points, step_sizes)

        scores = network.scores(points)
        found = np.where(goal.reached(scores), -np.inf, goal.margin(scores))
        better = found < margins
        best[better], margins[better] = points[better], found[better]
        kept = best_runs(margins, count, stage.keep)
        ball, goal, streams = ball[kept], goal[kept], streams[kept]
        best, margins = best[kept], margins[kept]
        if (margins[best_runs(margins, count, 1)] == -np.inf).all():
            break
    return best[best_runs(margins, count, 1)]
