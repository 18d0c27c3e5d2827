"""Figures on the page. Each has its size before it is drawn, so that nothing jumps."""

from collections.abc import Callable, Sequence
from typing import Any

import panel as pn

from fooled.dashboard.components.reading import FigureOverlay
from fooled.dashboard.figures.adapter import LivePlot
from fooled.dashboard.figures.palette import DARKER, LIGHTER
from fooled.dashboard.figures.tiles import tiles_size
from fooled.dashboard.views.layout import Box, html, swatch

CHANGE_KEY = swatch(f"rgb{LIGHTER}", "lighter") + swatch(f"rgb{DARKER}", "darker")


def live(figure: Any, description: Any = "A figure", **pane_options: Any) -> Box:
    """Shows a function of parameters that returns any HoloViews element, and follows it.

    A DynamicMap would too, but follows a slider far more slowly. The description is for those who
    cannot see the figure.
    """
    overlay = FigureOverlay(description=description, css_classes=["figure-overlay-place"])
    return Box(LivePlot(figure, **pane_options).pane, overlay, css="live")


def _applied(function: Callable[[Any], Any], value: Any) -> Any:
    """To a plain value, or to whatever a function of parameters gives."""
    return pn.bind(function, value) if callable(value) else function(value)


def picture(figure: Any, description: Any, css: str = "", **params: Any) -> Box:
    """A live figure that the stylesheet sizes."""
    box = live(figure, description, sizing_mode="stretch_both", margin=0)
    # Naming a height keeps Panel from stretching every box around this one.
    box.param.update(css_classes=["box", "live", "picture", *css.split()], height=1, **params)
    return box


def drawn(markup: Any, description: Any = "A table of figures", css: str = "") -> Box:
    """A figure in HTML or SVG, which can be saved like any other."""
    overlay = FigureOverlay(description=description, css_classes=["figure-overlay-place"])
    return Box(html(markup), overlay, css=f"live {css}")


def captions(texts: Sequence[str]) -> str:
    spans = "".join(f"<span>{text}</span>" for text in texts)
    return f'<div class="captions" style="--across: {len(texts)}">{spans}</div>'


def change_key() -> pn.pane.HTML:
    return html(f'<p class="swatches">The changes, in the upper row: {CHANGE_KEY}</p>')


def tiled(figure: Any, description: Any, texts: Any, down: int = 1) -> Box:
    """Digits side by side, each column under its caption."""

    def shape(texts: Sequence[str]) -> dict[str, str]:
        return {"aspect-ratio": "{} / {}".format(*tiles_size(len(texts), down))}

    tiles = picture(figure, description, styles=_applied(shape, texts))
    return Box(html(_applied(captions, texts)), tiles, css="tiles")
