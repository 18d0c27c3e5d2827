"""Solutions to exercise.ipynb, for instructors. The tests run the notebook with these filled in."""

import numpy as np

from fooled.core import attack
from fooled.core.network import softmax


def loss_gradient(network, images, labels):
    scores, cache = network.forward(images)
    truth = np.eye(10, dtype=np.float32)[labels]
    slope = softmax(np.where(truth == 1, -np.inf, scores)) - truth
    return network.backward(slope, cache)


def one_step(network, images, labels, epsilon):
    return (images + epsilon * np.sign(loss_gradient(network, images, labels))).clip(0, 1)


def ten_steps(network, images, labels, epsilon):
    lowest, highest = (images - epsilon).clip(0, 1), (images + epsilon).clip(0, 1)
    points = images
    for _ in range(10):
        step = epsilon / 4 * np.sign(loss_gradient(network, points, labels))
        points = (points + step).clip(lowest, highest)
    return points


def half_attacked(network, images, labels, epsilon):
    half = len(images) // 2
    return np.vstack([ten_steps(network, images[:half], labels[:half], epsilon), images[half:]])


def robust_accuracy(network, images, labels, epsilon, methods):
    standing = network.answers(images) == labels
    for method in methods:
        standing &= ~attack(network, images, labels, epsilon, method).fooled
    return standing.mean()
