from functools import partial

from fooled.core.challenges import Answer, Trial, challenge, require
from fooled.course.plans import DIGITS, KNOWN_DIGITS, stops, with_image

TITLE = "Without the gradient"
QUESTION = "Does hiding a network’s gradient protect it? Say what you saw."

_searched = partial(with_image, method="square")


def _transfer(trial: Trial) -> tuple[str, int]:
    """The attack in words, and the answer after it."""
    source = trial.setting("source")
    require(source != trial.evidence.network, "Borrow from a network other than the one attacked.")
    answer = trial.run("transfer", source=trial.material.networks[source]).answers[0]
    return f"transfer from the {source} network", answer


@challenge(
    "transfer",
    "Borrow a gradient",
    task="Fool the standard network with a change made on another network, with an epsilon of "
    "at most 0.15.",
    hint="Transfer works best between networks that were trained alike, and not on every digit.",
    answer=Answer(epsilon=[0.15], source=["surrogate", "adversarial"], digit=DIGITS),
    automatic=True,
)
def transfer(trial: Trial) -> None:
    trial.require_network("standard")
    trial.require_epsilon(at_most=0.15)
    trial.expect_flip(*_transfer(trial))


@challenge(
    "scores",
    "Scores are enough",
    task="Fool the adversarial network by asking for its scores alone, with an epsilon of at "
    "most 0.15.",
    hint="First find a digit that the gradient can flip at 0.15, then let the search finish.",
    answer=Answer(
        _searched, network=["adversarial"], epsilon=[0.15], source=["standard"], digit=KNOWN_DIGITS
    ),
    on_image=True,
    automatic=True,
)
def scores(trial: Trial) -> None:
    trial.require_network("adversarial")
    trial.require_epsilon(at_most=0.15)
    trial.expect_image_to_flip("the search")


@challenge(
    "asking",
    "Asking beats borrowing",
    task="Find a case in which transfer from another network fails and the search succeeds.",
    hint="Transfer needs more budget than the search does. Lower epsilon until it fails.",
    answer=Answer(_searched, epsilon=stops(0.005, 0.1), source=["certified"], digit=KNOWN_DIGITS),
    on_image=True,
)
def asking(trial: Trial) -> None:
    trial.expect_flip(*_transfer(trial), wanted=False)
    trial.expect_image_to_flip("the search")
