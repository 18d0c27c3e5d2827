"""What stands in for the gradient attacks on a network that has no gradient.

They would leave every digit as it is, and the network would look robust. These use only its scores.
"""

from typing import Any

import numpy as np

from fooled.core.attacks.balls import Ball, LinfBall
from fooled.core.attacks.goal import Goal
from fooled.core.attacks.methods import STEPS, Attempt
from fooled.core.attacks.square import search, square
from fooled.core.inputs import chunks
from fooled.core.network import Floats, Network

QUERIES = 1000


def square_in_steps(
    network: Network,
    ball: Ball,
    goal: Goal,
    seed: int,
    steps: int = STEPS,
    path: bool = False,
    **unused: Any,
) -> Attempt:
    """A short Square attack in place of FGSM or PGD. Its path has as many steps as theirs."""
    every = -(-QUERIES // steps)
    states = list(search(network, ball, goal, seed, every * steps, every if path else 2 * QUERIES))
    points, _, spent = states[-1]
    visited = [ball.centre, *(state[0] for state in states), *[points] * steps]
    return Attempt(points, np.stack(visited[: steps + 1]) if path else None, spent)


def shrinking_square(network: Network, kind: type[Ball], digits: Floats, goal: Goal) -> Floats:
    """For `smallest_budget`: the nearest success of Square attacks, by bisection on the budget."""
    nearest = digits.copy()
    # The first budget lets every pixel turn from black to white.
    enough = np.repeat(2 * kind.size(np.ones_like(digits[:1])), len(digits))
    too_little = np.zeros(len(digits))
    for seed in range(12):
        radii = (too_little + enough) / 2
        points = square(network, kind(digits, radii[:, None]), goal, seed, QUERIES).points
        reached = goal.reached(network.scores(points))
        nearest[reached], enough[reached] = points[reached], radii[reached]
        too_little[~reached] = radii[~reached]
    return nearest


def pixel_by_pixel(network: Network, ball: LinfBall, goal: Goal, seed: int) -> Attempt:
    """In place of `sparse`: try each pixel at both ends of its range, and move the best few."""
    points = ball.centre.copy()
    for row in range(len(points)):
        point, own_goal, moved = points[row].copy(), goal[np.array([row])], 0
        ends = np.concatenate([ball.lower[row], ball.upper[row]])
        while not (reached := own_goal.reached(network.scores(point))[0]) and moved < len(point):
            margins = _margins_with_each(network, own_goal, point, ends)
            best = margins.argsort(kind="stable")[: 1 + moved // 2]
            point[best % len(point)], moved = ends[best], moved + len(best)
        if reached:
            points[row] = point
    return Attempt(points)


def _margins_with_each(network: Network, goal: Goal, point: Floats, values: Floats) -> Floats:
    """The margin after setting one pixel, for each value. The values go round the pixels."""
    margins = np.full(len(values), np.inf)
    changes = np.flatnonzero(values != np.resize(point, len(values)))
    for part in (changes[chunk] for chunk in chunks(len(changes), 64)):
        trials = np.tile(point, (len(part), 1))
        trials[np.arange(len(part)), part % len(point)] = values[part]
        margins[part] = goal[np.zeros_like(part)].margin(network.scores(trials))
    return margins
