"""The reference curves: which digits each shipped network keeps, at every stop of the slider."""

from collections.abc import Mapping
from dataclasses import dataclass
from types import MappingProxyType

import numpy as np

from fooled.artifacts.cache import REQUIRED, Arrays, Lazy, read_arrays
from fooled.core.network import Flags, Floats

CURVE_DIGITS = 200
EPSILONS = np.arange(61) / 200
EPSILONS.flags.writeable = False
FULL_TEST_EPSILON = 0.1


@dataclass(frozen=True)
class Reference:
    """What `fooled build` measured.

    `right[network][method]` has a row per epsilon and a column per curve digit. The methods are
    the attacks "noise", "fgsm" and "pgd"; "attacked", an upper bound on the truth; and "proved"
    and "proved_quickly", lower bounds with and without the complete search.

    On all 10,000 test digits, `clean_accuracy[network]` is the fraction read rightly, and
    `full_test[network][method]` that for "fgsm", "pgd", "attacked" and "proved_quickly" at 0.1.
    """

    epsilons: Floats
    right: Mapping[str, Mapping[str, Flags]]
    clean_accuracy: Mapping[str, float]
    full_test: Mapping[str, Mapping[str, float]]


def load_reference() -> Reference:
    for name in REQUIRED:  # so that a damaged cache is reported at the start
        _measured(name)
    clean = Lazy(lambda name: float(_measured(name)["full_clean"]))
    return Reference(EPSILONS, Lazy(_curves), clean, Lazy(_full_test))


def _measured(name: str) -> Arrays:
    """A method's curve is a table, and its figure on the full test set a single number."""
    return read_arrays(f"{name}-steps") | read_arrays(f"{name}-bounds")


def _curves(name: str) -> Mapping[str, Flags]:
    return MappingProxyType({key: a for key, a in _measured(name).items() if a.ndim == 2})


def _full_test(name: str) -> Mapping[str, float]:
    figures = {k.removeprefix("full_"): float(a) for k, a in _measured(name).items() if a.ndim == 0}
    del figures["clean"]
    return MappingProxyType(figures)
