"""The challenge that differs from student to student."""

import hashlib
import unicodedata

import numpy as np

from fooled.core.challenges.challenge import challenge
from fooled.core.challenges.evidence import Trial
from fooled.core.challenges.material import Material

NETWORK = "adversarial"
SLACK = 0.005


def plain_name(name: str) -> str:
    """One spelling for a name, whatever its capitals, spacing and way of typing accents."""
    return " ".join(unicodedata.normalize("NFKC", name).casefold().split())


def personal_digit(name: str, material: Material) -> int:
    standing = material.right[NETWORK]["attacked"]
    # Digits that take some finding: they hold at first, and fall before the slider ends.
    candidates = np.flatnonzero(standing[4] & ~standing[-3])
    digest = hashlib.sha256(plain_name(name).encode(errors="replace")).digest()
    return int(candidates[int.from_bytes(digest) % len(candidates)])


def best_known_budget(digit: int, material: Material) -> float:
    """The first stop of the slider at which any of our searches has flipped the digit."""
    return float(material.epsilons[material.right[NETWORK]["attacked"][:, digit].argmin()])


@challenge(
    "hand-in/personal",
    "Your own budget",
    task=f"Flip the digit picked from your name with an epsilon at most {SLACK} above the "
    "smallest that is known to flip it.",
    hint="Find any epsilon that flips it, then come down one stop at a time. A stronger attack "
    "gets further.",
    on_image=True,
)
def personal(trial: Trial) -> bool:
    digit = personal_digit(trial.student, trial.material)
    named = bool(plain_name(trial.student))
    theirs = named and trial.evidence.drawing is None and trial.evidence.digit == digit
    close = trial.within(best_known_budget(digit, trial.material) + SLACK)
    return theirs and trial.on(NETWORK) and close and trial.image_flips
