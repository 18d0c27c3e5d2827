"""The shipped networks keep their promises, and the NumPy code reproduces their curves."""

import numpy as np
import pytest

from fooled.artifacts import load_digits, load_network, load_reference
from fooled.artifacts.cache import SHIPPED
from fooled.artifacts.threats import cached_threats
from fooled.core import accuracy_curve, still_right
from fooled.core.proofs import certify, proved
from fooled.core.threats import THREATS

# Of a curve's 12,200 verdicts, so many may differ: the reference is float64 and the page float32.
TIES = {"noise": 1, "fgsm": 3, "pgd": 6}
AT_A_TENTH = 20


@pytest.mark.parametrize("method", TIES)
@pytest.mark.parametrize("name", SHIPPED)
def test_the_numpy_attacks_reproduce_the_reference_digit_by_digit(name, method):
    reference = load_reference()
    live = still_right(load_network(name), *load_digits(200), reference.epsilons, method)
    assert np.sum(live != reference.right[name][method]) <= TIES[method]


@pytest.mark.parametrize(
    ("name", "floor"), list(zip(SHIPPED, (0.978, 0.96, 0.95, 0.987, 0.978), strict=True))
)
def test_clean_accuracy_on_the_full_test_set(name, floor):
    images, labels = load_digits()
    accuracy = np.mean(load_network(name).answers(images) == labels)
    assert accuracy >= floor
    assert accuracy == pytest.approx(load_reference().clean_accuracy[name], abs=2e-4)


def test_the_adversarial_network_resists_ten_steps():
    (accuracy,) = accuracy_curve(load_network("adversarial"), *load_digits(), [0.1], "pgd")
    assert accuracy >= 0.83
    assert accuracy == pytest.approx(load_reference().full_test["adversarial"]["pgd"], abs=5e-4)


def test_the_certified_network_is_nearly_all_decided_by_default():
    verdicts = certify(load_network("certified"), *load_digits(), 0.1).verdicts
    quickly = load_reference().full_test["certified"]["proved_quickly"]
    assert np.mean(verdicts == "proved") > quickly >= 0.87
    assert np.mean(verdicts == "open") <= 0.02


@pytest.mark.parametrize("name", SHIPPED)
def test_the_bounds_bracket_the_truth(name):
    right = load_reference().right[name]
    assert (right["proved_quickly"] <= right["proved"]).all()
    assert (right["proved"] <= right["attacked"]).all()
    assert (right["proved"][0] == right["attacked"][0]).all()
    for method in TIES:
        assert (right["proved"] <= right[method]).all()
    for method in ("attacked", "proved", "proved_quickly"):
        assert (right[method][1:] <= right[method][:-1]).all()
    count, stop = (10, 8) if name == "convolutional" else (200, AT_A_TENTH)
    live = proved(load_network(name), *load_digits(count), load_reference().epsilons[stop])
    assert (live <= right["proved_quickly"][stop, :count]).all()


def test_convolutions_are_no_defence_and_a_plain_surrogate_transfers():
    digits, surrogate = load_digits(200), load_network("surrogate")
    assert accuracy_curve(load_network("convolutional"), *digits, [0.15], "pgd")[0] < 0.05
    options = {"method": "transfer", "source": surrogate}
    assert accuracy_curve(load_network("standard"), *digits, [0.1], **options)[0] < 0.45


@pytest.mark.parametrize("name", SHIPPED)
def test_the_cached_threats_are_those_measured_live(name):
    cached, digits = cached_threats(name), load_digits(200)
    assert list(cached) == list(THREATS)
    assert np.sum(cached["shift"] != THREATS["shift"].still_right(load_network(name), *digits)) <= 1


@pytest.mark.parametrize("name", ["standard", "adversarial", "certified"])
def test_the_offline_search_closes_the_bands(name):
    reference = load_reference()
    still_open = reference.right[name]["attacked"] & ~reference.right[name]["proved"]
    assert not still_open[np.isin(reference.epsilons, [0.05, 0.1])].any()
    assert still_open.mean(axis=1).max() <= 0.03
