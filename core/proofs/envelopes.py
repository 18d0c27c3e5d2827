"""A closer fit than the chord, for ReLUs that read few pixels, as those of a convolution do.

The chord gives all of a neuron's pixels one slope. With a slope for each, the plane above the ReLU
can touch it at any corner of the box (Anderson et al., 2020). That settles many small losses at
once, where splits would have to take them one by one.
"""

import numpy as np

from fooled.core.arrays import Floats
from fooled.core.proofs.cases import Cases
from fooled.core.proofs.duals import Relaxed, linear_bound
from fooled.core.proofs.program import Program
from fooled.core.proofs.steps import NEURON_WORK, Steps

# With more pixels to a neuron, the gain is not worth the work.
MOST_PIXELS = 32
STEPS, RATE = 30, 0.1


def closed_by_planes(program: Program, case: Cases) -> Steps[bool]:
    """Whether such planes over the first ReLUs close one case."""
    first, relaxed = program.layers[0], Relaxed.of(case)
    chord_slopes = relaxed.upper_slopes[0].copy()
    relaxed.upper_slopes[:, first] = relaxed.intercepts[:, first] = 0
    rest = linear_bound(program, relaxed)
    (neurons,) = np.nonzero(rest.on_relus[0, first] < 0)
    rows, pixels = np.nonzero(program.on_pixels[neurons])
    yield 2 * program.work(1)
    if not 0 < len(rows) <= MOST_PIXELS * len(neurons):
        return False

    def for_each_neuron(values: Floats) -> Floats:
        return np.bincount(rows, values, len(neurons))

    coefficients, weights = rest.on_relus[0, neurons], program.on_pixels[neurons[rows], pixels]
    sizes, slopes = np.abs(weights), chord_slopes[neurons[rows]]
    highest = (program.bias + program.rounding)[neurons] + for_each_neuron(sizes)
    for step in range(STEPS):
        # For any slopes from 0 to 1, this intercept clears both straight pieces of the ReLU.
        reach = for_each_neuron(slopes * sizes)
        constant = rest.constant[0] + coefficients @ np.maximum(reach, highest - reach)
        added = np.bincount(pixels, coefficients[rows] * slopes * weights, rest.on_pixels.size)
        on_pixels = rest.on_pixels[0] + added
        if constant - np.abs(on_pixels).sum() > 0:
            return True
        # Lower each plane at the corner where the bound is met, and keep its intercept least.
        slopes += RATE * (1 - step / STEPS) * np.sign(on_pixels[pixels] * weights)
        for _ in range(3):
            excess = for_each_neuron(slopes.clip(0, 1) * sizes) - highest / 2
            slopes -= (excess / np.maximum(for_each_neuron(sizes), 1e-12))[rows]
        slopes = slopes.clip(0, 1)
        yield 2 * NEURON_WORK * len(rows)
    return False
