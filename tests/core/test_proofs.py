"""Bounds and verdicts: worked by hand, sampled for soundness, and held against attacks."""

import json
import tracemalloc
from functools import partial
from pathlib import Path

import numpy as np
import pytest
from support.networks import random_network

from fooled.artifacts import load_digits, load_network
from fooled.core import Network, attack
from fooled.core.proofs import (
    Search,
    certify,
    proved,
    proved_radius,
    proved_radius_steps,
    proved_steps,
)
from fooled.core.proofs.bounds import layers_to_bound, leads
from fooled.core.proofs.crown import Sum, relax
from fooled.core.proofs.intervals import box_around
from fooled.core.proofs.steps import finish

SHAPES = [(5, 3), (5, 8, 3), (6, 9, 7, 4), (4, 6, 6, 6, 6, 3)]


def relaxed(network, pixels, epsilon, linear):
    box = box_around(np.asarray(pixels, np.float32), epsilon)
    return finish(relax(layers_to_bound(network), box, linear=linear))


def test_lines_remember_what_intervals_forget():
    # Both neurons are relu(v), with v in [-0.1, 0.3], and the lead is their difference. Intervals
    # give 0 - 0.3. Lines give v - 0.75 * (v + 0.1), which is lowest at v = -0.1.
    twins = Network([([[1], [1]], [-0.4, -0.4]), ([[1, -1], [0, 0]], [0, 0])])
    digit, lead = np.array([0]), Sum(3, np.array([[1.0, -1.0]]))
    relaxation = relaxed(twins, [[0.5]], 0.2, linear=True)
    assert relaxation.lowest_by_intervals(digit, lead) == pytest.approx(-0.3, abs=1e-5)
    assert relaxation.lowest_by_lines(digit, lead) == pytest.approx(-0.1, abs=1e-5)


@pytest.mark.parametrize("shape", SHAPES)
@pytest.mark.parametrize("epsilon", [0, 0.02, 0.3, 1])
def test_no_sampled_image_escapes_the_bounds(shape, epsilon):
    network, rng = random_network(shape), np.random.default_rng(1)
    pixels = rng.random((20, shape[0]), np.float32)
    relaxation = relaxed(network, pixels, epsilon, linear=True)
    changes = rng.uniform(-3, 3, (500, *pixels.shape)).clip(-1, 1)  # most at a corner
    values = (pixels + epsilon * changes).clip(0, 1).astype(np.float32)
    for (weight, bias), bounds in zip(network.layers, relaxation.values[1::2], strict=True):
        scores = values @ weight.T + bias
        assert (bounds.lower <= scores).all()
        assert (scores <= bounds.upper).all()
        values = np.maximum(scores, 0)
    lead = leads(relaxation.layers, np.zeros(20, int), np.ones(20, int))
    least = np.vecdot(scores, lead.coefficients).min(axis=0)
    assert (relaxation.lowest_by_lines(np.arange(20), lead) <= least).all()
    assert (relaxation.lowest_by_intervals(np.arange(20), lead) <= least).all()


def test_the_radius_of_a_linear_network_is_its_margin_over_the_l1_norm():
    network = Network([([[1, -2, 1], [0, 0, 0]], [0.4, 0])])
    (radius,) = proved_radius(network, [[0.5, 0.5, 0.5]], [0])
    assert 0.1 - 2**-12 <= radius < 0.1


@pytest.mark.parametrize("exact", [False, True])
def test_what_holds_only_in_exact_arithmetic_is_not_proved(exact):
    # In exact arithmetic score 0 is the pixel. In float32, adding 2**24 wipes the pixel out.
    network = Network([([[1]], [2**24]), ([[1], [0]], [-(2**24), 0.25])])
    assert network.answers([[0.5]]) == 1
    assert not proved(network, [[0.5]], [0], 0.01).any()
    assert certify(network, [[0.5]], [0], 0.01, exact=exact).verdicts == "fooled"


@pytest.mark.filterwarnings("ignore::RuntimeWarning")
def test_scores_that_may_overflow_prove_nothing():
    network = Network([([[1e30]], [1]), ([[1e30], [1e29]], [0, 0])])
    assert not proved(network, [[0.5]], [0], 0.1).any()


@pytest.mark.parametrize(
    ("name", "epsilon"), [("standard", 0.02), ("adversarial", 0.08), ("certified", 0.1)]
)
def test_verdicts_on_real_digits(name, epsilon):
    network, (images, labels) = load_network(name), load_digits(100)
    result = certify(network, images.reshape(-1, 28, 28), labels, epsilon)
    assert result.images.shape == (100, 28, 28)
    evidence = result.images.reshape(100, -1)
    safe, fooled = result.verdicts == "proved", result.verdicts == "fooled"
    assert safe.sum() > 30
    assert fooled.any()
    assert (network.answers(evidence[fooled]) != labels[fooled]).all()
    assert np.abs(evidence - images).max() <= epsilon + 1e-6
    assert (evidence[~fooled] == images[~fooled]).all()
    for method in ("noise", "fgsm", "pgd", "strongest"):
        assert not attack(network, images[safe], labels[safe], epsilon, method).fooled.any()


