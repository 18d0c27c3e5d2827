"""The bound of a case, raised by gradient ascent on its slopes and duals.

Any slope from 0 to 1 gives a line below a ReLU (Xu et al., 2021). A ReLU that is forced on has
`neuron >= 0`, so taking `dual * neuron` from the objective can only lower it, for any dual that is
0 or more (Wang et al., 2021). Poor values therefore give a weak bound, but never a false one.
"""

from dataclasses import replace
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from fooled.core.arrays import Floats, product
from fooled.core.proofs.cases import Cases, chords
from fooled.core.proofs.program import Program
from fooled.core.proofs.steps import Steps

SLOPE_RATE, DUAL_RATE = 0.4, 1.0


class Relaxed(NamedTuple):
    """Cases as linear problems: the objective with its duals, and two lines for each ReLU."""

    objective: Floats
    lower_slopes: Floats
    upper_slopes: Floats
    intercepts: Floats

    @classmethod
    def of(cls, cases: Cases) -> "Relaxed":
        upper_slopes, intercepts = chords(cases.lower, cases.upper)
        lower_slopes = np.where(cases.unstable, cases.slopes, upper_slopes)
        objective = cases.objective - _sides(cases) * cases.duals
        return cls(objective, lower_slopes, upper_slopes, intercepts)


class LinearBound(NamedTuple):
    """The objective is at least `on_pixels @ pixels + constant`. Each ReLU counted `on_relus`."""

    on_pixels: Floats
    constant: Floats
    on_relus: Floats

    def lowest(self) -> Floats:
        # Each pixel runs from -1 to 1. This is a sum along rows, and faster than `sum`.
        return self.constant - np.einsum("ij->i", np.abs(self.on_pixels))


def linear_bound(program: Program, relaxed: Relaxed) -> LinearBound:
    on_neurons, on_relus = program.backward(*relaxed[:3])
    constant = on_neurons @ program.bias - np.abs(on_neurons) @ program.rounding
    constant += np.vecdot(np.minimum(on_relus, 0), relaxed.intercepts)
    return LinearBound(product(on_neurons, program.on_pixels), constant, on_relus)


def optimise(
    program: Program, cases: Cases, steps: int, rate: float = 1
) -> Steps[tuple[Cases, Floats]]:
    """The cases with higher bounds, and for each the image at which its bound is about lowest.

    The ascent is Adam's, in float32. The bound that counts is computed anew in float64.
    """
    quick, tiny = program.in_float32, np.float32(1e-20)
    parts = cases.objective, _sides(cases), cases.unstable, *chords(cases.lower, cases.upper)
    objective, sides, unstable, upper_slopes, intercepts = (p.astype(np.float32) for p in parts)
    fixed_slopes, slopes, duals = upper_slopes * (1 - unstable), cases.slopes, cases.duals
    best, best_slopes, best_duals = np.full(len(cases), -np.inf), slopes.copy(), duals.copy()
    momentum, squares = np.zeros((2, *slopes.shape), np.float32)
    images = np.zeros((len(cases), quick.on_pixels.shape[1]), np.float32)

    for step in range(steps + 1):
        lower_slopes = fixed_slopes + unstable * slopes
        relaxed = Relaxed(objective - sides * duals, lower_slopes, upper_slopes, intercepts)
        bound = linear_bound(quick, relaxed)
        better = np.flatnonzero((lowest := bound.lowest()) > best)
        best[better], best_slopes[better] = lowest[better], slopes[better]
        best_duals[better] = duals[better]
        if step == steps or (best > 0).all():
            break
        # The bound is met at a corner of the box, and the neurons' values there are its gradient.
        corners = 1 - 2 * (bound.on_pixels > 0).astype(np.float32)
        images += (corners - images) * (3 / (step + 3))
        adding = bound.on_relus > 0
        used_slopes = upper_slopes + adding * (lower_slopes - upper_slopes)
        neurons = quick.forward(corners, used_slopes, ~adding * intercepts)
        gradient = neurons * (unstable * np.maximum(bound.on_relus, 0) - sides)

        momentum += 0.3 * (gradient - momentum)
        # Adam would forget old squares, and then fail to converge at a kink (Reddi et al., 2018).
        squares += (gradient * gradient - squares) / (step + 1)
        size = (1 - step / steps) / (1 - 0.7 ** (step + 1))
        move = rate * size * momentum / (np.sqrt(squares) + tiny)
        slopes = np.clip(slopes + SLOPE_RATE * move * unstable, 0, 1)
        unit = DUAL_RATE * np.abs(bound.on_relus).mean(axis=1, keepdims=True)
        duals = np.maximum(duals + unit * move * (1 - unstable), 0)
        yield 2 * program.work(len(cases))

    cases = replace(cases, slopes=best_slopes, duals=best_duals)
    bound = linear_bound(program, Relaxed.of(cases))
    yield 2 * program.work(len(cases))
    return replace(cases, lowest=bound.lowest(), coefficients=bound.on_relus), images


def _sides(cases: Cases) -> NDArray[np.int8]:
    """1 for a ReLU that is on in all of its case, -1 for one that is off, and else 0."""
    return (cases.lower >= 0).astype(np.int8) - (cases.upper <= 0)
