"""The front door: check the request, run a method chunk by chunk, and judge what it found."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from fooled.core.attacks.averaging import averaged
from fooled.core.attacks.balls import BALLS
from fooled.core.attacks.custom import CustomAttack
from fooled.core.attacks.job import Job
from fooled.core.attacks.judge import in_form_of, judge
from fooled.core.attacks.square import QUERIES, search
from fooled.core.inputs import check_count, check_epsilon
from fooled.core.network import Flags, Floats, Integers, Network


@dataclass(frozen=True)
class AttackResult:
    """The attacked `images`, the network's `answers` to them, and where it was `fooled`."""

    images: Floats
    answers: Integers
    fooled: Flags
    path: Floats | None = None
    queries: Integers | None = None


@dataclass(frozen=True)
class SquareProgress:
    """An attack under way. `margins` is the lead in score still to overcome, for each digit."""

    images: Floats
    answers: Integers
    fooled: Flags
    queries: Integers
    margins: Floats


def attack(
    network: Network,
    images: ArrayLike,
    labels: ArrayLike,
    epsilon: float,
    method: str | CustomAttack = "pgd",
    **options: Any,
) -> AttackResult:
    """Change each image by at most epsilon, so that the network misreads it.

    Methods: noise, fgsm, pgd, strongest, square, sparse and transfer, or a function of your own:
    `method(network, images, labels, epsilon)` returns the attacked images.

    Options of every method:
        norm: "linf" (the default) limits each pixel's change, "l2" the change's length.
        target: the answer to aim at, one for all images or one each. By default, any wrong one.
        seed: decides the random choices, together with each image's own pixels.

    Options of some, which the others refuse:
        steps, step_size, restarts (pgd, transfer): by default 10 steps of epsilon / 4, once.
        path (fgsm, pgd, transfer): also return every step.
        loss (fgsm, pgd, transfer): "rivals", or "textbook" for one that fades with confidence.
        source (transfer): the network whose gradient is used.
        queries (square): the most scores to ask for, per image. By default 5,000.
    """
    job = Job(network, images, labels, method, **options)
    epsilon = check_epsilon(epsilon, job.norm)
    points, parts = np.empty_like(job.pixels), []
    for rows in job.chunks():
        (points[rows], path, queries), answers, fooled = job.run(rows, epsilon)
        parts.append((answers, fooled, path, queries))
    all_answers, all_fooled, paths, spent = zip(*parts, strict=True)
    return AttackResult(
        in_form_of(images, points),
        np.hstack(all_answers),
        np.hstack(all_fooled),
        None if path is None else np.hstack(paths).reshape(len(path), *np.shape(images)),
        None if queries is None else np.hstack(spent),
    )


def square_steps(
    network: Network,
    images: ArrayLike,
    labels: ArrayLike,
    epsilon: float,
    *,
    every: int = 100,
    **options: Any,
) -> Iterator[SquareProgress]:
    """The Square attack, pausing after `every` queries to show how far it has come.

    The last state is what `attack(..., method="square")` returns for the same options.
    """
    job = Job(network, images, labels, "square", **options)
    ball = BALLS[job.norm](job.pixels, check_epsilon(epsilon, job.norm))
    queries, every = job.options.get("queries", QUERIES), check_count(every, "every", least=1)
    attacked, goal = averaged(network, job.pixels, job.goal)
    states = search(attacked, ball, goal, job.seed, queries, every)
    return (
        SquareProgress(
            in_form_of(images, points), *judge(network, ball, job.goal, points), spent, margins
        )
        for points, margins, spent in states
    )
