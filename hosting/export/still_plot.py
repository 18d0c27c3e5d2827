"""A Bokeh plot as SVG, for the few kinds of mark that the opening page has."""

import base64
import io
from collections.abc import Iterator
from typing import Any

import numpy as np
from bokeh.core.property.vectorization import Field, Value
from markupsafe import Markup
from PIL import Image

from fooled.hosting.export.templates import TEMPLATES


def plot_html(plot: Any) -> Markup:
    def across(x: float) -> float:
        return _percent(x, plot.x_range.start, plot.x_range.end)

    def down(y: float) -> float:
        return _percent(y, plot.y_range.end, plot.y_range.start)

    marks = [mark for renderer in plot.renderers for mark in _marks(renderer)]
    parts = {"across": across, "down": down, "ticks": _ticks, "png": _png}
    return Markup(TEMPLATES.get_template("plot.html").render(plot=plot, marks=marks, **parts))


def _percent(value: float, start: float, end: float) -> float:
    return round(float(100 * (value - start) / (end - start)), 2)


def _marks(renderer: Any) -> Iterator[dict[str, Any]]:
    """The glyph's properties, for each row of its data."""
    columns, settings = renderer.data_source.data, renderer.glyph.properties_with_values()
    for cells in zip(*columns.values(), strict=True):
        row = dict(zip(columns, cells, strict=True))
        mark = {"kind": type(renderer.glyph).__name__}
        for name, setting in settings.items():
            if isinstance(setting, Field):
                mark[name] = row[setting.field]
            elif isinstance(setting, Value):
                mark[name] = setting.value
        yield mark


def _ticks(axis: Any) -> dict[float, str]:
    places = getattr(axis.ticker, "ticks", []) if axis.visible else []
    usual = {place: f"{place:g}".replace("-", "−") for place in places}
    return {place: axis.major_label_overrides.get(place, usual[place]) for place in places}


def _png(pixels: Any) -> str:
    channels = np.ascontiguousarray(pixels[::-1]).view(np.uint8).reshape(*pixels.shape, 4)
    Image.fromarray(channels).save(file := io.BytesIO(), "png")
    return f"data:image/png;base64,{base64.b64encode(file.getvalue()).decode()}"
