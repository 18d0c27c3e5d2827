"""The attacks that search: against brute force, closed forms, and AutoAttack's gradient parts."""

from itertools import product

import numpy as np
import pytest
import torch
from pyautoattack import AutoAttack
from support.networks import as_torch, random_network

from fooled.artifacts import load_digits, load_network
from fooled.core import Network, attack, smallest_budget, square_steps

STANDARD, ADVERSARIAL = load_network("standard"), load_network("adversarial")
IMAGES, LABELS = load_digits(40)
NORMS = {"linf": np.inf, "l2": 2}
both_norms = pytest.mark.parametrize("norm", NORMS)


def plane(seed, norm, target):
    """A network on two pixels, points in its square, and each one's distance to the goal."""
    network = random_network((2, 12, 8, 4), seed)
    grid = np.array(list(product(np.linspace(0, 1, 151), repeat=2)))
    *hidden, (weight, bias) = network.layers
    network = Network([*hidden, (weight, bias - network.scores(grid).mean(axis=0))])
    answers = network.answers(grid)
    target = np.bincount(answers).argmax() if target else None
    points = np.random.default_rng(seed).random((30, 2), np.float32)
    points = points[network.answers(points) != target]
    labels = network.answers(points)
    wanted = answers != labels[:, None] if target is None else answers == target
    distances = np.linalg.norm(points[:, None] - grid, NORMS[norm], axis=2)
    return network, points, labels, target, np.where(wanted, distances, np.inf).min(axis=1)


@both_norms
@pytest.mark.parametrize("targeted", [False, True])
@pytest.mark.parametrize("seed", range(3))
def test_searches_find_what_brute_force_does(seed, norm, targeted):
    network, points, labels, target, nearest = plane(seed, norm, targeted)
    for epsilon in (0.05, 0.15, 0.3):
        result = attack(network, points, labels, epsilon, "strongest", norm=norm, target=target)
        assert result.fooled[nearest < epsilon - 0.002].all()
    budgets = smallest_budget(network, points, labels, norm=norm, target=target).budgets
    assert (budgets < nearest * 1.02).mean() >= 0.9


@pytest.mark.parametrize(("norm", "epsilon"), [("linf", 0.15), ("l2", 1.5)])
def test_strongest_breaks_what_the_gradient_parts_of_autoattack_break(norm, epsilon):
    peer = AutoAttack(as_torch(ADVERSARIAL), eps=epsilon, norm=norm.capitalize(), seed=0)
    peer.attacks_to_run = ["apgd-ce", "apgd-t"]
    theirs = peer.run_standard_evaluation(torch.tensor(IMAGES), torch.tensor(LABELS))[0].numpy()
    broken = ADVERSARIAL.answers(theirs) != LABELS
    assert 0 < broken.sum() < len(broken)
    for factor in (1e-3, 1, 1e3):
        ours = attack(ADVERSARIAL.scaled(factor), IMAGES, LABELS, epsilon, "strongest", norm=norm)
        assert ours.fooled[broken].all()


@pytest.mark.parametrize(("norm", "epsilon"), [("linf", 0.1), ("l2", 2.8)])
def test_strongest_wakes_a_neuron_that_is_off_almost_everywhere(norm, epsilon):
    signs = np.random.default_rng(0).choice([-1, 1], (1, 784))
    network = Network([(signs, [-signs.sum() / 2 - 70]), ([[0], [1]], [1, 0])])
    grey = np.full((1, 784), 0.5)
    assert not attack(network, grey, [0], epsilon, norm=norm, restarts=5).fooled
    assert attack(network, grey, [0], epsilon, "strongest", norm=norm).fooled
    budget = smallest_budget(network, grey, [0], norm=norm).budgets
    assert budget == pytest.approx(epsilon * 71 / 78.4, rel=1e-3)


@both_norms
def test_the_smallest_budget_of_a_linear_model_is_its_distance_to_the_nearest_plane(norm):
    network = random_network((100, 10))
    images = np.random.default_rng(0).uniform(0.4, 0.6, (20, 100))
    scores, labels, weight = network.scores(images), network.answers(images), network.layers[0][0]
    slopes = np.linalg.norm(weight[labels, None] - weight, 1 if norm == "linf" else 2, axis=2)
    gaps = scores.max(axis=1, keepdims=True) - scores
    nearest = np.divide(gaps, slopes, out=np.full_like(gaps, np.inf), where=slopes > 0).min(axis=1)
    budgets = smallest_budget(network, images, labels, norm=norm).budgets
    assert budgets == pytest.approx(nearest, rel=2e-3, abs=2e-5)


