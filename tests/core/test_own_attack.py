"""A user's function as the method: it is judged like ours, and cannot cheat."""

import numpy as np
import pytest

from fooled.artifacts import load_digits, load_network
from fooled.core import accuracy_curve, attack, gradient

NETWORK = load_network("standard")
IMAGES, LABELS = load_digits(30)


def one_step(network, images, labels, epsilon):
    images += epsilon * np.sign(gradient(network, images, labels))
    return images.clip(0, 1)


@pytest.mark.parametrize("shape", [(30, 784), (30, 1, 28, 28), (28, 28)])
def test_it_gets_copies_in_the_users_shape_and_equals_fgsm(shape):
    images, labels = (IMAGES[0], LABELS[0]) if shape == (28, 28) else (IMAGES, LABELS)
    given, seen = images.reshape(shape).copy(), []

    def watched(network, images, labels, epsilon):
        seen.append(images.shape)
        return one_step(network, images, labels, epsilon)

    mine, ours = (attack(NETWORK, given, labels, 0.05, method) for method in (watched, "fgsm"))
    assert seen == [shape]
    assert (given == images.reshape(shape)).all()
    assert mine.images == pytest.approx(ours.images)
    assert (mine.fooled == ours.fooled).all()


def test_it_makes_a_curve():
    epsilons = [0, 0.03, 0.1]
    mine, ours = (accuracy_curve(NETWORK, IMAGES, LABELS, epsilons, m) for m in (one_step, "fgsm"))
    assert mine.tolist() == ours.tolist()
    assert mine[0] > mine[1] > mine[2]


def test_the_norm_and_the_target_decide_how_it_is_judged():
    with pytest.raises(ValueError, match="in the l2 norm"):
        attack(NETWORK, IMAGES, LABELS, 0.1, one_step, norm="l2")
    result = attack(NETWORK, IMAGES, LABELS, 0.2, one_step, target=(LABELS + 1) % 10)
    assert (result.fooled == (result.answers == (LABELS + 1) % 10)).all()
    assert result.fooled.sum() < (result.answers != LABELS).sum()


@pytest.mark.parametrize(
    ("returned", "message"),
    [
        (lambda images: 1 - images, "left its budget of 0.1"),
        (lambda images: images - 0.05, "Clip them"),
        (lambda images: images * np.nan, "NaN"),
        (lambda images: images[:-1], "given 30 images, and returned 29"),
        (lambda images: images.T, "must return images"),
        (lambda images: None, "must return images"),
    ],
)
@pytest.mark.parametrize(("call", "epsilon"), [(attack, 0.1), (accuracy_curve, [0.1])])
def test_what_breaks_the_rules_is_refused(returned, message, call, epsilon):
    with pytest.raises(ValueError, match=message):
        call(NETWORK, IMAGES, LABELS, epsilon, lambda network, images, *_: returned(images))


def test_options_that_it_would_never_see_are_refused():
    with pytest.raises(ValueError, match="no option 'steps'"):
        attack(NETWORK, IMAGES, LABELS, 0.1, one_step, steps=3)
