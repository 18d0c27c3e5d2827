from fooled.core.challenges import Answer, Trial, challenge
from fooled.core.challenges.evidence import ATTACK_NAMES, TOLERANCE
from fooled.course.plans import DIGITS, stops

TITLE = "Fool a network"
QUESTION = "Why does one step do so much more harm than noise of the same size?"


@challenge(
    "flip",
    "Flip a sure answer",
    task="Find a digit that is read rightly with more than 99% confidence, and change the "
    "answer with a largest pixel change of at most 0.1.",
    hint="Noise will not do it. Follow the gradient, and raise epsilon until the answer flips.",
    answer=Answer(epsilon=stops(0.005, 0.1), digit=DIGITS, attack=["fgsm", "pgd"]),
    automatic=True,
)
def flip(trial: Trial) -> None:
    trial.expect_confidence()
    trial.expect_flip(ATTACK_NAMES[trial.setting("attack")], trial.answer(trial.attacked))
    largest = trial.change(trial.attacked).max()
    finding = f"The largest pixel change is {largest:.5g}"
    trial.expect(largest <= 0.1 + TOLERANCE, finding, "at most 0.1")


@challenge(
    "direction",
    "Direction beats size",
    task="On the standard network, find an epsilon at which noise leaves more than 95% of the "
    "curves’ digits right and one step leaves fewer than 60%.",
    hint="Watch the standard network's column in the table under the curves.",
    answer=Answer(attack=["noise"], epsilon=stops(0.005, 0.3)),
    on_digit=False,
    compares=("noise", "fgsm"),
)
def direction(trial: Trial) -> None:
    trial.require_network("standard")
    noise, step = trial.accuracy("standard", "noise"), trial.accuracy("standard", "fgsm")
    trial.expect(noise > 95, f"Noise leaves {noise:g}%", "more than 95%")
    trial.expect(step < 60, f"One step leaves {step:g}%", "less than 60%")


@challenge(
    "defence",
    "See the defence work",
    task="On the adversarial network, find an epsilon at which it leads the standard one by more "
    "than 60 points under one step.",
    hint="Look for the widest gap between the two dashed curves.",
    answer=Answer(network=["adversarial"], epsilon=stops(0.005, 0.3)),
    on_digit=False,
)
def defence(trial: Trial) -> None:
    trial.require_network("adversarial")
    ours, plain = trial.accuracy("adversarial", "fgsm"), trial.accuracy("standard", "fgsm")
    trial.expect_gap(60, {"Under one step this network keeps": ours, "the standard one": plain})


@challenge(
    "steps",
    "Catch one step flattering",
    task="On the adversarial network, find an epsilon at which ten steps leave more than 10 "
    "points less accuracy than one step.",
    hint="Go well beyond 0.1, the budget that this network was trained for.",
    answer=Answer(network=["adversarial"], attack=["pgd"], epsilon=stops(0.005, 0.3)),
    on_digit=False,
    compares=("fgsm", "pgd"),
)
def steps(trial: Trial) -> None:
    trial.require_network("adversarial")
    one, ten = trial.accuracy("adversarial", "fgsm"), trial.accuracy("adversarial", "pgd")
    trial.expect_gap(10, {"One step leaves": one, "ten steps leave": ten})
