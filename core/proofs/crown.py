"""Linear bounds: hold each ReLU between two lines, and the network becomes linear (CROWN).

Intervals forget that neurons move as one. Lines remember it: a sum of neurons is traced back to a
sum of pixels, whose lowest value in a box is plain to see. The method is by Zhang et al. (2018).
"""

from typing import NamedTuple

import numpy as np

from fooled.core.inputs import chunks
from fooled.core.network import Floats, Integers, Layer, product
from fooled.core.proofs.intervals import Bounds, through_layer, through_relu
from fooled.core.proofs.steps import Steps, rows_at_once

# A layer keeps its intervals if narrowing them could take more multiply-adds than this per digit.
MOST_WORK = 2 * 10**10


class Lines(NamedTuple):
    """`lower_slope * x <= relu(x) <= upper_slope * x + intercept`, for x within its bounds."""

    lower_slope: Floats
    upper_slope: Floats
    intercept: Floats


def lines_around_relu(values: Bounds) -> Lines:
    """A ReLU that is always on, or always off, is a line already: both lines are that one."""
    below, above = np.minimum(values.lower, 0), np.maximum(values.upper, 0)
    # The upper line is the chord. Any slope from 0 to 1 is below: take the closer fit.
    chord = above / (above - below)
    return Lines(chord.round(), chord, -below * chord)


class Relaxation:
    """What is known of every neuron while each digit's pixels roam its box.

    For each layer, `values` bounds its outputs before the ReLU and `rounding` their float32 error.
    """

    def __init__(self, layers: list[Layer], box: Bounds) -> None:
        self.layers, self.box = layers, box
        self.values: list[Bounds] = []
        self.rounding: list[Floats] = []
        self.lines: list[Lines] = []

    def inputs(self, depth: int) -> Bounds:
        return through_relu(self.values[depth - 1]) if depth else self.box

    def lowest_by_intervals(self, digits: Integers, coefficients: Floats) -> Floats:
        """A lower bound on `coefficients @ scores`, where row i is about digit `digits[i]`."""
        coefficients, constant = self._through_layer(len(self.layers) - 1, digits, coefficients)
        return self.inputs(len(self.layers) - 1).lowest(digits, coefficients) + constant

    def lowest_by_lines(self, digits: Integers, coefficients: Floats) -> Floats:
        """The same, by tracing the sum back to the pixels."""
        coefficients, constant = self._through_layer(len(self.layers) - 1, digits, coefficients)
        return self._lowest_of_inputs(len(self.layers) - 1, digits, coefficients) + constant

    def narrow(self, depth: int) -> Steps[None]:
        """Narrow a layer's intervals that hold 0: only there do the two lines of a ReLU differ."""
        weight, bias = self.layers[depth]
        lower, upper = self.values[depth].lower, self.values[depth].upper
        if 2 * len(bias) * weights_in(self.layers[:depth]) > MOST_WORK:
            return
        all_digits, all_neurons = np.nonzero((lower < 0) & (upper > 0))
        for rows in chunks(len(all_digits), rows_per_step(self.layers[:depth], passes=2)):
            digits, neurons = each = all_digits[rows], all_neurons[rows]
            lowest = self._lowest_of_inputs(depth, digits, weight[neurons])
            highest = -self._lowest_of_inputs(depth, digits, -weight[neurons])
            rounding = self.rounding[depth][each]
            lower[each] = np.maximum(lower[each], lowest + bias[neurons] - rounding)
            upper[each] = np.minimum(upper[each], highest + bias[neurons] + rounding)
            yield

    def _lowest_of_inputs(self, depth: int, digits: Integers, coefficients: Floats) -> Floats:
        """A lower bound on a sum of what enters a layer."""
        lowest = np.zeros(len(digits))
        for earlier in reversed(range(depth)):
            # A ReLU that adds to the sum gives way to its lower line, the others to the upper.
            lower_slope, upper_slope, intercept = (part[digits] for part in self.lines[earlier])
            adding, subtracting = np.maximum(coefficients, 0), np.minimum(coefficients, 0)
            coefficients = adding * lower_slope + subtracting * upper_slope
            coefficients, constant = self._through_layer(earlier, digits, coefficients)
            lowest += np.vecdot(subtracting, intercept) + constant
        return lowest + self.box.lowest(digits, coefficients)

    def _through_layer(
        self, depth: int, digits: Integers, coefficients: Floats
    ) -> tuple[Floats, Floats]:
        """A sum of a layer's outputs is at least this sum of its inputs, plus this constant."""
        weight, bias = self.layers[depth]
        rounding = np.vecdot(np.abs(coefficients), self.rounding[depth][digits])
        return product(coefficients, weight), coefficients @ bias - rounding


def relax(layers: list[Layer], box: Bounds, *, linear: bool) -> Steps[Relaxation]:
    """Bound layer after layer: by intervals and, if `linear`, by lines too."""
    relaxation = Relaxation(layers, box)
    for depth, layer in enumerate(layers):
        values, rounding = through_layer(layer, relaxation.inputs(depth))
        relaxation.values.append(values)
        relaxation.rounding.append(rounding)
        if linear and depth < len(layers) - 1:
            # The first layer is linear in the pixels, so its intervals are exact already.
            if depth > 0:
                yield from relaxation.narrow(depth)
            relaxation.lines.append(lines_around_relu(values))
    yield
    return relaxation


def weights_in(layers: list[Layer]) -> int:
    return sum(weight.size for weight, _ in layers)


def rows_per_step(layers: list[Layer], passes: int) -> int:
    widest = max(max(weight.shape) for weight, _ in layers)
    return rows_at_once(passes * weights_in(layers), widest)
