"""The one place that carries a new figure to a plot that is already drawn.

A DynamicMap would do, but each of its updates makes Bokeh walk the whole document. So the adapter
writes data, limits and plain styles straight to the plot, and redraws when anything else changed.
"""

from functools import partial
from typing import Any
from weakref import WeakSet, proxy

import holoviews as hv
import numpy as np
import panel as pn
import param
from holoviews.core.data import disable_pipeline

from fooled.dashboard.figures.style import Renderer

LIMITS = {"xlim": "x_range", "ylim": "y_range"}
# Styles that a glyph takes under the same name.
PLAIN_STYLES = {"fill_color", "line_color", "line_dash", "line_width"}
WRITABLE = (hv.Area, hv.Bars, hv.Curve, hv.Image, hv.Labels, hv.Points, hv.Rectangles, hv.Scatter)
_RENDERER = Renderer.instance(mode="server")


class LivePlot(param.Parameterized):
    """`.pane` follows `figure`, which is usually a reference to a function of other parameters."""

    figure = param.Parameter(allow_refs=True)

    def __init__(self, figure: Any, **pane_options: Any) -> None:
        super().__init__(figure=figure)
        self.pane = pn.pane.HoloViews(
            backend="bokeh", renderer=_RENDERER, linked_axes=False, **pane_options
        )
        self._plots: WeakSet[Any] = WeakSet()
        self._redraw()
        self.param.watch(self._follow, "figure")

    @disable_pipeline()  # Recording each call on an element would be a third of the work.
    def _follow(self, event: param.parameterized.Event) -> None:
        if self._layout is None or _layout(self.figure) != self._layout:
            return self._redraw()
        with pn.io.unlocked():  # A widget's callback runs without the document's lock.
            for plot in self._plots:
                _write(plot, event.old, self.figure)

    def _redraw(self) -> None:
        figure, self._layout = self.figure, _layout(self.figure)
        self._plots.clear()
        if self._layout is not None:
            # HoloViews keeps hooks for as long as their element lives, so they must not hold it.
            hook = partial(LivePlot._on_draw, proxy(self))
            hooks = [*_options(figure, "plot").get("hooks", []), hook]
            figure = figure.opts(hooks=hooks, clone=True, backend="bokeh")
        self._drawn, self.pane.object = self.figure, figure

    def _on_draw(self, plot: Any, _element: Any) -> None:
        self._plots.add(plot)
        _write(plot, self._drawn, self.figure)


def _write(plot: Any, old: Any, new: Any) -> None:
    was, now = _options(old, "plot"), _options(new, "plot")
    for limit, axis in LIMITS.items():
        if now.get(limit) != was.get(limit):
            getattr(plot.state, axis).update(start=now[limit][0], end=now[limit][1])
    parts = plot.subplots.values() if isinstance(new, hv.Overlay) else [plot]
    for part, before, layer in zip(parts, _layers(old), _layers(new), strict=True):
        if layer is not before:
            style, old_style = _options(layer, "style"), _options(before, "style")
            columns = part.get_data(layer, {}, dict(style))[0]
            part.handles["source"].data = {name: _light(v) for name, v in columns.items()}
            changed = [name for name in PLAIN_STYLES if style.get(name) != old_style.get(name)]
            part.handles["glyph"].update(**{name: style[name] for name in changed})


def _light(column: Any) -> Any:
    """Bokeh sends each array as two more websocket messages, which costs more than a short list."""
    is_short = isinstance(column, np.ndarray) and column.dtype.kind == "f" and column.size <= 16
    return column.tolist() if is_short else column


def _layout(figure: Any) -> list[Any] | None:
    """All that `_write` cannot change. None for a figure that it cannot write at all."""
    frame = _options(figure, "plot")
    fixed = [None not in frame.get(limit, [None]) for limit in LIMITS]
    movable = {limit for limit, is_fixed in zip(LIMITS, fixed, strict=True) if is_fixed}
    layout: list[Any] = [_without(frame, movable)]
    for layer in _layers(figure):
        style = _options(layer, "style")
        if not isinstance(layer, WRITABLE) or any(_reads_data(v, layer) for v in style.values()):
            return None
        # Axes that have no limits follow the data, and bars are as wide as their spacing allows.
        free = [n for n in (0, 1) if not fixed[n]]
        free += (
            range(2, len(layer.dimensions())) if free and not isinstance(layer, hv.Image) else []
        )
        layout += [
            (type(layer), layer.label, [d.spec for d in layer.dimensions()]),
            layer.group if frame.get("title") != "" else None,
            (_without(_options(layer, "plot"), movable), _without(style, PLAIN_STYLES)),
            [layer.range(n) for n in free],
            layer.dimension_values(0).tolist() if isinstance(layer, hv.Bars) else None,
        ]
    return layout


def _layers(figure: Any) -> list[Any]:
    return figure.values() if isinstance(figure, hv.Overlay) else [figure]


def _options(figure: Any, group: str) -> dict[str, Any]:
    return hv.Store.lookup_options("bokeh", figure, group).kwargs


def _without(options: dict[str, Any], names: set[str]) -> dict[str, Any]:
    return {name: None if name in names else value for name, value in options.items()}


def _reads_data(style: Any, layer: hv.Element) -> bool:
    names = layer.dimensions(label="name")
    return isinstance(style, hv.dim | hv.Dimension) or (isinstance(style, str) and style in names)
