"""From what a source computes to a network that takes raw pixels, checked against known digits."""

import re
from typing import NamedTuple

import numpy as np

from fooled.core.network import Network
from fooled.readers.networks.limits import Refusal
from fooled.readers.networks.normalisation import RAW, Normalisation, stated
from fooled.readers.networks.plausibility import TWICE, Digits, doubts

ASSUMED_RAW = f"Assumed that the network takes {RAW}. If not, give its mean and std."


class Reading(NamedTuple):
    """A network that takes raw pixels, and sentences to show wherever its results are shown."""

    network: Network
    notes: tuple[str, ...] = ()


class Source(NamedTuple):
    """A network as its file or module computes it, and what that says about its input."""

    network: Network
    notes: tuple[str, ...] = ()
    declares_raw: bool = False  # as Fooled's own files do
    centres_pixels: bool = False  # it subtracts a mean itself
    stored: Normalisation | None = None  # beside the weights, and not yet applied


def interpret(source: Source, given: Normalisation | None, digits: Digits | None) -> Reading:
    """Apply the normalisation that was `given`. Without `digits`, nothing is checked."""
    network, notes = source.network, list(source.notes)
    if source.declares_raw and given in (None, RAW):
        return Reading(network)
    if source.stored:
        if given and not np.allclose(np.hstack(given), np.hstack(source.stored), rtol=1e-3):
            raise Refusal(f"The file says {source.stored}, but {given} were asked for.")
        given = source.stored
        notes.append(f"Assumed that the network takes {given}, as stored in its file.")
    if given is None and not source.centres_pixels:
        notes.append(ASSUMED_RAW)
    if digits and source.centres_pixels and given and np.any(given.mean):
        raise Refusal(TWICE.format("the network normalises its own input"))
    ready = (given or RAW).folded_into(network)
    if digits and _takes(network, digits):
        notes += doubts(
            network,
            given,
            digits,
            declares_raw=source.declares_raw,
            centres_pixels=source.centres_pixels,
        )
    return Reading(ready, tuple(notes))


def _takes(network: Network, digits: Digits) -> bool:
    images, labels = digits
    return network.shape[0] == images[0].size and network.shape[-1] > max(1, int(labels.max()))


def check_reads_digits(network: Network, digits: Digits | None = None) -> None:
    """That the network takes these images and labels, or else MNIST's."""
    found = f"This one takes {network.shape[0]} and gives {network.shape[-1]}."
    if digits is None and (network.shape[0], network.shape[-1]) != (784, 10):
        raise Refusal(f"A network for MNIST takes 784 pixels and gives 10 scores. {found}")
    if digits is not None and not _takes(network, digits):
        needs = f"takes {digits[0][0].size} pixels and gives {digits[1].max() + 1} scores or more"
        raise Refusal(f"A network for these images {needs}. {found}")


def take_normalisation(arrays: dict[str, np.ndarray]) -> Normalisation | None:
    """A module that normalises its own input keeps a `mean` and a `std` beside its layers."""
    found = [
        [key for key in arrays if re.search(rf"(^|\.)_?({words})$", key) and arrays[key].size == 1]
        for words in ("mean|mu", "std|sigma")
    ]
    if [len(keys) for keys in found] != [1, 1]:
        return None
    return stated(*(arrays.pop(key) for (key,) in found))
