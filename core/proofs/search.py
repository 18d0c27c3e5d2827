"""A complete search around one digit, by branch and bound (Bunel et al., 2020).

Where a bound fails, pick a ReLU that may be on or off, and look at the two cases apart. Each case
has one chord less in it. With none left the bound is about the network itself, so the search ends.
"""

import math
import time
from collections.abc import Generator
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from fooled.core.arrays import Flags
from fooled.core.inputs import check_digits, check_epsilon, chunks
from fooled.core.network import Network
from fooled.core.proofs.bounds import layers_to_bound, leads, open_rivals
from fooled.core.proofs.cases import Cases
from fooled.core.proofs.counterexamples import Attacker
from fooled.core.proofs.crown import relax
from fooled.core.proofs.duals import optimise
from fooled.core.proofs.envelopes import closed_by_planes
from fooled.core.proofs.intervals import box_around
from fooled.core.proofs.program import Program
from fooled.core.proofs.reduction import can_reduce, reduce
from fooled.core.proofs.steps import Steps, paced
from fooled.core.proofs.tightening import tighten_box, tighten_cases

# Steps of ascent: for the whole box, for a case that starts from its parent's slopes and duals,
# and for one that splits cannot close.
FIRST_STEPS, STEPS, LONG_STEPS = 20, 2, 24
# A case with nothing left to split gets twice the steps each time, and then counts as a tie.
MOST_RETRIES = 7
# The waiting cases may hold so many neurons in all: 330 MB.
MOST_WAITING = 2**23


class Progress(NamedTuple):
    """How many cases are closed and open, and the lowest bound on the label's lead in an open one.

    `done` runs from 0 to 1: each rival has an equal part, which every split halves.
    """

    closed: int = 0
    open: int = 1
    bound: float = -math.inf
    done: float = 0


