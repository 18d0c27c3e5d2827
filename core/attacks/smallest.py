"""The smallest budget at which an attack fools each digit.

While it descends, the search shrinks its ball after a success and grows it after a failure, by
less each time (as in Pintor and others, "Fast minimum-norm adversarial attacks", 2021). The result
is an upper bound: a smaller change may exist, and only a proof rules that out.
"""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from fooled.core.attacks.averaging import averaged
from fooled.core.attacks.balls import BALLS, Ball
from fooled.core.attacks.black_box import shrinking_square
from fooled.core.attacks.goal import Goal, check_goal
from fooled.core.attacks.judge import in_form_of, judge
from fooled.core.attacks.pgd import pgd
from fooled.core.attacks.rivals import best_runs, digits_at_once, run_per_rival
from fooled.core.attacks.smoothing import smoothing
from fooled.core.inputs import check_digits, check_norm, chunks, warn_of_masking
from fooled.core.network import Flags, Floats, Integers, Network

# Each stage has its rounds, and how many of each digit's runs go on to the next stage. A round has
# the log of the factor by which the radius changes, then the step size and the smoothing as
# fractions of the radius. All three shrink from the first round to the last.
STAGES = (
    (np.geomspace((1, 1.5, 0.15), (0.06, 0.3, 0.05), 8), 4),
    (np.geomspace((0.15, 1, 0.5), (0.01, 0.05, 0.02), 8), 2),
    (np.geomspace((0.04, 0.5, 0.3), (0.001, 0.015, 0.008), 18), 1),
)
STEPS_PER_ROUND = 2
# The first radius, as a fraction of the largest change. Targeted runs differ in nothing else.
FIRST_RADIUS = 0.1
TARGETED_RADII = (0.03, 0.1, 0.3, 0.9)


@dataclass(frozen=True)
class SmallestBudget:
    """Each digit's budget, the image that needs no more, and the network's answer to it.

    The budget is 0 where the digit itself does the job, and infinite where nothing was found.
    In both cases the image is the digit.
    """

    budgets: Floats
    images: Floats
    answers: Integers


def smallest_budget(
    network: Network,
    images: ArrayLike,
    labels: ArrayLike,
    *,
    norm: object = "linf",
    target: ArrayLike | None = None,
) -> SmallestBudget:
    """Search for the smallest change that gives a wrong answer, or the `target` answer."""
    pixels, labels = check_digits(network, images, labels)
    goal, kind = check_goal(network, labels, target), BALLS[check_norm(norm)]
    budgets, answers = np.empty(len(pixels)), np.empty(len(pixels), np.intp)
    points, search = np.empty_like(pixels), _search if network.has_gradient else shrinking_square
    warn_of_masking(network)
    for rows in chunks(len(pixels), digits_at_once(network)):
        digits = pixels[rows]
        attacked, aim = averaged(network, digits, goal[rows])
        points[rows] = _bisect(attacked, digits, aim, search(attacked, kind, digits, aim))
        sizes = kind.size(points[rows] - digits.astype(np.float64))
        # The ball only has to hold the point, so round its float32 radius up.
        ball = kind(digits, sizes[:, None] * (1 + 1e-6))
        answers[rows], fooled = judge(attacked, ball, goal[rows], points[rows])
        budgets[rows] = np.where(fooled, sizes, np.inf)
    return SmallestBudget(budgets, in_form_of(images, points), answers)


def _search(network: Network, kind: type[Ball], digits: Floats, goal: Goal) -> Floats:
    """The nearest point found that reaches the goal, or else the digit."""
    count, width = digits.shape
    smoothed = smoothing(network, kind.norm)
    owners, goal = run_per_rival(goal, network.scores(digits), len(TARGETED_RADII))
    centres = digits[owners]
    # No change is larger than this one, which turns black to white.
    largest = kind.size(np.ones((1, width), np.float32))[0]
    radii = largest * np.resize(TARGETED_RADII if goal.targeted else FIRST_RADIUS, len(owners))
    points, nearest, sizes = centres.copy(), centres.copy(), np.full(len(owners), np.inf)

    for rounds, keep in STAGES:
        for change, step_size, distance in rounds.tolist():
            ball = kind(centres, radii[:, None])
            steps = [ball.radius * step_size] * (STEPS_PER_ROUND + goal.targeted)
            points = pgd(smoothed(ball.radius * distance), ball, goal, ball.project(points), steps)
            reached = _clearly_reached(network, goal, points)
            better = reached & (radii < sizes)
            nearest[better], sizes[better] = points[better], radii[better]
            radii = np.minimum(radii * np.exp(np.where(reached, -change, change)), largest)
        kept = best_runs(sizes, count, keep)
        centres, goal, nearest, sizes = centres[kept], goal[kept], nearest[kept], sizes[kept]
        points, radii = nearest.copy(), np.minimum(sizes, largest)
    return nearest


def _bisect(network: Network, digits: Floats, goal: Goal, points: Floats) -> Floats:
    """Go straight back towards each digit, as far as the goal stays reached."""
    near, far = digits, np.where(goal.reached(network.scores(digits))[:, None], digits, points)
    for _ in range(16):
        middle = (near + far) / 2
        clear = _clearly_reached(network, goal, middle)[:, None]
        near, far = np.where(clear, near, middle), np.where(clear, middle, far)
    return far


def _clearly_reached(network: Network, goal: Goal, points: Floats) -> Flags:
    """Right at the boundary, another batch or machine could round to the other answer."""
    scores = network.scores(points)
    return goal.margin(scores) < -goal.confidence - 1e-5 * np.abs(scores).max(axis=1)
