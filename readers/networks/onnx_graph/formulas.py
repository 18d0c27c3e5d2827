"""Exporters spell out GELU and SiLU as formulas, each in its own way.

So a formula is known by its curve: it is worked out on many numbers, and compared with the layers.
"""

import math
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from fooled.core.arrays import Floats, Integers
from fooled.core.layers import GELU, Layer, ReLU, Sigmoid, SiLU
from fooled.readers.networks.onnx_graph.constants import ELEMENTWISE, REARRANGING, rearranged

NUMBERS = np.concatenate([np.linspace(-20, 20, 2001), [-1e9, -1e3, 1e3, 1e9]])
LAYERS = GELU(), GELU(approximate=True), SiLU(), ReLU()
FUNCTIONS: dict[str, Callable[..., Floats]] = ELEMENTWISE | {
    "Erf": np.vectorize(math.erf),
    "Erfc": np.vectorize(math.erfc),  # not in the standard, but Keras writes it
    "Tanh": np.tanh,
    "Sigmoid": lambda x: Sigmoid().forward(x)[0],
    "Clip": lambda x, least=None, most=None: x.clip(least, most),
}
PARTS = {*FUNCTIONS, *REARRANGING}


class Term(NamedTuple):
    """What a part of a formula makes of `NUMBERS`, and how it lays out the values."""

    curve: Floats
    places: Integers

    def layer(self) -> Layer | None:
        curves = ((layer, layer.forward(NUMBERS)[0]) for layer in LAYERS)
        return next(
            (layer for layer, own in curves if np.allclose(own, self.curve, 1e-6, 1e-5)), None
        )


def term_from(kind: str, inputs: list[Any], options: dict[str, Any]) -> Term | None:
    """None unless every value gets the same function of itself alone."""
    terms = [given for given in inputs if isinstance(given, Term)]
    places = terms[0].places
    if kind in REARRANGING:
        return Term(terms[0].curve, rearranged(kind, places, [*inputs, None][1], options))
    values = [x.curve if isinstance(x, Term) else x for x in inputs]
    if kind == "Clip" and options:
        values += options.get("min"), options.get("max")
    if (
        kind not in FUNCTIONS
        or len(values) > 2 + (kind == "Clip")
        or any(np.size(x) != 1 for x in inputs if not isinstance(x, Term))
        or any(not np.array_equal(term.places, places) for term in terms)
    ):
        return None
    return Term(FUNCTIONS[kind](*values).ravel(), places)
