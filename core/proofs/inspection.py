"""The inside of a proof, to look at: each neuron's bounds, and one case of the search."""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from fooled.core.arrays import Floats
from fooled.core.inputs import check_classes, check_count, check_digits, check_epsilon
from fooled.core.layers import Affine
from fooled.core.network import Network
from fooled.core.proofs.bounds import layers_to_bound, leads
from fooled.core.proofs.cases import Cases
from fooled.core.proofs.crown import Relaxation, Sum, relax
from fooled.core.proofs.duals import Relaxed, linear_bound, optimise
from fooled.core.proofs.intervals import Bounds, box_around
from fooled.core.proofs.reduction import can_reduce, reduce, unstable_neurons
from fooled.core.proofs.steps import finish

# A hidden layer's number and a neuron's place in it, both from 0.
type Neuron = tuple[int, int]


class Plane(NamedTuple):
    """`coefficients @ pixels + offset`."""

    coefficients: Floats
    offset: float


class Case(NamedTuple):
    """Wherever the forced ReLUs are as given, the lead lies between `below` and `above`.

    So it is at least `lowest` there. `neurons` bounds what enters each hidden layer's ReLUs, and
    `split` is the neuron that the search would split next, if any is left.
    """

    below: Plane
    above: Plane
    lowest: float
    neurons: list[Bounds]
    split: Neuron | None


def interval_bounds(
    network: Network, image: ArrayLike, label: int, rival: int, epsilon: float
) -> tuple[list[Bounds], Bounds]:
    """By intervals alone: what enters each hidden layer's activations, and the label's lead."""
    relaxation, lead = _relaxed(network, image, label, rival, epsilon, linear=False)
    lowest, negated = relaxation.lowest_by_intervals(np.zeros(2, int), lead)
    depths = [n for n, layer in enumerate(relaxation.layers) if not isinstance(layer, Affine)]
    entering = (relaxation.values[depth] for depth in depths)
    return [Bounds(each.lower[0], each.upper[0]) for each in entering], Bounds(lowest, -negated)


def bound_case(
    network: Network,
    image: ArrayLike,
    label: int,
    rival: int,
    epsilon: float,
    forced: Mapping[Neuron, bool] | None = None,
    *,
    steps: int = 100,
) -> Case:
    """Linear bounds on the label's lead over a rival, with some ReLUs forced on (True) or off.

    `steps` of ascent tune the slopes and duals. With none, the lines are those of CROWN.
    """
    relaxation, lead = _relaxed(network, image, label, rival, epsilon, linear=True)
    if not can_reduce(relaxation):
        raise ValueError("Cases need a network of straight pieces that is not too large.")
    program, box = finish(reduce(relaxation, lead)), relaxation.values[0]
    neurons = [Bounds(each.lower[0], each.upper[0]) for each in relaxation.arguments.values()]
    numbers = {depth: number for number, depth in enumerate(relaxation.arguments)}
    unstable = [
        (numbers[depth], place)
        for depth, places in unstable_neurons(relaxation).items()
        for place in places.tolist()
    ]
    cases = Cases.whole_box(program)
    for neuron, on in (forced or {}).items():
        if neuron not in unstable:
            raise ValueError(f"Neuron {neuron} cannot be both on and off within this epsilon.")
        (cases.lower if on else cases.upper)[:, unstable.index(neuron)] = 0
        (neurons[neuron[0]].lower if on else neurons[neuron[0]].upper)[neuron[1]] = 0
    cases, _ = finish(optimise(program, cases, check_count(steps, "steps")))

    # Back from the program's units to pixels and scores. The second row bounds the negated lead.
    bound, scale = linear_bound(program, Relaxed.of(cases)), program.scale[-2:] * [1, -1]
    coefficients, radius = np.zeros((2, len(program.pixels))), box.radius[:, program.pixels]
    coefficients[:, program.pixels] = scale[:, None] * bound.on_pixels / radius
    offsets = scale * bound.constant - coefficients @ box.centre[0]
    below, above = map(Plane, coefficients, offsets.tolist())
    split = unstable[cases.scores()[0].argmax()] if cases.unstable.any() else None
    return Case(below, above, float(scale[0] * cases.lowest[0]), neurons, split)


def _relaxed(
    network: Network, image: ArrayLike, label: int, rival: int, epsilon: float, *, linear: bool
) -> tuple[Relaxation, Sum]:
    """The bounds around one digit, and two sums of scores: the lead, and the lead negated."""
    (pixels, labels), layers = check_digits(network, image, label), layers_to_bound(network)
    pair = np.append(labels, check_classes(network, rival, 1, "rival"))
    box = box_around(pixels, check_epsilon(epsilon))
    return finish(relax(layers, box, linear=linear)), leads(layers, pair, pair[::-1])
