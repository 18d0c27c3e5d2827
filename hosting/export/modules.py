"""Which modules come with the first download, and which are fetched when they are imported."""

import re
from collections import defaultdict

from fooled.hosting.export.bundles import Files
from fooled.hosting.export.bytecode import Imports

BYTECODE_TAG = "cpython-314"
MODULE = re.compile(rf"([\w/]+?)(/__init__)?\.(py|{BYTECODE_TAG}-[\w-]+\.so)")


class LazyModules:
    """`bundles` has the modules that were set aside, and `where` each one's bundle and path."""

    def __init__(self, imports: Imports | None) -> None:
        self.imports = imports
        self.bundles: dict[str, Files] = defaultdict(dict)
        self.where: dict[str, tuple[str, str]] = {}

    def set_aside(self, files: Files, package: str | None = None) -> Files:
        """Gives the rest: the modules that the opening page imports, and their packages' data."""
        if (imports := self.imports) is None:
            return files
        modules = {_package_of(path) for path in files if MODULE.fullmatch(path)}
        unused = modules - set(map(_package_of, imports.all_chapters))
        rest: Files = {}
        for path, content in files.items():
            shipped = _as_shipped(path, content, imports.bytecode.get(path))
            module = MODULE.fullmatch(path)
            if path in imports.opening_page or not (module or _package_of(path) in unused):
                rest |= shipped
                continue
            is_in_a_chapter = path in imports.all_chapters or _package_of(path) == "fooled"
            bundle = "chapters" if is_in_a_chapter else f"lazy-{package or _package_of(path)}"
            self.bundles[bundle] |= shipped
            if module:
                self.where[module[1].replace("/", ".")] = bundle, next(iter(shipped))
        return rest


def _package_of(path: str) -> str:
    return path.partition("/")[0].removesuffix(".py")


def _as_shipped(path: str, source: bytes, bytecode: bytes | None) -> Files:
    """The file to import comes first."""
    if bytecode is None:
        return {path: source}
    if not path.startswith("fooled/"):
        return {f"{path}c": bytecode}
    # The page shows some of its own source to students.
    cached = re.sub(r"(\w+)\.py$", rf"__pycache__/\1.{BYTECODE_TAG}.pyc", path)
    return {path: source, cached: bytecode}
