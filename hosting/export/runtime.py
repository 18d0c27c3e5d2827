"""The files that let Python run in a browser: fetched once, checked by hash, and cached."""

import hashlib
import io
import os
import shutil
import subprocess
import sys
import tarfile
import tempfile
import zipfile
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import platformdirs
import requests

from fooled.hosting.export.bundles import Files, members
from fooled.readers.files import write_atomically

PYODIDE_VERSION, NUMPY_VERSION, PLATFORM = "314.0.7", "2.6.0", "pyemscripten_2026_0_wasm32"
TARBALL = f"pyodide-{PYODIDE_VERSION}.tgz"
# For machines without npm: it serves the files of the same package, one by one.
CDN = f"https://cdn.jsdelivr.net/npm/pyodide@{PYODIDE_VERSION}"
PATIENCE_SECONDS = 30

STANDARD_LIBRARY = "python_stdlib.zip"
WHEEL = f"numpy-{NUMPY_VERSION}-cp314-cp314-{PLATFORM}.whl"
SHA256 = {
    "pyodide.mjs": "6f1d60f7bf529beb300f0f47983c921d3982363640ba20af0e38efdddbc66109",
    "pyodide.asm.mjs": "f7cdc8ece80678ceb712f8e65ebe6d3a83203a180c399865f49612a051693635",
    "pyodide.asm.wasm": "cc36e3cab04fdfc9a63ff13eb52eae2b911bf46c025cc7b281f394bd3de1d5e6",
    "pyodide-lock.json": "5dc2fc119108bc148c7457dc86e7675b5c87e1cafd420b9c34c1eaef7b36c010",
    STANDARD_LIBRARY: "fa1957e5777068fc4f7437f96d860ae2fbe9c19732ba06c84e004ec16dd7dd7a",
    WHEEL: "25d2d483a1f15de63ea4a840f2ba0995bcf6e752a51394d67d3460632022a7fc",
}


@dataclass(frozen=True)
class Runtime:
    interpreter: Files
    standard_library: Files
    numpy: Files


def load_runtime(local_copy: Path | None = None, note: Callable[[str], None] = print) -> Runtime:
    files = obtain(local_copy, note)
    archives = files.pop(STANDARD_LIBRARY), files.pop(WHEEL)
    return Runtime(files, *(members(zipfile.ZipFile(io.BytesIO(each))) for each in archives))


def runtime_folder() -> Path:
    chosen = os.environ.get("FOOLED_RUNTIME_CACHE")
    return Path(chosen).expanduser() if chosen else platformdirs.user_cache_path("fooled", False)


def obtain(local_copy: Path | None = None, note: Callable[[str], None] = print) -> Files:
    """Every file's checked content. With a local copy named, the network is never asked."""
    files = _intact_files(local_copy or runtime_folder())
    if missing := [name for name in SHA256 if name not in files]:
        if local_copy:
            raise ValueError(
                f"In {local_copy}, {missing[0]} is missing, damaged or of another version. "
                f"--runtime names a folder with {TARBALL} (or its files) and {WHEEL}."
            )
        note("Downloading Pyodide and NumPy for the browser")
        files |= _download(missing)
        try:
            for name in missing:
                write_atomically(runtime_folder() / name, files[name])
        except OSError as error:
            note(f"Could not keep the runtime for next time: {error}")
    return {name: files[name] for name in SHA256}


def _intact_files(folder: Path) -> Files:
    """Those that lie in the folder or in its npm tarball, and have the right hash."""
    found = [(name, (folder / name).read_bytes()) for name in SHA256 if (folder / name).is_file()]
    with suppress(OSError, EOFError, tarfile.TarError), tarfile.open(folder / TARBALL) as tarball:
        for member in tarball:
            if content := tarball.extractfile(member):
                found.append((Path(member.name).name, content.read()))
    return {n: data for n, data in found if hashlib.sha256(data).hexdigest() == SHA256.get(n)}


def _download(names: list[str]) -> Files:
    """Through pip and npm, which know this machine's mirrors, proxies and logins."""
    with tempfile.TemporaryDirectory() as temporary:
        folder, from_pyodide = Path(temporary), [name for name in names if name != WHEEL]
        if from_pyodide and (npm := shutil.which("npm")):
            _run("npm", [npm, "pack", f"pyodide@{PYODIDE_VERSION}"], folder)
        else:
            for name in from_pyodide:
                (folder / name).write_bytes(_from_cdn(name))
        if WHEEL in names:
            pip = [sys.executable, "-m", "pip", "download", "--no-deps", "--only-binary=:all:"]
            wanted = ["--python-version=3.14", f"--platform={PLATFORM}", f"numpy=={NUMPY_VERSION}"]
            _run("pip", pip + wanted, folder)
        files = _intact_files(folder)
    if wrong := [name for name in names if name not in files]:
        raise _failure(f"the checksum of {wrong[0]} is wrong")
    return files


def _run(program: str, command: list[str], folder: Path) -> None:
    run = subprocess.run(command, cwd=folder, capture_output=True, text=True, errors="replace")
    if run.returncode:
        raise _failure(f"{program} said:\n{run.stderr.strip()[-600:]}\n")


def _from_cdn(name: str) -> bytes:
    try:
        response = requests.get(f"{CDN}/{name}", timeout=PATIENCE_SECONDS)
        response.raise_for_status()
    except requests.RequestException as error:
        raise _failure(f"npm is not installed, and {CDN} failed ({error})") from error
    return response.content


def _failure(cause: str) -> ValueError:
    return ValueError(
        f"Could not download the runtime: {cause}. "
        "Without the internet, name a folder that holds a copy: --runtime FOLDER"
    )
