"""The look that all figures share: no toolbars, and quiet axes or none.

Each style is registered once, as the defaults of a group, and a figure only names its group.
Calling `.opts` at every move is slow, and elements that share its result are not thread-safe.
"""

import copy
from collections.abc import Callable, Sequence
from functools import cache, partial
from itertools import count
from threading import RLock
from typing import Any

import holoviews as hv
from holoviews.plotting.bokeh import BokehRenderer

from fooled.dashboard.figures.palette import FAINT, FONT, GREY

_BARE = {"default_tools": [], "show_legend": False, "title": ""}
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


_NUMBERS = count()
# Sessions run in threads, and HoloViews keeps all defaults in one tree, which each drawing walks.
_DEFAULTS = RLock()


class Renderer(BokehRenderer):
    """Draws while no other session adds a style."""

    def get_plot(self, *arguments: Any, **options: Any) -> Any:
        with _DEFAULTS:
            return super().get_plot(*arguments, **options)


def group_with(kind: type, **options: Any) -> str:
    """The name of a new group, whose elements of this kind have these options."""
    with _DEFAULTS:
        group = f"Fooled{next(_NUMBERS)}"
        hv.opts.defaults(hv.Options(f"{kind.__name__}.{group}", **options), backend="bokeh")
    return group


@cache
def styled[E: hv.Element](kind: type[E], **style: Any) -> E:
    """An empty layer of an overlay, to clone."""
    form = {} if issubclass(kind, hv.Image) else {"datatype": ["dictionary"]}
    return kind([], group=group_with(kind, **_BARE, **style, apply_ranges=False), **form)


def with_data[E: hv.Element](element: E, data: Any) -> E:
    """Like `clone` for data of the same form, in a fraction of its time.

    Show it with `live`. A DynamicMap would take it for the element it came from, and not update.
    """
    new = copy.copy(element)
    new.data = data
    return new


def frame(**options: Any) -> Callable[..., hv.Overlay]:
    """Makes overlays with these options."""
    return partial(hv.Overlay, group=group_with(hv.Overlay, **NO_AXES | options))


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
