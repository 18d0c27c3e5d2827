"""A verdict for each digit: bounds try to prove it, and attacks try to fool it."""

import math
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike, NDArray

from fooled.core.attacks.judge import in_form_of
from fooled.core.attacks.run import attack
from fooled.core.inputs import check_amount, check_digits, check_epsilon, chunks
from fooled.core.network import Floats, Network
from fooled.core.proofs.bounds import check_provable, proved
from fooled.core.proofs.reduction import is_piecewise_linear
from fooled.core.proofs.search import Search

TIME_LIMIT = 10.0
# The multiply-adds of the short search on one digit: about a quarter of a second.
SHORT_SEARCH = 4 * 10**9
CHUNK = 512


@dataclass(frozen=True)
class Certification:
    """`verdicts` are "proved", "fooled" or "open". Where "fooled", `images` has the evidence."""

    verdicts: NDArray[np.str_]
    images: Floats


def certify(
    network: Network,
    images: ArrayLike,
    labels: ArrayLike,
    epsilon: float,
    *,
    exact: bool = False,
    time_limit: float | None = None,
    work: float = SHORT_SEARCH,
) -> Certification:
    """Decide, for each digit, whether a change of at most epsilon per pixel can fool the network.

    "proved" means that none can, "fooled" that one was found, and "open" that neither is known.
    A digit that the bounds and attacks leave open gets a search of so much `work`. With `exact`
    or a `time_limit`, the search is limited by seconds instead.
    """
    pixels, labels = check_digits(network, images, labels)
    check_provable(network)
    epsilon, work, seconds = check_epsilon(epsilon), check_amount(work, "work"), math.inf
    if exact or time_limit is not None:
        seconds = TIME_LIMIT if time_limit is None else check_amount(time_limit, "time_limit")
        work = math.inf

    verdicts, evidence = np.full(len(pixels), "open", "<U6"), pixels.copy()

    def try_to_fool(method: str) -> None:
        left = np.flatnonzero(verdicts == "open")
        for rows in chunks(len(left), CHUNK):
            digits = left[rows]
            result = attack(network, pixels[digits], labels[digits], epsilon, method)
            verdicts[digits[result.fooled]] = "fooled"
            evidence[digits[result.fooled]] = result.images[result.fooled]

    # The cheapest goes first, and each sees only the digits that are still open.
    try_to_fool("pgd")
    left = np.flatnonzero(verdicts == "open")
    verdicts[left[proved(network, pixels[left], labels[left], epsilon)]] = "proved"
    try_to_fool("strongest")
    if work and seconds and is_piecewise_linear(network.sequence):
        for digit in np.flatnonzero(verdicts == "open"):
            found = Search(network, pixels[digit], labels[digit], epsilon).run(work, seconds)
            verdicts[digit], evidence[digit] = found.verdict, found.image
    return Certification(verdicts, in_form_of(images, evidence))
