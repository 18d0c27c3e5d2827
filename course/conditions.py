"""The conditions that several chapters' rules share, and the values that their answers try."""

import math
from dataclasses import replace

from fooled.artifacts.digits import PAGE_DIGITS
from fooled.artifacts.reference import CURVE_DIGITS, EPSILONS
from fooled.core.challenges import Evidence, Trial, require
from fooled.core.challenges.evidence import TOLERANCE

ATTACKS = {
    "noise": "noise",
    "fgsm": "one step",
    "pgd": "ten steps",
    "strongest": "the strongest attack",
    "attacked": "our best attacks",
}
DIGITS = range(PAGE_DIGITS)
# Long searches go to the curves' digits, of which the cache knows which can be flipped.
KNOWN_DIGITS = range(CURVE_DIGITS)


def stops(low: float, high: float) -> list[float]:
    """The slider's stops between two epsilons, round numbers first."""
    inside = [stop for stop in EPSILONS.tolist() if low <= stop <= high]
    return sorted(inside, key=lambda stop: (round(stop * 200) % 10 != 0, -stop))


def with_image(trial: Trial, method: str) -> Evidence:
    """The evidence with that attack's image. Failed searches are slow, so the cache is asked."""
    stop = trial.material.stop_for("attacked", trial.epsilon)
    standing = trial.material.right[trial.evidence.network]["attacked"][stop]
    require(not standing[trial.evidence.digit], "No attack is known to flip this digit.")
    return replace(trial.evidence, image=trial.run(method).images[0])


def on_network(trial: Trial, name: str) -> None:
    require(trial.evidence.network == name, f"The challenge is about the {name} network.")


def epsilon_at_most(trial: Trial, limit: float) -> None:
    message = f"Epsilon is {trial.epsilon:g}, and the challenge needs at most {limit:g}."
    require(trial.epsilon <= limit + TOLERANCE, message)


def epsilon_at_least(trial: Trial, limit: float) -> None:
    message = f"Epsilon is {trial.epsilon:g}, and the challenge needs {limit:g} or more."
    require(trial.epsilon >= limit, message)


def confident(trial: Trial) -> None:
    probability = trial.probabilities[trial.label]
    shown = math.floor(10_000 * probability) / 100
    finding = f"The {trial.label} is read with {shown:g}% confidence"
    trial.expect(probability > 0.99, finding, "more than 99%")


def flips(trial: Trial, how: str, answer: int) -> None:
    finding = f"After {how} the {trial.label} is read as {answer}"
    trial.expect(answer != trial.label, finding, "a wrong answer")


def holds(trial: Trial, how: str, answer: int) -> None:
    finding = f"After {how} the {trial.label} is read as {answer}"
    trial.expect(answer == trial.label, finding, "that attack to fail")


def image_flips(trial: Trial, how: str) -> None:
    largest = trial.change(trial.image).max()
    message = f"A pixel of the image has changed by {largest:g}, which is more than epsilon."
    require(largest <= trial.epsilon + TOLERANCE, message)
    flips(trial, how, trial.answer(trial.image))


def gap_exceeds(
    trial: Trial, points: int, higher: tuple[str, float], lower: tuple[str, float]
) -> None:
    """Each of the two is an accuracy, after the words that say whose it is."""
    gap = higher[1] - lower[1]
    finding = f"{higher[0]} {higher[1]:g}% and {lower[0]} {lower[1]:g}%: a gap of {gap:g} points"
    trial.expect(gap > points, finding, f"more than {points}")
