"""The JavaScript that draws the page: Bokeh's and Panel's, as far as the chapters use it."""

from collections.abc import Iterable

from bokeh.document import Document
from panel.io.resources import Resources, bundle_resources
from panel.viewable import Viewable

from fooled.hosting.export.bundles import Files

# Panel leaves out the last two unless a chapter needs them. The plots use no WebGL.
COMPONENTS = ["bokeh", "bokeh-widgets", "bokeh-tables", "bokeh-mathjax"]


def scripts_for(pages: Iterable[Viewable]) -> Files:
    """By names that sort into the order in which they must run."""
    roots = [page.get_root(Document()) for page in pages]
    bundle = bundle_resources(roots, Resources(mode="inline", components=COMPONENTS))
    return {f"{number:02}.js": script.encode() for number, script in enumerate(bundle.js_raw)}
