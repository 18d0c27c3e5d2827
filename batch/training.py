"""One training loop for all three recipes: AdamW with a one-cycle schedule, in PyTorch."""

import math
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial

from numpy.typing import ArrayLike

from fooled.batch.losses import Layers, attacked, interval_loss, plain_loss
from fooled.batch.recipes import PADDING, STRIDE, Recipe
from fooled.core.extras import needs_extra
from fooled.core.inputs import check_digits
from fooled.core.layers import Convolution, Linear, ReLU
from fooled.core.network import Network
from fooled.core.pictures import MNIST_SHAPE

with needs_extra("torch"):
    import torch
    from torch import Tensor

# The certified recipe reaches its epsilon this far into training, and gives this weight to the
# plain loss. An untrained network has intervals too wide to learn from at full epsilon.
RAMP, PLAIN_WEIGHT = 0.5, 0.3
# Either defence switches off every ReLU of an untrained convolutional network. So its epsilon
# stays at 0 for this fraction of the training, and only then starts to rise.
WARM_UP = 0.25
# The standard recipe drops this fraction of the pixels, so as not to learn its digits by heart.
DROPOUT = 0.2
# Weights that end below this become 0, and spare later arithmetic their subnormal products.
NEGLIGIBLE = 1e-6


def train(
    recipe: Recipe,
    images: ArrayLike,
    labels: ArrayLike,
    after_epoch: Callable[[], object] = lambda: None,
) -> Network:
    """The same recipe and digits give the same network, on one machine and PyTorch release."""
    generator = torch.Generator().manual_seed(recipe.seed)
    roots = [_first_roots(shape, generator) for shape in recipe.weight_shapes]
    pixels, classes = check_digits(_as_network(roots), images, labels)
    if not len(pixels):
        raise ValueError("Training needs at least one digit.")
    digits, truth = torch.tensor(pixels), torch.tensor(classes).long()
    average = digits.mean(dim=0)

    steps = recipe.epochs * math.ceil(len(digits) / recipe.batch_size)
    parameters = [tensor for layer in roots for tensor in layer]
    optimiser = torch.optim.AdamW(
        parameters, betas=(0.9, 0.99), weight_decay=recipe.weight_decay, fused=True
    )
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimiser, recipe.learning_rate, steps)
    # Drawing anew for every pixel would cost as much as a step of the attack.
    drawn = torch.rand(2 * recipe.batch_size * len(average), generator=generator) * 2 - 1

    def noise_like(images: Tensor) -> Tensor:
        place = torch.randint(len(drawn) // 2, (), generator=generator)
        return drawn[place : place + images.numel()].view_as(images)

    def loss(layers: Layers, images: Tensor, labels: Tensor) -> Tensor:
        epsilon = _epsilon_at(recipe, schedule.last_epoch + 1, steps)
        if recipe.kind == "standard":
            images = images * (noise_like(images) > 2 * DROPOUT - 1) / (1 - DROPOUT)
        if recipe.kind == "adversarial":
            images = attacked(layers, images, labels, epsilon, noise_like(images))
        plain = plain_loss(layers, images, labels)
        if recipe.kind != "certified":
            return plain
        return interval_loss(layers, images, labels, epsilon).lerp(plain, PLAIN_WEIGHT)

    with _quick_arithmetic():
        for _ in range(recipe.epochs):
            for rows in torch.randperm(len(digits), generator=generator).split(recipe.batch_size):
                optimiser.zero_grad()
                loss(_layers(roots, average), digits.index_select(0, rows), truth[rows]).backward()
                optimiser.step()
                schedule.step()
            if not all(parameter.isfinite().all() for parameter in parameters):
                raise ValueError("Training diverged. Try a lower learning rate.")
            after_epoch()
    return _as_network(_layers(roots, average))


def _epsilon_at(recipe: Recipe, step: int, steps: int) -> float:
    if recipe.filters:
        step = max(0, step - int(WARM_UP * steps))
    elif recipe.kind == "adversarial":
        return recipe.epsilon
    return recipe.epsilon * min(1, step / (RAMP * steps))


def _layers(roots: Layers, average: Tensor) -> Layers:
    """The network's weights and biases, from the numbers that the optimiser moves.

    It moves each weight's signed square root, so small weights move little and settle near 0,
    where an attacker gains nothing from them (Schwarz et al., 2021). And the first biases are
    measured from the average digit, which keeps neurons from being switched off for good.
    """
    (weight, bias), *later = [(root * root.abs(), bias) for root, bias in roots]
    usual = weight @ average if weight.ndim == 2 else weight.sum((1, 2, 3)) * average.mean()
    return [(weight, bias - usual), *later]


def _first_roots(shape: tuple[int, ...], generator: torch.Generator) -> tuple[Tensor, Tensor]:
    """Weights and biases start as in `torch.nn.Linear`."""
    weight, bias = (
        (torch.rand(size, generator=generator) * 2 - 1) / math.sqrt(math.prod(shape[1:]))
        for size in (shape, shape[:1])
    )
    return (weight.sign() * weight.abs().sqrt()).requires_grad_(), bias.requires_grad_()


def _as_network(layers: Layers) -> Network:
    sequence = []
    for weight, bias in layers:
        arrays = weight.hardshrink(NEGLIGIBLE).detach().numpy(), bias.detach().numpy()
        kind = Linear if weight.ndim == 2 else partial(Convolution, stride=STRIDE, padding=PADDING)
        sequence += [kind(*arrays), ReLU()]
    return Network(sequence[:-1], MNIST_SHAPE)


@contextmanager
def _quick_arithmetic() -> Iterator[None]:
    """Weights near 0 make subnormal floats, on which processors are many times slower."""
    torch.set_flush_denormal(True)
    try:
        with torch.enable_grad():
            yield
    finally:
        torch.set_flush_denormal(False)
