import tracemalloc
from itertools import product

import numpy as np
import pytest

from fooled.artifacts import load_digits, load_network
from fooled.batch.certifying import CertifyJob, Effort
from fooled.batch.evaluating import Accuracy, Evaluation, clearly_ahead, evaluate, merit, ranks
from fooled.core import Network, attack, certify


def test_curves_agree_with_certify_and_never_rise():
    network, (images, labels) = load_network("adversarial"), load_digits(30)
    epsilons = [0, 0.05, 0.1, 0.6, 0.7]
    result = evaluate({"n": network}, images, labels, epsilons, Effort(), workers=1)[0]["n"]
    assert (result.attacked[0] == result.clean).all()
    for epsilon, attacked, proved in zip(epsilons, result.attacked, result.proved, strict=True):
        verdicts = certify(network, images, labels, epsilon).verdicts
        assert (attacked == (verdicts != "fooled")).all() and (
            proved == (verdicts == "proved")
        ).all()


def test_costly_proofs_end_once_three_more_have_failed_than_succeeded(monkeypatch):
    network, (images, labels) = load_network("convolutional"), load_digits(30)
    tried, certify_part = [], Effort.certify
    monkeypatch.setattr(Effort, "certify", lambda *a: tried.extend(a[3]) or certify_part(*a))
    result = evaluate({"n": network}, images, labels, [0.075], Effort(), workers=1)[0]["n"]
    assert 0 < 2 * result.proved.sum() + 3 == len(tried) < result.attacked.sum()
    assert (result.attacked == ~attack(network, images, labels, 0.075, "strongest").fooled).all()


def test_a_network_that_fails_midway_does_not_stop_the_rest():
    networks = {"bad": Network([(np.ones((1, 784)), [0])]), "good": load_network("standard")}
    results, failures = evaluate(networks, *load_digits(5), [0.1], Effort(), workers=1)
    assert list(results) == ["good"] and "one output" in failures["bad"]


@pytest.mark.parametrize(("right", "count"), [(0, 10), (10, 10), (1, 1), (83, 100), (4, 1000)])
def test_intervals_agree_with_scipy(right, count):
    interval = (
        pytest.importorskip("scipy.stats").binomtest(right, count).proportion_ci(method="wilson")
    )
    expected = right / count, interval.low, interval.high
    assert Accuracy.of(np.arange(count) < right) == pytest.approx(expected, abs=1e-6)


def test_leads_agree_with_scipys_exact_test():
    binomtest = pytest.importorskip("scipy.stats").binomtest
    for wins, losses in [
        *product(range(20), range(1, 20)),
        *((n, 2000) for n in range(2120, 2130)),
    ]:
        # Digits on which the two agree say nothing about which is better.
        first = np.repeat([True, False, True, False], [wins, losses, 50, 7])
        second = np.repeat([False, True, True, False], [wins, losses, 50, 7])
        expected = wins > losses and binomtest(wins, wins + losses).pvalue < 0.05
        assert clearly_ahead(first, second) == expected, (wins, losses)


def test_ranks_and_leads():
    def result(*counts):
        clean, attacked, proved = (np.arange(100) < count for count in counts)
        return Evaluation(clean, attacked[None], proved[None])

    results = {"a": result(90, 70, 60), "b": result(99, 80, 0), "c": result(90, 70, 60)}
    results["d"] = result(89, 70, 60)
    attacked, proved = (
        ranks({name: merit(results[name], 0, by) for name in results})
        for by in ("attacked", "proved")
    )
    assert attacked == {"b": 1, "a": 2, "c": 2, "d": 4}
    assert proved == {"a": 1, "c": 1, "d": 3, "b": 4}
    # Six wins and no loss is the first that a fair coin gives less than 5% of the time.
    leads = [clearly_ahead(np.arange(100) < 50 + n, np.arange(100) < 50) for n in (0, 5, 6)]
    assert leads == [False, False, True]


def test_memory_does_not_grow_with_the_digits(tmp_path):
    network, (images, labels) = load_network("certified"), load_digits(250)

    def peak(copies):
        digits = np.tile(np.uint8(images * 255), (copies, 1)), np.tile(labels, copies)
        tracemalloc.start()
        CertifyJob(network, *digits, 0.0, Effort(), state=tmp_path).run(workers=1)
        evaluate({"n": network}, *digits, [0.0], Effort(), workers=1)
        try:
            return tracemalloc.get_traced_memory()[1]
        finally:
            tracemalloc.stop()

    assert peak(20) - peak(2) < 18 * 250 * 100  # the results' own bytes; a digit has 3,136
