from dataclasses import replace
from typing import Any

import numpy as np

from fooled.core import patch_attack, proved, rotate_and_shift
from fooled.core.challenges import Answer, Evidence, Trial, challenge, require, within
from fooled.core.challenges.evidence import TOLERANCE
from fooled.core.pictures import MNIST_SHAPE
from fooled.core.threats import DEGREES, EPSILON, SHIFT
from fooled.course.plans import DIGITS

TITLE = "Beyond the budget"
QUESTION = "The proof was right, and the network was fooled all the same. How can both be true?"

CHANGES = ["move", "sticker"]
SHIFTS, TURNS = range(-SHIFT, SHIFT + 1), range(-DEGREES, DEGREES + 1)
_MOVES = within(change=CHANGES, degrees=TURNS, right=SHIFTS, down=SHIFTS)


def _expect_proof(trial: Trial) -> None:
    trial.require_network("certified")
    trial.require_epsilon(at_least=EPSILON)
    (found,) = proved(trial.network, trial.digit[None], [trial.label], trial.epsilon)
    finding = f"The {trial.label} is {'' if found else 'not '}proved safe at {trial.epsilon:g}"
    trial.expect(found, finding, "a digit that is")


def _move(trial: Trial) -> dict[str, int]:
    require(trial.setting("change") == "move", "The challenge is about a move, not a sticker.")
    return {name: trial.setting(name) for name in ("degrees", "right", "down")}


def _expect_move_to_flip(trial: Trial, how: str) -> None:
    _expect_proof(trial)
    moved = rotate_and_shift(trial.digit, MNIST_SHAPE, **_move(trial))
    trial.expect_flip(how, trial.answer(moved))


def _moves(**plan: range | list[int]) -> Answer:
    still: dict[str, Any] = {"degrees": [0], "right": [0], "down": [0]} | plan
    return Answer(network=["certified"], change=["move"], digit=DIGITS, **still)


def _with_sticker(trial: Trial) -> Evidence:
    place = {name: trial.setting(name) for name in ("size", "top", "left")}
    result = patch_attack(trial.network, trial.digit[None], [trial.label], **place)
    return replace(trial.evidence, image=result.images[0])


@challenge(
    "shift",
    "One step aside",
    task=f"Fool the certified network with a shift alone, on a digit proved safe at {EPSILON}.",
    hint="Try the diagonals. If none of them works, take the next digit.",
    answer=_moves(right=SHIFTS, down=SHIFTS),
    automatic=True,
    own_settings=_MOVES,
)
def shift(trial: Trial) -> None:
    require(_move(trial)["degrees"] == 0, "Set the turn to 0: the challenge needs a shift alone.")
    _expect_move_to_flip(trial, "the shift")


@challenge(
    "turn",
    "A slight tilt",
    task=f"Fool the certified network with a turn alone, on a digit proved safe at {EPSILON}.",
    hint="Most digits stand a turn. Set it to either end, and step through the digits.",
    answer=_moves(degrees=[DEGREES, -DEGREES]),
    automatic=True,
    own_settings=_MOVES,
)
def turn(trial: Trial) -> None:
    move = _move(trial)
    require(move["right"] == move["down"] == 0, "Set both shifts to 0: this needs a turn alone.")
    _expect_move_to_flip(trial, "the turn")


@challenge(
    "sticker",
    "Four pixels",
    task="Fool the certified network with a sticker of at most 2 × 2 pixels, on a digit proved "
    f"safe at {EPSILON}.",
    hint="The certified network trusts a few pixels a great deal. Let the search find them.",
    answer=Answer(
        _with_sticker,
        network=["certified"],
        change=["sticker"],
        size=[2],
        digit=DIGITS,
        top=range(12, 18),
        left=range(12, 16),
    ),
    on_image=True,
    automatic=True,
)
def sticker(trial: Trial) -> None:
    """The image is judged, since the search that painted it rounds differently elsewhere."""
    changed = np.nonzero(trial.change(trial.image).reshape(MNIST_SHAPE) > TOLERANCE)
    height, width = (np.ptp(places) + 1 if places.size else 0 for places in changed)
    finding = f"The change covers {height} × {width} pixels"
    trial.expect(max(height, width) <= 2, finding, "at most 2 × 2")
    _expect_proof(trial)
    trial.expect_flip("the sticker", trial.answer(trial.image))
