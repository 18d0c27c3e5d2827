"""Proofs that no change within epsilon, by any attack, can alter the network's answer."""

from fooled.core.proofs.bounds import proved, proved_radius, proved_radius_steps, proved_steps
from fooled.core.proofs.inspection import bound_case, interval_bounds
from fooled.core.proofs.search import Progress, Search
from fooled.core.proofs.verdicts import Certification, certify

__all__ = [
    "Certification",
    "Progress",
    "Search",
    "bound_case",
    "certify",
    "interval_bounds",
    "proved",
    "proved_radius",
    "proved_radius_steps",
    "proved_steps",
]
