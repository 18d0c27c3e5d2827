"""Telling networks apart, so that stored work is judged on the ones that it was made on.

Better attacks and proofs tighten the shipped curves while the weights stay. What stored work took
from those curves is therefore fixed here, as it was in release 0.1.0.
"""

import hashlib
from collections.abc import Iterable
from functools import lru_cache

import numpy as np

from fooled.core.challenges import Material

# For the hash of each shipped network's weights, the fingerprint that stored work knows it by.
RELEASED = {
    "5f264239675e": "32d185711fa9",  # standard
    "d564c34d8bac": "c4004962ff04",  # adversarial
    "d1cf03fdca45": "200c903ffdea",  # certified
}
# For each curve digit, the first stop of the slider at which the shipped adversarial network was
# flipped. A 0 marks a digit that is given to nobody.
RELEASED_STOPS = """
40 34 33 39 39 40 26 24  0 37 52 33 37 51 42 26 41 41  6 43 39 31 33 41 29
52 36 43 48 36 44 31 45  0 38 41 32 39 28 38 31 25 41 14 31 25 24 29 42 45
40 36 37 26 43 38 45 34 35 16 43 29 12 18 31 15 28 46 48 39 39  0 32 11 38
42 39 14 26 36 23 38 56 32 35 43 43 26 42 37 40 45  9 42 30 28 23 31 32 46
33 48 44 52 14 37 35 27 38 41 40 32 38 41 29 18 34 42 33 22 38 23 32 39  0
22 24 42 51 42 47 45 49 31 51 41 49 35 45 30 34 41 17 36 30 38 38 39 48  5
35 17 32 30 30 39 31 39 26 30 28 38 48 48 24 43 40 20 40 39 37 26 27 21 40
14 29 38 41 32 37 43 30 51 31 17 43 34 51 29 36 31 47 22 40  0 38 48 40 30
"""


@lru_cache(maxsize=64)
def released_fingerprint(material: Material, name: str) -> str | None:
    """None unless the network has the weights that release 0.1.0 shipped."""
    return RELEASED.get(_digest(_weights(material, name)))


@lru_cache(maxsize=64)
def fingerprint(material: Material, name: str) -> str:
    """Of the weights, not of their file, whose bytes depend on the library that compressed it.

    The curves count too: challenges read them, so with other curves right work could fail.
    """
    curves = [flags for _, flags in sorted(material.right.get(name, {}).items())]
    return released_fingerprint(material, name) or _digest(_weights(material, name) + curves)


def _weights(material: Material, name: str) -> list[np.ndarray]:
    return [array.astype("<f4") for array in material.networks[name].parameters]


def _digest(arrays: Iterable[np.ndarray]) -> str:
    return hashlib.sha256(b"".join(array.tobytes() for array in arrays)).hexdigest()[:12]
