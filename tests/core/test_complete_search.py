"""The complete search, against brute force on tiny networks, attacks and published verdicts."""

import json
import tracemalloc
from functools import partial
from itertools import combinations, product
from pathlib import Path

import numpy as np
import pytest
from support.networks import random_network

from fooled.artifacts import load_digits, load_network
from fooled.core import Network, attack, layers, smallest_budget
from fooled.core.proofs import Search, bound_case, certify, duals, interval_bounds, proved, search

VERDICTS = Path(__file__).parents[3] / "shared/cases/verdicts"


def least_lead(network, digit, label, epsilon):
    """The true minimum for two pixels, with no solver.

    The network is linear between the lines on which a neuron is 0, so the minimum is where two
    such lines, or edges of the box, cross. Try every pattern of ReLUs and every crossing.
    """
    lower, upper = np.maximum(digit - epsilon, 0), np.minimum(digit + epsilon, 1)
    lines = [[[1, 0, -end[0]], [0, 1, -end[1]]] for end in (lower, upper)]
    pieces = [np.eye(2, 3)]
    for weight, bias in network.layers[:-1]:
        sums = [weight @ piece + np.outer(bias, [0, 0, 1]) for piece in pieces]
        lines += sums
        patterns = np.array(list(product([0, 1], repeat=len(bias))))
        pieces = [pattern[:, None] * piece for piece in sums for pattern in patterns]
    pairs = np.array(list(combinations(np.concatenate(lines), 2)))
    crossings = np.cross(pairs[:, 0], pairs[:, 1])
    crossings = crossings[np.abs(crossings[:, 2]) > 1e-12]
    scores = network.scores((crossings[:, :2] / crossings[:, 2:]).clip(lower, upper))
    return (scores[:, label] - np.delete(scores, label, axis=1).max(axis=1)).min()


def hard_cases(shape, count):
    """Each network's own class is tilted until its true least lead is just above or below 0."""
    for seed in range(count):
        network, rng = random_network(shape, seed), np.random.default_rng(seed)
        (weight, bias), *middle = network.layers
        digit = rng.random(2, np.float32)
        # Move the first layer's kinks into the box.
        *hidden, (weight, bias) = Network([(weight, bias - weight @ digit), *middle]).layers
        least = least_lead(Network([*hidden, (weight, bias)]), digit, 0, 0.4)
        for lead in (0.002, -0.002):
            tilt = (lead - least) * (np.arange(len(bias)) == 0)
            yield Network([*hidden, (weight, bias + tilt)]), digit, lead


@pytest.mark.parametrize("shape", [(2, 3), (2, 8, 3), (2, 4, 6, 3), (2, 3, 3, 4, 2)])
def test_the_search_agrees_with_brute_force(shape):
    needed_search = 0
    for network, digit, lead in hard_cases(shape, 25):
        found = Search(network, digit, 0, 0.4).run()
        assert found.verdict == ("proved" if lead > 0 else "fooled")
        if lead < 0:
            assert network.answers(found.image)[0] != 0
            assert np.abs(found.image - digit).max() <= 0.4 + 1e-6
            assert not proved(network, digit, 0, 0.4).any()
        needed_search += lead > 0 and not proved(network, digit, 0, 0.4).any()
    assert needed_search >= (10 if len(shape) > 2 else 0)


def test_a_wrong_ascent_cannot_cause_a_false_proof(monkeypatch):
    rng, honest = np.random.default_rng(0), duals.linear_bound

    def wrong_in_float32(program, relaxed):
        bound = honest(program, relaxed)
        if bound.constant.dtype == np.float64:
            return bound
        return bound._make(part + np.float32(rng.normal(size=part.shape)) for part in bound)

    monkeypatch.setattr(duals, "linear_bound", wrong_in_float32)
    for network, digit, lead in hard_cases((2, 4, 4, 3), 10):
        verdict = Search(network, digit, 0, 0.4).run(1e9).verdict
        assert verdict != ("fooled" if lead > 0 else "proved")


def image_network(hidden, seed):
    """For images of 4 by 4: a convolution, these layers, and two linear ones."""
    rng = np.random.default_rng(seed)
    first = [layers.Convolution(rng.normal(size=(2, 1, 2, 2)), rng.normal(size=2), padding=1)]
    shape = 1, 4, 4
    for layer in first + hidden:
        shape = layer.after(shape).output_shape
    middle = layers.Linear(rng.normal(size=(5, np.prod(shape))), rng.normal(size=5))
    last = layers.Linear(rng.normal(size=(3, 5)), np.zeros(3))
    return Network([*first, *hidden, middle, layers.ReLU(), last], (4, 4))


