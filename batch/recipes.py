"""The three ways to train a network, and the shipped networks' recipes."""

import math
from dataclasses import asdict, dataclass, replace
from itertools import pairwise

from fooled.core.inputs import check_amount, check_count, check_epsilon
from fooled.core.pictures import MNIST_SHAPE

KINDS = ("standard", "adversarial", "certified")
MOST_WEIGHTS = 50_000_000
# Every convolution halves the image's side, so MNIST's digits have room for four.
WINDOW, STRIDE, PADDING = 4, 2, 1
MOST_CONVOLUTIONS, MOST_FILTERS = 4, 512


@dataclass(frozen=True)
class Recipe:
    """Everything that decides a trained network, but for its digits.

    The network has a convolution for each number of `filters`, and then the `hidden` layers.
    """

    kind: str
    epochs: int
    weight_decay: float
    epsilon: float = 0.0
    hidden: tuple[int, ...] = (64, 32)
    learning_rate: float = 0.02
    batch_size: int = 256
    seed: int = 0
    filters: tuple[int, ...] = ()

    def __post_init__(self) -> None:
        if self.kind not in KINDS:
            raise ValueError(f"The recipe must be one of {', '.join(KINDS)}, not {self.kind!r}.")
        check_count(self.epochs, "epochs", least=1)
        check_count(self.batch_size, "The batch size", least=1)
        check_amount(self.weight_decay, "The weight decay")
        if check_count(self.seed, "The seed") >= 2**64:
            raise ValueError("The seed must be below 2**64.")
        if check_amount(self.learning_rate, "The learning rate") == 0:
            raise ValueError("The learning rate must be above 0.")
        if check_epsilon(self.epsilon) > 0 and self.kind == "standard":
            raise ValueError("Standard training takes no epsilon: choose adversarial or certified.")
        for width in *self.filters, *self.hidden:
            check_count(width, "A layer's width", least=1)
        if len(self.filters) > MOST_CONVOLUTIONS or max(self.filters, default=0) > MOST_FILTERS:
            raise ValueError(
                f"The limit is {MOST_CONVOLUTIONS} convolutions, of {MOST_FILTERS} filters each."
            )
        if sum(map(math.prod, self.weight_shapes)) > MOST_WEIGHTS:
            raise ValueError(f"That shape has more than the limit of {MOST_WEIGHTS:,} weights.")

    @property
    def weight_shapes(self) -> list[tuple[int, ...]]:
        """Of each layer, as in PyTorch."""
        channels = 1, *self.filters
        sides = (side // STRIDE ** len(self.filters) for side in MNIST_SHAPE)
        widths = channels[-1] * math.prod(sides), *self.hidden, 10
        convolutions = [(after, before, WINDOW, WINDOW) for before, after in pairwise(channels)]
        return [*convolutions, *((after, before) for before, after in pairwise(widths))]

    @property
    def settings(self) -> dict[str, object]:
        """What the cache records. Without convolutions, it is what every release has recorded."""
        return {name: value for name, value in asdict(self).items() if name != "filters" or value}


STANDARD = Recipe("standard", epochs=30, weight_decay=0.15, learning_rate=0.007)
RECIPES = {
    "standard": STANDARD,
    "adversarial": Recipe("adversarial", epochs=20, weight_decay=0.02, epsilon=0.1),
    "certified": Recipe("certified", epochs=200, weight_decay=0.01, epsilon=0.1),
    "convolutional": replace(
        STANDARD, filters=(8, 16), hidden=(64,), epochs=15, learning_rate=0.02
    ),
    "surrogate": replace(STANDARD, hidden=(96,), seed=1),
}
