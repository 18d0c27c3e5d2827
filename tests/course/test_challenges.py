"""Every challenge can be met on the shipped cache, and near misses do not count."""

import re
from dataclasses import replace

import numpy as np
import pytest
from support.handins import ADA, CHALLENGES, answers

from fooled.artifacts.material import load_material
from fooled.core import Network, attack, rival_loss, smallest_budget
from fooled.core.challenges import Evidence, Trial
from fooled.core.proofs import proved_radius
from fooled.course import load_course
from fooled.course.chapters.hand_in import NETWORK, best_known_budget, personal_digit

MATERIAL = load_material()
ON_DIGIT = [key for key, challenge in CHALLENGES.items() if challenge.on_digit]
ON_IMAGE = [key for key, challenge in CHALLENGES.items() if challenge.on_image]


def missing(key, material=MATERIAL, student=ADA, **changes):
    """What the worked answer lacks after these changes."""
    return CHALLENGES[key].missing(replace(answers()[key], **changes), material, student)


def met(*arguments, **changes):
    reason = missing(*arguments, **changes)
    assert reason is None or re.fullmatch(r"[A-Z].*\.", reason)
    assert reason != "These settings do not meet the challenge."
    return reason is None


def trial_of(key):
    return Trial(answers()[key], MATERIAL)


@pytest.mark.parametrize("key", CHALLENGES)
def test_each_can_be_met_on_its_essentials_alone(key):
    challenge = CHALLENGES[key]
    assert challenge.met_by(challenge.essentials(answers()[key]), MATERIAL, ADA)


@pytest.mark.parametrize(
    "challenge", load_course().chapters["lesson"].challenges, ids=lambda c: c.key
)
def test_the_opening_view_meets_none(challenge):
    assert not challenge.met_by(Evidence("standard", 0.02, digit=0, attack="fgsm"), MATERIAL)


@pytest.mark.parametrize("key", [key for key in CHALLENGES if key != "choose-the-lie/pixels"])
def test_none_is_met_without_a_budget(key):
    assert not met(key, epsilon=0)


def with_curves(**counts):
    """The material with so many of the 200 curve digits right, at every epsilon."""
    right = {name: dict(methods) for name, methods in MATERIAL.right.items()}
    for curve, count in counts.items():
        network, method = curve.split("_")
        right[network][method] = np.tile(np.arange(200) < count, (len(MATERIAL.epsilons), 1))
    return replace(MATERIAL, right=right)


@pytest.mark.parametrize(
    ("noise", "one_step", "expected"), [(191, 119, True), (190, 119, False), (191, 120, False)]
)
def test_direction_needs_above_95_and_below_60(noise, one_step, expected):
    material = with_curves(standard_noise=noise, standard_fgsm=one_step)
    assert met("lesson/direction", material) == expected


@pytest.mark.parametrize(
    ("key", "higher", "lower", "gap"),
    [
        ("lesson/defence", "adversarial_fgsm", "standard_fgsm", 120),
        ("lesson/steps", "adversarial_fgsm", "adversarial_pgd", 20),
        ("proof/overrated", "certified_pgd", "certified_attacked", 60),
    ],
)
def test_a_gap_must_be_exceeded_at_every_height(key, higher, lower, gap):
    # As fractions, some of these differences would round to just above the limit.
    for count in range(200 - gap):
        assert not met(key, with_curves(**{higher: count + gap, lower: count}))
        assert met(key, with_curves(**{higher: count + gap + 1, lower: count}))


def with_toy(confidence):
    """A standard network that is this sure of digit 0, and that any real step flips."""
    digit, label = MATERIAL.images[0], MATERIAL.labels[0]
    weight, bias = np.zeros((10, 784)), np.full(10, -50.0)
    weight[label - 1], bias[label - 1] = digit == 0, 0
    bias[label] = np.log(confidence / (1 - confidence))
    return replace(MATERIAL, networks={"standard": Network([(weight, bias)])})


@pytest.mark.parametrize(
    ("confidence", "epsilon", "expected"),
    [
        (0.99001, 0.1, True),
        (0.98999, 0.1, False),
        (0.999, 0.1 + 9e-7, True),
        (0.999, 0.1 + 2e-6, False),
        (0.999, 0.105, False),
        (0.999, 0.005, False),
    ],
)
def test_flip_needs_above_99_percent_and_at_most_a_tenth(confidence, epsilon, expected):
    evidence = Evidence("standard", epsilon, digit=0, attack="fgsm")
    assert CHALLENGES["lesson/flip"].met_by(evidence, with_toy(confidence)) == expected


