"""Change as few pixels as possible, each by up to epsilon.

The gradient says what each pixel is worth: its slope times the room it has to move. The attack
moves the most valuable few as far as they go and looks again, with fewer pixels after a success
and more after a failure (compare Modas, Moosavi-Dezfooli and Frossard, "SparseFool", 2019).
"""

import numpy as np

from fooled.core.attacks.balls import LinfBall
from fooled.core.attacks.goal import Goal, loss_gradient
from fooled.core.attacks.methods import Attempt
from fooled.core.attacks.rivals import best_runs, digits_at_once, run_per_rival
from fooled.core.attacks.smoothing import smoothing
from fooled.core.inputs import chunks
from fooled.core.network import Floats, Network

# One row per round: the log of the factor by which the number of pixels changes, the weight of
# the newest gradient in the running average, and the smoothing relative to the change's length.
ROUNDS = np.geomspace((0.7, 0.5, 0.5), (0.01, 0.1, 0.05), 60)


def sparse(network: Network, ball: LinfBall, goal: Goal, seed: int) -> Attempt:
    """The image with the fewest changed pixels that was found, or the digit if none was."""
    points = ball.centre.copy()
    rows = np.flatnonzero(~goal.reached(network.scores(points)))
    for part in (rows[chunk] for chunk in chunks(len(rows), digits_at_once(network))):
        points[part] = _search(network, ball[part], goal[part])
    return Attempt(points)


def _search(network: Network, ball: LinfBall, goal: Goal) -> Floats:
    count, width = ball.centre.shape
    smoothed = smoothing(network, "l2")
    digits, goal = run_per_rival(goal, network.scores(ball.centre))
    ball = ball[digits]
    points, best, fewest = ball.centre, ball.centre.copy(), np.full(len(digits), np.inf)
    allowed = np.full(len(digits), width / 32, np.float32)
    average = np.zeros_like(points)

    for change, weight, distance in ROUNDS.tolist():
        surrogate = smoothed(distance * ball.radius * np.sqrt(allowed)[:, None])
        gradient, scores = loss_gradient(surrogate, points, goal)
        reached = goal.reached(scores)
        changed = np.count_nonzero(points != ball.centre, axis=1)
        better = reached & (changed < fewest)
        best[better], fewest[better] = points[better], changed[better]

        allowed *= np.exp(np.where(reached, -change, change))
        allowed = np.minimum(allowed, fewest - 1).clip(1, width).astype(np.float32)
        # One gradient alone would flip between two choices of pixels for ever.
        average += weight * (gradient - average)
        points = _move_best_pixels(ball, average, allowed)

    return best[best_runs(fewest, count, 1)]


def _move_best_pixels(ball: LinfBall, gradient: Floats, allowed: Floats) -> Floats:
    corner = np.where(gradient > 0, ball.upper, ball.lower)
    worth = gradient * (corner - ball.centre)
    least = np.sort(worth, axis=1)[np.arange(len(worth)), -allowed.round().astype(np.intp)]
    return np.where((worth >= least[:, None]) & (worth > 0), corner, ball.centre)
