"""What `panel convert` makes of the page: its opening document, and the scripts that draw it."""

import html
import json
import re
from dataclasses import dataclass
from pathlib import Path

import bokeh
from bokeh.document import Document
from bokeh.util.paths import static_path
from panel.io.convert import script_to_html
from panel.io.resources import CDN_DIST, DIST_DIR, set_resource_mode

from fooled.hosting.export.bundles import Files

# Panel asks for these whether they are used or not. The lab draws on plain canvases.
UNUSED = ("bokeh-gl", "bokeh-mathjax", "bokeh-tables")


@dataclass(frozen=True)
class Converted:
    document: Document
    scripts: Files  # In the order in which they must run.


def convert(main: Path) -> Converted:
    with set_resource_mode("cdn"):
        page, _ = script_to_html(main, runtime="pyodide-worker", prerender=True)
    [documents] = re.findall(r'(?s)<script type="application/json"[^>]*>(.*?)</script>', page)
    [document] = json.loads(html.unescape(documents)).values()
    paths = map(_installed_copy, re.findall(r'<script [^>]*src="([^"]+)"', page))
    scripts = {path.name: path.read_bytes() for path in paths if not path.name.startswith(UNUSED)}
    return Converted(Document.from_json(document), scripts)


def _installed_copy(address: str) -> Path:
    if address.startswith(CDN_DIST):
        return DIST_DIR / address.removeprefix(CDN_DIST).partition("?")[0]
    name = address.rpartition("/")[2].replace(f"-{bokeh.__version__}", "")
    return static_path() / "js" / name
