"""Proofs by bounds alone: a digit is proved when its own class leads every rival in all its box."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import ArrayLike

from fooled.core.arrays import Flags, Floats, Integers
from fooled.core.inputs import check_digits, check_epsilon, chunks
from fooled.core.layers import Affine, Layer, MaxPool
from fooled.core.network import Network
from fooled.core.proofs.crown import Relaxation, Sum, relax, rows_per_step, work_of
from fooled.core.proofs.intervals import box_around
from fooled.core.proofs.pairs import rounds_of
from fooled.core.proofs.steps import Steps, finish, paced

# The radius is found to within 1 / 2**12 of a pixel's range, a sixteenth of a grey level.
HALVINGS = 12


def proved(network: Network, images: ArrayLike, labels: ArrayLike, epsilon: float) -> Flags:
    """Which digits the bounds prove: no change of at most epsilon per pixel alters the answer."""
    return finish(proved_steps(network, images, labels, epsilon))


def proved_radius(network: Network, images: ArrayLike, labels: ArrayLike) -> Floats:
    """The largest epsilon that the bounds prove for each digit, or 0 if they prove none."""
    return finish(proved_radius_steps(network, images, labels))


def proved_steps(
    network: Network, images: ArrayLike, labels: ArrayLike, epsilon: float
) -> Steps[Flags]:
    """`proved`, as a generator that pauses after each bounded piece of work."""
    pixels, labels = check_digits(network, images, labels)
    epsilons = np.full(len(pixels), check_epsilon(epsilon))
    return paced(_proved(layers_to_bound(network), pixels, labels, epsilons))


def proved_radius_steps(network: Network, images: ArrayLike, labels: ArrayLike) -> Steps[Floats]:
    """`proved_radius`, as a generator that pauses after each bounded piece of work."""
    pixels, labels = check_digits(network, images, labels)
    return paced(_radius(layers_to_bound(network), pixels, labels))


def check_provable(network: Network) -> None:
    if network.unprovable:
        raise ValueError(f"Nothing can be proved: {network.unprovable}. Attacks still work on it.")


def layers_to_bound(network: Network) -> list[Layer]:
    """The network's layers, with their weights in float64 and max pooling as rounds of pairs."""
    check_provable(network)
    layers: list[Layer] = []
    for layer in network.sequence:
        if isinstance(layer, MaxPool):
            layers += rounds_of(layer)
        elif isinstance(layer, Affine):
            layers.append(layer.with_weight(layer.weight.astype(float)))
        else:
            layers.append(layer)
    return layers


def leads(layers: Sequence[Layer], labels: Integers, rivals: Integers) -> Sum:
    """Each label's score less its rival's."""
    classes = np.arange(layers[-1].outputs)
    return Sum(len(layers), (labels[:, None] == classes) - 1.0 * (rivals[:, None] == classes))


def open_rivals(
    relaxation: Relaxation, labels: Integers, rivals: Flags, *, linear: bool
) -> Steps[Flags]:
    """Of the rivals flagged for each digit, those that the bounds cannot rule out."""
    lowest = relaxation.lowest_by_lines if linear else relaxation.lowest_by_intervals
    all_digits, all_classes = np.nonzero(rivals)
    still_open = rivals.copy()
    for rows in chunks(len(all_digits), rows_per_step(relaxation.layers, passes=1)):
        digits, classes = all_digits[rows], all_classes[rows]
        lead = lowest(digits, leads(relaxation.layers, labels[digits], classes))
        still_open[digits, classes] = ~(lead > 0)
        yield len(digits) * work_of(relaxation.layers)
    return still_open


def _radius(layers: list[Layer], pixels: Floats, labels: Integers) -> Steps[Floats]:
    radius = np.zeros(len(pixels))
    for halving in range(1, HALVINGS + 1):
        trial = radius + 0.5**halving
        radius = np.where((yield from _proved(layers, pixels, labels, trial)), trial, radius)
    return radius


def _proved(
    layers: list[Layer], pixels: Floats, labels: Integers, epsilons: Floats
) -> Steps[Flags]:
    flags = np.empty(len(pixels), bool)
    for rows in chunks(len(pixels), rows_per_step(layers, passes=3)):
        rivals = labels[rows, None] != np.arange(layers[-1].outputs)
        # Intervals are cheap, so lines are drawn only for the digits that they leave.
        for linear in (False, True):
            if not (left := rivals.any(axis=1)).any():
                break
            box = box_around(pixels[rows][left], epsilons[rows][left])
            relaxation = yield from relax(layers, box, linear=linear)
            rivals[left] = yield from open_rivals(
                relaxation, labels[rows][left], rivals[left], linear=linear
            )
        flags[rows] = ~rivals.any(axis=1)
    return flags
