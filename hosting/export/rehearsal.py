"""Run the lab once in Pyodide, under Node, to learn which modules it imports and compile them.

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
SCRIPT = Path(__file__).with_name("rehearse.mjs")


@dataclass(frozen=True)
class Bytecode:
    """The bytecode of every module that was imported, by the path of its source."""

    standard_library: Files
    packages: Files


def find_node() -> str | None:
    node = shutil.which("node")
    if node is None:
        return None
    answer = subprocess.run([node, "--version"], capture_output=True, text=True, check=False)
    major = re.match(r"v(\d+)", answer.stdout)
    return node if major and int(major[1]) >= OLDEST_NODE else None


def rehearse(node: str, runtime: Runtime, packages: Files, links: list[str]) -> Bytecode:
    """Open the lab at each of the links."""
    with tempfile.TemporaryDirectory(prefix="fooled-") as name:
        stage = Path(name)
        props = runtime.interpreter | {
            "python_stdlib.zip": plain_zip(runtime.standard_library),
            "packages.zip": plain_zip(packages),
            "links.json": json.dumps(links).encode(),
        }
        for file, content in props.items():
            (stage / file).write_bytes(content)
        run = subprocess.run([node, SCRIPT], cwd=stage, capture_output=True, check=False)
        if run.returncode != 0:
            report = run.stderr.decode(errors="replace")[-3000:]
            raise ValueError(
                f"The lab does not start in Pyodide, so nothing was written:\n{report}"
            )
        with (
            zipfile.ZipFile(stage / "standard_library.zip") as standard_library,
            zipfile.ZipFile(stage / "compiled.zip") as compiled,
        ):
            return Bytecode(members(standard_library), members(compiled))
