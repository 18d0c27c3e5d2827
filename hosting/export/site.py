"""Put the site together: index.html, and the bundles that it loads."""

import json
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

from fooled.dashboard.chapters import CHAPTERS
from fooled.hosting.export import packages
from fooled.hosting.export.bundles import Files, pack, plain_zip
from fooled.hosting.export.converted import Converted, convert
from fooled.hosting.export.folder import asset_path
from fooled.hosting.export.modules import module_name, sort_modules, with_bytecode
from fooled.hosting.export.rehearsal import Bytecode, rehearse
from fooled.hosting.export.runtime import Runtime
from fooled.hosting.export.still import still_html
from fooled.hosting.export.templates import TEMPLATES

HERE = Path(__file__).parent
LINKS = [f"?chapter={name}" for name in CHAPTERS]


@dataclass(frozen=True)
class Site:
    index: bytes
    assets: Files
    first_download: dict[str, int]  # Bytes of each bundle that the lab needs before it answers.


def build_site(runtime: Runtime, node: str | None, prune: bool = True) -> Site:
    """Without `node` there is no bytecode, and every module comes with the first download."""
    installed = packages.libraries() | runtime.numpy
    libraries = packages.prune(installed) if prune else installed
    glue = {name: (HERE / "pyodide" / name).read_bytes() for name in ("session.py", "spares.py")}
    code, data = packages.lesson_code() | glue, packages.lesson_data()

    with ThreadPoolExecutor() as pool:
        everything = libraries | code | data
        rehearsal = pool.submit(rehearse, node, runtime, everything, LINKS) if node else None
        converted = convert(packages.package_folder("dashboard") / "main.py")
        bytecode = rehearsal.result() if rehearsal else None
        first, spare = _sort(runtime, libraries, code, bytecode)
        first |= {"data": data, "scripts": converted.scripts}
        groups = first | spare
        bundles = dict(zip(groups, pool.map(pack, groups.values()), strict=True))

    paths = {name: asset_path(f"{name}.bin", content) for name, content in bundles.items()}
    licences = packages.licences(installed)
    licences_path = asset_path("licences.txt", licences)
    settings = {
        "bundles": {name: {"path": paths[name], "bytes": len(bundles[name])} for name in first},
        "spares": {name: paths[name] for name in spare},
        "scripts": list(converted.scripts),
    }
    assets = {paths[name]: content for name, content in bundles.items()}
    return Site(
        _index(converted, settings, licences_path),
        assets | {licences_path: licences},
        {name: len(bundles[name]) for name in first},
    )


def _sort(
    runtime: Runtime, libraries: Files, code: Files, bytecode: Bytecode | None
) -> tuple[dict[str, Files], dict[str, Files]]:
    """The files of the first download and the spare ones, each by the name of its bundle."""
    standard_library, spare = runtime.standard_library, {}
    if bytecode:
        standard = sort_modules(standard_library, bytecode.standard_library, "python")
        others = sort_modules(libraries, bytecode.packages)
        standard_library, libraries = standard.first, others.first
        code = with_bytecode(code, bytecode.packages)
        spare = {f"spare-{name}": files for name, files in (standard.spare | others.spare).items()}
    where = {module_name(path): [name, path] for name, files in spare.items() for path in files}
    first = {
        "python": runtime.interpreter | {"python_stdlib.zip": plain_zip(standard_library)},
        "libraries": libraries,
        "lesson": code | {"spares.json": json.dumps(where, sort_keys=True).encode()},
    }
    return first, spare


def _index(converted: Converted, settings: dict[str, object], licences: str) -> bytes:
    document = converted.document
    page = TEMPLATES.get_template("index.html").render(
        title=document.title,
        still=still_html(document.roots[0]),
        settings=settings,
        licences=licences,
    )
    return page.encode()
