"""Evidence that carries a chapter's own settings, and a network that the student trained."""

import json
from dataclasses import replace
from itertools import pairwise

import numpy as np
import pytest

from fooled.artifacts.material import load_material
from fooled.core import Network
from fooled.core.challenges import Evidence, challenge, within
from fooled.course import handin
from fooled.course.grading.overlaps import contents

MATERIAL = load_material()
OWN = within(angle=(-15, 15), shift=range(-2, 3), recipe=["plain", "attacked"])


@challenge("a/narrow", "", task="", on_digit=False, on_trained=True, own_settings=OWN)
def narrow(trial):
    return trial.network.shape[1] == 8


def trained(*shape, scale=1.0, seed=0):
    rng = np.random.default_rng(seed)
    layers = [(scale * rng.normal(size=(m, n)), rng.normal(size=m)) for n, m in pairwise(shape)]
    return Evidence("trained", 0.1, trained=Network(layers))


def stored(evidence):
    return handin.encode_record(handin.make_record(narrow, evidence, MATERIAL))


def test_a_trained_network_is_stored_bit_for_bit_and_judged_again():
    evidence = replace(trained(784, 8, 5, 10), settings={"shift": np.int64(2), "other": 1})
    record = handin.decode_record(stored(evidence))
    pairs = zip(record.evidence.trained.parameters, evidence.trained.parameters, strict=True)
    assert all(np.array_equal(*pair) for pair in pairs)
    assert record.evidence.settings == {"shift": 2}
    assert record.networks == handin.current_networks()
    assert handin.judge_record(narrow, record, MATERIAL).status == handin.Status.MET


def test_the_grader_shares_a_verdict_only_between_equal_networks():
    records = [handin.decode_record(stored(trained(784, 8, 10, seed=s))) for s in (0, 0, 1)]
    assert contents(records[0]) == contents(records[1]) != contents(records[2])


def test_three_of_the_largest_fit_in_half_a_hand_in():
    assert 3 * len(stored(trained(784, 64, 32, 10))) < handin.MOST_BYTES / 2


def test_it_counts_in_no_other_challenge():
    other = replace(narrow, on_trained=False)
    assert "a grader has" in other.missing(trained(784, 8, 10), MATERIAL)


@pytest.mark.parametrize(
    ("evidence", "cause"),
    [
        (Evidence("standard", 0.1), "Train a network first"),
        (trained(784, 9, 10), "do not meet"),
        (trained(784, 80, 10), "55,000 weights"),
        (trained(784, 8, 3), "must read digits"),
        (trained(784, 8, 10, scale=1e9), "too large"),
    ],
)
def test_what_is_wrong_with_a_network_is_named(evidence, cause):
    assert cause in narrow.missing(evidence, MATERIAL)


@pytest.mark.parametrize("shape", [[784, 9, 10], [784, 10**9, 10], [784, "8", 10], [], 3, None])
def test_a_damaged_network_is_refused(shape):
    record = json.loads(stored(trained(784, 8, 10)))
    record["trained"]["shape"] = shape
    with pytest.raises(ValueError, match=r"network (is damaged|must read digits)"):
        handin.decode_record(json.dumps(record))


def test_own_settings_are_held_to_what_the_page_offers():
    chosen = OWN({"angle": -7.5, "shift": 1.0, "recipe": "plain", "other": 9})
    assert repr(chosen) == "{'angle': -7.5, 'recipe': 'plain', 'shift': 1}"
    for name, value in ("angle", 16), ("angle", "1"), ("shift", 0.5), ("recipe", 0):
        with pytest.raises(ValueError, match=f"{name} is not one that the page offers"):
            OWN({name: value})
