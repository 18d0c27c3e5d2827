"""The attack to trust: several searches in turn, each on the digits that still stand.

PGD stalls for three reasons, and each has its cure. It chases the wrong rival class, so every rival
gets a run of its own. Its steps are too long to settle, so they shrink. Its gradient is blind to
neurons that are off, so it starts smoothed and then sharpens.
"""

from collections.abc import Callable
from functools import partial
from typing import NamedTuple

import numpy as np

from fooled.core.attacks.balls import Ball
from fooled.core.attacks.goal import Goal
from fooled.core.attacks.methods import Attempt, run_fgsm, run_pgd
from fooled.core.attacks.pgd import pgd_until_success
from fooled.core.attacks.rivals import DIGITS_AT_ONCE, best_runs, run_per_rival
from fooled.core.attacks.smoothing import smoothing
from fooled.core.attacks.square import square
from fooled.core.attacks.streams import RandomStreams
from fooled.core.inputs import chunks
from fooled.core.network import Flags, Floats, Network


class Stage(NamedTuple):
    """The first step's size and the first smoothing are fractions of epsilon."""

    restart: bool
    steps: int
    step_size: float
    smoothing: float
    keep: int  # How many of each digit's runs go on to the next stage.


SHORT_SEARCH = (
    Stage(restart=True, steps=4, step_size=2, smoothing=0.6, keep=2),
    Stage(restart=False, steps=16, step_size=2, smoothing=0.3, keep=1),
)
LONG_SEARCH = (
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
    margins = _margins(network, goal, points)

    def improve(method: Callable[..., Attempt], wanted: Flags | bool = True) -> Floats:
        """Try a method on the wanted digits that still stand. Returns the margins that it left."""
        rows = np.flatnonzero(wanted & (margins > -np.inf) & (ball.radius > 0))
        found = np.full(len(points), np.inf)
        for part in (rows[chunk] for chunk in chunks(len(rows), DIGITS_AT_ONCE)):
            tried = method(network, ball[part], goal[part], seed).points
            found[part] = _margins(network, goal[part], tried)
            better = found < margins
            points[better], margins[better] = tried[better[part]], found[better]
        return found

    improve(run_fgsm)
    if network.is_relu_stack and not network.unprovable:
        improve(partial(_search, stages=LONG_SEARCH))
        return Attempt(points)

    # Other networks cost far more per pass. Only digits that lost most of their margin go on.
    clean = goal.margin(network.scores(ball.centre))
    improve(partial(_search, stages=SHORT_SEARCH))
    # Layers can mask their gradient, and the sign is that a few blind guesses do nearly as well.
    # A network that is more than its layers can do so without any sign.
    gain = clean - margins
    masked = (clean - improve(partial(square, queries=32)) >= 0.7 * gain) | bool(network.unprovable)
    improve(partial(_search, stages=LONG_SEARCH), masked | (margins < 0.15 * clean))
    improve(square, masked)
    return Attempt(points)


def _margins(network: Network, goal: Goal, points: Floats) -> Floats:
    """Any success is as good as another, and better than every failure."""
    scores = network.scores(points)
    return np.where(goal.reached(scores), -np.inf, goal.margin(scores))


def _search(
    network: Network, ball: Ball, goal: Goal, seed: int, stages: tuple[Stage, ...]
) -> Attempt:
    """One run per rival class, of which only the best go on from stage to stage."""
    count, width = ball.centre.shape
    smoothed = smoothing(network, ball.norm)
    digits, goal = run_per_rival(goal, network.scores(ball.centre), targeted_runs=3)
    ball, streams = ball[digits], RandomStreams.of(ball.centre, seed).split(len(digits) // count)
    best, margins = ball.centre.copy(), np.full(len(digits), np.inf)

    for stage in stages:
        points = ball.corner(streams.signs(width)) if stage.restart else best
        fractions = stage.step_size * np.linspace(1, 0, stage.steps, endpoint=False) ** 2
        quarters = np.split(ball.radius * fractions.astype(np.float32), len(DECAY))
        for decay, step_sizes in zip(DECAY, quarters, strict=True):
            surrogate = smoothed(ball.radius * stage.smoothing * decay)
            points = pgd_until_success(surrogate, ball, goal, points, step_sizes)

        found = _margins(network, goal, points)
        better = found < margins
        best[better], margins[better] = points[better], found[better]
        kept = best_runs(margins, count, stage.keep)
        ball, goal, streams = ball[kept], goal[kept], streams[kept]
        best, margins = best[kept], margins[kept]
        if (margins[best_runs(margins, count, 1)] == -np.inf).all():
            break
    return Attempt(best[best_runs(margins, count, 1)])
