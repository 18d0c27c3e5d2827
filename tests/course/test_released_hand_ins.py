"""Evidence that held in release 0.1.0 holds in every later one. See samples/README.md."""

import json
import zipfile
from collections import ChainMap
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from support.commands import run

from fooled.core import Network
from fooled.core.challenges import Evidence
from fooled.course import load_course
from fooled.course.handin import Status, is_current, judge_record, make_record, read_hand_in
from fooled.course.handin.judging import ALWAYS_NAMED

CLASS = Path(__file__).parent / "samples/class-1.zip"
CHAPTERS = "lesson,own-digit,inside,choose-the-lie,no-gradient,false-security,proof,hand-in"


def test_every_hand_in_keeps_all_its_marks(capsys, tmp_path):
    with zipfile.ZipFile(CLASS) as archive:
        counts = {len(json.loads(archive.read(name))["challenges"]) for name in archive.namelist()}
    assert counts == {23}
    table = run(capsys, "grade", CLASS, "--chapters", CHAPTERS, "--out", tmp_path / "a.csv").out
    assert table.count("23 of 23") == 36, table
    assert "other networks" not in table


def with_tighter_curves(material):
    """Every attack now works two stops earlier, and all that still stands is proved."""
    right = {}
    for name in ALWAYS_NAMED:
        attacked = material.right[name]["attacked"][[0, *range(3, 61), 60, 60]]
        right[name] = {**material.right[name], "attacked": attacked, "proved": attacked}
    return replace(material, right=right)


def with_only_three_networks(material):
    return replace(material, networks={name: material.networks[name] for name in ALWAYS_NAMED})


def with_one_more_network(material):
    more = Network([(np.ones((10, 784)), np.zeros(10))])
    return replace(material, networks=ChainMap({"more": more}, material.networks))


@pytest.mark.parametrize(
    "change", [with_tighter_curves, with_only_three_networks, with_one_more_network]
)
def test_a_better_or_smaller_cache_changes_nothing(change):
    course = load_course()
    material = change(course.material)
    with zipfile.ZipFile(CLASS) as archive:
        hand_ins = [read_hand_in(archive.read(name)) for name in archive.namelist()]
    for hand_in in hand_ins:
        assert all(is_current(record, material) for record in hand_in.records.values())
        for key in "hand-in/personal", "proof/overrated":  # These read the curves that changed.
            evidence = hand_in.records[key].evidence
            assert course.challenges[key].missing(evidence, material, hand_in.name) is None


def test_work_on_a_further_network_is_not_judged_without_it():
    course = load_course()
    challenge, fewer = course.challenges["lesson/flip"], course.material
    more = replace(fewer, networks={**fewer.networks, "more": fewer.networks["standard"]})
    record = make_record(challenge, Evidence("more", 0.1, digit=0, attack="pgd"), more)
    assert judge_record(challenge, record, more).status == Status.MET
    assert judge_record(challenge, record, fewer).status == Status.OTHER_NETWORKS
