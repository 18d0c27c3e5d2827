"""The part of the cache that the page and the grader work with."""

from functools import cache

from fooled.artifacts.cache import REQUIRED, Lazy
from fooled.artifacts.digits import PAGE_DIGITS, load_digits
from fooled.artifacts.networks import load_network
from fooled.artifacts.reference import load_reference
from fooled.core.challenges import Material


@cache
def load_material() -> Material:
    """One read-only copy, for every visitor."""
    images, labels = load_digits(PAGE_DIGITS)
    images.flags.writeable = labels.flags.writeable = False
    for name in REQUIRED:  # so that a damaged cache is reported at the start
        load_network(name)
    reference = load_reference()
    return Material(Lazy(load_network), images, labels, reference.epsilons, reference.right)
