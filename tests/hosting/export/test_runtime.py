"""Getting the runtime, from registries and a CDN on loopback that serve small stand-ins."""

import hashlib
import io
import json
import os
import shutil
import tarfile
import zipfile

import pytest
from support.site import hosted

from fooled.cli.main import main
from fooled.hosting.export import runtime
from fooled.hosting.export.runtime import NUMPY_VERSION, PYODIDE_VERSION, TARBALL, WHEEL, obtain


def wheel():
    file, about = io.BytesIO(), f"numpy-{NUMPY_VERSION}.dist-info"
    with zipfile.ZipFile(file, "w") as archive:
        metadata = f"Metadata-Version: 2.1\nName: numpy\nVersion: {NUMPY_VERSION}\n"
        archive.writestr(f"{about}/METADATA", metadata)
        archive.writestr(f"{about}/WHEEL", "Wheel-Version: 1.0\n")
    return file.getvalue()


FILES = {name: name.encode() for name in runtime.SHA256} | {WHEEL: wheel()}


@pytest.fixture(autouse=True)
def host(tmp_path, monkeypatch):
    folder = tmp_path / "host"
    (package := folder / "package").mkdir(parents=True)
    (index := folder / "simple" / "numpy").mkdir(parents=True)
    for name, content in FILES.items():
        ((index if name == WHEEL else package) / name).write_bytes(content)
    about = {"name": "pyodide", "version": PYODIDE_VERSION}
    (package / "package.json").write_text(json.dumps(about))
    with tarfile.open(folder / TARBALL, "w:gz") as tarball:
        tarball.add(package, "package")
    with hosted(folder) as server:
        release = about | {"dist": {"tarball": server.url + TARBALL}}
        listing = {"name": "pyodide", "versions": {PYODIDE_VERSION: release}}
        (folder / "pyodide").write_text(json.dumps(listing))
        for name in [name for name in os.environ if name.lower().startswith(("pip_", "npm_"))]:
            monkeypatch.delenv(name)
        for name, value in {
            "npm_config_registry": server.url,
            "npm_config_cache": tmp_path / "npm",
            "npm_config_update_notifier": "false",
            "PIP_CONFIG_FILE": os.devnull,
            "PIP_DISABLE_PIP_VERSION_CHECK": 1,
            "PIP_INDEX_URL": f"{server.url}simple/",
            "PIP_NO_CACHE_DIR": 1,
            "FOOLED_RUNTIME_CACHE": tmp_path / "cache",
            "no_proxy": "127.0.0.1",
        }.items():
            monkeypatch.setenv(name, str(value))
        hashes = {name: hashlib.sha256(content).hexdigest() for name, content in FILES.items()}
        monkeypatch.setattr(runtime, "SHA256", hashes)
        monkeypatch.setattr(runtime, "CDN", f"{server.url}package")
        server.folder = folder
        yield server


@pytest.fixture
def without_npm(monkeypatch):
    monkeypatch.setattr(shutil, "which", lambda _: None)


def test_it_is_fetched_once_and_a_damaged_cache_again(host, tmp_path):
    assert obtain() == FILES
    assert (TARBALL, 200) in host.requests
    host.requests.clear()
    assert obtain() == FILES
    assert host.requests == []
    (tmp_path / "cache/pyodide.mjs").write_bytes(b"cut")
    assert obtain() == FILES
    assert (tmp_path / "cache/pyodide.mjs").read_bytes() == FILES["pyodide.mjs"]


def test_it_needs_neither_npm_nor_a_cache_that_can_be_written(host, without_npm, tmp_path, capsys):
    (tmp_path / "cache").write_text("a file where the folder should be")
    assert obtain() == FILES
    assert (TARBALL, 200) not in host.requests
    assert "Could not keep" in capsys.readouterr().out


def test_a_wrong_file_is_refused_and_not_kept(host, without_npm, tmp_path):
    (host.folder / "package/pyodide.mjs").write_bytes(b"Blocked by your school")
    with pytest.raises(ValueError, match=r"checksum of pyodide.mjs is wrong.*--runtime"):
        obtain()
    assert not (tmp_path / "cache").exists()


@pytest.mark.parametrize(
    ("gone", "cause"), [("package/pyodide.mjs", "404"), (f"simple/numpy/{WHEEL}", "pip said")]
)
def test_a_missing_file_is_explained(host, without_npm, gone, cause, tmp_path, capsys):
    (host.folder / gone).unlink()
    assert main(["export", str(tmp_path / "site")]) == 1
    message = capsys.readouterr().err
    assert cause in message and "--runtime" in message
    assert not (tmp_path / "site").exists()


def test_a_local_copy_is_checked_and_needs_no_network(host, tmp_path):
    shutil.copy(host.folder / TARBALL, tmp_path)
    (tmp_path / WHEEL).write_bytes(b"another")
    with pytest.raises(ValueError, match=f"{WHEEL} is missing, damaged"):
        obtain(tmp_path)
    (tmp_path / WHEEL).write_bytes(FILES[WHEEL])
    assert obtain(tmp_path) == FILES
    assert host.requests == []
