"""Which modules come with the first download, and which wait as spares until they are imported."""

import re
from collections import defaultdict
from dataclasses import dataclass, field

from fooled.hosting.export.bundles import Files

BYTECODE_TAG = "cpython-314"
MODULE = re.compile(r"([\w/]+?)(/__init__)?\.py")


@dataclass
class Sorted:
    first: Files = field(default_factory=dict)
    spare: dict[str, Files] = field(default_factory=lambda: defaultdict(dict))


def sort_modules(files: Files, bytecode: Files, spare_group: str | None = None) -> Sorted:
    """Swap each imported module for its bytecode, and set the others aside by package."""
    result = Sorted()
    for path, content in files.items():
        if path in bytecode:
            result.first[f"{path}c"] = bytecode[path]
        elif MODULE.fullmatch(path):
            result.spare[spare_group or re.split("[/.]", path)[0]][path] = content
        else:
            result.first[path] = content
    return result


def with_bytecode(files: Files, bytecode: Files) -> Files:
    """The sources and their bytecode side by side, for code that the page shows to students."""
    return files | {
        re.sub(r"(\w+)\.py$", rf"__pycache__/\1.{BYTECODE_TAG}.pyc", path): bytecode[path]
        for path in files.keys() & bytecode.keys()
    }


def module_name(path: str) -> str:
    return path.removesuffix(".py").removesuffix("/__init__").replace("/", ".")
