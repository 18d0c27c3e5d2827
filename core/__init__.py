"""The maths: networks, attacks, curves and proofs. No files and no widgets, only NumPy."""

from fooled.core.attacks.goal import gradient, rival_loss
from fooled.core.attacks.job import METHODS
from fooled.core.attacks.patch import PatchResult, apply_patch, patch_attack
from fooled.core.attacks.run import AttackResult, SquareProgress, attack, square_steps
from fooled.core.attacks.smallest import SmallestBudget, smallest_budget
from fooled.core.attacks.spatial import SpatialResult, rotate_and_shift, spatial_attack
from fooled.core.curves import accuracy_curve, still_right
from fooled.core.network import Network
from fooled.core.proofs import Certification, certify, proved, proved_radius

__all__ = [
    "METHODS",
    "AttackResult",
    "Certification",
    "Network",
    "PatchResult",
    "SmallestBudget",
    "SpatialResult",
    "SquareProgress",
    "accuracy_curve",
    "apply_patch",
    "attack",
    "certify",
    "gradient",
    "patch_attack",
    "proved",
    "proved_radius",
    "rival_loss",
    "rotate_and_shift",
    "smallest_budget",
    "spatial_attack",
    "square_steps",
    "still_right",
]