@pytest.mark.parametrize("name", ["standard", "adversarial", "certified"])
def test_the_radius_is_proved_and_no_attack_gets_inside_it(name):
    network, (images, labels) = load_network(name), load_digits(10)
    for image, label, radius in zip(
        images, labels, proved_radius(network, images, labels), strict=True
    ):
        if radius > 0:
            assert proved(network, image, label, radius).all()
            assert not proved(network, image, label, radius + 2**-12).any()
            assert not attack(network, image, label, radius, "strongest").fooled.any()


def test_at_epsilon_0_the_verdict_is_the_answer():
    network, (images, labels) = load_network("standard"), load_digits(500)
    right = network.answers(images) == labels
    result = certify(network, images, labels, 0)
    assert (result.verdicts == np.where(right, "proved", "fooled")).all()
    assert (result.images == images).all()
    assert (proved_radius(network, images[~right], labels[~right]) == 0).all()


def test_a_verdict_does_not_depend_on_the_batch_or_the_scale_of_the_scores():
    network, (images, labels) = load_network("adversarial"), load_digits(200)
    at_once = proved(network, images, labels, 0.1)
    assert 0 < at_once.sum() < 200
    order = np.random.default_rng(0).permutation(200)
    assert (proved(network, images[order], labels[order], 0.1) == at_once[order]).all()
    assert [proved(network, images[i], labels[i], 0.1)[0] for i in range(20)] == [*at_once[:20]]
    assert (proved(network.scaled(100), images, labels, 0.1) == at_once).all()


def test_memory_does_not_grow_with_the_number_of_digits():
    network, (images, labels) = load_network("certified"), load_digits(1_000)
    images, labels = np.tile(images, (6, 1)), np.tile(labels, 6)

    def peak(count):
        tracemalloc.start()
        proved(network, images[:count], labels[:count], 0.01)
        most = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        return most

    assert peak(6_000) < 1.3 * peak(1_000)


def test_no_digits_give_no_verdicts():
    network, (images, labels) = load_network("standard"), load_digits(0)
    assert certify(network, images, labels, 0.1, exact=True).verdicts.shape == (0,)
    assert proved_radius(network, images, labels).shape == (0,)


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"epsilon": -0.1}, "epsilon"),
        ({"epsilon": float("nan")}, "epsilon"),
        ({"labels": [3]}, "label"),
        ({"images": [[2, 0]]}, r"\[0, 1\]"),
        ({"time_limit": -1}, "time_limit"),
        ({"work": -1}, "work"),
    ],
)
def test_bad_arguments_are_refused(change, cause):
    arguments = {"images": [[0, 1]], "labels": [0], "epsilon": 0.1} | change
    with pytest.raises(ValueError, match=cause):
        certify(random_network((2, 3)), **arguments)


@pytest.mark.parametrize("name", ["standard", "adversarial", "certified"])
def test_the_quick_bounds_give_the_verdicts_that_stored_hand_ins_rest_on(name):
    released = json.loads((Path(__file__).parent / "samples/radii-0.1.0.json").read_text())
    radii = proved_radius(load_network(name), *load_digits(100))
    assert (radii * 4096).tolist() == released[name]


@pytest.mark.parametrize("method", ["forward", "scores", "answers"])
def test_a_network_that_is_more_than_its_layers_is_refused(method):
    def rounding(self, images):
        return getattr(Network, method)(self, np.round(images))

    layers = random_network((2, 4, 3)).layers
    patched = Network(layers)
    setattr(patched, method, lambda images: rounding(patched, images))
    for network in type("Rounding", (Network,), {method: rounding})(layers), patched:
        for prove in partial(certify, epsilon=0.1), partial(proved, epsilon=0.1), proved_radius:
            with pytest.raises(ValueError, match=f"`{method}` of its own"):
                prove(network, [[0.2, 0.7]], [0])


def test_a_subclass_that_leaves_the_answers_alone_is_proved():
    class Named(Network):
        name = "mine"

    assert proved(Named([([[1], [0]], [0, 0])]), [[0.5]], [0], 0.1).all()


@pytest.mark.parametrize("shape", [(784, 1024, 1024, 10), (784, 8, 65536, 10)])
def test_each_step_is_bounded_by_its_work_whatever_the_shape(shape, monkeypatch):
    work = [0]

    def counting(left, right):
        work[-1] += left.size * right.shape[1]
        return left @ right

    for module in "layers.affine", "proofs.program", "proofs.duals", "proofs.counterexamples":
        monkeypatch.setattr(f"fooled.core.{module}.product", counting)
    network, (images, _) = random_network(shape), load_digits(1)
    job = network, images, network.answers(images)
    for steps in proved_radius_steps(*job), proved_steps(*job, 0.1), Search(*job, 0.004).steps():
        work.append(0)
        enough = sum(work) + 4 * 10**8
        while sum(work) < enough and next(steps, None) is not None:
            work.append(0)
    assert sum(work) > 4 * 10**8
    assert max(work) <= 1.2 * 10**8
