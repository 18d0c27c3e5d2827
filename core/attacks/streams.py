"""Random numbers that depend only on the seed and on a digit's own pixels.

So a digit gets the same numbers alone, in any batch and on any machine. NumPy's generators give one
stream at a time; here each digit has its own, and all are drawn at once. The scrambling is
SplitMix64 (Steele, Lea and Flood, "Fast splittable pseudorandom number generators", 2014).
"""

import zlib

import numpy as np
from numpy.typing import NDArray

from fooled.core.network import Flags, Floats, Integers

Words = NDArray[np.uint64]


class RandomStreams:
    """One random stream per digit. Every draw has one row for each."""

    def __init__(self, states: Words) -> None:
        self.states = states

    @classmethod
    def of(cls, pixels: Floats, seed: int) -> "RandomStreams":
        fingerprints = np.array([zlib.crc32(row.tobytes()) for row in pixels], np.uint64)
        return cls(_scrambled(fingerprints) + np.uint64(seed % 2**64))

    def __getitem__(self, rows: Integers | Flags) -> "RandomStreams":
        return RandomStreams(self.states[rows])

    def split(self, count: int) -> "RandomStreams":
        """`count` new streams for each digit, one digit's after another's."""
        return RandomStreams(self._words(count).ravel())

    def signs(self, count: int) -> Floats:
        """-1 or 1, with equal chances."""
        bits = np.unpackbits(self._words(-(-count // 64)).view(np.uint8), axis=1, count=count)
        return bits * np.float32(2) - 1

    def uniform(self, count: int) -> Floats:
        """Between 0 and 1, both excluded, in 65,536 even steps."""
        levels = self._words(-(-count // 4)).view(np.uint16)[:, :count]
        return (levels + np.float32(0.5)) / 2**16

    def _words(self, count: int) -> Words:
        counters = np.arange(1, count + 2, dtype=np.uint64) * np.uint64(0x9E3779B97F4A7C15)
        words = _scrambled(self.states[:, None] + counters)
        self.states = words[:, 0].copy()
        return words[:, 1:]


def _scrambled(words: Words) -> Words:
    words = (words ^ (words >> 30)) * np.uint64(0xBF58476D1CE4E5B9)
    words = (words ^ (words >> 27)) * np.uint64(0x94D049BB133111EB)
    return words ^ (words >> 31)
