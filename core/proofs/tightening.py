"""Narrower bounds on the neurons bring the chords closer to the ReLUs, and so save splits."""

from dataclasses import replace

import numpy as np

from fooled.core.inputs import chunks
from fooled.core.proofs.cases import Cases
from fooled.core.proofs.duals import Relaxed, linear_bound, optimise
from fooled.core.proofs.program import Program
from fooled.core.proofs.steps import Steps

NEURONS_PER_CASE = 16
STEPS = 8
# A layer keeps its bounds if narrowing them would take more work than this.
MOST_WORK = 5 * 10**9


def tighten_box(program: Program) -> Steps[Program]:
    """Narrow each hidden layer in turn over the whole box, with slopes of each neuron's own."""
    lower, upper = program.lower.copy(), program.upper.copy()
    for depth, layer in enumerate(program.layers[1:-1], 2):
        part, neurons = program.first(depth), np.arange(layer.start, layer.stop)
        if 2 * STEPS * part.work(2 * len(neurons)) > MOST_WORK:
            continue
        for rows in chunks(len(neurons), max(1, part.batch_size // 2)):
            alone = 1.0 * (neurons[rows, None] == np.arange(layer.stop))
            cases = Cases.of(np.vstack([alone, -alone]), lower[: layer.stop], upper[: layer.stop])
            cases, _ = yield from optimise(part, cases, STEPS)
            from_below, from_above = cases.lowest.reshape(2, -1)
            lower[neurons[rows]] = np.maximum(lower[neurons[rows]], from_below)
            upper[neurons[rows]] = np.minimum(upper[neurons[rows]], -from_above)
    return replace(program, lower=lower, upper=upper)


def tighten_cases(program: Program, cases: Cases) -> Steps[Cases]:
    """Narrow the neurons that cost each case most, to their range where the network is fooled.

    Only images with `lead <= 0` matter, and those have `weight * neuron >= lead + weight * neuron`.
    So a bound on that sum is a bound on the neuron (Kotha et al., 2023). Where the lead's own
    bound is nearly 0, such images fill a small corner of the box, and the gain is large.
    """
    gaps, relaxed = cases.gaps(), Relaxed.of(cases)
    largest = np.argsort(-gaps, axis=1)[:, :NEURONS_PER_CASE]
    all_rows, ranks = np.nonzero(np.take_along_axis(gaps, largest, axis=1) > 0)
    all_neurons = largest[all_rows, ranks]
    lower, upper = cases.lower.copy(), cases.upper.copy()
    empty = np.zeros(len(cases), bool)
    for part in chunks(len(all_rows), program.batch_size):
        rows, neurons = each = all_rows[part], all_neurons[part]
        # Any positive weight is valid. This rule was found by trial.
        weight = (6 * -cases.lowest[rows] + 1e-9) / (upper[each] - lower[each])
        probes = Relaxed(*(field[rows] for field in relaxed))
        probed = np.arange(len(rows)), neurons
        # A neuron's lowest values are where its ReLU is off, and its highest where it is on.
        probes.intercepts[probed], ends = 0, []
        for slope, factor in (0, weight), (1, -weight):
            probes.objective[probed] = factor
            probes.lower_slopes[probed] = probes.upper_slopes[probed] = slope
            ends.append(linear_bound(program, probes).lowest() / factor)
        least, most = ends
        empty[rows[(least > 0) & (most < 0)]] = True
        lower[each] = np.clip(least, lower[each], 0)
        upper[each] = np.clip(most, 0, upper[each])
        yield 2 * program.work(len(rows))
    return replace(cases, lower=lower, upper=upper)[~empty]
