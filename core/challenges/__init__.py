"""What a challenge and its evidence are. The challenges themselves are in `fooled.course`."""

from fooled.core.challenges.challenge import Challenge
from fooled.core.challenges.evidence import Evidence
from fooled.core.challenges.material import Material

__all__ = ["Challenge", "Evidence", "Material"]
