"""Parameters as the query of a link, and back."""

import math
from collections.abc import Iterable, Mapping
from contextlib import suppress
from typing import Any

import param

KINDS = (param.Number, param.Selector, param.Boolean)


def read_settings(
    model: param.Parameterized, names: Iterable[str], query: Mapping[str, str]
) -> tuple[dict[str, Any], list[str]]:
    """The good values that the query has for these parameters, and a sentence on each bad one."""
    values, problems = {}, []
    for name in (name for name in names if name in query):
        try:
            values[name] = _parse(model.param[name], query[name].strip())
        except ValueError as error:
            problems.append(f"The link’s {name}={query[name][:30]} was ignored: {error}.")
    return values, problems


def defaults(model: param.Parameterized, names: Iterable[str]) -> dict[str, Any]:
    return {name: model.param[name].default for name in names}


def spelling(value: object) -> str:
    return str(int(value) if isinstance(value, bool) else value)


def _parse(parameter: param.Parameter, text: str) -> Any:
    if isinstance(parameter, param.Number):
        return _number(parameter, text)
    options = parameter.objects if isinstance(parameter, param.Selector) else (False, True)
    spellings = {spelling(option).lower(): option for option in options}
    if text.lower() not in spellings:
        raise ValueError(f"{parameter.name} must be one of {', '.join(spellings)}")
    return spellings[text.lower()]


def _number(parameter: param.Number, text: str) -> float:
    whole, (low, high) = isinstance(parameter, param.Integer), parameter.bounds or (None, None)
    low, high = -math.inf if low is None else low, math.inf if high is None else high
    number = math.nan
    with suppress(ValueError):
        number = float(text) + 0.0  # which turns -0 into 0
    if not (math.isfinite(number) and low <= number <= high) or (whole and number % 1):
        kind = "a whole number" if whole else "a number"
        raise ValueError(f"{parameter.name} must be {kind} from {low} to {high}")
    return int(number) if whole else number