class Search:
    """Decides one digit at one epsilon. Its `verdict` is "open" until it is "proved" or "fooled".

    `image` is a row of pixels: the one that fools the network, or else the digit.
    """

    def __init__(self, network: Network, image: ArrayLike, label: int, epsilon: float) -> None:
        self._digit, self._label = check_digits(network, image, label)
        self._layers, self._epsilon = layers_to_bound(network), check_epsilon(epsilon)
        self._attacker = Attacker(network, self._digit, int(self._label[0]), self._epsilon)
        self.verdict, self.image = "open", self._digit[0]
        self.progress, self.work, self._closed = Progress(), 0, 0

    def steps(self) -> Generator[Progress, None, "Search"]:
        """Search, and pause after each bounded piece of work. Use this or `run`, once."""
        for work in paced(self._decide()):
            self.work += work
            yield self.progress
        return self

    def run(self, most_work: float = math.inf, seconds: float = math.inf) -> "Search":
        """Unlike a limit on seconds, one on work gives the same verdict every time."""
        deadline, steps = time.monotonic() + seconds, self.steps()
        while self.work < most_work and time.monotonic() < deadline and next(steps, None):
            pass
        return self

    def _decide(self) -> Steps[None]:
        self._attacker.check(self._digit)
        proof = self._prove()
        while self._attacker.found is None:
            if (work := next(proof, None)) is None:
                return
            yield work
        self.verdict, self.image = "fooled", self._attacker.found

    def _prove(self) -> Steps[None]:
        box = box_around(self._digit, self._epsilon)
        relaxation = yield from relax(self._layers, box, linear=True)
        rivals = self._label[:, None] != np.arange(self._layers[-1].outputs)
        rivals = yield from open_rivals(relaxation, self._label, rivals, linear=True)
        self._closed = rivals.size - 1 - int(rivals.sum())
        if rivals.any():
            if not can_reduce(relaxation):
                return
            objectives = leads(self._layers, self._label, np.flatnonzero(rivals))
            program = yield from reduce(relaxation, objectives)
            if not (yield from self._branch_and_bound(program)):
                return
        self.verdict, self.progress = "proved", Progress(self._closed, 0, 0, 1)

    def _branch_and_bound(self, program: Program) -> Steps[bool]:
        """Whether every case could be closed."""
        program, waiting = yield from self._whole_box(program)
        ties: list[Cases] = []
        while waiting:
            self._report(program, waiting + ties)
            if self.progress.open * len(program.bias) > MOST_WAITING:
                return False
            cases = yield from self._close(program, _take(waiting, program.batch_size))
            # The lowest bounds go last, and so come next: there an image is likeliest to fool.
            cases = cases[np.argsort(-cases.lowest)]
            splittable = _worth_splitting(program, cases)
            parents, leaves = cases[splittable], cases[~splittable].retried()
            tied = leaves.retries > MOST_RETRIES
            waiting += filter(len, [parents.split(parents.scores().argmax(axis=1)), leaves[~tied]])
            ties += filter(len, [leaves[tied]])
        return not ties

    def _whole_box(self, program: Program) -> Steps[tuple[Program, list[Cases]]]:
        """The program with narrower bounds, and a case for each rival that needs splits."""
        roots, parts, waiting = Cases.whole_box(program), [], []
        for rows in chunks(len(roots), program.batch_size):
            parts.append((yield from self._bound(program, roots[rows], FIRST_STEPS)))
        if len(roots := Cases.joined(parts)):
            program = yield from tighten_box(program)
        roots.lower[:], roots.upper[:] = program.lower, program.upper
        for row in chunks(len(roots), 1):
            if (yield from closed_by_planes(program, roots[row])):
                self._closed += 1
            else:
                waiting.append(roots[row])
        return program, waiting

    def _close(self, program: Program, cases: Cases) -> Steps[Cases]:
        """The cases that nothing short of a split closes."""
        cases = yield from self._bound(program, cases, STEPS)
        narrower = yield from tighten_cases(program, cases)
        self._closed += len(cases) - len(narrower)
        cases = yield from self._bound(program, narrower, STEPS)
        # If the chords cost less than is missing, the ascent is short of its goal or an image is
        # close to fooling. A longer ascent shows which.
        stuck = cases.gaps().sum(axis=1) < -cases.lowest
        if not stuck.any():
            return cases
        effort, self._attacker.nearest = 2 ** int(cases.retries.max()), math.inf
        longer = yield from self._bound(program, cases[stuck], LONG_STEPS * effort, effort**-0.5)
        return Cases.joined([cases[~stuck], longer])

    def _bound(self, program: Program, cases: Cases, steps: int, rate: float = 1) -> Steps[Cases]:
        """The cases that stay open after so many steps of ascent."""
        if not len(cases):
            return cases
        cases, images = yield from optimise(program, cases, steps, rate)
        closed = cases.lowest > 0
        self._closed += int(closed.sum())
        if not closed.all():
            yield from self._attacker.start_from(program.in_float32, images[~closed], rate**2)
        return cases[~closed]

    def _report(self, program: Program, parts: list[Cases]) -> None:
        bound = min((cases.lowest * (cases.objective @ program.scale)).min() for cases in parts)
        left = sum((0.5**cases.depth).sum() for cases in parts) / (self._layers[-1].outputs - 1)
        self.progress = Progress(self._closed, sum(map(len, parts)), float(bound), float(1 - left))


def _worth_splitting(program: Program, cases: Cases) -> Flags:
    """Splits help if the chords cost much, or a longer ascent failed by more than rounding."""
    missing = -cases.lowest
    rounding = (np.abs(cases.coefficients) + cases.objective) @ program.rounding
    stalled = (cases.retries > 1) & cases.unstable.any(axis=1) & (missing > 2 * rounding)
    return stalled | (cases.gaps().sum(axis=1) > 0.1 * missing)


def _take(waiting: list[Cases], count: int) -> Cases:
    """The newest cases. Going deep first keeps the list short."""
    taken = [waiting.pop()]
    while waiting and sum(map(len, taken)) < count:
        taken.insert(0, waiting.pop())
    cases = Cases.joined(taken)
    if len(cases) > count:
        waiting.append(cases[:-count])
    return cases[-count:]
