"""The next cache, built beside the one in use. Readers see none of it until it is published."""

import re
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any

from fooled.artifacts import cache
from fooled.artifacts.cache import CacheError, Entry
from fooled.readers.files import PARTIAL

# The manifests of builds that have not finished, so that the next one can carry on from them.
UNFINISHED, UNFINISHED_FORCED = "unfinished.json", "unfinished-force.json"


class StagedCache:
    def __init__(self, folder: Path, *, force: bool) -> None:
        """Unless forced, what is up to date in the folder or in the package is not made again."""
        # A forced build stays forced until it ends, or new networks would stand beside old ones.
        force = force or (folder / UNFINISHED_FORCED).exists()
        self.folder = folder
        self.entries: dict[str, Entry] = {}
        self.made: list[str] = []
        self.manifest = folder / (UNFINISHED_FORCED if force else UNFINISHED)
        self.unfinished = _entries(self.manifest)
        finished = [(place, _entries(place / cache.MANIFEST)) for place in (folder, cache.PACKAGED)]
        self.reusable = [(folder, self.unfinished), *([] if force else finished)]

    def provide(
        self, name: str, settings: dict[str, Any], sources: list[str], make: Callable[[], bytes]
    ) -> bytes:
        """An artifact's content: reused if its settings and sources are the same, or else made."""
        inputs = {source: self.entries[source].sha256 for source in sources}
        content = self._reused(name, settings, inputs)
        if content is None:
            content = make()
            self.made.append(name)
        self.entries[name] = cache.write_entry(self.folder, name, content, settings, inputs)
        cache.write_manifest(self.manifest, self.unfinished | self.entries)
        return content

    def publish(self) -> None:
        """Switch to the new cache in one step, and only then clear away what it replaces."""
        cache.write_manifest(self.folder / cache.MANIFEST, self.entries)
        for path in list(self.folder.iterdir()):
            ours = re.fullmatch(r"(.+)\.[0-9a-f]{12}\.npz", path.name)
            old = ours and ours[1] in self.entries and path.name != self.entries[ours[1]].file
            if old or path.name in (UNFINISHED, UNFINISHED_FORCED) or path.match(f".*{PARTIAL}"):
                path.unlink()

    def _reused(self, name: str, settings: dict[str, Any], inputs: dict[str, str]) -> bytes | None:
        for folder, entries in self.reusable:
            entry = entries.get(name)
            if entry and (entry.settings, entry.inputs) == (settings, inputs):
                with suppress(CacheError):
                    return cache.read_entry(folder, entry)
        return None


def _entries(manifest: Path) -> dict[str, Entry]:
    try:
        return cache.read_manifest(manifest)
    except CacheError:
        return {}
