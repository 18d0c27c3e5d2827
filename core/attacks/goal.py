"""What the attacker wants, and the loss that tells it whether it is getting closer."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from fooled.core.inputs import check_classes, check_digits, chunks, warn_of_masking
from fooled.core.network import Flags, Floats, Integers, Network, softmax

LOSSES = ("rivals", "textbook")
# In float32 a smaller probability is mostly rounding error, so it counts as zero.
UNDERFLOW = 3e-44


@dataclass(frozen=True)
class Goal:
    """For each digit, a class to move the answer from or, when `targeted`, to."""

    classes: Integers
    targeted: bool = False
    loss: str = "rivals"
    # With these, the loss weighs each digit's class against one rival and ignores the rest.
    rivals: Integers | None = None
    # By how much the scores must pass the decision boundary (Carlini and Wagner, 2017).
    confidence: float = 0

    def __getitem__(self, rows: slice | Integers | Flags) -> "Goal":
        rivals = None if self.rivals is None else self.rivals[rows]
        return Goal(self.classes[rows], self.targeted, self.loss, rivals, self.confidence)

    def reached(self, scores: Floats) -> Flags:
        if self.confidence:
            return self.margin(scores) < -self.confidence
        answers = scores.argmax(axis=1)
        return answers == self.classes if self.targeted else answers != self.classes

    def margin(self, scores: Floats) -> Floats:
        """How far the scores still are from the goal. Below zero, the answer changes."""
        rows = np.arange(len(scores))
        if self.rivals is not None:
            return scores[rows, self.classes] - scores[rows, self.rivals]
        lead = scores[rows, self.classes] - self.others(scores).max(axis=1)
        return -lead if self.targeted else lead

    def score_gradient(self, scores: Floats) -> Floats:
        """The gradient of the loss with respect to the scores. Attacks climb it."""
        rows = np.arange(len(scores))
        if self.rivals is not None:
            slope = np.zeros_like(scores)
            slope[rows, self.rivals] = 1
        elif self.loss == "textbook":
            # Cross-entropy. On a confident digit the probability rounds to 1, and 1 - 1 is lost.
            slope = softmax(scores)
            slope[slope < UNDERFLOW] = 0
        else:
            # The same direction, divided by the rivals' total probability: it never fades.
            slope = softmax(self.others(scores))
        slope[rows, self.classes] -= 1
        return -slope if self.targeted else slope

    def others(self, scores: Floats) -> Floats:
        """The scores, with each digit's own struck out."""
        # Stored class by class, in which order NumPy sums over classes many times faster.
        others = scores.copy(order="F")
        others[np.arange(len(scores)), self.classes] = -np.inf
        return others


def loss_gradient(network: Network, images: Floats, goal: Goal) -> tuple[Floats, Floats]:
    """The gradient of the loss with respect to the pixels, and the scores that come with it."""
    if len(images) > network.batch_size:
        batches = chunks(len(images), network.batch_size)
        parts = [loss_gradient(network, images[rows], goal[rows]) for rows in batches]
        return np.vstack([part[0] for part in parts]), np.vstack([part[1] for part in parts])
    scores, cache = network.forward(images)
    return network.backward(goal.score_gradient(scores), cache), scores


def check_goal(
    network: Network, labels: Integers, target: ArrayLike | None = None, loss: str = "rivals"
) -> Goal:
    if loss not in LOSSES:
        raise ValueError(f"loss must be one of {', '.join(LOSSES)}, not {loss!r}.")
    if target is None:
        return Goal(labels, loss=loss)
    if np.ndim(target) == 0:
        target = np.full(len(labels), target)
    targets = check_classes(network, target, len(labels), "target")
    if (clashes := np.flatnonzero(targets == labels)).size:
        raise ValueError(
            f"The target of image {clashes[0]} is its true class, {labels[clashes[0]]}. "
            "Aim at another class."
        )
    return Goal(targets, targeted=True, loss=loss)


def rival_loss(scores: ArrayLike, labels: ArrayLike) -> Floats:
    """The loss that attacks climb: logsumexp(rival scores) - true score, for each row of scores.

    It is the log of the odds against the true class. One label may stand for all rows.
    """
    table = np.atleast_2d(np.asarray(scores, np.float64))
    goal = Goal(np.broadcast_to(np.asarray(labels), len(table)))
    own = table[np.arange(len(table)), goal.classes]
    return np.logaddexp.reduce(goal.others(table), axis=1) - own


def gradient(
    network: Network,
    images: ArrayLike,
    labels: ArrayLike,
    *,
    loss: str = "rivals",
    target: ArrayLike | None = None,
) -> Floats:
    """How fast the attacker's loss grows with each pixel, in the shape of the images."""
    pixels, labels = check_digits(network, images, labels)
    goal = check_goal(network, labels, target, loss)
    warn_of_masking(network)
    return loss_gradient(network, pixels, goal)[0].reshape(np.shape(images))
