"""The digit that is attacked, and the one that a student drew or uploaded."""

import base64
import json
from dataclasses import dataclass, field

import numpy as np

from fooled.core.network import Floats
from fooled.core.pictures import MNIST_SHAPE, as_pixels

# Each stroke is a list of [x, y], as shares of the pad's width and height.
Strokes = list[list[list[float]]]


@dataclass(frozen=True, eq=False)
class Digit:
    """A row of pixels, and which digit they really are."""

    pixels: Floats
    label: int


@dataclass(frozen=True, eq=False)
class Drawing:
    """`pixels` is None while the strokes make no digit, and `label` until the student gives it."""

    pixels: Floats | None = None
    label: int | None = None
    strokes: Strokes = field(default_factory=list)
    fitted: bool = True

    @property
    def digit(self) -> Digit | None:
        return None if self.pixels is None or self.label is None else Digit(self.pixels, self.label)

    @property
    def levels(self) -> np.ndarray:
        return np.rint(255 * np.asarray(self.pixels)).astype(np.uint8).reshape(MNIST_SHAPE)

    def to_json(self) -> str:
        pixels = None if self.pixels is None else base64.b64encode(self.levels.data).decode()
        return json.dumps(vars(self) | {"pixels": pixels})

    @classmethod
    def from_json(cls, text: str) -> "Drawing":
        """An empty drawing, if the text holds none."""
        try:
            stored = json.loads(text)
            if stored["pixels"] is not None:
                levels = np.frombuffer(base64.b64decode(stored["pixels"]), np.uint8)
                stored["pixels"] = as_pixels(levels.reshape(MNIST_SHAPE)).ravel()
            return cls(**stored) if stored["label"] in (None, *range(10)) else cls()
        except (ValueError, TypeError, KeyError):
            return cls()
