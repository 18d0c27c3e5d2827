"""The opening page as plain HTML, to show before any script has arrived.

It is drawn from the document that `panel convert` made of the real page: the same markup, styles
and plotted data.
"""

import json
import re
from typing import Any

from bokeh.models import Plot
from markupsafe import Markup

from fooled.hosting.export.still_plot import plot_html


def still_html(model: Any) -> Markup:
    """A sheet of the dashboard, with all that is in its slots."""
    if isinstance(model, Plot):
        return plot_html(model)
    markup = model.data.markup
    for name, value in json.loads(model.data.state)["values"].items():
        radio = Markup('<input type="radio" name="{}" value="{}"').format(name, value)
        markup = markup.replace(radio, f"{radio} checked")
    markup = re.sub(
        r'data-slot="(\d+)"[^>]*>',
        lambda slot: f"{slot[0]}{still_html(model.data.slots[int(slot[1])])}",
        markup,
    )
    style = "".join(sheet for sheet in model.stylesheets if isinstance(sheet, str))
    return Markup(
        '<div><template shadowrootmode="open">'
        f'<style>{style}</style><div class="page">{markup}</div>'
        "</template></div>"
    )
