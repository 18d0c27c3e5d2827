"""Runs in Pyodide under Node: opens the lab, and compiles all that gets imported."""

import gc
import importlib.util
import inspect
import json
import marshal
import site
import sys
import zipfile
from functools import cache
from importlib.machinery import (
    EXTENSION_SUFFIXES,
    ExtensionFileLoader,
    FileFinder,
    SourceFileLoader,
)
from pathlib import Path
from types import CodeType

SHARED = Path("/shared")
PACKAGES = site.getsitepackages()[0]
STANDARD_LIBRARY = next(path for path in sys.path if path.endswith(".zip"))
HEADER = importlib.util.MAGIC_NUMBER + b"\1" + bytes(11)  # 1: never compare with the source.

library = zipfile.ZipFile(STANDARD_LIBRARY)
# With those whose import fails, since the browser will try them too.
loaded: set[str] = set()


@cache
def compiled(file: str) -> CodeType:
    in_library = zipfile.Path(library, file.removeprefix(f"{STANDARD_LIBRARY}/"))
    source = (Path(file) if file.startswith(PACKAGES) else in_library).read_bytes()
    # Docstrings are much of the libraries' size, so only the lab keeps its own.
    level = 0 if file.startswith(f"{PACKAGES}/fooled/") else 2
    return compile(source, file, "exec", dont_inherit=True, optimize=level)


class Loader(SourceFileLoader):
    """Imports the very bytecode that the site will have."""

    def get_code(self, fullname: str) -> CodeType:
        loaded.add(self.path)
        return compiled(self.path)


def imported() -> dict[str, str]:
    """The file of each imported module, by its path within the library or the packages."""
    files = (str(inspect.getattr_static(m, "__file__", None)) for m in list(sys.modules.values()))
    return {
        file.removeprefix(f"{root}/"): file
        for file in (*loaded, *files)
        for root in (STANDARD_LIBRARY, PACKAGES)
        if file.startswith(root)
    }


async def main() -> None:
    gc.disable()
    zipfile.ZipFile(SHARED / "packages.zip").extractall(PACKAGES)
    loaders = (ExtensionFileLoader, EXTENSION_SUFFIXES), (Loader, [".py"])
    sys.path_hooks.insert(0, FileFinder.path_hook(*loaders))
    sys.path_importer_cache.clear()

    importlib.import_module("lazy_imports")
    session = importlib.import_module("session")
    after_each_link = []
    for link in json.loads((SHARED / "links.json").read_text()):
        await session.open_lab(link)
        after_each_link.append(list(imported()))
    (SHARED / "imported.json").write_text(json.dumps(after_each_link))

    with zipfile.ZipFile(SHARED / "bytecode.zip", "w") as archive:
        for path, file in imported().items():
            if path.endswith(".py"):
                archive.writestr(path, HEADER + marshal.dumps(compiled(file)))
