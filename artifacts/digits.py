"""The MNIST digits that ship in the cache."""

from numbers import Integral

from fooled.artifacts.cache import read_arrays
from fooled.core.network import Floats, Integers
from fooled.core.pictures import as_pixels

PAGE_DIGITS = 500
AVAILABLE = {"test": 10_000, "train": 5_000}


def load_digits(count: int | None = None, split: str = "test") -> tuple[Floats, Integers]:
    """The first `count` digits of a split, as rows of 784 pixels in [0, 1], and their labels.

    There are 10,000 "test" digits and 5,000 "train" digits. The arrays are the caller's own.
    """
    if split not in AVAILABLE:
        raise ValueError(f"split must be 'test' or 'train', not {split!r}.")
    available = AVAILABLE[split]
    if count is None:
        count = available
    if isinstance(count, bool) or not isinstance(count, Integral) or not 0 <= count <= available:
        raise ValueError(
            f"The number of {split} digits must be a whole number from 0 to {available:,}, "
            f"not {count!r}."
        )
    # The static site carries only the first digits, which have a small file of their own.
    on_the_page = split == "test" and count <= PAGE_DIGITS
    arrays = read_arrays("first-digits" if on_the_page else f"{split}-digits")
    return as_pixels(arrays["images"][:count]), arrays["labels"][:count].astype(int)
