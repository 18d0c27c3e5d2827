"""Filling in what a source leaves unsaid, checking that against digits, and saying so."""

import re
from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from fooled.core.network import Network
from fooled.readers.networks.limits import Refusal
from fooled.readers.networks.normalisation import RAW, Normalisation, stated
from fooled.readers.networks.plausibility import Digits, best_order, doubts
from fooled.readers.networks.state_dict import stack_from

ASSUMED_RELU = "Assumed ReLU between the layers: a file of weights does not record activations."
ASSUMED_RAW = f"Assumed that the network takes {RAW}. If not, give its mean and std."


class Reading(NamedTuple):
    """A network that takes raw pixels, and sentences to show wherever its results are shown."""

    network: Network
    notes: tuple[str, ...] = ()


def from_graph(
    network: Network,
    given: Normalisation | None,
    digits: Digits | None,
    *,
    relu_assumed: bool = False,
) -> Reading:
    notes = [ASSUMED_RELU] if relu_assumed and len(network.layers) > 1 else []
    if given is None:
        notes.append(ASSUMED_RAW)
    if digits and reads_digits(network):
        notes += doubts(network, given, _affordable(digits, network), relu_assumed=relu_assumed)
    return Reading((given or RAW).folded_into(network), tuple(notes))


def from_arrays(
    arrays: Mapping[str, np.ndarray],
    given: Normalisation | None,
    digits: Digits | None,
    *,
    keeps_order: bool = True,
) -> Reading:
    arrays, notes = dict(arrays), []
    if own := _take_normalisation(arrays):
        if given and not np.allclose(given, own, rtol=1e-3):
            raise Refusal(f"The file says {own}, but {given} were asked for.")
        given = own
        notes.append(f"Assumed that the network takes {own}, as stored in its file.")
    names, network, ordered = stack_from(arrays, keeps_order=keeps_order)
    inner_widths = network.shape[1:-1]
    if len(set(inner_widths)) <= len(inner_widths) - 2:  # the layers may fit in another order
        if digits and reads_digits(network):
            order = best_order(network, given, digits)
            names, network = [names[n] for n in order], Network(network.layers[n] for n in order)
            answers = (given or RAW).folded_into(network).answers(digits[0][:200])
            ordered |= bool(np.mean(answers == digits[1][:200]) > 0.5)
        if not ordered:
            raise Refusal("Neither names nor shapes show the order of the layers. Number them.")
        notes.append(f"Assumed that the layers run in this order: {', '.join(names)}.")
    reading = from_graph(network, given, digits, relu_assumed=True)
    return Reading(reading.network, (*notes, *reading.notes))


def reads_digits(network: Network) -> bool:
    return (network.shape[0], network.shape[-1]) == (784, 10)


def check_reads_digits(network: Network) -> None:
    if not reads_digits(network):
        raise Refusal(
            f"A network for MNIST takes 784 pixels and gives 10 scores. This one takes "
            f"{network.shape[0]} and gives {network.shape[-1]}."
        )


def _take_normalisation(arrays: dict[str, np.ndarray]) -> Normalisation | None:
    """A module that normalises its own input keeps a `mean` and a `std` beside its layers."""
    found = [
        [key for key in arrays if re.search(rf"(^|\.)_?({words})$", key) and arrays[key].size == 1]
        for words in ("mean|mu", "std|sigma")
    ]
    if [len(keys) for keys in found] != [1, 1]:
        return None
    return stated(*(arrays.pop(key) for (key,) in found))


def _affordable(digits: Digits, network: Network) -> Digits:
    count = max(500, 10**9 // sum(layer.weight.size for layer in network.layers))
    return digits[0][:count], digits[1][:count]
