"""The window that convolution and pooling slide over an image.

One table says which input stands at each place of each window. Stride, padding and dilation only
change that table, so the layers themselves need not know of them.
"""

import math
from collections.abc import Callable
from dataclasses import KW_ONLY, dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from fooled.core.arrays import Floats, Integers, Shape
from fooled.core.layers.layer import Layer

# So few images that their windows stay in the processor's cache.
IMAGES_AT_ONCE = 32


@dataclass(eq=False, repr=False)
class Sliding(Layer):
    """A layer on (channels, height, width).

    `stride` and `dilation` are one number or (down, across). `padding` is one number, (down,
    across), or (top, left, bottom, right).

    Inside, the images are the last axis: whatever is done to one value is done to a whole run.
    """

    _: KW_ONLY
    stride: Any = 1
    padding: Any = 0
    dilation: Any = 1

    def _settle(self, kernel: Any) -> None:
        self.window = _whole_numbers(kernel, 2, least=1)
        self.stride = _whole_numbers(self.stride, 2, least=1)
        self.dilation = _whole_numbers(self.dilation, 2, least=1)
        self.padding = _whole_numbers(self.padding, 4, least=0)
        if len(self.input_shape) == 2:
            self.input_shape = (1, *self.input_shape)
        if self.input_shape and (len(self.input_shape) != 3 or min(self.positions) < 1):
            raise ValueError(f"{self!r} does not fit on values of shape {self.input_shape}.")

    @cached_property
    def positions(self) -> Shape:
        """How many windows there are, down and across."""
        return tuple(
            (size + sum(self.padding[axis::2]) - self.dilation[axis] * (self.window[axis] - 1) - 1)
            // self.stride[axis]
            + 1
            for axis, size in enumerate(self.input_shape[1:])
        )

    @cached_property
    def table(self) -> Integers:
        """For each place in the window (rows) and each window (columns), where in a channel the
        input lies. The padding counts as one more input, after the last.
        """
        _, height, width = self.input_shape
        y, x, down, across = np.indices((*self.window, *self.positions), sparse=True)
        rows = down * self.stride[0] + y * self.dilation[0] - self.padding[0]
        columns = across * self.stride[1] + x * self.dilation[1] - self.padding[1]
        inside = (rows >= 0) & (rows < height) & (columns >= 0) & (columns < width)
        table = np.where(inside, rows * width + columns, height * width)
        return table.reshape(math.prod(self.window), -1)

    @cached_property
    def _readers(self) -> Integers:
        """The table turned round: for each input (columns), the places that read it. Spare rows
        point to a window after the last, which holds zeros.
        """
        area, count = math.prod(self.input_shape[1:]), self.table.shape[1]
        most = np.bincount(self.table.ravel(), minlength=area)[:area].max()
        readers, found = np.full((most, area), count), np.zeros(area, int)
        for place, inputs in enumerate(self.table):
            windows = np.flatnonzero(inputs < area)
            readers[found[inputs[windows]], inputs[windows]] = place * (count + 1) + windows
            found[inputs[windows]] += 1
        return readers

    def gather(self, values: Floats, padding: float = 0) -> Floats:
        """What each window holds, as (channels, place in the window, window, image)."""
        # Every index is valid, and "clip" skips the check.
        return planes(values, self.input_shape, padding).take(self.table, axis=1, mode="clip")

    def scatter(self, windows: Floats) -> Floats:
        """The reverse: each input gets the sum of its places. A last window must hold zeros."""
        places = windows.reshape(
            self.input_shape[0], self.table.size + len(self.table), windows.shape[-1]
        )
        found = places.take(self._readers, axis=1, mode="clip")
        return as_rows(found.sum(axis=1) if len(self._readers) != 1 else found)

    def in_batches(self, function: Callable[[Floats], Floats], rows: Floats, width: int) -> Floats:
        """`function(rows)`, which has that width, for a few rows at a time."""
        if 0 < len(rows) <= IMAGES_AT_ONCE:
            return function(rows)
        results = np.empty((len(rows), width), rows.dtype, order="F")
        for start in range(0, len(rows), IMAGES_AT_ONCE):
            results[start : start + IMAGES_AT_ONCE] = function(rows[start : start + IMAGES_AT_ONCE])
        return results


def planes(rows: NDArray, shape: Shape, last: float = 0) -> NDArray:
    """Rows as (channels, position, image), with one more position that holds `last`."""
    channels, height, width = shape
    result = np.empty((channels, height * width + 1, len(rows)), rows.dtype)
    result[:, :-1] = rows.T.reshape(channels, height * width, len(rows))
    result[:, -1] = last
    return result


def as_rows(values: NDArray) -> NDArray:
    """Back to a row per image. This moves nothing in memory."""
    return values.reshape(math.prod(values.shape[:-1]), values.shape[-1]).T


def _whole_numbers(given: Any, count: int, least: int) -> Shape:
    numbers = np.ravel(given)
    if numbers.dtype.kind not in "iu" or len(numbers) not in (1, 2, count) or numbers.min() < least:
        raise ValueError(f"A window's sizes must be whole numbers from {least}, not {given!r:.80}.")
    return tuple(numbers.tolist() * (count // len(numbers)))
