"""What the command writes, with Node and without, and Panel's own command."""

import json
import re
import shlex
import subprocess
import sys
import zipfile
from importlib import metadata
from pathlib import Path

import pytest
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name
from playwright.sync_api import expect
from support.site import hosted, live

from fooled.cli.main import main
from fooled.hosting.export.bundles import unpack
from fooled.hosting.export.rehearsal import find_node
from fooled.hosting.export.runtime import load_runtime, runtime_folder

CHECKOUT = Path(__file__).parents[2]


def first_download(folder):
    bundles = folder.glob("lab-files/*.bin")
    return {p.name.split(".")[0]: p.read_bytes() for p in bundles if "spare-" not in p.name}


def assert_within_limits(folder):
    bundles = first_download(folder)
    assert sum(map(len, bundles.values())) + (folder / "index.html").stat().st_size <= 20e6
    assert len(bundles["data"]) <= 820e3


def test_the_first_download_is_within_its_limits(exported_folder):
    assert_within_limits(exported_folder)


def test_only_what_the_page_needs_of_fooled_is_shipped(exported_folder):
    bundles = first_download(exported_folder)
    names = [*unpack(bundles["lesson"]), *unpack(bundles["data"])]
    assert "fooled/core/linear.py" in names
    assert not [
        name for name in names if re.match(r"fooled/(batch|cli)|.*(test|train)-digits", name)
    ]


def test_the_licences_of_what_is_shipped_come_along(exported_folder):
    [licences] = exported_folder.glob("lab-files/licences.*")
    headings = re.findall(r"===== (\w+)-", licences.read_text("utf-8"))
    assert {"bokeh", "holoviews", "numpy", "panel", "param"} <= set(headings)


@pytest.mark.usefixtures("exported_folder")  # It has filled the runtime's cache.
def test_a_machine_without_node_or_internet_exports_a_working_site(
    browser, tmp_path, monkeypatch, capsys
):
    folder, copy = tmp_path / "größe" / "my site", runtime_folder()
    monkeypatch.setenv("PATH", "")
    monkeypatch.setenv("FOOLED_RUNTIME_CACHE", str(tmp_path / "empty"))
    monkeypatch.delattr("requests.get")
    assert main(["export", str(folder), "--runtime", str(copy)]) == 0
    assert "Node" in capsys.readouterr().err
    assert_within_limits(folder)
    with hosted(folder) as host, browser.new_context() as context:
        page = context.new_page()
        page.goto(f"{host.url}?chapter=proof")
        live(page)
        expect(page.locator("h1")).to_have_text("Proof")


def test_a_node_too_old_for_pyodide_counts_as_none(tmp_path, monkeypatch):
    node = tmp_path / "node"
    monkeypatch.setenv("PATH", str(tmp_path))
    for version, found in [("v12.22.9", None), ("v22.1.0", str(node))]:
        node.write_text(f"#!/bin/sh\necho {version}\n")
        node.chmod(0o755)
        assert find_node() == found


def test_the_documented_panel_convert_line_runs(tmp_path):
    """Its site needs the CDNs, so this goes as far as the files that it writes."""
    [line] = re.findall(r"(?m)^panel convert .*", (CHECKOUT / "docs/export.md").read_text("utf-8"))
    wheel = tmp_path / "dist" / f"fooled-{metadata.version('fooled')}-py3-none-any.whl"
    wheel.parent.mkdir()
    wheel.write_bytes(b"Panel packs it unread")
    (tmp_path / "dashboard").symlink_to(CHECKOUT / "dashboard")
    subprocess.run([sys.executable, "-m", *shlex.split(line)], cwd=tmp_path, check=True)
    assert "True digit" in (tmp_path / "site/main.html").read_text("utf-8")
    assert f"emfs:packed_wheels/{wheel.name}" in (tmp_path / "site/main.js").read_text("utf-8")
    with zipfile.ZipFile(tmp_path / "site/main.resources.zip") as resources:
        assert resources.namelist() == [f"packed_wheels/{wheel.name}"]


@pytest.mark.usefixtures("exported_folder")
def test_panels_own_site_could_install_each_of_our_dependencies():
    built_for_pyodide = json.loads(load_runtime().interpreter["pyodide-lock.json"])["packages"]
    for need in map(Requirement, metadata.requires("fooled")):
        if need.marker is None and "-none-any" not in metadata.distribution(need.name).read_text(
            "WHEEL"
        ):
            assert built_for_pyodide[canonicalize_name(need.name)]["version"] in need.specifier
