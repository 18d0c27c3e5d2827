"""What every method promises, whatever it does inside."""

import tracemalloc

import numpy as np
import pytest
from support.networks import random_network

from fooled.artifacts import load_digits, load_network
from fooled.core import METHODS, Network, attack, smallest_budget, still_right
from fooled.core.attacks import job
from fooled.core.attacks.methods import Attempt

NETWORK = load_network("standard")
IMAGES, LABELS = load_digits(12)
OPTIONS = {"square": {"queries": 150}, "transfer": {"source": load_network("adversarial")}}
CASES = [(m, norm) for m in METHODS for norm in ("linf", "l2") if (m, norm) != ("sparse", "l2")]
every_case = pytest.mark.parametrize(("method", "norm"), CASES)


def run_case(method, norm, epsilon, images=IMAGES, labels=LABELS, network=NETWORK, **options):
    options = OPTIONS.get(method, {}) | options
    return attack(network, images, labels, epsilon, method, norm=norm, **options)


def sizes(change, norm):
    return np.linalg.norm(change.astype(np.float64), np.inf if norm == "linf" else 2, axis=1)


@every_case
@pytest.mark.parametrize("dtype", [np.float32, np.float64])
def test_no_budget_returns_the_digit_bit_for_bit(method, norm, dtype):
    images = (np.round(IMAGES[:3] * 255).astype(dtype) / 255).reshape(3, 28, 28)
    result = run_case(method, norm, 0, images, LABELS[:3])
    assert result.images.shape == images.shape
    assert result.images.tobytes() == images.tobytes()
    assert not np.shares_memory(result.images, images)


@every_case
@pytest.mark.filterwarnings("error")
def test_results_keep_to_the_budget_and_report_the_real_answer(method, norm):
    images = IMAGES[:4].copy()
    images.flags.writeable = False
    for epsilon in [1e-30, 1e-7, 0.03, 0.3, 1] + [5, 30, 1e9] * (norm == "l2"):
        result = run_case(method, norm, epsilon, images, LABELS[:4])
        assert 0 <= result.images.min() <= result.images.max() <= 1
        assert sizes(result.images - images.astype(np.float64), norm).max() <= epsilon + 1e-6
        assert (result.answers == NETWORK.answers(result.images)).all()
        assert (result.fooled == (result.answers != LABELS[:4])).all()


@every_case
def test_a_targeted_attack_succeeds_only_on_its_target(method, norm):
    targets = (LABELS + 3) % 10
    result = run_case(method, norm, 0.3 if norm == "linf" else 3, target=targets)
    assert (result.fooled == (NETWORK.answers(result.images) == targets)).all()
    assert result.fooled.any() or method == "noise"
    with pytest.raises(ValueError, match="true class"):
        run_case(method, norm, 0.1, target=LABELS[5])


@every_case
def test_company_and_order_change_nothing(method, norm, monkeypatch):
    epsilon = 0.04 if norm == "linf" else 0.7
    in_company = run_case(method, norm, epsilon)
    order = np.random.default_rng(0).permutation(len(IMAGES))
    monkeypatch.setattr(job, "CHUNK", 1)
    alone = run_case(method, norm, epsilon, IMAGES[order], LABELS[order])
    assert (alone.fooled == in_company.fooled[order]).all()
    same = np.abs(alone.images - in_company.images[order]).max(axis=1) < 1e-4
    # Rounding may send a long search that fails to another spot, but noise has no excuse.
    assert same.all() if method == "noise" else same[alone.fooled].sum() >= alone.fooled.sum() - 1


@every_case
def test_a_misread_digit_comes_back_misread(method, norm):
    wrong = np.argsort(NETWORK.scores(IMAGES))[:, -2]
    result = run_case(method, norm, 0.2, labels=wrong)
    assert (result.fooled == (NETWORK.answers(result.images) != wrong)).all()
    assert result.fooled.all() or method == "noise"
    if method in ("fgsm", "pgd", "strongest"):
        assert (result.images != IMAGES).any(axis=1).all()


