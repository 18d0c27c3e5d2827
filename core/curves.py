"""Accuracy against epsilon: how many digits survive an attack as its budget grows."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from fooled.core.attacks.balls import BALLS, unit_length
from fooled.core.attacks.custom import CustomAttack
from fooled.core.attacks.goal import loss_gradient
from fooled.core.attacks.job import CHUNK, Job
from fooled.core.attacks.judge import judge
from fooled.core.attacks.methods import step_sizes
from fooled.core.attacks.pgd import pgd_until_success
from fooled.core.inputs import check_epsilons, chunks
from fooled.core.network import Flags, Floats, Network


def accuracy_curve(
    network: Network,
    images: ArrayLike,
    labels: ArrayLike,
    epsilons: ArrayLike,
    method: str | CustomAttack = "fgsm",
    **options: Any,
) -> Floats:
    """The fraction of the images still read right, at each epsilon. Options are `attack`'s."""
    right = still_right(network, images, labels, epsilons, method, **options)
    if right.shape[1] == 0:
        raise ValueError("An accuracy needs at least one image.")
    return right.mean(axis=1)


def still_right(
    network: Network,
    images: ArrayLike,
    labels: ArrayLike,
    epsilons: ArrayLike,
    method: str | CustomAttack = "fgsm",
    **options: Any,
) -> Flags:
    """Whether each image (columns) is read right after `attack` at each epsilon (rows)."""
    if options.get("path"):
        raise ValueError("A curve has no option 'path'. Ask `attack` for the steps.")
    job = Job(network, images, labels, method, **options)
    budgets = check_epsilons(epsilons, job.norm)
    right = np.empty((len(budgets), len(job.pixels)), bool)
    plain = method in ("fgsm", "pgd") and not job.goal.targeted and not job.options.get("restarts")
    # The short cut reads its verdicts from `forward`, which a subclass's own `scores` may not use.
    wrapped = network.unprovable and type(network).forward is Network.forward
    for rows in job.chunks():
        if plain and network.has_gradient and not (network.is_random or wrapped):
            right[:, rows] = _survive_steps(job, rows, np.array(budgets))
        else:
            for index, epsilon in enumerate(budgets):
                right[index, rows] = job.run(rows, epsilon)[1] == job.labels[rows]
    return right


def _survive_steps(job: Job, rows: slice, epsilons: Floats) -> Flags:
    """The verdicts of `fgsm` or `pgd` for less work, since a curve needs no images.

    A digit that is fooled at any step counts as fooled, so it can leave there. The first gradient
    is the same at every epsilon. But a digit fooled at one epsilon may survive a larger one, whose
    steps are longer, so each epsilon gets its own run.
    """
    network, pixels = _without_ignored_pixels(job.network, job.pixels[rows])
    goal = job.goal[rows]
    gradient, scores = loss_gradient(network, pixels, goal)
    direction = np.sign(gradient) if job.norm == "linf" else unit_length(gradient)
    schedule = {name: job.options[name] for name in job.options.keys() - {"restarts"}}
    right = np.tile(~goal.reached(scores), (len(epsilons), 1))

    # One run for each epsilon and digit. Runs share a batch, so few digits still fill it.
    runs = np.argwhere(right & (epsilons[:, None] > 0))
    for batch in chunks(len(runs), max(CHUNK // pixels.shape[1], 1)):
        budgets, digits = runs[batch].T
        ball = BALLS[job.norm](pixels[digits], epsilons[budgets, None])
        first, *rest = [ball.radius] if job.method == "fgsm" else step_sizes(ball, **schedule)
        points = ball.project(ball.centre + first * direction[digits])
        points = pgd_until_success(network, ball, goal[digits], points, rest)
        right[budgets, digits] = ~judge(network, ball, goal[digits], points)[1]
    return right


def _without_ignored_pixels(network: Network, pixels: Floats) -> tuple[Network, Floats]:
    """A defence may give half of the pixels no weight. They have no gradient, and never move."""
    # A subclass may compute anything, so it cannot be rebuilt from its layers.
    if type(network) is not Network or network.unprovable or not network.is_relu_stack:
        return network, pixels
    (weight, bias), *later = network.layers
    seen = weight.any(axis=0)
    if seen.all() or not seen.any():
        return network, pixels
    return Network([(weight[:, seen], bias), *later]), pixels.compress(seen, axis=1)
