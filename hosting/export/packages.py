"""The Python files that the page runs on, taken from this very installation."""

import re
from collections.abc import Iterator
from importlib import import_module, metadata
from pathlib import Path

from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

from fooled.artifacts.cache import MANIFEST, cache_folder, page_files, read_entry, read_manifest
from fooled.course import Course
from fooled.hosting.export.bundles import Files

LIBRARIES = ("holoviews", "latex2mathml", "panel", "pypng")
# Panel and HoloViews run without these. NumPy comes with the runtime, built for the browser.
LEFT_OUT = {"nh3", "numpy", "pandas", "panel-material-ui", "pillow", "requests", "tornado"}

# Files of no use to Python in a browser: this machine's binaries, and the scripts of other pages.
FOREIGN = re.compile(
    r"""^\.\./ | __pycache__/ | \.(so|pyd|dylib|dll)$ | ^bokeh/server/static/
    | \.dist-info/(RECORD|INSTALLER|REQUESTED|direct_url\.json)$
    | ^panel/dist/(?!css/|assets/|bundled/theme/|bundled/reactiveesm/)""",
    re.VERBOSE,
)
# What no running program reads. Whatever is not named here is kept.
UNREAD = re.compile(
    rf"""/(tests|examples|labextension/static)/ | \.(pyi|pxd|pyx|ts|less|map|a|c|h|cpp|f90)$
    | ^numpy/f2py/ | ^bokeh/_sri/(?!{metadata.version("bokeh")}\.json) | ^panel/package-lock\.json$
    | \.dist-info/(?!METADATA$|entry_points\.txt$)""",
    re.VERBOSE,
)


def libraries() -> Files:
    """Those that the page imports, and all that they depend on."""
    files: Files = {}
    for distribution in _distributions():
        if distribution.files is None:
            raise ValueError(f"{distribution.name} does not list its files. Reinstall it with pip.")
        paths = (path for path in distribution.files if not FOREIGN.search(path.as_posix()))
        files |= {path.as_posix(): path.read_binary() for path in paths}
    return files


def prune(files: Files) -> Files:
    return {name: content for name, content in files.items() if not UNREAD.search(name)}


def lesson_code() -> Files:
    glue = Path(__file__).with_name("pyodide")
    files = {name: (glue / name).read_bytes() for name in ("session.py", "lazy_imports.py")}
    for package in ("artifacts", "core", "course", "dashboard", "readers"):
        folder = Path(import_module(f"fooled.{package}").__path__[0])
        for path in folder.rglob("*"):
            parts = path.relative_to(folder).parts
            is_cache = package == "artifacts" and parts[0] == "data"
            is_litter = any(part == "__pycache__" or part.startswith(".") for part in parts)
            if path.is_file() and not is_cache and not is_litter:
                files["/".join(["fooled", package, *parts])] = path.read_bytes()
    return files


def lesson_data() -> tuple[Files, Files]:
    """The files of the cache that every visit reads, and the others."""
    folder, place = cache_folder(), "fooled/artifacts/data"
    first = {f"{place}/{path.name}": path.read_bytes() for path in page_files()}
    entries = read_manifest(folder / MANIFEST).values()
    every = {f"{place}/{entry.file}": read_entry(folder, entry) for entry in entries}
    return first, {path: content for path, content in every.items() if path not in first}


def course_files(course: Course) -> Files:
    """Only those that the course names, since its folder may also hold a roster and marks."""
    if (folder := course.folder) is None:
        return {}
    # The folder keeps its name, which is the course's own when it has no title.
    names = (path.relative_to(folder.parent).as_posix() for path in course.files)
    return {f"fooled-course/{name}": (folder.parent / name).read_bytes() for name in names}


def licences(files: Files) -> bytes:
    """A site hands these packages on to its visitors, so it must carry their licences."""
    heading = (
        "This site includes Pyodide (Mozilla Public License 2.0, source at "
        "https://github.com/pyodide/pyodide), with CPython (Python Software Foundation License, "
        "https://docs.python.org/3/license.html), es-module-shims (MIT License), "
        "and the packages whose licences follow.\n"
    )
    texts = [
        f"\n===== {name} =====\n\n".encode() + files[name]
        for name in sorted(files)
        if re.search(r"\.dist-info/(licenses/|LICEN[CS]E|COPYING)", name)
    ]
    return b"".join([heading.encode(), *texts])


def _distributions() -> Iterator[metadata.Distribution]:
    waiting, seen = list(LIBRARIES), set(LEFT_OUT)
    while waiting:
        name = canonicalize_name(waiting.pop())
        if name not in seen:
            seen.add(name)
            yield (distribution := metadata.distribution(name))
            needs = map(Requirement, distribution.requires or [])
            waiting += [n.name for n in needs if not n.marker or n.marker.evaluate({"extra": ""})]
