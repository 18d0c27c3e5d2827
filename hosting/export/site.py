"""Put the site together: index.html, and the files that it loads."""

import json
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path
from textwrap import dedent

import jinja2
from markdown_it import MarkdownIt

from fooled.course import Course
from fooled.dashboard import Lab
from fooled.hosting.export import packages
from fooled.hosting.export.bundles import Files, pack, plain_zip
from fooled.hosting.export.bytecode import compile_imports
from fooled.hosting.export.folder import asset_path
from fooled.hosting.export.modules import LazyModules
from fooled.hosting.export.runtime import Runtime
from fooled.hosting.export.scripts import scripts_for

HERE = Path(__file__).parent
FIRST_DOWNLOAD = ("python", "libraries", "lesson", "data", "scripts")


@dataclass(frozen=True)
class Site:
    index: bytes
    assets: Files
    first_download: dict[str, int]  # Bytes of each bundle that the lab needs before it answers.


def build_site(course: Course, runtime: Runtime, node: str | None) -> Site:
    """Without `node` there is no bytecode, and every module comes with the first download."""
    installed = packages.libraries() | runtime.numpy
    libraries, code = packages.prune(installed), packages.lesson_code()
    first_data, lazy_data = packages.lesson_data()
    data = first_data | packages.course_files(course)
    labs = [Lab(course=course, chapter=key) for key in course.chapters]

    with ThreadPoolExecutor() as pool:
        everything, links = libraries | code | data | lazy_data, [lab.link for lab in labs]
        imports = pool.submit(compile_imports, node, runtime, everything, links) if node else None
        scripts = scripts_for(lab.__panel__() for lab in labs)
        lazy = LazyModules(imports.result() if imports else None)
        library = lazy.set_aside(runtime.standard_library, "python")
        groups = {
            "python": runtime.interpreter | {"python_stdlib.zip": plain_zip(library)},
            "libraries": lazy.set_aside(libraries),
            "lesson": lazy.set_aside(code),
            "data": data,
            "scripts": scripts,
        } | lazy.bundles
        groups["lesson"]["lazy_imports.json"] = json.dumps(lazy.where, sort_keys=True).encode()
        bundles = dict(zip(groups, pool.map(pack, groups.values()), strict=True))

    assets: Files = {}

    def add(name: str, content: bytes) -> str:
        assets[path := asset_path(name, content)] = content
        return path

    first_download = {name: len(bundles[name]) for name in FIRST_DOWNLOAD}
    index = _template().render(
        title=course.title,
        opening_words=MarkdownIt().render(dedent(labs[0].model_of(labs[0].chapter).lead)),
        megabytes=sum(first_download.values()) / 1e6,
        licences=add("licences.txt", packages.licences(installed)),
        settings={
            "first": FIRST_DOWNLOAD,
            "bundles": {
                name: {"path": add(f"{name}.bin", content), "bytes": len(content)}
                for name, content in bundles.items()
            },
            "lazyFiles": {
                path: add(f"{Path(path).name.split('.')[0]}.bin", content)
                for path, content in lazy_data.items()
            },
        },
    )
    return Site(index.encode(), assets, first_download)


def _template() -> jinja2.Template:
    return jinja2.Environment(
        loader=jinja2.FileSystemLoader(HERE / "browser"),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        keep_trailing_newline=True,
    ).get_template("index.html")
