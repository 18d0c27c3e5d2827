from dataclasses import replace

import numpy as np

from fooled.core import attack
from fooled.core.challenges import Answer, Evidence, Trial, challenge, require
from fooled.core.challenges.evidence import TARGETED_STEPS
from fooled.course.plans import DIGITS

TITLE = "Choose the lie"
QUESTION = "What makes one lie cheaper than another?"


def _target(trial: Trial) -> int:
    target = trial.setting("target")
    require(target != trial.label, f"This digit really is a {target}. Aim at another answer.")
    return target


def _tells_the_lie(trial: Trial) -> None:
    target = _target(trial)
    answer = trial.run("pgd", target=target, steps=TARGETED_STEPS).answers[0]
    finding = f"After {TARGETED_STEPS} targeted steps the {trial.label} is read as {answer}"
    trial.expect(answer == target, finding, f"the {target} that you aim at")


@challenge(
    "cheap",
    "A cheap lie",
    task="Make the standard network give the answer you aim at, with an epsilon of at most 0.05, "
    "on a digit that it reads with more than 99% confidence.",
    hint="The table shows which digits are neighbours. Try a few examples of such a pair.",
    answer=Answer(epsilon=[0.05], digit=DIGITS, target=range(10)),
    automatic=True,
)
def cheap(trial: Trial) -> None:
    trial.require_network("standard")
    trial.require_epsilon(at_most=0.05)
    trial.expect_confidence()
    _tells_the_lie(trial)


@challenge(
    "defended",
    "Dictate to the defence",
    task="Make the adversarial network give the answer you aim at, with an epsilon of at "
    "most 0.15.",
    hint="Set epsilon to 0.15, and pick your pair from the darkest cells of the table.",
    answer=Answer(network=["adversarial"], epsilon=[0.15], digit=DIGITS, target=range(10)),
    automatic=True,
)
def defended(trial: Trial) -> None:
    trial.require_network("adversarial")
    trial.require_epsilon(at_most=0.15)
    _tells_the_lie(trial)


def _with_sparse_image(trial: Trial) -> Evidence:
    target = _target(trial)
    require(target == trial.probabilities.argsort()[-2], "Only the runner-up is worth a search.")
    result = attack(trial.network, trial.digit[None], [trial.label], 1.0, "sparse", target=target)
    return replace(trial.evidence, image=result.images[0])


@challenge(
    "pixels",
    "Three pixels",
    task="Find a digit and a lie that need at most three changed pixels.",
    hint="Look for untidy digits, on which the network is already a little unsure.",
    answer=Answer(_with_sparse_image, digit=DIGITS, target=range(10)),
    on_image=True,
)
def pixels(trial: Trial) -> None:
    target, answer = _target(trial), trial.answer(trial.image)
    finding = f"The changed {trial.label} is read as {answer}"
    trial.expect(answer == target, finding, f"the {target} that you aim at")
    changed = np.count_nonzero(trial.change(trial.image))
    trial.expect(changed <= 3, f"That takes {changed} of its pixels", "at most 3")