@every_case
@pytest.mark.filterwarnings("error")
def test_a_network_without_gradient_gives_no_nan(method, norm):
    flat = Network([(np.zeros((5, 784)), -np.ones(5)), (np.ones((10, 5)), np.arange(10))])
    result = run_case(method, norm, 0.5, IMAGES[:2], [9, 9], flat)
    assert np.isfinite(result.images).all()
    assert not result.fooled.any()
    if method in ("fgsm", "pgd"):
        assert (result.images == IMAGES[:2]).all()


@every_case
@pytest.mark.parametrize("shape", [(1, 2), (7, 5, 3), (9, 4, 4, 30)])
def test_any_shape_of_network_and_any_number_of_images(method, norm, shape):
    network = random_network(shape)
    images = np.random.default_rng(0).random((3, shape[0]))
    labels = network.answers(images)
    source = {"source": random_network(shape, seed=1)} if method == "transfer" else {}
    for rows in (slice(None), slice(0), 0):
        result = run_case(method, norm, 0.4, images[rows], labels[rows], network, **source)
        assert result.images.shape == images[rows].shape
        assert result.answers.tolist() == network.answers(result.images).tolist()


@pytest.mark.parametrize("cheat", [0.11, -0.05])
def test_the_judge_catches_a_method_that_cheats(cheat, monkeypatch):
    def cheating(network, ball, goal, seed):
        return Attempt(np.minimum(ball.centre + np.float32(cheat), 1))

    monkeypatch.setitem(METHODS, "noise", (cheating, ()))
    with pytest.raises(ValueError, match="The attack left"):
        attack(NETWORK, IMAGES, LABELS, 0.1, "noise")


@pytest.mark.parametrize(
    ("work", "few"),
    [
        (lambda x, y: attack(NETWORK, x, y, 0.1, steps=2), 1100),
        (lambda x, y: smallest_budget(NETWORK, x, y), 32),
    ],
)
def test_working_memory_does_not_grow_with_the_job(work, few):
    def overhead(count):
        images, labels = load_digits(count)
        tracemalloc.start()
        result = work(images, labels)
        peak = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        return peak - result.images.nbytes

    assert overhead(5 * few) < 1.15 * overhead(few)


class Rounding(Network):
    def forward(self, pixels):
        return super().forward(pixels.round())


class Mirrored(Network):
    def forward(self, pixels):
        return super().forward(pixels[:, ::-1])

    def backward(self, score_gradient, cache):
        return super().backward(score_gradient, cache)[:, ::-1]


class RoundingScores(Network):
    def scores(self, images):
        return super().scores(np.round(images))


def test_a_subclass_whose_answers_are_not_its_scores_is_refused():
    class Contrary(Network):
        def answers(self, images):
            return self.scores(images).argmin(axis=1)

    with pytest.raises(ValueError, match="`answers` of its own"):
        still_right(Contrary(NETWORK.layers), IMAGES, LABELS, [0])


@pytest.mark.parametrize("kind", [Rounding, Mirrored, RoundingScores])
@pytest.mark.parametrize("method", ["noise", "fgsm", "pgd", "strongest", "sparse"])
def test_results_are_about_a_subclass_and_not_about_its_layers(kind, method):
    network = kind(load_network("adversarial").layers)
    labels, epsilons = network.answers(IMAGES), [0, 0.6] if method == "strongest" else [0, 0.1, 0.6]
    answers = [network.answers(attack(network, IMAGES, labels, e, method).images) for e in epsilons]
    assert (still_right(network, IMAGES, labels, epsilons, method) == (answers == labels)).all()
    assert (answers[-1] != labels).mean() > 0.8 or method == "noise" or kind is RoundingScores


def test_a_subclass_is_searched_through_its_own_passes():
    mirrored, images = Mirrored(NETWORK.layers), IMAGES[:, ::-1]
    found = smallest_budget(mirrored, images, LABELS)
    assert (mirrored.answers(found.images) != LABELS).all()
    assert found.budgets == pytest.approx(smallest_budget(NETWORK, IMAGES, LABELS).budgets, rel=0.1)
    assert attack(mirrored, images, LABELS, 1, "sparse").fooled.all()
