import base64
import json
import random
import tracemalloc
import zlib
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from support.handins import ADA, CHALLENGES, answers, hand_in, mutated

from fooled.artifacts.material import load_material
from fooled.core.challenges import Evidence
from fooled.course import handin
from fooled.course.handin import HandIn, Record, Status, judge_record, read_hand_in

SAMPLES = Path(__file__).parent / "samples"
MATERIAL = load_material()
OTHERS = dict.fromkeys(MATERIAL.networks, "0" * 12)


def statuses(loaded, material=MATERIAL):
    records = loaded.records.items()
    return {k: judge_record(CHALLENGES[k], r, material, loaded.name).status for k, r in records}


def edited(**changes):
    return json.dumps(json.loads(hand_in()) | changes).encode()


def test_a_record_keeps_every_bit():
    pixels = np.random.default_rng(0).random(784, np.float32)
    evidence = Evidence("standard", np.float64(0.1 + 0.2), drawing=pixels, label=np.int32(3))
    record = handin.decode_record(handin.encode_record(Record(evidence, OTHERS)))
    assert record.evidence.drawing.tobytes() == pixels.tobytes()
    assert (record.evidence.epsilon, record.evidence.label) == (0.1 + 0.2, 3)
    assert record.evidence.image is None
    assert record.networks == OTHERS


def test_a_complete_hand_in_is_small_and_reads_back():
    content = hand_in(ADA, explanations={"lesson": "梯度\nwins 🎉", "proof": " "})
    assert len(content) < handin.MOST_BYTES / 4
    assert len(hand_in(keys=[key for key, c in CHALLENGES.items() if not c.on_trained])) < 20_000
    loaded = read_hand_in(content)
    assert (loaded.name, loaded.explanations) == (ADA, {"lesson": "梯度\nwins 🎉"})
    assert statuses(loaded) == dict.fromkeys(CHALLENGES, Status.MET)
    assert handin.write_hand_in(loaded) == content


def test_the_largest_hand_in_that_can_be_written_can_be_read():
    noise = np.random.default_rng(0).random(784, np.float32)
    record = Record(Evidence("standard", 0.1, drawing=noise, image=noise), OTHERS)
    words = {c.chapter: "🎉" * handin.MOST_EXPLANATION for c in CHALLENGES.values()}
    largest = HandIn("🎉" * handin.MOST_NAME, dict.fromkeys(CHALLENGES, record), words)
    loaded = read_hand_in(handin.write_hand_in(largest))
    assert (loaded.explanations, loaded.unreadable) == (words, {})


@pytest.mark.parametrize("version", range(1, handin.VERSION + 1))
def test_the_sample_of_every_version_still_opens(version):
    loaded = read_hand_in((SAMPLES / f"hand-in-{version}.json").read_bytes())
    assert (loaded.name, len(loaded.records), loaded.unreadable) == ("Zoë 李", 23, {})
    assert loaded.explanations["lesson"] == "Direction matters more than size."
    assert set(statuses(loaded).values()) == {Status.MET}

    stored = handin.decode_record((SAMPLES / f"record-{version}.json").read_text()).evidence
    assert np.array_equal(stored.image, loaded.records["own-digit/paint"].evidence.image)
    assert (MATERIAL.images == stored.drawing).all(axis=1).any()


def test_work_on_other_networks_is_never_wrong():
    swapped = dict(MATERIAL.networks, standard=MATERIAL.networks["certified"])
    found = statuses(read_hand_in(hand_in()), replace(MATERIAL, networks=swapped))
    assert set(found.values()) == {Status.MET, Status.OTHER_NETWORKS}


def test_new_curves_for_the_same_weights_do_not_make_work_wrong():
    curves = MATERIAL.right["adversarial"]
    moved = {method: np.roll(flags, 1, axis=1) for method, flags in curves.items()}
    rebuilt = replace(MATERIAL, right=dict(MATERIAL.right, adversarial=moved))
    assert Status.NOT_MET not in statuses(read_hand_in(hand_in()), rebuilt).values()


def test_one_hand_in_can_mix_networks():
    miss = Evidence("standard", 0, digit=0, attack="fgsm")
    records = {
        "lesson/flip": Record(miss, OTHERS),
        "lesson/direction": Record(miss, handin.current_networks()),
    }
    found = statuses(read_hand_in(handin.write_hand_in(HandIn(ADA, records))))
    assert list(found.values()) == [Status.OTHER_NETWORKS, Status.NOT_MET]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_file_saved_again_by_an_editor_reads_the_same(encoding):
    content = hand_in("Zoë 李")
    text = json.dumps(json.loads(content), ensure_ascii=False, indent="\t", sort_keys=True)
    loaded = read_hand_in(text.replace("\n", "\r\n").encode(encoding))
    assert json.loads(handin.write_hand_in(loaded)) == json.loads(content)


