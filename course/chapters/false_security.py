from functools import partial

from fooled.core.challenges import Answer, Trial, challenge, require
from fooled.core.challenges.evidence import FACTORS
from fooled.core.challenges.material import masked_accuracy, masked_network
from fooled.course.plans import KNOWN_DIGITS, stops, with_image

TITLE = "False security"
QUESTION = "Someone reports a robust network. What would you check first?"

TEXTBOOK = "ten steps of the textbook gradient"


def _seeming_accuracy(trial: Trial) -> float:
    return masked_accuracy(trial.material, trial.setting("factor"), trial.epsilon)


@challenge(
    "pose",
    "Fake a defence",
    task="Make the network seem to keep more than 90% of the 200 digits at an epsilon of 0.1 "
    "or more.",
    hint="You have only one knob besides epsilon.",
    answer=Answer(factor=FACTORS[::-1], epsilon=stops(0.1, 0.3)),
    on_digit=False,
)
def pose(trial: Trial) -> None:
    trial.require_epsilon(at_least=0.1)
    kept = _seeming_accuracy(trial)
    trial.expect(kept > 90, f"Under {TEXTBOOK} it seems to keep {kept:g}%", "more than 90%")


@challenge(
    "unmask",
    "Unmask it",
    task="With the scores multiplied by 100 or more, find a digit that the textbook gradient "
    "cannot flip, and flip it with an epsilon of at most 0.1.",
    hint="Pick a second opinion that does not lean on this network's textbook gradient.",
    answer=Answer(
        partial(with_image, method="pgd"), factor=FACTORS[-2:], opinion=["pgd"], digit=KNOWN_DIGITS
    ),
    on_image=True,
)
def unmask(trial: Trial) -> None:
    trial.require_network("standard")
    factor = trial.setting("factor")
    message = f"The scores are multiplied by {factor}, and the challenge needs 100 or more."
    require(factor >= 100, message)
    trial.require_epsilon(at_most=0.1)
    masked = masked_network(trial.material, factor)
    trial.expect_flip(TEXTBOOK, trial.run("pgd", masked, loss="textbook").answers[0], wanted=False)
    # Multiplying the scores changes no answer, so the standard network can judge the image.
    trial.expect_image_to_flip("the second opinion’s attack")


@challenge(
    "noise",
    "Let noise win",
    task="Find settings at which plain noise leaves more than 5 points less accuracy than ten "
    "steps of the textbook gradient.",
    hint="Noise needs a large budget to do any harm, and a dead gradient does none.",
    answer=Answer(factor=FACTORS[::-1], opinion=["noise"], epsilon=stops(0.005, 0.3)),
    on_digit=False,
)
def noise(trial: Trial) -> None:
    # Noise never looks at the scores, so it does the same at every factor.
    seeming, noisy = _seeming_accuracy(trial), trial.accuracy("standard", "noise")
    trial.expect_gap(5, {"The textbook gradient leaves": seeming, "noise leaves": noisy})
