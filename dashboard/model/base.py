"""What the page's Param models share."""

from collections.abc import Callable
from functools import wraps
from operator import attrgetter
from typing import Any

import numpy as np
import param


class Model(param.Parameterized):
    """Takes NumPy's scalars as plain numbers, since links and hand-ins are written from them."""

    def __setattr__(self, name: str, value: Any) -> None:
        if isinstance(value, np.generic):
            # By way of text, so that float32's 0.1 stays 0.1.
            value = float(str(value)) if isinstance(value, np.floating) else value.item()
        super().__setattr__(name, value)


def _same(one: object, other: object) -> bool:
    return one is other or (isinstance(one, str | int | float) and one == other)


def cached[F: Callable[[Any], Any]](*dependencies: str) -> Callable[[F], F]:
    """`param.depends`, for a method whose result is kept until one of them changes."""
    readers = [attrgetter(name) for name in dependencies]

    def decorate(method: F) -> Any:
        slot = f"_cached_{method.__name__}"

        @wraps(method)
        def remembering(model: Any) -> Any:
            inputs, known = [read(model) for read in readers], vars(model).get(slot)
            if known is None or not all(map(_same, known[0], inputs)):
                known = vars(model)[slot] = inputs, method(model)
            return known[1]

        return param.depends(*dependencies)(remembering)

    return decorate
