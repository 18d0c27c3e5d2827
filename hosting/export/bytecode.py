"""Open the lab once in Pyodide, under Node, to learn which modules it imports and compile them.

Only Pyodide's own Python can write bytecode for Pyodide, and only Node can run it from here.
"""

import json
import re
import shutil
import subprocess
import tempfile
import zipfile
from dataclasses import dataclass
from pathlib import Path

from fooled.hosting.export.bundles import Files, members, plain_zip
from fooled.hosting.export.runtime import Runtime

OLDEST_NODE = 18
SCRIPT = Path(__file__).with_name("compile_imports.mjs")


@dataclass(frozen=True)
class Imports:
    """The paths of the modules that the lab imports, and the bytecode of those in Python."""

    opening_page: set[str]
    all_chapters: set[str]
    bytecode: Files


def find_node() -> str | None:
    node = shutil.which("node")
    if node is None:
        return None
    answer = subprocess.run([node, "--version"], capture_output=True, text=True, check=False)
    major = re.match(r"v(\d+)", answer.stdout)
    return node if major and int(major[1]) >= OLDEST_NODE else None


def compile_imports(node: str, runtime: Runtime, packages: Files, links: list[str]) -> Imports:
    """The first link is that of the opening page."""
    with tempfile.TemporaryDirectory(prefix="fooled-") as name:
        folder = Path(name)
        inputs = runtime.interpreter | {
            "python_stdlib.zip": plain_zip(runtime.standard_library),
            "packages.zip": plain_zip(packages),
            "links.json": json.dumps(links).encode(),
        }
        for file, content in inputs.items():
            (folder / file).write_bytes(content)
        run = subprocess.run([node, SCRIPT], cwd=folder, capture_output=True, check=False)
        if run.returncode != 0:
            report = run.stderr.decode(errors="replace")[-3000:]
            raise ValueError(
                f"The lab does not start in Pyodide, so nothing was written:\n{report}"
            )
        after_each_link = json.loads((folder / "imported.json").read_bytes())
        with zipfile.ZipFile(folder / "bytecode.zip") as bytecode:
            return Imports(set(after_each_link[0]), set(after_each_link[-1]), members(bytecode))
