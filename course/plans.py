"""The values that the searches for worked answers try."""

from dataclasses import replace

from fooled.artifacts.digits import PAGE_DIGITS
from fooled.artifacts.reference import CURVE_DIGITS, EPSILONS
from fooled.core.challenges import Evidence, Trial, require

DIGITS = range(PAGE_DIGITS)
# Long searches go to the curves' digits, of which the cache knows which can be flipped.
KNOWN_DIGITS = range(CURVE_DIGITS)


def stops(low: float, high: float) -> list[float]:
    """The slider's stops between two epsilons, round numbers first."""
    inside = [stop for stop in EPSILONS.tolist() if low <= stop <= high]
    return sorted(inside, key=lambda stop: (round(stop * 200) % 10 != 0, -stop))


def with_image(trial: Trial, method: str) -> Evidence:
    """The evidence with that attack's image. Failed searches are slow, so the cache is asked."""
    stop = trial.material.stop_for("attacked", trial.epsilon)
    standing = trial.material.right[trial.evidence.network]["attacked"][stop]
    require(not standing[trial.evidence.digit], "No attack is known to flip this digit.")
    return replace(trial.evidence, image=trial.run(method).images[0])
