"""The look that all figures share: no toolbars, and quiet axes or none.

Options are set once, on empty elements. A figure is a clone of one with new data, which costs a
fraction of setting them again at every move.
"""

import copy
from collections.abc import Sequence
from functools import cache
from typing import Any

import holoviews as hv
import holoviews.plotting.bokeh

from fooled.dashboard.figures.palette import FAINT, FONT, GREY

_BARE = {"default_tools": [], "show_legend": False, "backend": "bokeh"}
# HoloViews would ask for WebGL, which draws dashes badly and is slow without a graphics card.
_PLOT = {"plot.output_backend": "canvas", "plot.frame_align": False}
NO_AXES = _BARE | {
    "active_tools": [],
    "responsive": True,
    "shared_axes": False,
    "show_frame": False,
    "toolbar": None,
    "border": 0,
    "xaxis": None,
    "yaxis": None,
    "backend_opts": _PLOT,
}
_AXIS = {
    "axis_label": "",
    "axis_line_color": None,
    "major_tick_line_color": None,
    "minor_tick_line_color": None,
    "major_label_text_color": GREY,
    "major_label_text_font": FONT,
    "major_label_text_font_size": "12px",
    "major_label_standoff": 2,
}


@cache
def styled[E: hv.Element](kind: type[E], **style: Any) -> E:
    """An empty layer of an overlay, to clone."""
    empty = kind([]) if issubclass(kind, hv.Image) else kind([], datatype=["dictionary"])
    return empty.opts(**_BARE, **style, apply_ranges=False)


def with_data[E: hv.Element](element: E, data: Any) -> E:
    """What `clone` gives for data of the same form, in a fraction of its time."""
    new = copy.copy(element)
    new.data, new.id = data, element.id  # The id leads to its options.
    return new


def frame(**options: Any) -> hv.Overlay:
    """An empty overlay, to clone."""
    return hv.Overlay([]).opts(**NO_AXES | options)


def axes(x: Sequence[Any] | int, y: Sequence[Any] | int, **backend_opts: Any) -> dict[str, Any]:
    """A frame's options for axes. Give each its ticks, or about how many it should have."""
    looks = {f"{axis}.{name}": v for axis in ("xaxis", "yaxis") for name, v in _AXIS.items()}
    return {
        "xaxis": "bottom",
        "yaxis": "left",
        "xticks": x,
        "yticks": y,
        "border": 6,
        "show_grid": True,
        "gridstyle": {"xgrid_line_color": None, "ygrid_line_color": FAINT},
        "backend_opts": _PLOT | looks | backend_opts,
    }
