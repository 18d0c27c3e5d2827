"""What a challenge and its evidence are. The challenges themselves are in `fooled.course`."""

from fooled.core.challenges.challenge import Answer, Challenge, challenge
from fooled.core.challenges.evidence import Evidence, require, within
from fooled.core.challenges.material import Material
from fooled.core.challenges.trial import Trial

__all__ = ["Answer", "Challenge", "Evidence", "Material", "Trial", "challenge", "require", "within"]
