from dataclasses import replace

import numpy as np

from fooled.core.challenges import Answer, Evidence, Trial, challenge, require
from fooled.core.challenges.evidence import ATTACK_NAMES
from fooled.core.pictures import attack_8bit, to_mnist
from fooled.course.plans import DIGITS

TITLE = "Your own digit"
QUESTION = "What did the gradient find that your hand did not?"

# In pixels, on the page and in the worked answer.
BRUSH_RADIUS = 1.5


def _answer_on_saved_picture(trial: Trial) -> int:
    """This chapter shows what it would save: an attack in whole grey levels."""
    require(trial.evidence.drawing is not None, "This is a test digit. Draw or upload your own.")
    method = trial.setting("attack")
    return attack_8bit(trial.network, trial.digit, trial.label, trial.epsilon, method=method).answer


def _uploaded(trial: Trial) -> Evidence:
    """A test digit stands in for handwriting, if an upload leaves its pixels as they are."""
    picture = trial.digit.reshape(trial.network.image_shape)
    require(np.array_equal(to_mnist(picture), picture), "An upload would change this digit.")
    return replace(trial.evidence, digit=None, drawing=trial.digit, label=trial.label)


@challenge(
    "flip",
    "Flip your own digit",
    task="Draw or upload a digit that the network reads rightly, and flip it with an epsilon of "
    "at most 0.1.",
    hint="Say which digit it really is first. The standard network gives way most easily.",
    answer=Answer(_uploaded, digit=DIGITS),
    automatic=True,
)
def flip(trial: Trial) -> None:
    answer = _answer_on_saved_picture(trial)
    trial.require_epsilon(at_most=0.1)
    trial.expect_flip(ATTACK_NAMES[trial.setting("attack")], answer)


@challenge(
    "hold",
    "Write one that holds",
    task="Draw or upload a digit that ten steps fail to flip at an epsilon of 0.1 or more.",
    hint="Write it large and plain, and give it to a network that was trained against attacks.",
    answer=Answer(_uploaded, network=["adversarial"], attack=["pgd"], digit=DIGITS),
)
def hold(trial: Trial) -> None:
    answer = _answer_on_saved_picture(trial)
    require(trial.setting("attack") == "pgd", "The challenge needs ten steps as the attack.")
    trial.require_epsilon(at_least=0.1)
    trial.expect_flip("ten steps", answer, wanted=False)


def _painted(trial: Trial) -> Evidence:
    """One level stroke, which must still work if the hand is two pixels off."""
    height, width = trial.network.image_shape
    below_line = np.repeat(np.arange(height) + 0.5 - height / 4, width)
    for slip in (-2, -1.5, -1, -0.5, 2, 1.5, 1, 0.5, 0):
        # A stroke is a row of dabs, so its very edge may stay unpainted.
        for radius in (BRUSH_RADIUS - 0.25, BRUSH_RADIUS):
            stroke = (np.abs(below_line - slip) <= radius).astype(np.float32)
            image = (trial.digit + trial.epsilon * stroke).clip(0, 1)
            trial.expect_flip("the stroke", trial.answer(image))
    return replace(trial.evidence, image=image)


@challenge(
    "paint",
    "Beat it by hand",
    task="Flip a rightly read digit with a change that you paint yourself.",
    hint="Take the standard network and the whole budget. Lighten where a similar digit has ink, "
    "and darken where it has none.",
    answer=Answer(
        _painted,
        by_hand="With the brush on Lighten, paint one level stroke from the left edge to the "
        "right, a quarter of the way down.",
        epsilon=[0.3],
        digit=DIGITS,
    ),
    on_image=True,
    automatic=True,
)
def paint(trial: Trial) -> None:
    trial.expect_image_to_flip("the painting")