@pytest.mark.parametrize("key", ON_DIGIT)
def test_a_misread_digit_completes_nothing(key):
    # Call the digit something else, so that the network already misreads it.
    trial = trial_of(key)
    wrong = next(c for c in range(10) if c not in (trial.label, trial.evidence.target))
    if trial.evidence.drawing is not None:
        assert not met(key, label=wrong)
    else:
        assert not met(key, replace(MATERIAL, labels=np.full_like(MATERIAL.labels, wrong)))


def test_really_misread_digits_flip_nothing():
    misread = np.flatnonzero(
        MATERIAL.networks["standard"].answers(MATERIAL.images) != MATERIAL.labels
    )
    assert misread.size
    for digit in misread.tolist():
        assert not met("lesson/flip", digit=digit)
        assert not met("own-digit/paint", drawing=None, digit=digit, image=MATERIAL.images[digit])


@pytest.mark.parametrize(
    ("key", "changes"),
    [
        ("lesson/direction", {"network": "adversarial"}),
        ("lesson/defence", {"network": "standard"}),
        ("lesson/steps", {"network": "certified"}),
        ("own-digit/flip", {"drawing": None, "digit": 0}),
        ("own-digit/flip", {"epsilon": 0.105}),
        ("own-digit/hold", {"drawing": None, "digit": 0}),
        ("own-digit/hold", {"epsilon": 0.095}),
        ("own-digit/hold", {"attack": "noise"}),
        ("own-digit/hold", {"network": "standard", "epsilon": 0.3}),
        ("inside/crossing", {"epsilon": 0.3, "step_share": 1, "step": 1}),
        ("inside/small-steps", {"steps": 1, "step_share": 1}),
        ("inside/small-steps", {"network": "standard", "epsilon": 0.3}),
        ("inside/overshoot", {"step": 0}),
        ("inside/overshoot", {"step": 30, "steps": 5}),
        ("choose-the-lie/cheap", {"epsilon": 0.055}),
        ("choose-the-lie/defended", {"epsilon": 0.155}),
        ("choose-the-lie/defended", {"network": "standard"}),
        ("no-gradient/transfer", {"source": "standard"}),
        ("no-gradient/transfer", {"epsilon": 0.155}),
        ("no-gradient/scores", {"epsilon": 0.155}),
        ("no-gradient/asking", {"source": "standard"}),
        ("false-security/pose", {"epsilon": 0.095}),
        ("false-security/pose", {"factor": 1}),
        ("false-security/unmask", {"factor": 30}),
        ("false-security/unmask", {"epsilon": 0.105}),
        ("false-security/noise", {"factor": 1}),
        ("proof/prove", {"epsilon": 0.115}),
        ("proof/open", {"epsilon": 0.045}),
        ("proof/overrated", {"epsilon": 0.1}),
        ("proof/prove", {"network": "standard"}),
    ],
    ids=str,
)
def test_near_misses(key, changes):
    assert not met(key, **changes)


def test_a_miss_gives_the_figures():
    images, labels = MATERIAL.curve_digits
    kept = (
        100
        - 100 * attack(MATERIAL.networks["standard"], images, labels, 0.2, "noise").fooled.mean()
    )
    expected = f"Noise leaves {kept:g}%, and the challenge needs more than 95%."
    assert missing("lesson/direction", epsilon=0.2) == expected


@pytest.mark.parametrize(
    ("key", "changes", "words"),
    [
        ("lesson/defence", {"network": "standard"}, "about the adversarial network"),
        ("lesson/flip", {"network": "own"}, "only on the networks that a grader has"),
        ("own-digit/flip", {"label": None}, "Say first which digit"),
        ("own-digit/flip", {"label": 1}, "already reads this 1 as 7"),
        ("no-gradient/scores", {"image": None}, "search has not finished"),
        ("hand-in/personal", {"student": " "}, "Type your name"),
        ("proof/prove", {"epsilon": 0.3}, "do not prove the 0 safe at 0.3 (they reach 0."),
    ],
)
def test_each_way_to_miss_is_named(key, changes, words):
    assert words in missing(key, **changes)


def test_no_setting_slips_past_the_ranges():
    assert met("inside/crossing", settings={"steps": 10**9})


def test_only_a_flip_completes_unasked():
    for key, challenge in CHALLENGES.items():
        if challenge.automatic:
            assert challenge.on_digit and not challenge.compares, key
    assert CHALLENGES["lesson/flip"].automatic and not CHALLENGES["own-digit/hold"].automatic


def test_only_the_very_step_counts():
    assert sum(met("inside/crossing", step=step) for step in range(31)) == 1


def test_an_overshoot_is_more_than_a_tenth():
    key, falls = "inside/overshoot", []
    for digit in range(8):
        trial = Trial(replace(answers()[key], digit=digit), MATERIAL)
        path = trial.run("pgd", steps=10, step_size=trial.epsilon, path=True).path[:, 0]
        for step, rise in enumerate(
            np.diff(rival_loss(trial.network.scores(path), trial.label)), 1
        ):
            assert met(key, digit=digit, step=step) == (rise < -0.1)
            falls.append(-rise)
    assert any(0 < fall < 0.1 for fall in falls) and any(0.1 < fall < 0.2 for fall in falls)


