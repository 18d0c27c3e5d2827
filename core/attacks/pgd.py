"""Projected gradient descent (Madry and others, 2018): small steps, each on a fresh gradient."""

from collections.abc import Iterable

import numpy as np

from fooled.core.attacks.balls import Ball, unit_length
from fooled.core.attacks.goal import Goal
from fooled.core.network import Flags, Floats, Network


def pgd_step(
    network: Network, ball: Ball, goal: Goal, points: Floats, step_size: Floats
) -> tuple[Floats, Flags]:
    """The next points, and whether the present ones reach the goal."""
    scores, cache = network.forward(points)
    gradient = network.backward(goal.loss_gradient(scores), cache)
    direction = np.sign(gradient) if ball.norm == "linf" else unit_length(gradient)
    return ball.project(points + step_size * direction), goal.reached(scores)


def pgd(
    network: Network,
    ball: Ball,
    goal: Goal,
    points: Floats,
    step_sizes: Iterable[Floats],
    path: list[Floats] | None = None,
) -> Floats:
    """For each digit, the latest point that reached the goal, or else the last one."""
    best, succeeded = points.copy(), np.zeros(len(points), bool)
    for step_size in step_sizes:
        moved, reached = pgd_step(network, ball, goal, points, step_size)
        best[reached], succeeded[reached] = points[reached], True
        points = moved
        if path is not None:
            path.append(points)
    return keep_successes(network, goal, points, best, succeeded)


def keep_successes(
    network: Network, goal: Goal, points: Floats, earlier: Floats, succeeded: Flags
) -> Floats:
    """A step can overshoot. Where the points undo an earlier success, go back to it."""
    undone = succeeded.copy()
    if succeeded.any():
        undone[succeeded] = ~goal[succeeded].reached(network.scores(points[succeeded]))
    return np.where(undone[:, None], earlier, points) if undone.any() else points


def pgd_until_success(
    network: Network, ball: Ball, goal: Goal, points: Floats, step_sizes: Iterable[Floats]
) -> Floats:
    """The same verdicts as `pgd` for less work: each digit stops at its first success."""
    found, rows = points.copy(), np.arange(len(points))
    for step_size in step_sizes:
        moved, reached = pgd_step(network, ball, goal, points, step_size)
        if reached.any():
            found[rows[reached]], left = points[reached], np.flatnonzero(~reached)
            rows, ball, goal, moved = rows[left], ball[left], goal[left], moved[left]
        points = moved
        if not rows.size:
            break
    found[rows] = points
    return found
