"""Named arrays as layers. Every array must find its place: none is ever skipped."""

import re
from collections import defaultdict
from collections.abc import Mapping
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from fooled.core.network import Layer, Network
from fooled.readers.networks.limits import MOST_LAYERS, SUPPORTED, Refusal, check_width

# "fc1.weight" as PyTorch names it, "dense/kernel:0" as Keras does, or "W1" by hand.
ROLE = re.compile(r"(.*?)[./_]?(weights?|kernel|bias(?:es)?|(?<![a-z])[wb])(_?\d*)(?::0)?", re.I)


class Stack(NamedTuple):
    """Named layers in the likeliest order, and whether the file gives any ground for that order."""

    names: list[str]
    network: Network
    ordered: bool


def stack_from(arrays: Mapping[str, np.ndarray], *, keeps_order: bool = True) -> Stack:
    layers = _layers(arrays)
    names = list(layers)
    numbered = len({re.sub(r"\d+", "", name) for name in names}) == 1
    if numbered or not keeps_order:
        names.sort(key=_naturally)
    if numbered:
        _check_room_for_relu(names)
    names = _chained(names, layers)
    # Shapes fix the place of the first and last layers, whatever they are called.
    numbered = len({re.sub(r"\d+", "", name) for name in names[1:-1]}) <= 1
    with np.errstate(over="ignore"):  # Network refuses what overflows float32
        return Stack(names, Network(layers[name] for name in names), numbered or keeps_order)


def _layers(arrays: Mapping[str, np.ndarray]) -> dict[str, Layer]:
    weights: dict[str, np.ndarray] = {}
    biases: dict[str, np.ndarray] = {}
    for key in arrays:
        if key.endswith(("running_mean", "running_var", "num_batches_tracked")):
            raise Refusal(f"{key!r} belongs to a BatchNorm layer. {SUPPORTED}")
    for key, array in arrays.items():
        name, is_weight = _name_and_role(key)
        if array.dtype.kind != "f":
            raise Refusal(f"{key!r} holds {array.dtype} values, not floating-point numbers.")
        if is_weight and array.ndim > 2:
            raise Refusal(f"{key!r} belongs to a convolution (Conv{array.ndim - 2}d). {SUPPORTED}")
        if is_weight and array.ndim < 2:
            raise Refusal(f"{key!r} belongs to a LayerNorm, PReLU or similar layer. {SUPPORTED}")
        found = weights if is_weight else biases
        if name in found:
            raise Refusal(f"{key!r} repeats a part of the layer {name!r}.")
        found[name] = array if is_weight else array.reshape(-1)
    if strays := biases.keys() - weights.keys():
        raise Refusal(f"The layer {min(strays)!r} has a bias and no weight.")
    if not 0 < len(weights) <= MOST_LAYERS:
        raise Refusal(f"The file holds {len(weights)} layers; it needs 1 to {MOST_LAYERS}.")
    if any(weight.size == 0 for weight in weights.values()):
        raise Refusal("The file holds a layer with no weights.")
    check_width(max(max(weight.shape) for weight in weights.values()))
    if _inputs_come_first(weights, biases):
        weights = {name: weight.T for name, weight in weights.items()}
    return {name: Layer(w, biases.get(name, np.zeros(len(w)))) for name, w in weights.items()}


def _name_and_role(key: str) -> tuple[str, bool]:
    """The layer that an array belongs to, and whether it is the weight or the bias."""
    if unnamed := re.fullmatch(r"arr_(\d{1,6})", key):  # np.savez(path, *model.get_weights())
        return f"layer {int(unnamed[1]) // 2 + 1}", int(unnamed[1]) % 2 == 0
    if len(key) > 500 or not (match := ROLE.fullmatch(key)):
        raise Refusal(f"{key[:80]!r} is not the weight or bias of a linear layer. {SUPPORTED}")
    return match[1] + match[3], not match[2].lower().startswith("b")


def _inputs_come_first(weights: dict[str, np.ndarray], biases: dict[str, np.ndarray]) -> bool:
    """Keras and most hand-written NumPy store weights the other way round from PyTorch."""
    fits = [
        all(len(bias) == weights[name].shape[axis] for name, bias in biases.items())
        for axis in (0, 1)
    ]
    if fits[0] != fits[1]:
        return fits[1]
    rows, columns = zip(*(weight.shape for weight in weights.values()), strict=True)
    return rows.count(784) > columns.count(784)


def _naturally(name: str) -> list[str]:
    """A sort key that puts fc2 before fc10."""
    return [part.zfill(20) if part.isdigit() else part for part in re.split(r"(\d+)", name)]


def _check_room_for_relu(names: list[str]) -> None:
    """A Sequential numbers its activations too, so 0, 2, 3 shows that one is missing."""
    places = [re.fullmatch(r"(.*\.)?(\d{1,6})", name) for name in names]
    if all(places) and len({place[1] for place in places if place}) == 1:
        gaps = [b - a for a, b in pairwise(int(place[2]) for place in places if place)]
        if 1 in gaps and max(gaps) > 1:
            first, second = names[gaps.index(1) : gaps.index(1) + 2]
            raise Refusal(f"No ReLU stands between {first!r} and {second!r}. {SUPPORTED}")


def _chained(names: list[str], layers: dict[str, Layer]) -> list[str]:
    """An order in which each layer takes what the last one gave, as near to `names` as can be.

    Layers are edges between widths, so this is an Euler path, found by Hierholzer's method.
    """
    takes = {name: layers[name].weight.shape[1] for name in names}
    gives = {name: layers[name].weight.shape[0] for name in names}
    waiting = defaultdict(list)
    for name in reversed(names):
        waiting[takes[name]].append(name)
    given = list(gives.values())
    start = next((n for n in waiting if len(waiting[n]) > given.count(n)), takes[names[0]])
    trail: list[str] = []
    order: list[str] = []
    while (choices := waiting[gives[trail[-1]] if trail else start]) or trail:
        if choices:
            trail.append(choices.pop())
        else:
            order.insert(0, trail.pop())
    if len(order) < len(names) or any(gives[a] != takes[b] for a, b in pairwise(order)):
        shapes = ", ".join(f"{name!r} ({takes[name]} to {gives[name]})" for name in names[:12])
        raise Refusal(f"The layers do not form one chain: {shapes}.")
    return order
