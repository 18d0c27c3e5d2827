"""A state dict's arrays, with what training tools wrapped round the weights taken off."""

import re
from collections.abc import Callable, Mapping
from typing import Any

import numpy as np

from fooled.core.arrays import Floats

# Counters, and the class weights of a loss: nothing that a forward pass reads.
UNUSED = re.compile(
    r"(.*\.)?(n_averaged|num_batches_tracked|\w*(criterion|loss)\w*\.(pos_)?weight)", re.I
)


def used(arrays: Mapping[str, Any]) -> dict[str, Any]:
    return {key: a for key, a in arrays.items() if not (a.ndim < 2 and UNUSED.fullmatch(key))}


def _pruned(weight: Floats, mask: Floats) -> Floats:
    return weight * mask.reshape(weight.shape)


def _weight_norm(length: Floats, direction: Floats) -> Floats:
    sizes = length.shape or (1,) * direction.ndim
    axes = tuple(axis for axis, size in enumerate(sizes) if size == 1)
    norms = np.sqrt((direction * direction).sum(axis=axes, keepdims=True))
    return direction * (length.reshape(norms.shape) / norms)


def _spectral_norm(weight: Floats, left: Floats, right: Floats) -> Floats:
    return weight / (left @ weight.reshape(len(weight), -1) @ right)


# The keys under which `torch.nn.utils` keeps the parts of a weight or bias, and how they make it.
PARTS: list[tuple[tuple[str, ...], Callable[..., Floats]]] = [
    (("{}_orig", "{}_mask"), _pruned),
    (("{}_g", "{}_v"), _weight_norm),
    (("{}_orig", "{}_u", "{}_v"), _spectral_norm),
    (("parametrizations.{}.original0", "parametrizations.{}.original1"), _weight_norm),
    (
        ("parametrizations.{}.original", "parametrizations.{}.0._u", "parametrizations.{}.0._v"),
        _spectral_norm,
    ),
]


def plain_weights(arrays: Mapping[str, np.ndarray]) -> dict[str, np.ndarray]:
    """Pruned and normalised weights become the ones that the forward pass uses."""
    plain = used(arrays)
    for patterns, combine in PARTS:
        for role in "weight", "bias":
            first, *_ = endings = [pattern.format(role) for pattern in patterns]
            for layer in [key.removesuffix(first) for key in plain if key.endswith(first)]:
                keys = [layer + ending for ending in endings]
                if plain.keys() >= set(keys):
                    plain[layer + role] = combine(*(plain.pop(key).astype(float) for key in keys))
    return plain
