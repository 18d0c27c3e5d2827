"""The challenges of the chapters on telling real robustness from its look."""

from fooled.core.challenges.challenge import challenge
from fooled.core.challenges.evidence import Trial
from fooled.core.challenges.material import masked_accuracy, masked_network


def _seeming_accuracy(trial: Trial) -> float:
    return masked_accuracy(trial.material, trial.setting("factor"), trial.epsilon)


@challenge(
    "false-security/pose",
    "Fake a defence",
    task="Make the network seem to keep more than 90% of the 200 digits at an epsilon of 0.1 "
    "or more.",
    hint="You have only one knob besides epsilon.",
    on_digit=False,
)
def pose(trial: Trial) -> bool:
    return trial.epsilon >= 0.1 and _seeming_accuracy(trial) > 90


@challenge(
    "false-security/unmask",
    "Unmask it",
    task="With the scores multiplied by 100 or more, find a digit that the textbook gradient "
    "cannot flip, and flip it with an epsilon of at most 0.1.",
    hint="Pick a second opinion that does not lean on this network's textbook gradient.",
    on_image=True,
)
def unmask(trial: Trial) -> bool:
    factor = trial.setting("factor")
    # Multiplying the scores changes no answer, so the standard network can judge the image.
    broken = trial.on("standard") and factor >= 100 and trial.within(0.1) and trial.image_flips
    network = masked_network(trial.material, factor)
    return broken and not trial.flips("pgd", network, loss="textbook")


@challenge(
    "false-security/noise",
    "Let noise win",
    task="Find settings at which plain noise leaves more than 5 points less accuracy than ten "
    "steps of the textbook gradient.",
    hint="Noise needs a large budget to do any harm, and a dead gradient does none.",
    on_digit=False,
)
def noise_wins(trial: Trial) -> bool:
    # Noise never looks at the scores, so it does the same at every factor.
    return _seeming_accuracy(trial) - trial.accuracy("standard", "noise") > 5


@challenge(
    "proof/prove",
    "Prove a digit safe",
    task="Get a digit proved at an epsilon of 0.12 or more.",
    hint="One of the three networks was trained to be easy to prove.",
)
def prove(trial: Trial) -> bool:
    return trial.epsilon >= 0.12 and trial.proved()


@challenge(
    "proof/open",
    "Find the gap",
    task="Find a digit and an epsilon of 0.05 or more at which the verdict is open: no proof, and "
    "no attack that works.",
    hint="The gap is widest on a network that was trained against attacks, but not for proofs.",
)
def gap(trial: Trial) -> bool:
    return trial.epsilon >= 0.05 and not trial.proved() and not trial.flips("strongest")


@challenge(
    "proof/overrated",
    "Catch ten steps flattering",
    task="Find a network and an epsilon at which ten steps leave more than 30 points more accuracy "
    "than our best attacks do.",
    hint="Compare the table’s first two rows. A network that is easy to prove has many ReLUs "
    "switched off, and those hide its weak spots from the gradient.",
    on_digit=False,
)
def overrated(trial: Trial) -> bool:
    network = trial.evidence.network
    return trial.accuracy(network, "pgd") - trial.accuracy(network, "attacked") > 30


CHALLENGES = (pose, unmask, noise_wins, prove, gap, overrated)
