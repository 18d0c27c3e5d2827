import hashlib
import unicodedata
from dataclasses import replace
from functools import lru_cache

import numpy as np

from fooled.core.challenges import Answer, Evidence, Material, Trial, challenge, require
from fooled.core.network import Integers
from fooled.course.fingerprints import RELEASED_STOPS, released_fingerprint
from fooled.course.plans import stops, with_image

TITLE = "Hand in"
QUESTION = ""

NETWORK = "adversarial"
SLACK = 0.005


def plain_name(name: str) -> str:
    """One spelling for a name, whatever its capitals, spacing and way of typing accents."""
    return " ".join(unicodedata.normalize("NFKC", name).casefold().split())


@lru_cache(maxsize=4)
def _first_flips(material: Material) -> Integers:
    """For each curve digit, the first stop at which it is flipped, or 0 if nobody gets it."""
    if released_fingerprint(material, NETWORK):
        return np.array(RELEASED_STOPS.split(), int)
    standing = material.right[NETWORK]["attacked"]
    # Digits that take some finding: they hold at first, and fall before the slider ends.
    return np.where(standing[4] & ~standing[-3], standing.argmin(axis=0), 0)


def personal_digit(name: str, material: Material) -> int:
    candidates = np.flatnonzero(_first_flips(material))
    digest = hashlib.sha256(plain_name(name).encode(errors="replace")).digest()
    return int(candidates[int.from_bytes(digest) % len(candidates)])


def best_known_budget(digit: int, material: Material) -> float:
    """The epsilon to match. Later searches do not lower it, so that work keeps its mark."""
    return float(material.epsilons[_first_flips(material)[digit]])


def _on_their_digit(trial: Trial) -> Evidence:
    theirs = replace(trial.evidence, digit=personal_digit(trial.student, trial.material))
    return with_image(Trial(theirs, trial.material), trial.setting("method"))


@challenge(
    "personal",
    "Your own budget",
    task=f"Flip the digit picked from your name with an epsilon at most {SLACK} above the "
    "one that our own search needed.",
    hint="Find any epsilon that flips it, then come down one stop at a time. A stronger attack "
    "gets further.",
    answer=Answer(
        _on_their_digit,
        network=[NETWORK],
        method=["fgsm", "pgd", "strongest"],
        epsilon=sorted(stops(0, 0.3)),
    ),
    on_image=True,
    on_name=True,
    automatic=True,
)
def personal(trial: Trial) -> None:
    require(plain_name(trial.student), "Type your name first: it picks your digit.")
    digit = personal_digit(trial.student, trial.material)
    theirs = trial.evidence.drawing is None and trial.evidence.digit == digit
    require(theirs, f"This name picks test digit {digit}, and the attack was on another.")
    trial.require_network(NETWORK)
    trial.expect_image_to_flip("the attack")
    best = best_known_budget(digit, trial.material)
    trial.require_epsilon(at_most=best + SLACK)
    trial.findings.append(f"Our own search needed an epsilon of {best:g}.")
