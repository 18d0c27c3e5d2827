"""The network around one digit, boiled down to the ReLUs that are unstable: on or off in its box.

All else is linear there, whatever the layers are. So each unstable neuron is a weighted sum of the
pixels and of earlier unstable ReLUs, and the search needs nothing but these weights.
"""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from fooled.core.arrays import Flags, Floats, product
from fooled.core.proofs.steps import NEURON_WORK, rows_at_once

# NumPy takes about this long to start the operations of one layer, however few the rows.
LAYER_WORK = 500_000


@dataclass(frozen=True)
class Program:
    """`neurons = on_pixels @ pixels + on_relus @ relu(neurons) + bias`, give or take `rounding`.

    `on_relus` has a block for each of the `layers`, on the neurons before it. The last layer holds
    the label's lead over each rival, and has no ReLU.

    A pixel runs from -1 to 1 across its box, and a neuron is in units of its own `scale`, so the
    size of the weights is nothing to the search. Only the `pixels` that matter are listed.
    """

    layers: list[slice]
    on_pixels: Floats
    on_relus: list[Floats]
    bias: Floats
    rounding: Floats
    lower: Floats
    upper: Floats
    scale: Floats
    pixels: Flags

    @cached_property
    def in_float32(self) -> "Program":
        parts = self.on_pixels, self.bias, self.rounding, *self.on_relus
        converted: list[Floats] = [part.astype(np.float32) for part in parts]
        on_pixels, bias, rounding, *on_relus = converted
        return replace(self, on_pixels=on_pixels, on_relus=on_relus, bias=bias, rounding=rounding)

    @cached_property
    def batch_size(self) -> int:
        """How many cases one step can take there and back."""
        return rows_at_once(2 * self._work_per_row, max(self.on_pixels.shape))

    def work(self, rows: int) -> int:
        """The work of one pass, in either direction."""
        return rows * self._work_per_row + LAYER_WORK * len(self.layers)

    @cached_property
    def _work_per_row(self) -> int:
        weights = self.on_pixels.size + sum(block.size for block in self.on_relus)
        return weights + NEURON_WORK * len(self.bias)

    def first(self, count: int) -> "Program":
        """The first layers alone."""
        rows = slice(self.layers[count - 1].stop)
        names = "on_pixels", "bias", "rounding", "lower", "upper", "scale"
        each = {name: getattr(self, name)[rows] for name in names}
        return replace(self, layers=self.layers[:count], on_relus=self.on_relus[:count], **each)

    def forward(
        self, pixels: Floats, slopes: Floats | None = None, intercepts: Floats | None = None
    ) -> Floats:
        """The neurons' values: with ReLUs, or with these lines in their place."""
        neurons = product(pixels, self.on_pixels.T) + self.bias
        relus = np.empty_like(neurons)
        for layer, block in zip(self.layers, self.on_relus, strict=True):
            if layer.start:
                neurons[:, layer] += product(relus[:, : layer.start], block.T)
            if slopes is None or intercepts is None:
                relus[:, layer] = np.maximum(neurons[:, layer], 0)
            else:
                relus[:, layer] = neurons[:, layer] * slopes[:, layer] + intercepts[:, layer]
        return neurons

    def backward(
        self, objective: Floats, lower_slopes: Floats, upper_slopes: Floats
    ) -> tuple[Floats, Floats]:
        """Trace `objective @ neurons` back: its coefficients on the neurons and on their ReLUs.

        A ReLU that adds to the objective has its lower slope, and the others their upper.
        """
        on_neurons, on_relus = objective.copy(), np.zeros_like(objective)
        for depth in reversed(range(1, len(self.layers))):
            layer, before = self.layers[depth], self.layers[depth - 1]
            on_relus[:, : layer.start] += product(on_neurons[:, layer], self.on_relus[depth])
            adding = np.maximum(on_relus[:, before], 0)
            subtracting = on_relus[:, before] - adding
            on_neurons[:, before] += (
                adding * lower_slopes[:, before] + subtracting * upper_slopes[:, before]
            )
        return on_neurons, on_relus
