"""What one chapter asks, read from our module or from an instructor's Python file."""

import copy
import re
import runpy
import traceback
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, replace
from importlib import import_module
from pathlib import Path
from typing import Any

from fooled.core.challenges import Challenge, require
from fooled.core.challenges.evidence import Settings


@dataclass(frozen=True, eq=False)
class Outline:
    """`view` is an instructor's `Chapter` class. The views of our chapters are in the dashboard."""

    key: str
    title: str
    question: str = ""
    text: str = ""
    challenges: tuple[Challenge, ...] = ()
    view: Any = None


def our_outline(key: str) -> Outline:
    module = import_module(f"fooled.course.chapters.{key.replace('-', '_')}")
    return Outline(key, module.TITLE, module.QUESTION, challenges=_challenges(key, vars(module)))


def read_outline(path: Path) -> Outline:
    """Runs the file, which its owner has named in their course."""
    require(re.fullmatch(r"[\w-]+", path.stem), f"Name {path.name} with letters, digits, - and _.")
    module = f"fooled_chapter_{path.stem}"
    with _naming_the_line(path):
        names = runpy.run_path(str(path), run_name=module)
    # Known by their looks, because this folder does not import the dashboard.
    views: list[Any] = [
        value
        for value in names.values()
        if isinstance(value, type) and value.__module__ == module and hasattr(value, "__panel__")
        if getattr(value, "title", None)
    ]
    require(len(views) == 1, f"{path.name} must define one Chapter subclass that has a title.")
    (view,) = views
    # A slip in one rule must not stop the page, or the grading of a class.
    guarded, check = _naming_the_line(path, unless=ValueError), _checker(view)
    found = _challenges(path.stem, names)
    challenges = tuple(replace(c, rule=guarded(c.rule), own_settings=check) for c in found)
    return Outline(path.stem, view.title, getattr(view, "question", ""), "", challenges, view)


@contextmanager
def _naming_the_line(path: Path, unless: Any = ()) -> Iterator[None]:
    try:
        yield
    except unless:
        raise
    except Exception as error:
        frames = traceback.extract_tb(error.__traceback__)
        lines = [frame.lineno for frame in frames if frame.filename == str(path)]
        line = lines[-1] if lines else getattr(error, "lineno", 1)
        raise ValueError(f"{path.name}, line {line}: {type(error).__name__}: {error}") from error


def _challenges(chapter: str, names: Mapping[str, Any]) -> tuple[Challenge, ...]:
    found = [value for value in names.values() if isinstance(value, Challenge)]
    require(len({c.key for c in found}) == len(found), f"Two challenges of {chapter} share a name.")
    return tuple(replace(c, key=f"{chapter}/{c.key}") for c in found)


def _checker(view: Any) -> Callable[[Settings], Settings]:
    """Holds a student's settings to the bounds of the parameters that the class declares."""
    import param

    declared = view.param.objects(instance=False).items()
    own = {name: copy.copy(p) for name, p in declared if p.owner.__module__ == view.__module__}
    model = type(view.__name__, (param.Parameterized,), own)

    def check(settings: Settings) -> Settings:
        chosen = {name: value for name, value in settings.items() if name in own}
        for name, value in chosen.items():
            try:
                model(**{name: value})
            except (ValueError, TypeError):
                raise ValueError(
                    f"The evidence's {name} is not one that the page offers."
                ) from None
        return chosen

    return check
