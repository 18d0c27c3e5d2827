"""An attack without gradients: change a random square, ask for the scores, keep what helps.

After Andriushchenko, Croce, Flammarion and Hein, "Square Attack" (2020).
"""

import math
from bisect import bisect
from collections.abc import Iterator

import numpy as np

from fooled.core.attacks.balls import Ball
from fooled.core.attacks.goal import Goal, rival_loss
from fooled.core.attacks.methods import Attempt
from fooled.core.attacks.streams import RandomStreams
from fooled.core.inputs import with_channels
from fooled.core.network import Floats, Integers, Network, Shape

QUERIES = 5000
# The squares start large. Their area halves at each of these fractions of the queries.
FIRST_AREA = 0.4
HALVINGS = (0.001, 0.005, 0.02, 0.05, 0.1, 0.2, 0.4, 0.6, 0.8)
# From a random start, the squares move by this fraction of the image. Steps made from the plastic
# number cover it evenly, where random places would repeat some pixels and miss others.
STRIDE = 1.324717957244746 ** np.array([-1.0, -2.0])
# Drawing random numbers costs as much as a query, so draw for many queries at once.
DRAWS = 64


def square(network: Network, ball: Ball, goal: Goal, seed: int, queries: int = QUERIES) -> Attempt:
    ((points, _, spent),) = search(network, ball, goal, seed, queries, every=queries)
    return Attempt(points, queries=spent)


def search(
    network: Network, ball: Ball, goal: Goal, seed: int, queries: int, every: int
) -> Iterator[tuple[Floats, Floats, Integers]]:
    """Each digit's best point, its margin and its queries: every so often, and at the end."""
    channels, height, width = shape = with_channels(network.image_shape)
    scores = network.scores(ball.centre)
    best, margins, spent = ball.centre.copy(), goal.margin(scores), np.ones(len(scores), np.intp)
    rows = np.flatnonzero(~goal.reached(scores) & (ball.radius.ravel() > 0))
    ball, goal, streams = ball[rows], goal[rows], RandomStreams.of(ball.centre[rows], seed)
    # Scores are measured against their own spread, so that scaling them changes nothing.
    spreads = scores[rows].std(axis=1, keepdims=True, dtype=np.float64) + 1e-30
    points, kept, starts = ball.centre.copy(), scores[rows], streams.uniform(2)

    for query in range(1, queries):
        if not rows.size:
            break
        if query % every == 0:
            yield best.copy(), margins.copy(), spent.copy()
        if query % DRAWS == 1:
            draws = streams.uniform(channels * DRAWS).reshape(len(rows), DRAWS, -1)
        if query == 1:
            # The paper's start: each column of pixels goes up or down as one.
            stripes = streams.signs(channels * width).reshape(-1, channels, 1, width)
            trials = ball.corner(stripes.repeat(height, axis=2).reshape(len(rows), -1))
        else:
            area = FIRST_AREA * height * width / 2 ** bisect(HALVINGS, query / queries)
            places = (starts + query * STRIDE) % 1
            trials = _push_square(ball, points, shape, area, places, draws[:, query % DRAWS])

        scores = network.scores(trials)
        temperatures = spreads * (1 - query / queries) / 4
        # Keeping a tie lets the search wander across flat ground.
        keep = (_gain(goal, kept, scores, temperatures) >= 0) | (query == 1)
        points[keep], kept[keep] = trials[keep], scores[keep]

        found, left = goal.margin(scores), ~goal.reached(scores)
        better = (found <= margins[rows]) | (query == 1)
        best[rows[better]], margins[rows[better]] = trials[better], found[better]
        spent[rows] += 1
        if not left.all():
            rows, ball, goal, streams = rows[left], ball[left], goal[left], streams[left]
            points, kept, spreads = points[left], kept[left], spreads[left]
            starts, draws = starts[left], draws[left]
    yield best, margins, spent


def _gain(goal: Goal, before: Floats, after: Floats, temperatures: Floats) -> Floats:
    """The rise in the loss. All rivals count at a high temperature, only the leader at a low."""
    scores = np.concatenate([before / temperatures, after / temperatures])
    old, new = rival_loss(scores, np.concatenate([goal.classes, goal.classes])).reshape(2, -1)
    return old - new if goal.targeted else new - old


def _push_square(
    ball: Ball, points: Floats, shape: Shape, area: float, places: Floats, draws: Floats
) -> Floats:
    """Push a square of each point up or down. `draws` decide each channel's push."""
    channels, height, width = shape
    side = max(round(math.sqrt(area)), 1)
    down, across = min(side, height), min(side, width)
    top = (places[:, 0] * (height - down + 1)).astype(np.intp)
    left = (places[:, 1] * (width - across + 1)).astype(np.intp)
    offsets = np.arange(points.shape[1]).reshape(shape)[:, :down, :across].reshape(channels, -1)
    window = np.arange(len(points))[:, None, None], (top * width + left)[:, None, None] + offsets

    # Spread evenly, the budget gives each pixel this much. Twice that crosses the ball.
    even = ball.radius[..., None] / ball.size(np.ones_like(points[:1]))
    # In L2, now and then spend much more on the square, up to the whole budget: some networks
    # watch only a few pixels. In a box a push ends at the wall, however hard it is.
    boost = max(math.sqrt(height * width / (down * across)) / 2, 1)
    force = 2 * draws[:, :, None] - 1
    push = np.where(force < 0, 2, -2) * even * boost ** np.abs(force) ** 3
    pushed = points.copy()
    pushed[window] = (points[window] + push).clip(0, 1)
    pushed = ball.project(pushed)
    # A square that is against the wall already would waste a query, so it goes the other way.
    if (stuck := (pushed[window] == points[window]).all(axis=(1, 2), keepdims=True)).any():
        pushed[window] = np.where(stuck, (points[window] - push).clip(0, 1), pushed[window])
        pushed = ball.project(pushed)
    return pushed