def two_free_pixels(network, image):
    """The same network, with only the first two pixels of the input connected to the image."""
    weight = np.zeros((16, 2))
    weight[[5, 6, 9, 10], [0, 1, 1, 0]] = 3
    return Network([layers.Linear(weight, image - 1.5 * weight.any(axis=1)), *network.sequence])


STRAIGHT = {
    "max pooling": [layers.ReLU(), layers.MaxPool(2)],
    "max pooling first": [layers.MaxPool(3, stride=2, padding=1), layers.ReLU()],
    "average pooling": [layers.ReLU(), layers.AveragePool(2)],
    "leaky": [layers.LeakyReLU(0.2)],
}
CURVED = [layers.Tanh(), layers.Sigmoid(), layers.ELU(), layers.GELU(), layers.SiLU()]


def tilted(hidden, seed, lead):
    """A network of two inputs whose least lead on a fine grid is `lead`."""
    image = np.random.default_rng(seed).random(16)
    network = two_free_pixels(image_network(hidden, seed), image)
    scores = network.scores(np.mgrid[0.3:0.7:101j, 0.3:0.7:101j].reshape(2, -1).T)
    least = (scores[:, 0] - scores[:, 1:].max(axis=1)).min()
    *rest, last = network.sequence
    return Network([*rest, layers.Linear(last.weight, [lead - least, 0, 0])])


@pytest.mark.parametrize("name", STRAIGHT)
def test_every_layer_of_straight_pieces_is_searched_to_the_end(name):
    needed_search = 0
    for seed in range(6):
        safe, unsafe = (tilted(STRAIGHT[name], seed, lead) for lead in (0.1, -0.002))
        assert Search(safe, [0.5, 0.5], 0, 0.2).run().verdict == "proved"
        assert Search(unsafe, [0.5, 0.5], 0, 0.2).run().verdict == "fooled"
        assert not proved(unsafe, [0.5, 0.5], 0, 0.2).any()
        needed_search += not proved(safe, [0.5, 0.5], 0, 0.2).any()
    assert needed_search >= 2


@pytest.mark.parametrize("activation", CURVED, ids=repr)
def test_curved_activations_have_sound_bounds(activation):
    for seed in range(4):
        network = tilted([activation], seed, -0.002)
        assert Search(network, [0.5, 0.5], 0, 0.2).run().verdict != "proved"
        assert proved(network, [0.5, 0.5], network.answers([0.5, 0.5]), 1e-5).all()


def test_a_tie_is_not_a_proof():
    # The lead is |x - 0.5|, which touches 0. The first class wins the tie, but only by luck.
    network = Network([([[1], [-1]], [-0.5, 0.5]), ([[1, 1], [0, 0]], [0, 0])])
    assert certify(network, [[0.6]], [0], 0.2, exact=True).verdicts == "open"


def open_digits(network, count, epsilon):
    images, labels = load_digits(count)
    left = certify(network, images, labels, epsilon, work=0).verdicts == "open"
    return images[left], labels[left]


def test_the_search_is_on_by_default_and_a_time_out_leaves_digits_open():
    network = load_network("adversarial")
    job = network, *open_digits(network, 20, 0.1), 0.1
    assert len(job[1]) >= 5
    assert (certify(*job).verdicts == "proved").all()
    assert (certify(*job, time_limit=0).verdicts == "open").all()
    assert (certify(*job, exact=True, work=0).verdicts == "proved").all()
    assert not attack(*job, "pgd", steps=100, restarts=3).fooled.any()


@pytest.mark.parametrize("name", ["standard", "certified"])
def test_nothing_is_proved_at_a_budget_with_which_an_attack_succeeds(name):
    network, (images, labels) = load_network(name), load_digits(8)
    budgets, verdicts = smallest_budget(network, images, labels).budgets, []
    for image, label, budget in zip(images, labels, budgets, strict=True):
        found = Search(network, image, label, budget).run(2e9)
        verdicts.append(found.verdict)
        assert (network.answers(found.image) != label) == (found.verdict == "fooled")
        assert np.abs(found.image - image).max() <= budget + 1e-6
    assert "proved" not in verdicts
    assert verdicts.count("fooled") >= 6


@pytest.mark.parametrize("factor", [1e6, 1e-6])
def test_scaling_every_layer_changes_no_verdict(factor):
    network, digits = load_network("standard"), load_digits(20)
    scaled = Network([(w * factor, b * factor**n) for n, (w, b) in enumerate(network.layers, 1)])
    verdicts = certify(scaled, *digits, 0.05).verdicts
    assert set(verdicts) == {"proved", "fooled"}
    assert (verdicts == certify(network, *digits, 0.05).verdicts).all()