@pytest.mark.parametrize("name", ["cheap", "defended", "pixels"])
def test_the_truth_is_no_lie(name):
    key = f"choose-the-lie/{name}"
    assert not met(key, target=trial_of(key).label)


def test_three_pixels_must_tell_the_chosen_lie_with_three():
    key = "choose-the-lie/pixels"
    trial = trial_of(key)
    assert [t for t in range(10) if met(key, target=t)] == [trial.evidence.target]
    image = trial.evidence.image.copy()
    spare = np.flatnonzero((image == 0) & (trial.digit == 0))
    image[spare[: 4 - np.count_nonzero(trial.change(image))]] = 1e-7
    assert trial.network.answers(image)[0] == trial.evidence.target
    assert not met(key, image=image)


def test_a_proof_ends_at_its_radius():
    trial = trial_of("proof/prove")
    radius = proved_radius(trial.network, trial.digit[None], [trial.label])[0]
    assert met("proof/prove", epsilon=radius)
    assert not met("proof/prove", epsilon=radius + 0.001)


def test_the_gap_lies_between_the_proof_and_the_attack():
    trial = trial_of("proof/open")
    one = trial.network, trial.digit[None], [trial.label]
    radius, budget = proved_radius(*one)[0], smallest_budget(*one).budgets[0]
    assert radius < trial.epsilon < budget
    assert not met("proof/open", epsilon=radius)
    assert not met("proof/open", epsilon=min(budget + 0.01, 0.3))


@pytest.mark.parametrize("key", ON_IMAGE)
def test_an_image_must_be_the_digit_changed(key):
    trial = trial_of(key)
    lie = trial.network.answers(trial.evidence.image)[0]
    assert not met(key, image=trial.digit)
    assert not met(key, image=MATERIAL.images[np.argmax(MATERIAL.labels == lie)])


@pytest.mark.parametrize("key", sorted({*ON_IMAGE} - {"choose-the-lie/pixels", "beyond/sticker"}))
@pytest.mark.parametrize(("excess", "expected"), [(9e-7, True), (2e-6, False)])
def test_an_image_may_exceed_its_budget_by_rounding_only(key, excess, expected):
    trial = trial_of(key)
    image = trial.evidence.image.copy()
    image[np.argmax((trial.digit == 0) & (image == np.float32(trial.epsilon)))] += excess
    assert met(key, image=image) == expected


@pytest.mark.parametrize(
    "changes",
    [
        *({"epsilon": value} for value in (-0.1, 0.31, np.nan, np.inf, "0.1", True, None)),
        *({"digit": value} for value in (-1, 500, 1.0, True, "0", None)),
        *({"network": value} for value in ("own", "../standard", 0)),
        *({"attack": value} for value in ("strongest", 1, None)),
        *({"image": np.full(784, value)} for value in (-0.1, 1.1, np.nan)),
        {"image": np.zeros(783)},
        {"drawing": np.zeros(784)},
    ],
    ids=lambda changes: str(changes)[:30],
)
def test_malformed_evidence_is_refused_by_name(changes):
    reason = missing("own-digit/paint" if "image" in changes else "lesson/flip", **changes)
    assert re.search("The evidence|a grader has|which digit", reason)


def test_the_personal_digit_follows_the_name_not_its_spelling():
    spellings = ["Zoë Ng", " zoë  NG ", "Zoe\u0308 Ng", "Zoë\u00a0Ng"]
    assert len({personal_digit(name, MATERIAL) for name in spellings}) == 1
    assert len({personal_digit(f"Student {n}", MATERIAL) for n in range(100)}) > 50


def test_the_personal_answer_holds_for_one_digit_and_a_close_budget():
    key, digit = "hand-in/personal", personal_digit(ADA, MATERIAL)
    other = next(name for name in "ABCD" if personal_digit(name, MATERIAL) != digit)
    assert not met(key, student=other)
    assert not met(key, student="")
    best = best_known_budget(digit, MATERIAL)
    assert met(key, epsilon=best + 0.005)
    assert not met(key, epsilon=best + 0.005 + 2e-6)


def test_every_name_gets_a_digit_that_the_page_can_flip():
    digits = {personal_digit(str(number), MATERIAL) for number in range(3000)}
    for digit in digits:
        epsilon = best_known_budget(digit, MATERIAL) + 0.005
        one = MATERIAL.networks[NETWORK], MATERIAL.images[[digit]], MATERIAL.labels[[digit]]
        assert any(attack(*one, epsilon, method).fooled[0] for method in ("pgd", "strongest"))
