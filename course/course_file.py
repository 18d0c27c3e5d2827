"""Reading course.toml, and naming its mistakes. docs/course.md describes every key."""

import difflib
import math
import tomllib
from collections.abc import Collection, Mapping
from pathlib import Path
from typing import Any, NamedTuple

from fooled.core.challenges import require

COURSE_FILE = "course.toml"
KEYS = {
    "title": str,
    "id": str,
    "chapters": list,
    "hints": bool,
    "questions": dict,
    "text": dict,
    "networks": dict,
    "points": dict,
    "contest": dict,
}
KINDS = {
    str: "text in quotes",
    float: "a number from 0 up, without quotes",
    bool: "true or false, without quotes",
    list: "a list in square brackets",
    dict: "a table, under a heading in square brackets",
}


class Contest(NamedTuple):
    """How a network's accuracies, in percent, become a part of the full marks."""

    epsilon: float | None = None
    by: str = "attacked"
    least_clean: float = 0
    no_marks_at: float = 0
    full_marks_at: float = 100

    def score(self, clean: float, robust: float) -> float:
        reached = (robust - self.no_marks_at) / (self.full_marks_at - self.no_marks_at)
        return min(max(reached, 0), 1) if clean >= self.least_clean else 0


def read_course_file(path: Path) -> dict[str, Any]:
    try:
        stored = tomllib.loads(path.read_text("utf-8-sig"))
    except UnicodeDecodeError:
        raise ValueError("Save this file with the encoding UTF-8.") from None
    except tomllib.TOMLDecodeError as error:
        advice = 'Text takes straight quotes ("), and so does a key with a slash.'
        raise ValueError(f"{error}. {advice}") from None
    return checked(stored, KEYS, "")


def read_contest(table: Mapping[str, Any]) -> Contest:
    contest = Contest(
        **checked(table, dict.fromkeys(Contest._fields, float) | {"by": str}, "contest")
    )
    check_name(contest.by, ("attacked", "proved"), "contest.by")
    require((contest.epsilon or 0) <= 1, "contest.epsilon must be at most 1.")
    for name in ("least_clean", "no_marks_at", "full_marks_at"):
        value = getattr(contest, name)
        require(
            value == 0 or 1 <= value <= 100, f"contest.{name} must be a percentage, such as 90."
        )
    rising = contest.no_marks_at < contest.full_marks_at
    require(rising, "contest.full_marks_at must be above contest.no_marks_at.")
    return contest


def checked(table: Mapping[str, Any], kinds: Mapping[str, type], heading: str) -> dict[str, Any]:
    """The table, if it has only those keys, and each holds its kind of value."""
    for key, value in table.items():
        # To TOML, a line at the end of the file belongs to the last heading.
        misplaced = key in KEYS and (key not in kinds or heading == "networks")
        require(not misplaced, f"Move {key} above the first heading. It is under [{heading}].")
        check_name(key, kinds, f"[{heading}]" if heading else "the file")
        number = type(value) in (int, float) and math.isfinite(value) and value >= 0
        fits = number if kinds[key] is float else type(value) is kinds[key]
        require(fits, f"{heading}{'.' * bool(heading)}{key} must be {KINDS[kinds[key]]}.")
    return dict(table)


def check_name(name: str, valid: Collection[str], where: str) -> None:
    if name not in valid:
        nearest = difflib.get_close_matches(name.lower(), valid, n=1)
        advice = f"Did you mean {nearest[0]!r}?" if nearest else f"Choose from: {', '.join(valid)}."
        raise ValueError(f"{name!r} is not known in {where}. {advice}")
