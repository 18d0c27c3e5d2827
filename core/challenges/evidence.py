"""What a student settled on, and which values it may hold."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from numbers import Integral, Real

from fooled.core.challenges.material import Material
from fooled.core.network import Floats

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
    # The values of the parameters that an instructor's chapter declares.
    settings: Settings = field(default_factory=dict)


def require(condition: object, otherwise: str) -> None:
    """End a rule unless the condition holds. `otherwise` tells the student what is missing."""
    if not condition:
        raise ValueError(otherwise)


def check_evidence(evidence: Evidence, material: Material) -> None:
    for ranges, kind in ((RANGES, Real), (WHOLE_RANGES, Integral)):
        for name, (low, high) in ranges.items():
            value = getattr(evidence, name)
            number = isinstance(value, kind) and not isinstance(value, bool)
            if not (number and low <= value <= high) and (value is not None or name == "epsilon"):
                raise ValueError(f"The evidence's {name} is not a number from {low} to {high}.")
    names = tuple(material.networks)
    require(
        evidence.network in names and evidence.source in (None, *names),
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
