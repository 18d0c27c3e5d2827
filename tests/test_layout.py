import ast
import sys
from pathlib import Path

import pytest

CHECKOUT = Path(__file__).parents[1]
MAY_IMPORT = {
    "core": {"core"},
    "readers": {"core", "readers"},
    "artifacts": {"core", "readers", "artifacts"},
    "course": {"core", "readers", "artifacts", "course"},
    "dashboard": {"core", "readers", "artifacts", "course", "dashboard"},
    "batch": {"core", "readers", "artifacts", "batch"},
    "hosting": {"core", "readers", "artifacts", "course", "dashboard", "hosting"},
}


def imports(folder):
    for path in (CHECKOUT / folder).rglob("*.py"):
        for node in ast.walk(ast.parse(path.read_text("utf-8"))):
            if isinstance(node, ast.Import):
                yield from (alias.name.split(".") for alias in node.names)
            elif isinstance(node, ast.ImportFrom):
                yield from ([*node.module.split("."), alias.name] for alias in node.names)


@pytest.mark.parametrize("folder", MAY_IMPORT)
def test_data_flows_one_way(folder):
    assert {parts[1] for parts in imports(folder) if parts[0] == "fooled"} <= MAY_IMPORT[folder]


def test_the_maths_needs_numpy_alone():
    outside = {parts[0] for parts in imports("core")} - sys.stdlib_module_names
    assert outside == {"fooled", "numpy"}
