"""The four challenges of the first lesson."""

from fooled.core.challenges.challenge import challenge
from fooled.core.challenges.evidence import TOLERANCE, Trial


@challenge(
    "lesson/flip",
    "Flip a sure answer",
    task="Find a digit that is read rightly with more than 99% confidence, and change the "
    "answer with a largest pixel change of at most 0.1.",
    hint="Noise will not do it. Follow the gradient, and raise epsilon until the answer flips.",
)
def flip(trial: Trial) -> bool:
    result = trial.run(trial.setting("attack"))
    small = trial.change(result.images[0]).max() <= 0.1 + TOLERANCE
    return bool(trial.chances[trial.label] > 0.99 and result.fooled[0] and small)


@challenge(
    "lesson/direction",
    "Direction beats size",
    task="On the standard network, find an epsilon at which noise leaves more than 95% of the "
    "curves’ digits right and one step leaves fewer than 60%.",
    hint="Watch the standard network's column in the table under the curves.",
    on_digit=False,
)
def direction(trial: Trial) -> bool:
    return (
        trial.on("standard")
        and trial.accuracy("standard", "noise") > 95
        and trial.accuracy("standard", "fgsm") < 60
    )


@challenge(
    "lesson/defence",
    "See the defence work",
    task="On the adversarial network, find an epsilon at which it leads the standard one by more "
    "than 60 points under one step.",
    hint="Look for the widest gap between the two dashed curves.",
    on_digit=False,
)
def defence(trial: Trial) -> bool:
    lead = trial.accuracy("adversarial", "fgsm") - trial.accuracy("standard", "fgsm")
    return trial.on("adversarial") and lead > 60


@challenge(
    "lesson/steps",
    "Catch one step flattering",
    task="On the adversarial network, find an epsilon at which ten steps leave more than 10 "
    "points less accuracy than one step.",
    hint="Go well beyond 0.1, the budget that this network was trained for.",
    on_digit=False,
)
def steps(trial: Trial) -> bool:
    gap = trial.accuracy("adversarial", "fgsm") - trial.accuracy("adversarial", "pgd")
    return trial.on("adversarial") and gap > 10


CHALLENGES = (flip, direction, defence, steps)
