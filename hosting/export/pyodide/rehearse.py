"""Runs in Pyodide under Node: opens the lab, and keeps the bytecode of all that gets imported."""

import importlib.util
import inspect
import json
import marshal
import site
import sys
import zipfile
from importlib.machinery import SourceFileLoader
from pathlib import Path
from types import CodeType
from typing import Any

STAGE = Path("/stage")
PACKAGES = f"{site.getsitepackages()[0]}/"
STANDARD_LIBRARY = next(f"{path}/" for path in sys.path if path.endswith(".zip"))
# These are made to run without their docstrings, which are much of their size.
WITHOUT_DOCSTRINGS = (STANDARD_LIBRARY, f"{PACKAGES}numpy/")
HEADER = importlib.util.MAGIC_NUMBER + b"\1" + bytes(11)  # 1: never compare with the source.

compiled: dict[str, bytes] = {}


def compile_and_keep(source: bytes, path: str, *_: Any, **__: Any) -> CodeType:
    level = 2 if path.startswith(WITHOUT_DOCSTRINGS) else 0
    code = compile(source, path, "exec", dont_inherit=True, optimize=level)
    compiled[path] = HEADER + marshal.dumps(code)
    return code


def save(name: str, folder: str) -> None:
    with zipfile.ZipFile(STAGE / name, "w") as archive:
        for path, bytecode in compiled.items():
            if path.startswith(folder):
                archive.writestr(path.removeprefix(folder), bytecode)


async def rehearse() -> None:
    zipfile.ZipFile(STAGE / "packages.zip").extractall(PACKAGES)
    sys.dont_write_bytecode = True
    SourceFileLoader.source_to_code = staticmethod(compile_and_keep)  # type: ignore[assignment]
    importlib.invalidate_caches()

    importlib.import_module("spares")
    session = importlib.import_module("session")
    for link in json.loads((STAGE / "links.json").read_text()):
        await session.open_lab(link)

    # The standard library is imported from a zip, by a loader that keeps its bytecode to itself.
    with zipfile.ZipFile(STANDARD_LIBRARY.rstrip("/")) as sources:
        for imported in list(sys.modules.values()):
            path = str(inspect.getattr_static(imported, "__file__", None))
            if path.startswith(STANDARD_LIBRARY):
                compile_and_keep(sources.read(path.removeprefix(STANDARD_LIBRARY)), path)
    save("standard_library.zip", STANDARD_LIBRARY)
    save("compiled.zip", PACKAGES)
