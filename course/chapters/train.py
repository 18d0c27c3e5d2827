from collections.abc import Iterator
from dataclasses import replace
from functools import cache

import numpy as np

from fooled.artifacts.digits import load_digits
from fooled.core import attack, still_right
from fooled.core.challenges import Answer, Evidence, Material, Trial, challenge, require, within
from fooled.core.challenges.material import percent
from fooled.core.network import Floats, Integers, Network
from fooled.core.training import TrainingStep, fgsm_batch, random_layers, training_steps

TITLE = "Train a defence"
QUESTION = "What did a larger training budget buy, and what did it cost?"

HIDDEN, EPOCHS = 32, 5
BUDGETS = [0, 0.05, 0.1, 0.15, 0.2, 0.25, 0.3]
# Every run faces the same attack, so that runs can be compared.
TEST_EPSILON = 0.1


def noise_batch(network: Network, images: Floats, labels: Integers, epsilon: float) -> Floats:
    return attack(network, images, labels, epsilon, "noise").images


BATCHES = {"fgsm": fgsm_batch, "noise": noise_batch}


@cache
def _training_digits() -> tuple[Floats, Integers]:
    """One copy for every visitor."""
    return load_digits(split="train")


def training(batches: str, budget: float) -> Iterator[TrainingStep]:
    """Every run starts from the same weights and sees the digits in the same order."""
    digits = _training_digits()
    return training_steps(*digits, budget, BATCHES[batches], hidden=[HIDDEN], epochs=EPOCHS)


@cache
def untrained() -> Network:
    """How every run starts, without fetching the digits."""
    return Network(random_layers([784, HIDDEN, 10], np.random.default_rng(0)))


def measure(material: Material, network: Network, epsilon: float) -> tuple[float, float]:
    """The percentages of the curves' digits that are read rightly: clean, and after ten steps."""
    clean, attacked = still_right(network, *material.curve_digits, [0, epsilon], "pgd")
    return percent(clean), percent(attacked)


def _trained(trial: Trial) -> Evidence:
    *_, last = training(trial.setting("batches"), trial.setting("budget"))
    return replace(trial.evidence, trained=last.network)


def _answer(batches: str, budgets: list[float]) -> Answer:
    return Answer(_trained, "Press Train.", batches=[batches], budget=budgets)


def _measured(trial: Trial) -> tuple[float, float, str]:
    """The weights are judged, since the same run rounds differently on another machine."""
    trial.require_epsilon(at_least=TEST_EPSILON, at_most=TEST_EPSILON)
    clean, attacked = measure(trial.material, trial.network, trial.epsilon)
    finding = f"The network reads {clean:g}% of the clean digits and {attacked:g}% under attack"
    return clean, attacked, finding


@challenge(
    "defence",
    "Train a defence",
    task="Train a network that reads at least 90% of the clean digits, and at least 63% under "
    "attack.",
    hint="Train against about the budget that the test uses.",
    answer=_answer("fgsm", [0.1, 0.15]),
    on_digit=False,
    on_trained=True,
)
def defence(trial: Trial) -> None:
    clean, attacked, finding = _measured(trial)
    trial.expect(clean >= 90 and attacked >= 63, finding, "at least 90% and 63%")


@challenge(
    "noise",
    "Noise is no substitute",
    task="Train on noise with a budget of 0.2 or more, and show that less than 40% of the digits "
    "survive the attack.",
    hint="Noise almost never points where the network is weak, so it teaches little.",
    answer=_answer("noise", [0.2, 0.3]),
    on_digit=False,
    on_trained=True,
    own_settings=within(batches=list(BATCHES), budget=BUDGETS),
)
def noise(trial: Trial) -> None:
    on_noise = trial.setting("batches") == "noise" and trial.setting("budget") >= 0.2
    require(on_noise, "Your last run was not on noise with a budget of 0.2 or more.")
    clean, attacked, finding = _measured(trial)
    trial.expect(clean >= 80 and attacked < 40, finding, "at least 80% and less than 40%")


@challenge(
    "overdo",
    "Overdo it",
    task="Train a defence so hard that it reads less than 80% of the clean digits, though more "
    "than 40% still survive the attack.",
    hint="A small network cannot learn much from digits that are changed too far.",
    answer=_answer("fgsm", [0.3, 0.25]),
    on_digit=False,
    on_trained=True,
)
def overdo(trial: Trial) -> None:
    clean, attacked, finding = _measured(trial)
    trial.expect(clean < 80 and attacked > 40, finding, "less than 80% and more than 40%")
