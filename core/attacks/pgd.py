"""Projected gradient descent (Madry and others, 2018): small steps, each on a fresh gradient."""

from collections.abc import Iterable

import numpy as np

from fooled.core.attacks.balls import Ball, unit_length
from fooled.core.attacks.goal import Goal, loss_gradient
from fooled.core.network import Flags, Floats, Network


def pgd_step(
    network: Network, ball: Ball, goal: Goal, points: Floats, step_size: Floats
) -> tuple[Floats, Flags]:
    """The next points, and whether the present ones reach the goal."""
    gradient, scores = loss_gradient(network, points, goal)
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
    found, rows, done = np.empty_like(points), np.arange(len(points)), np.zeros(len(points), bool)
    for step_size in step_sizes:
        if done.all():
            break
        size = step_size[rows] if step_size.ndim else step_size  # A column has one for each digit.
        moved, reached = pgd_step(network, ball, goal, points, size)
        if (first := reached & ~done).any():
            found[rows[first]], done[first] = points[first], True
            # Taking digits out copies all the others, so wait until it is worth it.
            if done.mean() > 1 / 16:
                left = np.flatnonzero(~done)
                rows, ball, goal = rows[left], ball[left], goal[left]
                moved, done = moved[left], done[left]
        points = moved
    found[rows[~done]] = points[~done]
    return found
