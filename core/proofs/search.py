"""A complete search around one digit, by branch and bound (Bunel et al., 2020).

Where a bound fails, pick a ReLU that may be on or off, and look at the two cases apart. Each case
has one guess less in it. With none left the program is the network, so the search must end.
"""

import math
import time
from typing import NamedTuple

import numpy as np

from fooled.core.attacks.balls import LinfBall
from fooled.core.attacks.goal import check_goal
from fooled.core.attacks.judge import judge
from fooled.core.network import Floats, Network
from fooled.core.proofs.bounds import in_float64, leads, open_rivals
from fooled.core.proofs.crown import relax
from fooled.core.proofs.intervals import box_around
from fooled.core.proofs.program import Program
from fooled.core.proofs.steps import finish


class Finding(NamedTuple):
    """A verdict, and the image that fools the network or else the digit itself."""

    verdict: str
    image: Floats


def search(
    network: Network,
    digit: Floats,
    label: int,
    epsilon: float,
    *,
    seconds: float = math.inf,
    most_cases: float = math.inf,
) -> Finding:
    """Decide one row of pixels. Unlike a limit on seconds, one on cases repeats exactly."""
    deadline = time.monotonic() + seconds
    labels, classes = np.array([label]), network.shape[-1]
    ball, goal = LinfBall(digit[None], epsilon), check_goal(network, labels, None, "rivals")
    # Tight bounds first: they settle most ReLUs and most rivals before the solver sees them.
    relaxation = finish(relax(in_float64(network), box_around(digit[None], epsilon), linear=True))
    if np.isnan(relaxation.rounding[-1]).any():
        return Finding("open", digit)
    rivals = finish(
        open_rivals(relaxation, labels, labels[:, None] != np.arange(classes), linear=True)
    )
    program, verdict = Program(relaxation), "proved"
    for lead in leads(labels, np.flatnonzero(rivals), classes):
        program.ask(lead)
        # A case lists the on or off parts that are 0 in it.
        cases: list[list[int]] = [[]]
        while cases:
            zeros, most_cases = cases.pop(), most_cases - 1
            seconds = deadline - time.monotonic()
            if seconds <= 0 or most_cases < 0 or not (solution := program.solve(zeros, seconds)):
                return Finding("open", digit)
            if solution.lowest > 0:
                continue
            image = ball.project(solution.image[None].astype(np.float32))
            if judge(network, ball, goal, image)[1].all():
                return Finding("fooled", image[0])
            if (solution.scores < 0).all():
                # Nothing is left to split: the two scores tie, to within rounding.
                verdict = "open"
                continue
            # The case nearer to the solver's image goes first, as the likelier to fool.
            pair = solution.scores.argmax()
            smaller, larger = program.pairs[pair, solution.parts[pair].argsort()]
            cases += [[*zeros, larger], [*zeros, smaller]]
    return Finding(verdict, digit)