def test_progress_counts_the_cases_and_repeats_exactly():
    (images, labels), network = load_digits(2), load_network("adversarial")
    found = Search(network, images[1], labels[1], 0.15)
    reports = list(found.steps())
    assert found.verdict == "proved"
    assert (found.progress.open, found.progress.done) == (0, 1)
    assert found.progress.closed >= reports[-1].closed > 50
    assert all(report.open > 0 and report.bound <= 0 for report in reports)
    for counts in zip(*((report.closed, report.done) for report in reports), strict=True):
        assert sorted(counts) == list(counts)
    assert list(Search(network, images[1], labels[1], 0.15).steps()) == reports


def test_a_hopeless_search_stops_at_each_of_its_limits(monkeypatch):
    (digit,), _ = load_digits(1)
    *hidden, (weight, bias) = random_network((784, 100, 100, 2)).layers
    # No attack can make up this head start, but it takes countless cases to show that.
    job = Network([*hidden, (weight, bias + np.array([12, 0]))]), digit, 0, 0.2
    assert Search(*job).run(seconds=0.1).verdict == "open"
    assert 1e9 <= Search(*job).run(1e9).work < 1.2e9
    monkeypatch.setattr(search, "MOST_WAITING", 2_000)
    assert Search(*job).run().verdict == "open"


def test_memory_stays_bounded_with_ten_thousand_hidden_units():
    network, (images, _) = random_network((784, 10_000, 10)), load_digits(1)
    tracemalloc.start()
    found = Search(network, images, network.answers(images), 0.008).run(3e9)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert found.work > 1e9
    assert peak < 250e6


def test_a_case_by_hand():
    # Both neurons are relu(v), with v in [-0.1, 0.3], and the lead is their difference.
    twins = Network([([[1], [1]], [-0.4, -0.4]), ([[1, -1], [0, 0]], [0, 0])])
    job, close = (twins, [0.5], 0, 1, 0.2), partial(pytest.approx, abs=1e-5)
    (hidden,), lead = interval_bounds(*job)
    assert [*hidden.lower, *hidden.upper] == close([-0.1, -0.1, 0.3, 0.3])
    assert (lead.lower, lead.upper) == close((-0.3, 0.3))
    # The lead is at least v - 0.75 * (v + 0.1), with v = pixel - 0.4.
    whole = bound_case(*job, steps=0)
    assert [*whole.below.coefficients, whole.below.offset] == close([0.25, -0.175])
    assert (whole.lowest, whole.split) == (close(-0.1), (0, 1))
    on = bound_case(*job, {(0, 0): True, (0, 1): True})
    assert (on.lowest, on.split, on.neurons[0].lower.tolist()) == (close(0), None, [0, 0])
    with pytest.raises(ValueError, match="cannot be both on and off"):
        bound_case(twins, [0.5], 0, 1, 0.01, {(0, 0): False})


def test_a_cases_planes_hold_wherever_its_relus_are_as_forced():
    points = np.mgrid[-0.4:0.4:41j, -0.4:0.4:41j].reshape(2, -1).T
    for network, digit, _ in hard_cases((2, 4, 3, 3), 5):
        images, forced = (digit + points).clip(0, 1), {}
        scores, is_on = network.forward(images)
        lead, inside = scores[:, 0] - scores[:, 1], np.ones(len(images), bool)
        while True:
            case = bound_case(network, digit, 0, 1, 0.4, forced, steps=20)
            below, above = (images @ slope + offset for slope, offset in case[:2])
            assert ((below <= lead) & (lead <= above))[inside].all()
            assert case.lowest == pytest.approx(below.min(), abs=1e-6)
            if case.split is None:
                break
            states = is_on[case.split[0]][:, case.split[1]]
            forced[case.split] = states[840]
            inside &= states == states[840]


def test_planes_over_relus_of_few_pixels_close_what_chords_cannot():
    # Twenty pairs of pixels each cost the lead relu(a + b) + relu(a - b), which is at most 0.2.
    # Chords charge 0.3 for it, and only a million cases would show that they are wrong.
    weight = np.kron(np.eye(20), [[1, 1], [1, -1]])
    first, losses = (weight, -weight.sum(axis=1) / 2), [[-1] * 40, [0] * 40]
    for head_start, verdict in (4.1, "proved"), (3.99, "fooled"):
        found = Search(Network([first, (losses, [head_start, 0])]), np.full(40, 0.5), 0, 0.1)
        assert found.run(1e9).verdict == verdict


@pytest.mark.skipif(not VERDICTS.exists(), reason="needs VNN-COMP's network and verdicts")
def test_the_verdicts_of_vnn_comp_2021():
    network = load_network(VERDICTS / "convnet-avgpool.onnx", mean=0, std=1)
    images, labels = load_digits(1_000)
    for case in json.loads((VERDICTS / "convnet-avgpool.json").read_text()):
        digit = images[case["test_index"]], labels[case["test_index"]]
        assert certify(network, *digit, case["epsilon"]).verdicts == case["verdict"]
