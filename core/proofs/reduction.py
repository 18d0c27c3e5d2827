"""From a network's layers to its `Program` around one digit."""

from collections.abc import Sequence
from itertools import accumulate, pairwise, starmap

import numpy as np

from fooled.core.arrays import Floats, Integers
from fooled.core.inputs import chunks
from fooled.core.layers import Activation, Affine, Layer, LeakyReLU
from fooled.core.proofs.crown import Relaxation, Sum, rows_per_step, through_lines, work_of
from fooled.core.proofs.program import Program
from fooled.core.proofs.steps import Steps

# A program may hold so many weights: 400 MB, in float64 and float32.
MOST_WEIGHTS = 2**25
# A pixel is left out if it moves no neuron by more than this part of the neuron's range.
NEGLIGIBLE = 1e-7


def unstable_neurons(relaxation: Relaxation) -> dict[int, Integers]:
    """For each layer that has any, the neurons that can be on or off around the first digit."""
    found = {
        depth: np.flatnonzero((bounds.lower[0] < 0) & (bounds.upper[0] > 0))
        for depth, bounds in relaxation.arguments.items()
    }
    return {depth: neurons for depth, neurons in found.items() if len(neurons)}


def is_piecewise_linear(layers: Sequence[Layer]) -> bool:
    return not any(isinstance(layer, Activation) for layer in layers)


def can_reduce(relaxation: Relaxation) -> bool:
    """Whether the network is made of straight pieces, cannot overflow, and fits in memory."""
    sizes = [len(neurons) for neurons in unstable_neurons(relaxation).values()]
    inputs = accumulate(sizes, initial=relaxation.layers[0].inputs)
    return (
        is_piecewise_linear(relaxation.layers)
        and not np.isnan(relaxation.rounding[-1]).any()
        and sum(size * count for size, count in zip(sizes, inputs, strict=False)) <= MOST_WEIGHTS
    )


def reduce(relaxation: Relaxation, leads: Sum) -> Steps[Program]:
    """The program of a relaxation that is about one digit."""
    unstable, box = unstable_neurons(relaxation), relaxation.values[0]
    ends = accumulate([0, *map(len, unstable.values()), len(leads.coefficients)])
    layers = list(starmap(slice, pairwise(ends)))
    places, count = dict(zip(unstable, layers, strict=False)), layers[-1].stop
    on_pixels = np.empty((count, relaxation.layers[0].inputs))
    on_relus = [np.empty((layer.stop - layer.start, layer.start)) for layer in layers]
    bias, rounding, lower, upper, scale = np.zeros((5, count))

    def record(total: Sum, layer: slice, block: Floats, rows: slice) -> None:
        total = _expand(relaxation, total, unstable, places, block[rows])
        on_pixels[layer][rows] = total.coefficients * box.radius
        bias[layer][rows] = total.constant + total.coefficients @ box.centre[0]
        block[rows] *= scale[: layer.start]
        # No neuron can move further from its bias than this.
        reach = np.abs(on_pixels[layer][rows]).sum(axis=1) + np.abs(block[rows]).sum(axis=1)
        rounding[layer][rows] = total.rounding + 1e-12 * (reach + np.abs(bias[layer][rows]))
        width = (upper - lower)[layer][rows]
        scale[layer][rows] = unit = np.where(width > 0, width, reach + rounding[layer][rows])
        on_pixels[layer][rows] /= unit[:, None]
        block[rows] /= unit[:, None]

    for (depth, neurons), layer, block in zip(unstable.items(), layers, on_relus, strict=False):
        bounds = relaxation.arguments[depth]
        lower[layer], upper[layer] = bounds.lower[0, neurons], bounds.upper[0, neurons]
        work, size = relaxation.cost_of_tracing(depth, passes=1)
        for rows in chunks(len(neurons), size):
            total = relaxation.argument(depth, 0 * neurons[rows], neurons[rows])
            record(total, layer, block, rows)
            yield len(total.coefficients) * work
    for rows in chunks(len(leads.coefficients), rows_per_step(relaxation.layers, passes=1)):
        record(Sum(leads.depth, leads.coefficients[rows]), layers[-1], on_relus[-1], rows)
        yield len(leads.coefficients[rows]) * work_of(relaxation.layers)

    # Training leaves many pixels next to no weight. All that they can do counts as rounding.
    sizes = np.abs(on_pixels)
    pixels = sizes.max(axis=0) > NEGLIGIBLE
    rounding = rounding / scale + sizes @ ~pixels
    on_pixels, lower, upper = on_pixels.compress(pixels, axis=1), lower / scale, upper / scale
    return Program(layers, on_pixels, on_relus, bias / scale, rounding, lower, upper, scale, pixels)


def _expand(
    relaxation: Relaxation,
    total: Sum,
    unstable: dict[int, Integers],
    places: dict[int, slice],
    on_relus: Floats,
) -> Sum:
    """Trace a sum back to the pixels exactly. What unstable ReLUs add to it goes in `on_relus`."""
    _, coefficients, constant, rounding = total
    for depth in reversed(range(total.depth)):
        layer = relaxation.layers[depth]
        rounding = rounding + np.abs(coefficients) @ relaxation.rounding[depth][0]
        if isinstance(layer, Affine):
            constant = constant + coefficients @ layer.offset
            coefficients = layer.backward(coefficients)
            continue
        # A leaky ReLU is `leak * x + (1 - leak) * relu(x)`.
        leak = layer.negative_slope if isinstance(layer, LeakyReLU) else 0
        if depth in unstable:
            on_relus[:, places[depth]] = (1 - leak) * coefficients[:, unstable[depth]]
        slopes = np.where(relaxation.arguments[depth].lower >= 0, 1.0, leak)
        coefficients = through_lines(layer, coefficients, slopes)
    return Sum(0, coefficients, constant, rounding)
