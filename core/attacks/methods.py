"""The first attacks to meet, with their options: noise, FGSM, PGD, and PGD on another network."""

from typing import Any, NamedTuple

import numpy as np

from fooled.core.attacks.balls import Ball
from fooled.core.attacks.fgsm import fgsm
from fooled.core.attacks.goal import Goal
from fooled.core.attacks.pgd import keep_successes, pgd
from fooled.core.attacks.streams import RandomStreams
from fooled.core.network import Floats, Integers, Network

STEPS = 10


class Attempt(NamedTuple):
    """What a method hands in. Whether it worked is for the judge to say."""

    points: Floats
    path: Floats | None = None
    queries: Integers | None = None


def noise(network: Network, ball: Ball, goal: Goal, seed: int) -> Attempt:
    """Spend the whole budget in a random direction: the yardstick for all other attacks."""
    return Attempt(ball.corner(RandomStreams.of(ball.centre, seed).signs(ball.centre.shape[1])))


def run_fgsm(network: Network, ball: Ball, goal: Goal, seed: int, path: bool = False) -> Attempt:
    points = fgsm(network, ball.centre, goal, ball.radius, ball.norm)
    steps = np.stack([ball.centre, points]) if path else None
    return Attempt(_unless_repaired(network, ball, goal, points), steps)


def run_pgd(
    network: Network, ball: Ball, goal: Goal, seed: int, restarts: int = 0, **options: Any
) -> Attempt:
    """Start at the digit. Then restart from random points, on the digits that still stand."""
    best = _pgd_from(ball.centre, network, ball, goal, **options)
    if not restarts:
        return best
    streams = RandomStreams.of(ball.centre, seed)
    rows = np.flatnonzero(~goal.reached(network.scores(best.points)))
    for _ in range(restarts):
        if not rows.size:
            break
        start = ball.corner(streams.signs(ball.centre.shape[1]))[rows]
        again = _pgd_from(start, network, ball[rows], goal[rows], **options)
        won = goal[rows].reached(network.scores(again.points))
        best.points[rows[won]] = again.points[won]
        if best.path is not None and again.path is not None:
            best.path[:, rows[won]] = again.path[:, won]
        rows = rows[~won]
    return best


def _pgd_from(
    start: Floats, network: Network, ball: Ball, goal: Goal, path: bool = False, **schedule: Any
) -> Attempt:
    steps = [start] if path else None
    points = pgd(network, ball, goal, start, step_sizes(ball, **schedule), steps)
    return Attempt(points, np.stack(steps) if steps else None)


def step_sizes(ball: Ball, steps: int = STEPS, step_size: float | None = None) -> list[Floats]:
    # A step far across the ball ends where a longer one would, and cannot overflow.
    size = ball.radius / 4 if step_size is None else np.array(min(step_size, 1e12), np.float32)
    return [size] * steps


def transfer(
    network: Network, ball: Ball, goal: Goal, seed: int, source: Network, **options: Any
) -> Attempt:
    """Attack a network that you do have, and hope (Papernot, McDaniel and Goodfellow, 2016)."""
    points, path, _ = run_pgd(source, ball, goal, seed, **options)
    return Attempt(_unless_repaired(network, ball, goal, points), path)


def _unless_repaired(network: Network, ball: Ball, goal: Goal, points: Floats) -> Floats:
    """No attacker would hand in a change that repairs a misread digit."""
    misread = goal.reached(network.scores(ball.centre))
    return keep_successes(network, goal, points, ball.centre, misread)
