"""Named arrays as a plain stack. Every array must find its place: none is ever skipped."""

import re
from collections import Counter
from collections.abc import Mapping
from itertools import pairwise

import numpy as np

from fooled.core.layers import ELU, GELU, Layer, LeakyReLU, Linear, ReLU, Sigmoid, SiLU, Tanh
from fooled.core.network import Network
from fooled.readers.networks.limits import MOST_LAYERS, Refusal, check_layers
from fooled.readers.networks.plain_weights import plain_weights

ACTIVATIONS: dict[str, Layer] = {
    "relu": ReLU(),
    "leaky_relu": LeakyReLU(),
    "tanh": Tanh(),
    "sigmoid": Sigmoid(),
    "elu": ELU(),
    "gelu": GELU(),
    "silu": SiLU(),
}
# "fc1.weight" as PyTorch names it, "dense/kernel:0" as Keras does, or "W1" by hand.
ROLE = re.compile(r"(.*?)[./_]?(weights?|kernel|bias(?:es)?|(?<![a-z])[wb])(_?\d*)(?::0)?", re.I)


class NeedsModel(Refusal):
    """The weights do not say how they are used. Each caller adds how its user can say that."""

    def __init__(self, finding: str, advice: str = "") -> None:
        super().__init__(f"{finding} {advice}".strip())
        self.finding = finding

    def advising(self, with_activation: str, with_model: str) -> "NeedsModel":
        """The same, with the lines to run."""
        return NeedsModel(self.finding, f"Name its file and class:\n    {with_model}")


class NeedsActivation(NeedsModel):
    """The same, where the weights could be those of a plain stack."""

    def advising(self, with_activation: str, with_model: str) -> "NeedsModel":
        return NeedsActivation(
            self.finding,
            f"If one of {', '.join(ACTIVATIONS)} stands between all its layers, name it:\n"
            f"    {with_activation}\nFor anything else, name its file and class:\n    {with_model}",
        )


def activation_named(name: str | None) -> Layer | None:
    """Also as PyTorch spells it, such as "LeakyReLU"."""
    if name is None:
        return None
    for key, layer in ACTIVATIONS.items():
        if str(name).lower() in (key, key.replace("_", "")):
            return layer
    raise ValueError(f"The activation must be one of {', '.join(ACTIVATIONS)}, not {name!r}.")


def stack_from(arrays: Mapping[str, np.ndarray], activation: Layer | None) -> Network:
    """Linear layers with that activation between them."""
    layers = _layers(plain_weights(arrays))
    names = _in_order(layers)
    _check_room_for_activations(names)
    if activation is None and len(names) > 1:
        raise NeedsActivation("The file holds only weights, and does not record the activations.")
    network = Network([part for name in names for part in (activation, layers[name])][1:])
    check_layers(network.sequence)
    return network


def _layers(arrays: Mapping[str, np.ndarray]) -> dict[str, Linear]:
    weights: dict[str, np.ndarray] = {}
    biases: dict[str, np.ndarray] = {}
    for key in arrays:
        if key.endswith(("running_mean", "running_var")):
            raise _no_stack(f"{key[:80]!r} belongs to a BatchNorm layer")
    for key, array in arrays.items():
        name, is_weight = _name_and_role(key)
        if array.dtype.kind != "f":
            raise Refusal(f"{key!r} holds {array.dtype} values, not floating-point numbers.")
        if is_weight and array.ndim > 2:
            raise _no_stack(f"{key!r} belongs to a convolution (Conv{array.ndim - 2}d)")
        if is_weight and array.ndim < 2:
            raise _no_stack(f"{key!r} belongs to a LayerNorm, PReLU or similar layer")
        found = weights if is_weight else biases
        if name in found:
            raise Refusal(f"{key!r} repeats a part of the layer {name!r}.")
        found[name] = array if is_weight else array.reshape(-1)
    if strays := biases.keys() - weights.keys():
        raise _no_stack(f"the layer {min(strays)!r} has a bias and no weight")
    if not 0 < len(weights) <= MOST_LAYERS // 2:
        raise Refusal(f"The file holds {len(weights)} layers; it needs 1 to {MOST_LAYERS // 2}.")
    if any(weight.size == 0 for weight in weights.values()):
        raise Refusal("The file holds a layer with no weights.")
    if _inputs_come_first(weights, biases):
        weights = {name: weight.T for name, weight in weights.items()}
    with np.errstate(over="ignore"):  # Network refuses what overflows float32
        return {name: Linear(w, biases.get(name, np.zeros(len(w)))) for name, w in weights.items()}


