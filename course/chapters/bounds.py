from itertools import combinations

from fooled.core.challenges import Answer, Trial, challenge, require, within
from fooled.core.tiny import NAMES, Square
from fooled.course.plans import stops

TITLE = "How a proof is made"
QUESTION = "Why are intervals so cautious, and what does a split win back?"

# Each choice of ReLUs to split, such as "AD".
SPLITS = ["".join(names) for n in range(len(NAMES) + 1) for names in combinations(NAMES, n)]
MIDDLE = 0.5
_PLACE = within(x=(0, 1), y=(0, 1))
_PLACE_AND_SPLITS = within(x=(0, 1), y=(0, 1), splits=SPLITS)


def _square(trial: Trial) -> Square:
    return Square(trial.setting("x"), trial.setting("y"), trial.epsilon)


def _expect(trial: Trial, by: str, lowest: float, *, proves: bool) -> None:
    finding = f"By {by} the lead is at least {round(lowest, 2) + 0.0:.2f}"
    trial.expect((lowest > 0) == proves, finding, "a bound above 0" if proves else "them to fail")


def _expect_splits_to_close(trial: Trial, most: int) -> None:
    square, splits = _square(trial), trial.setting("splits")
    _expect(trial, "lines", square.whole.lowest, proves=False)
    split = f"You split {len(splits)} of the ReLUs"
    require(0 < len(splits) <= most, f"{split}, and the challenge allows {most}.")
    lowest = min(case.lowest for case in square.split(map(NAMES.index, splits)))
    _expect(trial, f"splitting {' and '.join(splits)}", lowest, proves=True)


@challenge(
    "lines",
    "Lines beat intervals",
    task="Find a box that intervals cannot prove safe, and lines can.",
    hint="Grow the box until the intervals’ bar reaches below 0.",
    answer=Answer(x=[MIDDLE], y=[MIDDLE], epsilon=stops(0.1, 0.15)),
    on_digit=False,
    own_settings=_PLACE,
)
def lines(trial: Trial) -> None:
    square = _square(trial)
    _expect(trial, "intervals", float(square.lead.lower), proves=False)
    _expect(trial, "lines", square.whole.lowest, proves=True)


@challenge(
    "split",
    "One good split",
    task="Find a box that lines cannot prove safe, and close the proof by splitting one ReLU.",
    hint="A ReLU costs the bound most when its triangle is large and its weight is negative.",
    answer=Answer(x=[MIDDLE], y=[MIDDLE], epsilon=stops(0.15, 0.2), splits=list(NAMES)),
    on_digit=False,
    own_settings=_PLACE_AND_SPLITS,
)
def split(trial: Trial) -> None:
    _expect_splits_to_close(trial, 1)


@challenge(
    "close",
    "Close to the edge",
    task=f"With x and y at {MIDDLE}, prove an epsilon of 0.25 or more. You may split two ReLUs.",
    hint="Keep the split that raises the lowest bound most, and then try each of the others.",
    answer=Answer(x=[MIDDLE], y=[MIDDLE], epsilon=[0.25], splits=SPLITS),
    on_digit=False,
    own_settings=_PLACE_AND_SPLITS,
)
def close(trial: Trial) -> None:
    require(trial.setting("x") == trial.setting("y") == MIDDLE, f"Set x and y to {MIDDLE}.")
    trial.require_epsilon(at_least=0.25)
    _expect_splits_to_close(trial, 2)
