"""What `fooled build` measured of each shipped network under the threats of `core.threats`."""

from collections.abc import Mapping
from functools import cache
from pathlib import Path

from fooled.artifacts.cache import MANIFEST, cache_folder, read_arrays, read_manifest
from fooled.core.network import Flags


def cached_threats(network: str) -> Mapping[str, Flags]:
    """By threat, which of the curves' digits are still right. Empty if the cache does not say."""
    name = f"{network}-threats"
    return read_arrays(name) if name in _listed(cache_folder()) else {}


@cache
def _listed(folder: Path) -> set[str]:
    return set(read_manifest(folder / MANIFEST))
