"""Figures on the page. Each has its size before it is drawn, so that nothing jumps."""

from collections.abc import Callable, Sequence
from typing import Any

import panel as pn

from fooled.dashboard.figures.adapter import LivePlot
from fooled.dashboard.figures.palette import DARKER, LIGHTER
from fooled.dashboard.figures.tiles import tiles_size
from fooled.dashboard.views.layout import Box, html, swatch

CHANGE_KEY = swatch(f"rgb{LIGHTER}", "lighter") + swatch(f"rgb{DARKER}", "darker")


def live(figure: Any, **pane_options: Any) -> pn.pane.HoloViews:
    """A pane that follows a function of parameters, which returns any HoloViews element.

    It is what `pn.panel(hv.DynamicMap(figure))` would be, but follows a slider far faster.
    """
    return LivePlot(figure, **pane_options).pane


def _applied(function: Callable[[Any], Any], value: Any) -> Any:
    """To a plain value, or to whatever a function of parameters gives."""
    return pn.bind(function, value) if callable(value) else function(value)


def picture(figure: Any, description: Any, css: str = "", **params: Any) -> Box:
    """The description is the figure's equivalent for those who cannot see it."""
    attributes = _applied(lambda text: {"role": "img", "aria-label": text}, description)
    pane = live(figure, sizing_mode="stretch_both")
    # The stylesheet sets the height. Naming one keeps Panel from stretching every box around it.
    return Box(pane, css=f"picture {css}", height=1, html_attributes=attributes, **params)


def captions(texts: Sequence[str]) -> str:
    spans = "".join(f"<span>{text}</span>" for text in texts)
    return f'<div class="captions" style="--across: {len(texts)}">{spans}</div>'


def tiled(figure: Any, description: Any, texts: Any, down: int = 1) -> Box:
    """Digits side by side, each column under its caption."""

    def shape(texts: Sequence[str]) -> dict[str, str]:
        return {"aspect-ratio": "{} / {}".format(*tiles_size(len(texts), down))}

    tiles = picture(figure, description, styles=_applied(shape, texts))
    return Box(html(_applied(captions, texts)), tiles, css="tiles")
