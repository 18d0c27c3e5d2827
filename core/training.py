"""A small training loop, with or without adversarial training (Goodfellow and others, 2015)."""

import math
from collections.abc import Callable, Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from fooled.core.arrays import Floats, Integers, product
from fooled.core.attacks.fgsm import fgsm
from fooled.core.attacks.goal import Goal
from fooled.core.inputs import check_amount, check_count, check_digits, check_epsilon, chunks
from fooled.core.network import Network, softmax

Attack = Callable[[Network, Floats, Integers, float], Floats]
Layers = list[tuple[Floats, Floats]]

BATCH_SIZE = 50
MOMENTUM = 0.9
# An untrained network learns little from fully attacked digits, so epsilon grows from 0 over this
# fraction of the run.
WARM_UP = 0.3


class TrainingStep(NamedTuple):
    """The network so far, and the fraction of the run that is done."""

    network: Network
    progress: float


def fgsm_batch(network: Network, images: Floats, labels: Integers, epsilon: float) -> Floats:
    return fgsm(network, images, Goal(labels), np.array(epsilon, np.float32), "linf")


def training_steps(
    images: ArrayLike,
    labels: ArrayLike,
    epsilon: float = 0,
    attack: Attack = fgsm_batch,
    *,
    hidden: Sequence[int] = (32,),
    classes: int = 10,
    epochs: int = 5,
    learning_rate: float = 0.1,
    seed: int = 0,
) -> Iterator[TrainingStep]:
    """Gradient descent with momentum. Yields before the first batch, and after every batch.

    With an epsilon above 0, the network learns from `attack(network, images, labels, epsilon)`.
    """
    rng = np.random.default_rng(check_count(seed, "seed"))
    layers = random_layers([math.prod(np.shape(images)[1:]), *hidden, classes], rng)
    network = Network(layers)
    images, labels = check_digits(network, images, labels)
    epsilon, learning_rate = check_epsilon(epsilon), check_amount(learning_rate, "learning_rate")
    batches = shuffled_batches(len(labels), epochs, rng)
    parameters = [array for layer in layers for array in layer]
    velocities = [np.zeros_like(array) for array in parameters]

    for number, rows in enumerate(batches):
        progress = number / len(batches)
        yield TrainingStep(network, progress)
        batch = images[rows]
        if epsilon > 0:
            batch = attack(network, batch, labels[rows], epsilon * min(1, progress / WARM_UP))
        gradients = parameter_gradients(layers, batch, labels[rows])
        for parameter, velocity, gradient in zip(parameters, velocities, gradients, strict=True):
            velocity[:] = MOMENTUM * velocity + gradient
            parameter -= learning_rate * (1 - progress) * velocity
        network = Network(layers)
    yield TrainingStep(network, 1.0)


def parameter_gradients(layers: Layers, images: Floats, labels: Integers) -> list[Floats]:
    """Backpropagation: the gradient of the mean cross-entropy in each weight and bias, in order."""
    inputs = [images]
    for weight, bias in layers[:-1]:
        inputs.append(np.maximum(product(inputs[-1], weight.T) + bias, 0))
    weight, bias = layers[-1]
    gradient = softmax(product(inputs[-1], weight.T) + bias)
    gradient[np.arange(len(labels)), labels] -= 1
    gradient /= len(labels)

    gradients: list[Floats] = []
    for weight, _ in reversed(layers):
        values = inputs.pop()
        gradients[:0] = product(gradient.T, values), gradient.sum(axis=0)
        if inputs:  # The pixels' gradient is for attacks. Training has no use for it.
            gradient = product(gradient, weight) * (values > 0)
    return gradients


def random_layers(widths: Sequence[int], rng: np.random.Generator) -> Layers:
    """Weights of variance 1 / inputs keep the values of each layer about the same size."""
    return [
        (rng.standard_normal((outputs, inputs), "f4") * inputs**-0.5, np.zeros(outputs, "f4"))
        for inputs, outputs in pairwise(check_count(n, "A layer's width", 1) for n in widths)
    ]


def shuffled_batches(count: int, epochs: int, rng: np.random.Generator) -> list[Integers]:
    """The rows of each batch. An epoch visits every digit once."""
    check_count(count, "The number of digits", 1)
    orders = (rng.permutation(count) for _ in range(check_count(epochs, "epochs", 1)))
    return [order[rows] for order in orders for rows in chunks(count, BATCH_SIZE)]
