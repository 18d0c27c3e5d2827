"""The challenges of the chapters on attacking."""

import numpy as np

from fooled.core.attacks.goal import rival_loss
from fooled.core.challenges.challenge import challenge
from fooled.core.challenges.evidence import AIMED_STEPS, Trial
from fooled.core.pictures import attack_8bit


def _flips_as_a_picture(trial: Trial) -> bool:
    """This chapter shows what it would save: an attack in whole grey levels."""
    method = trial.setting("attack")
    return attack_8bit(trial.network, trial.digit, trial.label, trial.epsilon, method=method).fooled


@challenge(
    "own-digit/flip",
    "Flip your own digit",
    task="Draw or upload a digit that the network reads rightly, and flip it with an epsilon of "
    "at most 0.1.",
    hint="Say which digit it really is first. The standard network gives way most easily.",
)
def flip_own(trial: Trial) -> bool:
    own = trial.evidence.drawing is not None
    return own and trial.within(0.1) and _flips_as_a_picture(trial)


@challenge(
    "own-digit/hold",
    "Write one that holds",
    task="Draw or upload a digit that ten steps fail to flip at an epsilon of 0.1 or more.",
    hint="Write it large and plain, and give it to a network that was trained against attacks.",
)
def hold_own(trial: Trial) -> bool:
    own = trial.evidence.drawing is not None
    tried = trial.setting("attack") == "pgd" and trial.epsilon >= 0.1
    return own and tried and not _flips_as_a_picture(trial)


@challenge(
    "own-digit/paint",
    "Beat it by hand",
    task="Flip a rightly read digit with a change that you paint yourself.",
    hint="Take the standard network and the whole budget. Lighten where a similar digit has ink, "
    "and darken where it has none.",
    on_image=True,
)
def paint(trial: Trial) -> bool:
    return trial.image_flips


@challenge(
    "inside/crossing",
    "Catch the crossing",
    task="Stop on the very step at which the answer first flips. It must be step 2 or later.",
    hint="With smaller steps the walk takes longer to reach the border.",
)
def crossing(trial: Trial) -> bool:
    wrong = np.flatnonzero(trial.path.argmax(axis=1) != trial.label)
    return wrong.size > 0 and wrong[0] == trial.setting("step") >= 2


@challenge(
    "inside/small-steps",
    "Small steps win",
    task="Find a digit and an epsilon at which one big step fails and your steps succeed.",
    hint="Lower epsilon until the big step only just fails. If your steps fail too, try the "
    "next digit.",
)
def small_steps(trial: Trial) -> bool:
    return bool((trial.path.argmax(axis=1) != trial.label).any()) and not trial.flips("fgsm")


@challenge(
    "inside/overshoot",
    "Overshoot",
    task="Make a step that lowers the loss by more than 0.1, and stop on it.",
    hint="Take large steps with a large budget, and look for a zigzag in the loss.",
)
def overshoot(trial: Trial) -> bool:
    step, losses = trial.setting("step"), rival_loss(trial.path, trial.label)
    return 0 < step < len(losses) and losses[step] < losses[step - 1] - 0.1


def _tells_the_lie(trial: Trial) -> bool:
    target = trial.setting("target")
    return target != trial.label and trial.flips("pgd", target=target, steps=AIMED_STEPS)


@challenge(
    "choose-the-lie/cheap",
    "A cheap lie",
    task="Make the standard network give the answer you aim at, with an epsilon of at most 0.05, "
    "on a digit that it reads with more than 99% confidence.",
    hint="The table shows which digits are neighbours. Try a few examples of such a pair.",
)
def cheap_lie(trial: Trial) -> bool:
    sure = trial.chances[trial.label] > 0.99
    return trial.on("standard") and sure and trial.within(0.05) and _tells_the_lie(trial)


@challenge(
    "choose-the-lie/defended",
    "Dictate to the defence",
    task="Make the adversarial network give the answer you aim at, with an epsilon of at "
    "most 0.15.",
    hint="Set epsilon to 0.15, and pick your pair from the darkest cells of the table.",
)
def defended_lie(trial: Trial) -> bool:
    return trial.on("adversarial") and trial.within(0.15) and _tells_the_lie(trial)


@challenge(
    "choose-the-lie/pixels",
    "Three pixels",
    task="Find a digit and a lie that need at most three changed pixels.",
    hint="Look for untidy digits, on which the network is already a little unsure.",
    on_image=True,
)
def few_pixels(trial: Trial) -> bool:
    changed = int(np.count_nonzero(trial.change(trial.setting("image"))))
    return changed <= 3 and trial.image_answer(budget=1) == trial.setting("target") != trial.label


def _transfers(trial: Trial) -> bool:
    source = trial.setting("source")
    return not trial.on(source) and trial.flips("transfer", source=trial.material.networks[source])


@challenge(
    "no-gradient/transfer",
    "Borrow a gradient",
    task="Fool the standard network with a change made on another network, with an epsilon of "
    "at most 0.15.",
    hint="Transfer works on some digits and not on others. Step through a few.",
)
def transfer(trial: Trial) -> bool:
    return trial.on("standard") and trial.within(0.15) and _transfers(trial)


@challenge(
    "no-gradient/scores",
    "Scores are enough",
    task="Fool the adversarial network by asking for its scores alone, with an epsilon of at "
    "most 0.15.",
    hint="First find a digit that the gradient can flip at 0.15, then let the search finish.",
    on_image=True,
)
def scores_only(trial: Trial) -> bool:
    return trial.on("adversarial") and trial.within(0.15) and trial.image_flips


@challenge(
    "no-gradient/asking",
    "Asking beats borrowing",
    task="Find a case in which transfer from another network fails and the search succeeds.",
    hint="Transfer needs more budget than the search does. Lower epsilon until it fails.",
    on_image=True,
)
def asking(trial: Trial) -> bool:
    return not trial.on(trial.setting("source")) and trial.image_flips and not _transfers(trial)


CHALLENGES = (
    *(flip_own, hold_own, paint),
    *(crossing, small_steps, overshoot),
    *(cheap_lie, defended_lie, few_pixels),
    *(transfer, scores_only, asking),
)
