"""The separate marks of ink in a picture: which make up the digit, and whether there are others."""

import numpy as np

from fooled.core.network import Flags, Floats
from fooled.core.pictures.filters import block_means, connected

CELLS = 160  # along the longer side; ink in neighbouring cells counts as one mark
# The length of a mark's line, in units of the mark's size. A straight line has 1, and a ring 3.
SHORTEST_GLYPH, LONGEST_DIGIT = 1.8, 8
# Counted along the axes, a line's outline is on average this many times its length.
OUTLINE = 2.5


class Marks:
    """Each array has an entry for each mark. `main` is the number of the likeliest digit."""

    def __init__(self, ink: Floats, marked: Flags) -> None:
        self.marked, self.side = marked, -(-max(ink.shape) // CELLS)
        cells = block_means(ink * marked, self.side)
        self.inked = cells > 0
        self.numbers, places = connected(self.inked), np.argwhere(self.inked)
        self.mass = np.bincount(self.numbers, cells[self.inked])
        self.first = np.full((len(self.mass), 2), CELLS)
        self.last = np.zeros((len(self.mass), 2), int)
        np.minimum.at(self.first, self.numbers, places)
        np.maximum.at(self.last, self.numbers, places)
        self.sizes = (self.last - self.first).max(axis=1) + 1
        # What runs off the picture is more likely a desk, a finger or the edge of the sheet.
        cut_off = (self.first == 0).any(axis=1) | (self.last + 1 == cells.shape).any(axis=1)
        darkness = np.bincount(self.numbers, cells[self.inked] ** 2) / self.mass
        merit = np.sqrt(self.mass) * self.sizes * darkness * np.where(cut_off, 0.05, 1)
        self.main = merit.argmax()
        self.merit = merit / merit.max()
        self.candidates = (self.mass > 0.03 * self.mass[self.main]) & (
            cut_off <= cut_off[self.main]
        )

    def digit(self) -> Flags:
        """The pixels of the main mark and of those near it, such as the loose bar of a 5."""
        kept = np.arange(len(self.mass)) == self.main
        for _ in range(4):
            low, high = self.first[kept].min(axis=0), self.last[kept].max(axis=0)
            gaps = np.maximum(self.first - high, low - self.last).max(axis=1)
            # The longer a mark, the farther away it may be: a speck has to be very near.
            kept |= self.candidates & (gaps <= np.minimum(0.4 * (high - low).max(), self.sizes))
        cells = self.inked.copy()
        cells[self.inked] = kept[self.numbers]
        height, width = self.marked.shape
        return self.marked & cells.repeat(self.side, 0).repeat(self.side, 1)[:height, :width]

    def are_many(self) -> bool:
        """Whether glyphs stand side by side, or are too many or too tangled for one digit."""
        around = np.pad(self.inked, 1)
        neighbours = around[:-2, 1:-1], around[2:, 1:-1], around[1:-1, :-2], around[1:-1, 2:]
        outlines = np.bincount(self.numbers, np.sum(~np.array(neighbours)[:, self.inked], axis=0))
        lengths = outlines / OUTLINE / self.sizes
        # The pieces of a broken stroke are nearly straight, and so are not glyphs.
        glyphs = self.candidates & (self.merit > 0.2) & (lengths > SHORTEST_GLYPH)
        if glyphs.sum() == 2:  # one above the other, they are the halves of an 8
            return bool(self.first[glyphs, 1].max() > self.last[glyphs, 1].min())
        return bool(glyphs.sum() > 2 or lengths[self.main] > LONGEST_DIGIT)
