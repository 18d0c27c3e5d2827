"""A command imports only what it uses."""

import subprocess
import sys

import pytest
from support.handwriting import encoded

from fooled.artifacts import load_digits
from fooled.cli.main import COMMANDS

HEAVY = {"bokeh", "dask", "holoviews", "matplotlib", "numpy", "onnx", "pandas", "panel"}
HEAVY |= {"PIL", "rich", "safetensors", "scipy", "torch"}


def imported(code):
    report = "import atexit, sys; atexit.register(lambda: print('\\n', *sys.modules))"
    done = subprocess.run(
        [sys.executable, "-c", f"{report}; {code}"], capture_output=True, text=True
    )
    assert done.returncode == 0, done.stderr
    return HEAVY & set(done.stdout.splitlines()[-1].split())


def imported_by(*words):
    return imported(f"from fooled.cli.main import main; sys.exit(main({list(map(str, words))}))")


def test_help_imports_nothing():
    assert imported_by("--help") == set()


@pytest.mark.parametrize("command", COMMANDS)
def test_a_commands_help_imports_at_most_numpy(command):
    assert imported_by(command, "--help") <= {"numpy"}


def test_the_readers_and_the_parallel_map_need_only_numpy():
    assert imported("import fooled.artifacts.networks, fooled.batch.jobs") == {"numpy"}


def test_running_commands(tmp_path):
    (picture := tmp_path / "7.png").write_bytes(encoded(load_digits(1)[0].reshape(28, 28) > 0.5))
    assert imported_by("attack", picture, "--json") == {"numpy", "PIL"}
    assert imported_by("evaluate", "standard", "--digits", 1) == {"numpy", "rich"}
    assert imported_by("certify", "standard", "--digits=1", "--json", "--state", tmp_path) == {
        "numpy"
    }
