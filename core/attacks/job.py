"""The table of methods, and the checks that turn a request into a job for one of them."""

from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from fooled.core.attacks.averaging import averaged
from fooled.core.attacks.balls import BALLS
from fooled.core.attacks.black_box import pixel_by_pixel, square_in_steps
from fooled.core.attacks.custom import CustomAttack, run_custom
from fooled.core.attacks.goal import check_goal
from fooled.core.attacks.judge import judge
from fooled.core.attacks.methods import Attempt, noise, run_fgsm, run_pgd, transfer
from fooled.core.attacks.sparse import sparse
from fooled.core.attacks.square import square
from fooled.core.attacks.strongest import strongest
from fooled.core.inputs import (
    check_amount,
    check_count,
    check_digits,
    check_network,
    check_norm,
    chunks,
    warn_of_masking,
)
from fooled.core.network import Flags, Integers, Network

PGD_OPTIONS = ("steps", "step_size", "restarts", "path", "loss")
# Each method, and the options that it takes besides norm, target and seed.
METHODS: dict[str, tuple[Callable[..., Attempt], tuple[str, ...]]] = {
    "noise": (noise, ()),
    "fgsm": (run_fgsm, ("path", "loss")),
    "pgd": (run_pgd, PGD_OPTIONS),
    "strongest": (strongest, ()),
    "square": (square, ("queries",)),
    "sparse": (sparse, ()),
    "transfer": (transfer, ("source", *PGD_OPTIONS)),
}
OPTIONS = {name for _, names in METHODS.values() for name in names}
WITHOUT_GRADIENT: dict[str, Callable[..., Attempt]] = {
    "fgsm": partial(square_in_steps, steps=1),
    "pgd": square_in_steps,
    "strongest": square,
    "sparse": pixel_by_pixel,
}
# Pixels at a time: enough to hide Python's overhead, few enough to stay in the processor's cache.
CHUNK = 200_000


class Job:
    """A checked request, ready to run on any of its digits at any epsilon."""

    def __init__(
        self,
        network: Network,
        images: ArrayLike,
        labels: ArrayLike,
        method: str | CustomAttack,
        *,
        norm: object = "linf",
        target: ArrayLike | None = None,
        seed: int = 0,
        **options: Any,
    ) -> None:
        self.pixels, self.labels = check_digits(network, images, labels)
        self.network, self.norm, self.seed = network, check_norm(norm), check_count(seed, "seed")
        self.method, self.options = method, _check_options(method, options)
        self.goal = check_goal(network, self.labels, target, self.options.pop("loss", "rivals"))
        self.shapes = np.shape(images), np.shape(labels)
        if method == "sparse" and self.norm != "linf":
            raise ValueError("sparse takes no norm: its epsilon limits each pixel's change.")
        if method == "transfer":
            _check_source(network, options.get("source"))
        warn_of_masking(network)

    def chunks(self) -> Iterator[slice]:
        """At least one. A user's own attack gets all the images at once, as they were given."""
        count, width = self.pixels.shape
        size = count if callable(self.method) else CHUNK // width
        return chunks(max(count, 1), max(size, 1))

    def run(self, rows: slice, epsilon: float) -> tuple[Attempt, Integers, Flags]:
        ball, goal = BALLS[self.norm](self.pixels[rows], epsilon), self.goal[rows]
        if callable(self.method):
            images, labels = (
                self.pixels.reshape(self.shapes[0]),
                self.labels.reshape(self.shapes[1]),
            )
            attempt = Attempt(run_custom(self.method, self.network, images, labels, epsilon))
        else:
            function = METHODS[self.method][0]
            if not self.network.has_gradient:
                function = WITHOUT_GRADIENT.get(self.method, function)
            network, aim = averaged(self.network, ball.centre, goal)
            attempt = function(network, ball, aim, self.seed, **self.options)
        return attempt, *judge(self.network, ball, goal, attempt.points)


def _check_source(network: Network, given: object) -> None:
    source = check_network(given, "source of a transfer attack")
    if (source.shape[0], source.shape[-1]) != (network.shape[0], network.shape[-1]):
        raise ValueError(f"The source, {source}, differs from {network} in pixels or classes.")
    if not source.has_gradient:
        raise ValueError(f"The source, {source}, has no gradient to transfer.")


def _check_options(method: str | CustomAttack, options: dict[str, Any]) -> dict[str, Any]:
    if not (callable(method) or (isinstance(method, str) and method in METHODS)):
        names = ", ".join(METHODS)
        raise ValueError(f"method must be one of {names}, or a function, not {method!r}.")
    label, known = ("Your attack", ()) if callable(method) else (method, METHODS[method][1])
    checked = {}
    for name, value in options.items():
        if name == "path" and value not in (None, True, False):
            raise ValueError(f"path must be True or False, not {value!r}.")
        # None stands for the default, so that one set of arguments can serve several methods.
        if (name in OPTIONS and value is None) or (name == "path" and not value):
            continue
        if name not in known:
            names = ", ".join(("norm", "target", "seed", *known))
            raise ValueError(f"{label} has no option {name!r}. Its options are: {names}.")
        if name in ("steps", "queries", "restarts"):
            value = check_count(value, name, least=0 if name == "restarts" else 1)
        if name == "step_size" and (value := check_amount(value, name)) == 0:
            raise ValueError("step_size must be above 0.")
        checked[name] = value
    return checked
