"""Stands in for the CDNs that the site of `panel convert` loads from, with this installation.

Pyodide and NumPy are the export's. Other compiled packages exist for the browser only on Pyodide's
CDN, so they are installed empty here, and the page fails if it imports one.
"""

import hashlib
import json
import mimetypes
import re
from importlib import metadata
from urllib.parse import unquote, urlsplit

from bokeh.util.paths import static_path
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name
from panel.io.resources import DIST_DIR

from fooled.hosting.export.bundles import plain_zip
from fooled.hosting.export.packages import FOREIGN, prune
from fooled.hosting.export.runtime import NUMPY_VERSION, WHEEL, obtain

RUN_WITHOUT_THEIR_BINARIES = {"markupsafe", "pyyaml"}
WHEEL_FILE = "Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n"


def needs(name):
    every = map(Requirement, metadata.requires(name) or [])
    in_pyodide = {"extra": "", "sys_platform": "emscripten", "platform_system": "Emscripten"}
    return [
        canonicalize_name(n.name) for n in every if not n.marker or n.marker.evaluate(in_pyodide)
    ]


def is_compiled(name):
    return "-none-any" not in metadata.distribution(name).read_text("WHEEL")


def wheel(name, files):
    """Its file name and content, with the metadata of the installed package."""
    installed = metadata.distribution(name)
    stem = f"{name.replace('-', '_')}-{installed.version}"
    about = {"METADATA": installed.read_text("METADATA"), "WHEEL": WHEEL_FILE, "RECORD": ""}
    files = files | {f"{stem}.dist-info/{key}": text.encode() for key, text in about.items()}
    return f"{stem}-py3-none-any.whl", plain_zip(files)


def installed_wheel(name):
    is_empty = is_compiled(name) and name not in RUN_WITHOUT_THEIR_BINARIES
    paths = [] if is_empty else metadata.files(name)
    paths = [p for p in paths if not FOREIGN.search(str(p)) and ".dist-info/" not in str(p)]
    return wheel(name, prune({str(path): path.read_binary() for path in paths}))


def cdn_files():
    """By file name. Pyodide's list of packages names these wheels, so PyPI is never asked."""
    files = obtain()
    lock = json.loads(files["pyodide-lock.json"])
    theirs, lock["packages"] = lock["packages"], {}
    waiting = ["micropip", *needs("fooled")]
    while waiting:
        if (name := waiting.pop()) in lock["packages"]:
            continue
        file, content = (WHEEL, files[WHEEL]) if name == "numpy" else installed_wheel(name)
        files[file] = content
        lock["packages"][name] = theirs["numpy"] | {
            "name": name,
            "version": NUMPY_VERSION if name == "numpy" else metadata.version(name),
            "file_name": file,
            "sha256": hashlib.sha256(content).hexdigest(),
            "depends": needs(name),
            "imports": [],
        }
        waiting += needs(name)
    return files | {"pyodide-lock.json": json.dumps(lock).encode()}


def answer_from_here(context, files):
    """Gives a list of the outside addresses that there is no answer for."""
    unanswered = []

    def answer(route):
        path = unquote(urlsplit(route.request.url).path)
        name = path.rpartition("/")[2]
        of_panel = DIST_DIR / path.partition("/dist/")[2]
        of_bokeh = static_path() / "js" / re.sub(r"-[\d.]+(?=\.min)", "", name)
        on_disk = [file.read_bytes() for file in (of_panel, of_bokeh) if file.is_file()]
        if body := files.get(name) or next(iter(on_disk), None):
            kind = mimetypes.guess_type(name)[0] or "application/octet-stream"
            route.fulfill(
                body=body, content_type=kind, headers={"Access-Control-Allow-Origin": "*"}
            )
        else:
            unanswered.append(route.request.url)
            route.abort()

    context.route(lambda url: urlsplit(url).hostname not in ("127.0.0.1", None), answer)
    return unanswered
