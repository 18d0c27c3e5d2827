import math

from fooled.core.challenges import Answer, Trial, challenge
from fooled.core.proofs import proved, proved_radius
from fooled.course.plans import DIGITS, stops

TITLE = "Proof"
QUESTION = "What does “open” mean, and what did the proofs cost?"


def _expect_proof(trial: Trial, wanted: bool, need: str) -> None:
    digit = trial.network, trial.digit[None], [trial.label]
    found = bool(proved(*digit, trial.epsilon)[0])
    finding = f"The quick bounds {'prove' if found else 'do not prove'} the {trial.label} safe"
    finding += f" at {trial.epsilon:g}"
    if found != wanted:  # The radius takes a dozen proofs, so only a miss is told it.
        finding += f" (they reach {math.floor(1000 * proved_radius(*digit)[0]) / 1000:g})"
    trial.expect(found == wanted, finding, need)


@challenge(
    "prove",
    "Prove a digit safe",
    task="Get a digit proved by the quick bounds alone, at an epsilon of 0.12 or more.",
    hint="One of the networks was trained to be easy to prove.",
    answer=Answer(network=["certified"], epsilon=stops(0.12, 0.15), digit=DIGITS),
)
def prove(trial: Trial) -> None:
    trial.require_epsilon(at_least=0.12)
    _expect_proof(trial, True, "a proof")


@challenge(
    "open",
    "Find the gap",
    task="Find a digit and an epsilon of 0.05 or more at which the quick bounds give no proof and "
    "our attacks find no flip. What the complete search then decides does not matter here.",
    hint="The gap is widest on a network that was trained against attacks, but not for proofs.",
    answer=Answer(network=["adversarial"], epsilon=stops(0.05, 0.15), digit=DIGITS),
)
def gap(trial: Trial) -> None:
    trial.require_epsilon(at_least=0.05)
    _expect_proof(trial, False, "a case that they leave open")
    trial.expect_flip("the strongest attack", trial.run("strongest").answers[0], wanted=False)


@challenge(
    "overrated",
    "Catch ten steps flattering",
    task="Find a network and an epsilon at which ten steps leave more than 30 points more accuracy "
    "than our best attacks do.",
    hint="Compare the table’s first two rows. A network that is easy to prove has many ReLUs "
    "switched off, and those hide its weak spots from the gradient.",
    answer=Answer(network=["certified"], epsilon=stops(0.05, 0.3)),
    on_digit=False,
)
def overrated(trial: Trial) -> None:
    ten, best = (trial.accuracy(trial.evidence.network, curve) for curve in ("pgd", "attacked"))
    trial.expect_gap(30, {"Ten steps leave": ten, "our best attacks leave": best})