def test_whole_numbers_may_have_a_point():
    loaded = read_hand_in(json.dumps(json.loads(hand_in(), parse_int=float)).encode())
    assert statuses(loaded) == dict.fromkeys(CHALLENGES, Status.MET)


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (lambda: b" \n", "empty"),
        (lambda: b"%PDF-1.7 \xff", "not a hand-in"),
        (lambda: b'{"cells": []}', "not a hand-in"),
        (lambda: b"[" * 500_000, "not a hand-in"),
        (lambda: hand_in()[:-200], r"damaged or cut short\.$"),
        (lambda: hand_in() + b" " * handin.MOST_BYTES, "too large"),
        (lambda: edited(version=handin.VERSION + 1), "newer format"),
        (lambda: edited(version=True), "format version is not a number"),
        (lambda: edited(networks={}), "networks"),
        (lambda: edited(name=" "), "student's name"),
        (lambda: edited(name="a" * 201), "at most 200"),
        (lambda: edited(challenges=[]), "no challenges"),
        (lambda: edited(challenges=dict.fromkeys(range(999))), "over 200"),
    ],
)
def test_a_bad_file_is_refused_with_its_cause(content, cause):
    with pytest.raises(ValueError, match=cause):
        read_hand_in(content())


@pytest.mark.parametrize(
    ("text", "cause"), [("", "damaged"), ("true", "damaged"), ('{"version": 99}', "newer")]
)
def test_a_bad_record_is_refused_with_its_cause(text, cause):
    with pytest.raises(ValueError, match=cause):
        handin.decode_record(text)


def test_a_damaged_part_spoils_only_itself():
    stored = json.loads(hand_in(explanations={"lesson": "Seen."}))
    stored["challenges"]["lesson/flip"] = True
    stored["challenges"]["own-digit/paint"]["image"] = "AAAA"
    stored["challenges"]["later/challenge"] = {}
    stored["explanations"]["proof"] = 7
    loaded = read_hand_in(json.dumps(stored).encode())
    assert set(loaded.unreadable) == {"lesson/flip", "own-digit/paint", "later/challenge", "proof"}
    assert list(statuses(loaded).values()) == [Status.MET] * (len(CHALLENGES) - 2)
    assert loaded.explanations == {"lesson": "Seen."}


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        (ADA, "fooled-Ada-Lovelace.json"),
        ("../a\\b:c\n", "fooled-a-b-c.json"),
        ("अनुष्का 李", "fooled-अनुष्का-李.json"),
        ("???", "fooled.json"),
        ("𠮷" * 200, f"fooled-{'𠮷' * 50}.json"),
    ],
)
def test_file_names_are_safe(name, expected):
    assert handin.file_name(name) == expected


def test_an_image_that_unpacks_without_end_is_cut_off():
    bomb = base64.b64encode(zlib.compress(bytes(50_000_000))).decode()
    content = edited(challenges={"lesson/flip": {"network": "", "epsilon": 0, "image": bomb}})
    tracemalloc.start()
    loaded = read_hand_in(content)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert "damaged" in loaded.unreadable["lesson/flip"]
    assert peak < 2_000_000


ODD_VALUES = [
    *(None, True, -1, 0, 1, 9, 30, 499, 1000, 10**400, 0.3, 1e-320, 1e308, float("nan")),
    *("", "standard", "certified", "noise", "\ud800", [], [[0]], {}, {"standard": 1}),
]


@pytest.mark.timeout(60)
@pytest.mark.filterwarnings("error")
def test_any_value_in_any_field_gets_a_judgement():
    rng, whole = random.Random(0), json.loads(hand_in())
    pictures = [np.full(784, value, "<f4").tobytes() for value in (0, 1, np.nan, np.inf, 1e-45)]
    values = ODD_VALUES + [base64.b64encode(zlib.compress(p)).decode() for p in pictures]
    fields, outcomes = [*vars(answers()["lesson/flip"]), "networks"], set()
    for _ in range(2500):
        key = rng.choice(list(CHALLENGES))
        record = whole["challenges"][key] | {rng.choice(fields): rng.choice(values) for _ in "ab"}
        loaded = read_hand_in(json.dumps(whole | {"challenges": {key: record}}).encode())
        outcomes |= {*statuses(loaded).values(), *("unreadable" for _ in loaded.unreadable)}
    assert outcomes >= {Status.MET, Status.NOT_MET, "unreadable"}


@pytest.mark.timeout(60)
def test_any_damage_gives_a_result_or_a_sentence():
    rng, messages = random.Random(0), []
    record = Record(answers()["own-digit/paint"], OTHERS)
    readers = [
        (read_hand_in, hand_in(keys=["lesson/flip", "own-digit/paint"])),
        (
            lambda b: handin.decode_record(b.decode("latin-1")),
            handin.encode_record(record).encode(),
        ),
    ]
    for reader, content in readers * 1000:
        try:
            reader(mutated(content, rng))
        except ValueError as error:
            messages.append(str(error))
    assert 500 < len(messages) < 2000
    assert all(m.startswith(("The ", "A ")) and m.endswith(".") for m in messages)
