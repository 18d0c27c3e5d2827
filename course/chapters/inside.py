import numpy as np

from fooled.core import rival_loss
from fooled.core.challenges import Answer, Trial, challenge, require
from fooled.core.network import Floats
from fooled.course.plans import DIGITS, stops

TITLE = "Inside the attack"
QUESTION = "When do several small steps beat one big one, and why?"


def _scores_along_path(trial: Trial) -> Floats:
    """A row for the digit, and one for each step of the attack that the student set up."""
    size = trial.setting("step_share") * trial.epsilon or None
    path = trial.run("pgd", steps=trial.setting("steps"), step_size=size, path=True).path
    return trial.network.scores(np.asarray(path)[:, 0])


def _first_flip(trial: Trial) -> int:
    wrong = np.flatnonzero(_scores_along_path(trial).argmax(axis=1) != trial.label)
    require(wrong.size, f"None of your {trial.setting('steps')} steps flips the answer.")
    trial.findings.append(f"The answer first flips at step {wrong[0]}.")
    return int(wrong[0])


@challenge(
    "crossing",
    "Catch the crossing",
    task="Stop on the very step at which the answer first flips. It must be step 2 or later.",
    hint="With smaller steps the walk takes longer to reach the border.",
    answer=Answer(steps=[10], step_share=[0.25, 0.1], digit=DIGITS, step=range(2, 11)),
)
def crossing(trial: Trial) -> None:
    first, step = _first_flip(trial), trial.setting("step")
    require(first >= 2, "The answer flips at step 1, and the challenge needs step 2 or later.")
    when = "earlier" if first < step else "later"
    require(first == step, f"You stopped on step {step}, and the answer first flips {when}.")


@challenge(
    "small-steps",
    "Small steps win",
    task="Find a digit and an epsilon at which one big step fails and your steps succeed.",
    hint="Lower epsilon until the big step only just fails. If your steps fail too, try the "
    "next digit.",
    answer=Answer(
        network=["adversarial"],
        steps=[10],
        step_share=[0.25],
        step=[10],
        digit=DIGITS,
        epsilon=stops(0.05, 0.15),
    ),
)
def small_steps(trial: Trial) -> None:
    _first_flip(trial)
    trial.expect_flip("one big step", trial.run("fgsm").answers[0], wanted=False)


@challenge(
    "overshoot",
    "Overshoot",
    task="Make a step that lowers the loss by more than 0.1, and stop on it.",
    hint="Take large steps with a large budget, and look for a zigzag in the loss.",
    answer=Answer(
        network=["adversarial"],
        epsilon=stops(0.2, 0.3),
        steps=[10],
        step_share=[1.0],
        digit=DIGITS,
        step=range(1, 11),
    ),
)
def overshoot(trial: Trial) -> None:
    step, losses = trial.setting("step"), rival_loss(_scores_along_path(trial), trial.label)
    require(0 < step < len(losses), f"Stop on one of the steps from 1 to {len(losses) - 1}.")
    before, after = losses[step - 1], losses[step]
    finding = f"Step {step} takes the loss from {before:.2f} to {after:.2f}"
    trial.expect(after < before - 0.1, finding, "a fall of more than 0.1")