def _no_stack(why: str) -> NeedsModel:
    return NeedsModel(f"The file holds only weights, and they are not a plain stack: {why}.")


def _name_and_role(key: str) -> tuple[str, bool]:
    """The layer that an array belongs to, and whether it is the weight or the bias."""
    if unnamed := re.fullmatch(r"arr_(\d{1,6})", key):  # np.savez(path, *model.get_weights())
        return f"layer {int(unnamed[1]) // 2 + 1}", int(unnamed[1]) % 2 == 0
    if len(key) > 500 or not (match := ROLE.fullmatch(key)):
        raise _no_stack(f"{key[:80]!r} is not the weight or bias of a linear layer")
    return match[1] + match[3], not match[2].lower().startswith("b")


def _inputs_come_first(weights: dict[str, np.ndarray], biases: dict[str, np.ndarray]) -> bool:
    """Keras and most hand-written NumPy store weights the other way round from PyTorch."""
    fits = [
        all(len(bias) == weights[name].shape[axis] for name, bias in biases.items())
        for axis in (0, 1)
    ]
    if fits[0] != fits[1]:
        return fits[1]
    # Only the two ends of a stack have no partner, and there are more pixels than classes.
    rows, columns = (Counter(weight.shape[axis] for weight in weights.values()) for axis in (0, 1))
    return max(rows - columns, default=0) > max(columns - rows, default=0)


def _naturally(name: str) -> list[str]:
    """A sort key that puts fc2 before fc10."""
    return [part.zfill(20) if part.isdigit() else part for part in re.split(r"(\d+)", name)]


def _in_order(layers: dict[str, Linear]) -> list[str]:
    """The order that the shapes leave, or else the numbers in the names. Nothing else tells it."""
    left, order = sorted(layers, key=_naturally), list[str]()
    takes, gives = ([getattr(a, end) for a in layers.values()] for end in ("inputs", "outputs"))
    width = next((n for n in takes if takes.count(n) > gives.count(n)), layers[left[0]].inputs)
    while left:
        fitting = [name for name in left if layers[name].inputs == width]
        if not any(layers[name].outputs == width != layers[name].inputs for name in left):
            # The width never comes back, so the layers that keep it must all run now.
            fitting = [name for name in fitting if layers[name].outputs == width] or fitting
        if not fitting:
            raise _no_stack(f"the layer {left[0]!r} does not take what the others give")
        if len({re.sub(r"_?\d+", "", name) for name in fitting}) > 1:
            raise _no_stack(f"nothing shows whether {fitting[0]!r} or {fitting[-1]!r} runs first")
        order.append(fitting[0])
        left.remove(fitting[0])
        width = layers[fitting[0]].outputs
    return order


def _check_room_for_activations(names: list[str]) -> None:
    """A Sequential numbers its activations too, so 0, 2, 3 shows that one is missing."""
    places = [re.fullmatch(r"(.*\.)?(\d{1,6})", name) for name in names]
    if all(places) and len({place[1] for place in places if place}) == 1:
        gaps = [b - a for a, b in pairwise(int(place[2]) for place in places if place)]
        if 1 in gaps and max(gaps) > 1:
            first, second = names[gaps.index(1) : gaps.index(1) + 2]
            raise _no_stack(f"no activation stands between {first!r} and {second!r}")
