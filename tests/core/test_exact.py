"""The exact search, against brute force on tiny networks and against a solver that lies."""

from itertools import combinations, product

import highspy
import numpy as np
import pytest
from support.networks import random_network

from fooled.artifacts import load_digits, load_network
from fooled.core import Network, attack
from fooled.core.proofs import certify, proved
from fooled.core.proofs.search import search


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
        found = search(network, digit, 0, 0.4)
        assert found.verdict == ("proved" if lead > 0 else "fooled")
        if lead < 0:
            assert network.answers(found.image)[0] != 0
            assert np.abs(found.image - digit).max() <= 0.4 + 1e-6
            assert not proved(network, digit, 0, 0.4).any()
        needed_search += lead > 0 and not proved(network, digit, 0, 0.4).any()
    assert needed_search >= (10 if len(shape) > 2 else 0)


@pytest.mark.parametrize("lie", ["duals", "infeasible"])
def test_a_wrong_solver_cannot_cause_a_false_proof(lie, monkeypatch):
    rng = np.random.default_rng(0)

    class Liar(highspy.Highs):
        def getSolution(self):
            solution = super().getSolution()
            solution.row_dual = solution.row_dual + rng.normal(size=self.getNumRow())
            solution.col_value = rng.random(self.getNumCol())
            return solution

        def getModelStatus(self):
            return (
                highspy.HighsModelStatus.kInfeasible
                if lie == "infeasible"
                else super().getModelStatus()
            )

        def getDualRay(self):
            return None, True, rng.normal(size=self.getNumRow())

    monkeypatch.setattr(highspy, "Highs", Liar)
    for network, digit, lead in hard_cases((2, 4, 4, 3), 10):
        verdict = search(network, digit, 0, 0.4, most_cases=100).verdict
        assert verdict != ("fooled" if lead > 0 else "proved")


def test_a_tie_is_not_a_proof():
    # The lead is |x - 0.5|, which touches 0. The first class wins the tie, but only by luck.
    network = Network([([[1], [-1]], [-0.5, 0.5]), ([[1, 1], [0, 0]], [0, 0])])
    assert certify(network, [[0.6]], [0], 0.2, exact=True).verdicts == "open"


def test_the_search_closes_real_digits_and_a_time_out_leaves_them_open():
    network, (images, labels) = load_network("adversarial"), load_digits(30)
    left = certify(network, images, labels, 0.08).verdicts == "open"
    job = network, images[left], labels[left], 0.08
    assert left.sum() >= 2
    assert (certify(*job, exact=True, time_limit=0).verdicts == "open").all()
    safe = certify(*job, exact=True).verdicts == "proved"
    assert safe.mean() > 0.5
    assert not attack(*job, "pgd", steps=100, restarts=3).fooled[safe].any()


def test_a_hopeless_search_stops_at_its_limit():
    (digit,), _ = load_digits(1)
    *hidden, (weight, bias) = random_network((784, 100, 100, 2)).layers
    # No attack can make up this head start, but it takes countless cases to show that.
    network = Network([*hidden, (weight, bias + np.array([12, 0]))])
    assert search(network, digit, 0, 0.2, seconds=0.2).verdict == "open"
    assert search(network, digit, 0, 0.2, most_cases=5).verdict == "open"