@both_norms
@pytest.mark.parametrize("target", [None, (LABELS + 4) % 10])
def test_the_smallest_budget_comes_with_its_image(norm, target):
    found = smallest_budget(
        ADVERSARIAL, IMAGES.reshape(-1, 28, 28), LABELS, norm=norm, target=target
    )
    assert found.images.shape == (40, 28, 28)
    change = found.images.reshape(40, 784).astype(np.float64) - IMAGES
    assert found.budgets == pytest.approx(np.linalg.norm(change, NORMS[norm], axis=1))
    assert [ADVERSARIAL.answers(image)[0] for image in found.images] == found.answers.tolist()
    assert (found.answers != LABELS if target is None else found.answers == target).all()
    alone = smallest_budget(
        ADVERSARIAL, IMAGES[7], LABELS[7], norm=norm, target=None if target is None else target[7]
    )
    assert alone.budgets[0] == pytest.approx(found.budgets[7], rel=5e-3)


def test_the_smallest_budget_is_zero_when_misread_and_infinite_when_out_of_reach():
    constant = Network([(np.zeros((10, 784)), np.arange(10))])
    found = smallest_budget(constant, IMAGES[:2], [3, 9])
    assert found.budgets.tolist() == [0, np.inf]
    assert (found.images == IMAGES[:2]).all()


@pytest.mark.parametrize("seed", range(3))
def test_sparse_needs_no_more_pixels_than_brute_force(seed):
    network = random_network((7, 10, 4), seed)
    images = np.random.default_rng(seed).random((25, 7), np.float32)
    labels = network.answers(images)
    choices = np.array(list(product([0, 1, np.nan], repeat=7)))
    counts = np.isfinite(choices).sum(axis=1)
    fewest = [
        counts[network.answers(np.where(np.isnan(choices), image, choices)) != label].min(initial=9)
        for image, label in zip(images, labels, strict=True)
    ]
    result = attack(network, images, labels, 1, "sparse")
    assert (
        np.where(result.fooled, (result.images != images).sum(axis=1), 9) <= fewest
    ).mean() >= 0.9


def test_sparse_needs_more_pixels_when_each_may_move_less():
    free, bound, hopeless = (attack(STANDARD, IMAGES, LABELS, e, "sparse") for e in (1, 0.25, 1e-5))
    assert free.fooled.all() and bound.fooled.all()
    assert (free.images != IMAGES).sum() < (bound.images != IMAGES).sum() / 2 < 25 * len(IMAGES)
    assert (hopeless.images == IMAGES).all()


@pytest.mark.parametrize(("norm", "epsilon"), [("linf", 0.1), ("l2", 2.5)])
def test_square_uses_only_scores_and_counts_every_query(norm, epsilon):
    class Sealed(Network):
        asked, backward = 0, None

        def forward(self, pixels):
            self.asked += len(pixels)
            return super().forward(pixels)

    sealed = Sealed(STANDARD.layers)
    result = attack(sealed, IMAGES, LABELS, epsilon, "square", norm=norm, queries=400)
    assert sealed.asked == result.queries.sum() + len(IMAGES)  # The judge asks once more.
    assert (result.queries[~result.fooled] == 400).all()
    assert result.queries.max() <= 400
    assert result.fooled.mean() > 0.6


def test_square_can_be_watched_without_changing_its_course():
    job = STANDARD, IMAGES[:8], LABELS[:8], 0.06
    states = list(square_steps(*job, every=70, queries=300, seed=2))
    assert [state.queries.max() for state in states] == [70, 140, 210, 280, 300]
    assert (np.diff([state.margins for state in states], axis=0) <= 0).all()
    assert (states[0].margins > states[-1].margins).any()
    result = attack(*job, "square", queries=300, seed=2)
    assert (states[-1].images == result.images).all()
    assert (states[-1].fooled == result.fooled).all()
    assert (states[-1].queries == result.queries).all()


@pytest.mark.parametrize("shape", [(6, 10), (3, 6, 10)])
def test_square_changes_a_square_of_the_networks_image(shape):
    asked = []

    class Watched(Network):
        def forward(self, pixels):
            asked.append(pixels.reshape(-1, 6, 10).copy())
            return super().forward(pixels)

    flat = Watched([(np.zeros((2, np.prod(shape))), [1, 0])], image_shape=shape)
    attack(flat, np.full(shape, 0.5), 0, 0.25, "square", queries=300)
    assert (asked[1] == asked[1][:, :1]).all()  # Stripes come first.
    changes = [np.argwhere(change.any(axis=0)) for change in np.diff(asked[1:], axis=0)]
    assert 1 <= max(np.ptp(pixels, axis=0).max() for pixels in changes if len(pixels)) <= 2
