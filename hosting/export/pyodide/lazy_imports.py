"""Runs in the browser: fetches a module that the first download left out, when it is imported.

So leaving a module out can cost a wait, but never an error.
"""

import importlib.util
import json
import site
import sys
import zlib
from collections.abc import Callable
from importlib.machinery import ModuleSpec, PathFinder
from pathlib import Path
from typing import Any

PACKAGES = Path(site.getsitepackages()[0])


class LazyFinder:
    def __init__(self, fetch: Callable[[str], Any], install: Callable[[bytes], None]) -> None:
        self.fetch, self.install = fetch, install
        # Each such module's bundle, and its path in there.
        self.where = json.loads((PACKAGES / "lazy_imports.json").read_bytes())
        sys.meta_path.insert(sys.meta_path.index(PathFinder), self)

    def find_spec(self, fullname: str, path: Any = None, target: Any = None) -> ModuleSpec | None:
        if fullname not in self.where:
            return None
        bundle, file = self.where[fullname]
        if not (PACKAGES / file).exists():
            self.install(zlib.decompress(self.fetch(bundle).to_bytes(), wbits=31))
        return importlib.util.spec_from_file_location(fullname, PACKAGES / file)
