"""Linear bounds: hold each activation between two lines, and the network becomes linear (CROWN).

Intervals forget that neurons move as one. Lines remember it: a sum of neurons is traced back to a
sum of pixels, whose lowest value in a box is plain to see. The method is by Zhang et al. (2018).
"""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from fooled.core.arrays import Floats, Integers
from fooled.core.inputs import chunks
from fooled.core.layers import Activation, Affine, Layer, Lines
from fooled.core.proofs.intervals import Bounds, through_layer
from fooled.core.proofs.pairs import PairMax
from fooled.core.proofs.steps import NEURON_WORK, Steps, rows_at_once

# A layer keeps its intervals if narrowing them would take more work than this for one digit.
MOST_WORK = 10**10


class Sum(NamedTuple):
    """`coefficients @ values + constant`, give or take `rounding`, with a row for each sum.

    The values are those that enter layer number `depth`: at 0, the pixels.
    """

    depth: int
    coefficients: Floats
    constant: Floats | float = 0
    rounding: Floats | float = 0

    def __neg__(self) -> "Sum":
        return Sum(self.depth, -self.coefficients, -self.constant, self.rounding)

    def minus(self, other: "Sum") -> "Sum":
        difference = self.coefficients - other.coefficients, self.constant - other.constant
        return Sum(self.depth, *difference, self.rounding + other.rounding)


class Relaxation:
    """What is known of every neuron while each digit's pixels roam its box.

    `values[depth]` bounds what enters a layer, and `rounding[depth]` the float32 error it adds.
    For each activation, `arguments` bounds what it is applied to and `lines` holds it in between.
    Wherever a method takes `digits`, its row i is about digit `digits[i]`.
    """

    def __init__(self, layers: Sequence[Any], box: Bounds) -> None:
        self.layers, self.values = layers, [box]
        self.rounding: list[Floats] = []
        self.arguments: dict[int, Bounds] = {}
        self.lines: dict[int, Lines] = {}

    def lowest_by_intervals(self, digits: Integers, total: Sum) -> Floats:
        """A lower bound on a sum of scores, from the intervals that enter the last layer."""
        return self._lowest(digits, self._one_layer_back(digits, total))

    def lowest_by_lines(self, digits: Integers, total: Sum) -> Floats:
        """A lower bound on a sum, by tracing it back to the pixels."""
        while total.depth:
            total = self._one_layer_back(digits, total)
        return self._lowest(digits, total)

    def argument(self, depth: int, digits: Integers, neurons: Integers) -> Sum:
        """What these neurons of an activation are applied to."""
        if isinstance(layer := self.layers[depth], PairMax):
            first = self._entering(depth, digits, layer.first[neurons])
            return first.minus(self._entering(depth, digits, layer.second[neurons]))
        return self._entering(depth, digits, neurons)

    def cost_of_tracing(self, depth: int, passes: int) -> tuple[int, int]:
        """The work of tracing one `argument` back, and how many of them fit in one step."""
        start = depth - 1 if depth and isinstance(self.layers[depth - 1], Affine) else depth
        work = passes * (work_of(self.layers[:start]) + NEURON_WORK * self.layers[0].inputs)
        return work, rows_at_once(work, max(layer.inputs for layer in self.layers[: start + 1]))

    def draw_lines(self, depth: int) -> Steps[None]:
        layer, bounds = self.layers[depth], self.values[depth]
        if isinstance(layer, PairMax):
            bounds = layer.differences(bounds)
        # A neuron of the first layer is linear in the pixels, so its interval is exact already.
        if depth > 1 or isinstance(layer, PairMax):
            yield from self._narrow(depth, bounds.lower, bounds.upper)
        self.arguments[depth], self.lines[depth] = bounds, layer.lines(bounds.lower, bounds.upper)

    def _narrow(self, depth: int, lower: Floats, upper: Floats) -> Steps[None]:
        """Narrow the intervals on which an activation bends: only there do its lines differ."""
        bending = (lower < 0) & (upper > 0) | isinstance(self.layers[depth], Activation)
        work, size = self.cost_of_tracing(depth, passes=2)
        bending &= bending.sum(axis=1, keepdims=True) <= MOST_WORK / work
        all_digits, all_neurons = np.nonzero(bending)
        for rows in chunks(len(all_digits), size):
            digits, neurons = each = all_digits[rows], all_neurons[rows]
            total = self.argument(depth, digits, neurons)
            lower[each] = np.maximum(lower[each], self.lowest_by_lines(digits, total))
            upper[each] = np.minimum(upper[each], -self.lowest_by_lines(digits, -total))
            yield len(digits) * work

    def _entering(self, depth: int, digits: Integers, inputs: Integers) -> Sum:
        if depth and isinstance(before := self.layers[depth - 1], Affine):
            rounding = self.rounding[depth - 1][digits, inputs]
            return Sum(
                depth - 1, before.rows(inputs), before.offset[inputs].astype(float), rounding
            )
        return Sum(depth, 1.0 * (inputs[:, None] == np.arange(self.layers[depth].inputs)))

    def _one_layer_back(self, digits: Integers, total: Sum) -> Sum:
        """A sum of a layer's inputs that is never above this sum of its outputs."""
        depth, coefficients = total.depth - 1, total.coefficients
        layer = self.layers[depth]
        rounding = total.rounding + np.vecdot(np.abs(coefficients), self.rounding[depth][digits])
        if isinstance(layer, Affine):
            constant = total.constant + coefficients @ layer.offset
            return Sum(depth, layer.backward(coefficients), constant, rounding)
        # A neuron that adds to the sum gives way to its lower line, the others to the upper.
        lines, adding = Lines(*(part[digits] for part in self.lines[depth])), coefficients > 0
        slopes = np.where(adding, lines.lower_slope, lines.upper_slope)
        intercepts = np.where(adding, lines.lower_intercept, lines.upper_intercept)
        constant = total.constant + np.vecdot(coefficients, intercepts)
        return Sum(depth, through_lines(layer, coefficients, slopes), constant, rounding)

    def _lowest(self, digits: Integers, total: Sum) -> Floats:
        lowest = self.values[total.depth].lowest(digits, total.coefficients)
        return lowest + total.constant - total.rounding


def relax(layers: Sequence[Layer], box: Bounds, *, linear: bool) -> Steps[Relaxation]:
    """Bound layer after layer: by intervals and, if `linear`, by lines too."""
    relaxation = Relaxation(layers, box)
    for depth, layer in enumerate(layers):
        if linear and not isinstance(layer, Affine):
            yield from relaxation.draw_lines(depth)
        values, rounding = through_layer(layer, relaxation.values[depth])
        relaxation.values.append(values)
        relaxation.rounding.append(rounding)
        yield 3 * len(box.lower) * work_of([layer])
    return relaxation


def through_lines(layer: Layer, coefficients: Floats, slopes: Floats) -> Floats:
    """The coefficients on an activation's inputs, if it were a line with these slopes."""
    if isinstance(layer, PairMax):
        return layer.backward(coefficients, slopes)
    return coefficients * slopes


def work_of(layers: Sequence[Layer]) -> int:
    """The work of tracing one sum through these layers."""
    return sum(layer.multiply_adds + NEURON_WORK * layer.outputs for layer in layers)


def rows_per_step(layers: Sequence[Layer], passes: int) -> int:
    widest = max(max(layer.inputs, layer.outputs) for layer in layers)
    return rows_at_once(passes * work_of(layers), widest)
