"""What a student settled on, and which values it may hold."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import pairwise
from numbers import Integral, Real
from typing import Any

from fooled.core.challenges.material import Material
from fooled.core.network import Floats, Network

TOLERANCE = 1e-6
ATTACK_NAMES = {"noise": "noise", "fgsm": "one step", "pgd": "ten steps"}
STEP_ATTACKS = tuple(ATTACK_NAMES)
FACTORS = (1, 2, 5, 10, 30, 100, 1000)
TARGETED_STEPS = 20

# The page's controls and the grader accept the same values.
RANGES: dict[str, tuple[float, float]] = {"epsilon": (0, 0.3), "step_share": (0.05, 1)}
WHOLE_RANGES = {
    "digit": (0, 499),
    "label": (0, 9),
    "target": (0, 9),
    "steps": (1, 30),
    "step": (0, 30),
    "factor": (FACTORS[0], FACTORS[-1]),
}

# A trained network travels in the hand-in. These leave room for 784-64-32-10.
MOST_TRAINED_WEIGHTS = 55_000
MOST_TRAINED_LAYERS = 4
LARGEST_TRAINED_WEIGHT = 10_000

Settings = Mapping[str, float | str | bool]


@dataclass(frozen=True, eq=False)
class Evidence:
    """The settings of one chapter. What that chapter has no control for is None."""

    network: str
    epsilon: float
    # The digit: a test digit's number, or a drawing's pixels and what its author meant.
    digit: int | None = None
    drawing: Floats | None = None
    label: int | None = None
    attack: str | None = None
    target: int | None = None
    steps: int | None = None
    step_share: float | None = None
    step: int | None = None
    source: str | None = None
    factor: int | None = None
    # The changed digit, where the student or a long search made it.
    image: Floats | None = None
    # A network that the student trained. It takes the place of the one that `network` names.
    trained: Network | None = None
    # The values of the chapter's own controls.
    settings: Settings = field(default_factory=dict)


def require(condition: object, otherwise: str) -> None:
    """End a rule unless the condition holds. `otherwise` tells the student what is missing."""
    if not condition:
        raise ValueError(otherwise)


def within(**allowed: Sequence[float | str]) -> Callable[[Settings], Settings]:
    """A challenge's `own_settings`. A tuple holds bounds, and a list or a range the choices."""

    def check(settings: Settings) -> Settings:
        chosen = {}
        for name in sorted(allowed.keys() & settings.keys()):
            value, values = settings[name], allowed[name]
            bounded = isinstance(values, tuple)
            fits = _is_between(value, values[0], values[1]) if bounded else value in values
            require(fits, f"The evidence's {name} is not one that the page offers.")
            chosen[name] = value if bounded else values[values.index(value)]
        return chosen

    return check


def _is_between(value: Any, low: Any, high: Any, kind: type = Real) -> bool:
    return isinstance(value, kind) and not isinstance(value, bool) and low <= value <= high


def count_weights(shape: Sequence[int]) -> int:
    return sum((inputs + 1) * outputs for inputs, outputs in pairwise(shape))


def check_trained_shape(shape: Sequence[int], material: Material) -> None:
    ours = material.networks["standard"].shape
    whole = all(_is_between(width, 1, MOST_TRAINED_WEIGHTS, Integral) for width in shape)
    require(
        whole
        and 1 < len(shape) <= MOST_TRAINED_LAYERS + 1
        and (shape[0], shape[-1]) == (ours[0], ours[-1])
        and count_weights(shape) <= MOST_TRAINED_WEIGHTS,
        f"A trained network must read digits with at most {MOST_TRAINED_LAYERS} layers and "
        f"{MOST_TRAINED_WEIGHTS:,} weights.",
    )


def check_evidence(evidence: Evidence, material: Material) -> None:
    for ranges, kind in ((RANGES, Real), (WHOLE_RANGES, Integral)):
        for name, (low, high) in ranges.items():
            value = getattr(evidence, name)
            if not _is_between(value, low, high, kind) and (value is not None or name == "epsilon"):
                raise ValueError(f"The evidence's {name} is not a number from {low} to {high}.")
    if trained := evidence.trained:
        require(trained.is_relu_stack, "A trained network must be linear layers with ReLU between.")
        check_trained_shape(trained.shape, material)
        sound = all(abs(array).max() <= LARGEST_TRAINED_WEIGHT for array in trained.parameters)
        require(sound, "The trained network's weights have grown too large. Train it again.")
    names = tuple(material.networks)
    require(
        (trained or evidence.network in names) and evidence.source in (None, *names),
        f"Challenges count only on the networks that a grader has: {', '.join(names)}.",
    )
    require(
        evidence.attack in (None, *STEP_ATTACKS),
        f"Challenges count only with the attacks that a grader has: {', '.join(STEP_ATTACKS)}.",
    )
    require(
        evidence.drawing is None or evidence.label is not None,
        "Say first which digit your picture shows.",
    )
    (size,) = material.images.shape[1:]
    for pixels in (evidence.drawing, evidence.image):
        require(
            pixels is None or (pixels.shape == (size,) and 0 <= pixels.min() <= pixels.max() <= 1),
            f"The evidence's image is not {size} pixels from 0 to 1.",
        )
