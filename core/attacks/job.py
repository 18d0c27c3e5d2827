"""The table of methods, and the checks that turn a request into a job for one of them."""

from collections.abc import Callable
from typing import Any

from numpy.typing import ArrayLike

from fooled.core.attacks.balls import BALLS
from fooled.core.attacks.goal import check_goal
from fooled.core.attacks.judge import judge
from fooled.core.attacks.methods import Attempt, noise, run_fgsm, run_pgd, transfer
from fooled.core.attacks.sparse import sparse
from fooled.core.attacks.square import square
from fooled.core.attacks.strongest import strongest
from fooled.core.inputs import check_amount, check_count, check_digits, check_network, check_norm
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


class Job:
    """A checked request, ready to run on any of its digits at any epsilon."""

    def __init__(
        self,
        network: Network,
        images: ArrayLike,
        labels: ArrayLike,
        method: str,
        *,
        norm: object = "linf",
        target: ArrayLike | None = None,
        seed: int = 0,
        **options: Any,
    ) -> None:
        if not isinstance(method, str) or method not in METHODS:
            raise ValueError(f"method must be one of {', '.join(METHODS)}, not {method!r}.")
        self.network, (self.method, known) = network, METHODS[method]
        self.pixels, self.labels = check_digits(network, images, labels)
        self.norm, self.seed = check_norm(norm), check_count(seed, "seed")
        self.options = _check_options(method, known, options)
        self.goal = check_goal(network, self.labels, target, self.options.pop("loss", "rivals"))
        if method == "sparse" and self.norm != "linf":
            raise ValueError("sparse takes no norm: its epsilon limits each pixel's change.")
        if method == "transfer":
            source = check_network(options.get("source"), "source of a transfer attack")
            if (source.shape[0], source.shape[-1]) != (network.shape[0], network.shape[-1]):
                raise ValueError(
                    f"The source, {source}, differs from {network} in pixels or classes."
                )

    def run(self, rows: slice, epsilon: float) -> tuple[Attempt, Integers, Flags]:
        ball, goal = BALLS[self.norm](self.pixels[rows], epsilon), self.goal[rows]
        attempt = self.method(self.network, ball, goal, self.seed, **self.options)
        return attempt, *judge(self.network, ball, goal, attempt.points)


def _check_options(method: str, known: tuple[str, ...], options: dict[str, Any]) -> dict[str, Any]:
    checked = {}
    for name, value in options.items():
        if name == "path" and value not in (None, True, False):
            raise ValueError(f"path must be True or False, not {value!r}.")
        # None stands for the default, so that one set of arguments can serve several methods.
        if (name in OPTIONS and value is None) or (name == "path" and not value):
            continue
        if name not in known:
            names = ", ".join(("norm", "target", "seed", *known))
            raise ValueError(f"{method} has no option {name!r}. Its options are: {names}.")
        if name in ("steps", "queries", "restarts"):
            value = check_count(value, name, least=0 if name == "restarts" else 1)
        if name == "step_size" and (value := check_amount(value, name)) == 0:
            raise ValueError("step_size must be above 0.")
        checked[name] = value
    return checked
