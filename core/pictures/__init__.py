"""Pictures as people have them, brought to MNIST's form and attacked as 8-bit files."""

from fooled.core.pictures.drawing import draw_strokes
from fooled.core.pictures.eight_bit import EightBitAttack, as_pixels, attack_8bit
from fooled.core.pictures.form import (
    MNIST_SHAPE,
    MOST_PICTURE_BYTES,
    MOST_PICTURE_PIXELS,
    WORKING_SIDE,
    FoundDigit,
    find_digit,
    to_mnist,
)

__all__ = [
    "MNIST_SHAPE",
    "MOST_PICTURE_BYTES",
    "MOST_PICTURE_PIXELS",
    "WORKING_SIDE",
    "EightBitAttack",
    "FoundDigit",
    "as_pixels",
    "attack_8bit",
    "draw_strokes",
    "find_digit",
    "to_mnist",
]
