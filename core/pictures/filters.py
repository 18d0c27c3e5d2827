"""The few image operations that finding a digit takes, in NumPy so that they run in a browser."""

import numpy as np

from fooled.core.network import Flags, Floats, Integers


def spread(picture: np.ndarray, reach: int, pick: np.ufunc = np.maximum) -> np.ndarray:
    """`pick` over the square within `reach` of each pixel. The result is that much smaller."""
    for _ in range(2):
        covered = 1
        while covered <= 2 * reach:  # each pass doubles the rows covered
            shift = min(covered, 2 * reach + 1 - covered)
            picture = pick(picture[:-shift], picture[shift:])
            covered += shift
        picture = picture.T
    return picture


def blurred(picture: Floats) -> Floats:
    """The mean of each pixel's 3x3 neighbourhood."""
    padded = np.pad(picture, 1, mode="edge")
    rows = padded[:-2] + padded[1:-1] + padded[2:]
    return (rows[:, :-2] + rows[:, 1:-1] + rows[:, 2:]) / 9


def block_means(picture: np.ndarray, side: int) -> Floats:
    """The picture made `side` times smaller. Blocks at the far edges may be cut short."""
    for _ in range(2):
        count = -(-len(picture) // side)
        total = np.zeros_like(picture[:count], np.float32)
        terms = np.zeros((count,) + (1,) * (picture.ndim - 1), np.float32)
        for offset in range(min(side, len(picture))):
            rows = picture[offset::side]
            total[: len(rows)] += rows
            terms[: len(rows)] += 1
        picture = (total / terms).swapaxes(0, 1)
    return picture


def resized(picture: Floats, height: int, width: int) -> Floats:
    """Each new pixel is the mean of the area that it covers."""

    def overlaps(new: int, old: int) -> Floats:
        edges = np.linspace(0, old, new + 1)[:, None]
        return np.diff(np.clip(edges - np.arange(old), 0, 1), axis=0) * (new / old)

    return overlaps(height, picture.shape[0]) @ picture @ overlaps(width, picture.shape[1]).T


def connected(marked: Flags) -> Integers:
    """A number for each marked pixel, in reading order. Pixels that touch get the same one."""
    count = int(marked.sum())
    numbers = np.full((marked.shape[0] + 1, marked.shape[1] + 2), -1)
    numbers[:-1, 1:-1][marked] = own = np.arange(count)
    right_and_below = numbers[:-1, 2:], numbers[1:, :-2], numbers[1:, 1:-1], numbers[1:, 2:]
    neighbours = np.concatenate([shifted[marked] for shifted in right_and_below])
    pairs = np.stack([np.tile(own, 4), neighbours])[:, neighbours >= 0]
    # Union-find: hang the higher root of each pair under the lower, then flatten the trees.
    roots = own
    while pairs.size:
        ends = roots[pairs]
        apart = ends[0] != ends[1]
        pairs, ends = pairs[:, apart], ends[:, apart]
        roots[ends.max(axis=0)] = ends.min(axis=0)
        while (roots != roots[roots]).any():
            roots = roots[roots]
    return np.unique(roots, return_inverse=True)[1]


def bounding_box(marked: Flags) -> tuple[slice, slice]:
    rows, columns = np.flatnonzero(marked.any(axis=1)), np.flatnonzero(marked.any(axis=0))
    return slice(rows[0], rows[-1] + 1), slice(columns[0], columns[-1] + 1)
