"""What the command writes."""

import re

from fooled.hosting.export.bundles import unpack
from fooled.hosting.export.bytecode import find_node
from fooled.hosting.export.site import FIRST_DOWNLOAD


def first_download(folder):
    return {name: next(folder.glob(f"lab-files/{name}.*")).read_bytes() for name in FIRST_DOWNLOAD}


def test_the_first_download_is_within_its_limits(exported_folder):
    bundles, page = first_download(exported_folder), exported_folder / "index.html"
    assert sum(map(len, bundles.values())) + page.stat().st_size <= 13e6
    assert len(bundles["data"]) <= 820e3


def test_only_what_the_page_needs_of_fooled_is_shipped(exported_folder):
    bundles = first_download(exported_folder)
    names = [*unpack(bundles["lesson"]), *unpack(bundles["data"])]
    assert "fooled/core/linear.py" in names
    unwanted = r"fooled/(batch|cli)|.*/(test-digits|train-digits|convolutional|surrogate)\."
    assert not [name for name in names if re.match(unwanted, name)]


def test_the_licences_of_what_is_shipped_come_along(exported_folder):
    [licences] = exported_folder.glob("lab-files/licences.*")
    headings = re.findall(r"===== (\w+)-", licences.read_text("utf-8"))
    assert {"bokeh", "holoviews", "numpy", "panel", "param"} <= set(headings)


def test_a_node_too_old_for_pyodide_counts_as_none(tmp_path, monkeypatch):
    node = tmp_path / "node"
    monkeypatch.setenv("PATH", str(tmp_path))
    for version, found in [("v12.22.9", None), ("v22.1.0", str(node))]:
        node.write_text(f"#!/bin/sh\necho {version}\n")
        node.chmod(0o755)
        assert find_node() == found
