"""Boxes, text and tables. Wherever they take a text, it may be a function of parameters."""

from collections.abc import Iterable, Sequence
from html import escape
from typing import Any

import panel as pn
import param

from fooled.dashboard import words
from fooled.dashboard.figures.palette import DASHES, INK, colour_of
from fooled.dashboard.glossary import with_definitions


class Box(pn.Row):
    """A layout that the stylesheet arranges by its `css` classes, and that may have a role."""

    html_attributes = param.Dict({}, allow_refs=True)

    def __init__(self, *objects: Any, css: str = "", role: str = "", **params: Any) -> None:
        attributes = {"role": role} if role else {}
        if "visible" in params:  # The stylesheet's `display` would overrule Bokeh's.
            hidden = attributes | {"hidden": ""}
            visible = params.pop("visible")
            params["html_attributes"] = pn.bind(lambda on: attributes if on else hidden, visible)
        params.setdefault("html_attributes", attributes)
        super().__init__(*objects, css_classes=["box", *css.split()], **params)


def html(text: Any, css: str = "", **params: Any) -> pn.pane.HTML:
    return pn.pane.HTML(text, css_classes=css.split(), disable_math=True, **params)


def markdown(text: Any, css: str = "", **params: Any) -> pn.pane.Markdown:
    options = {"disable_math": True, "disable_anchors": True, "hard_line_break": False}
    text = with_definitions(text) if isinstance(text, str) else text
    return pn.pane.Markdown(text, css_classes=css.split(), **options, **params)


def message(text: Any, css: str = "aside", role: str = "status") -> pn.pane.HTML:
    """Plain text that is read out when it changes, and takes no room while it is empty."""

    def paragraph(text: str) -> str:
        return f'<p class="{css}" role="{role}">{escape(text)}</p>' if text else ""

    return html(pn.bind(paragraph, text))


def chart_title(text: str, key: str = "") -> str:
    return f'<h2 class="chart-title">{text} <span class="swatches">{key}</span></h2>'


def swatch(colour: str, meaning: str) -> str:
    return f'<i style="background: {colour}"></i>{meaning} '


def line(method: str, colour: str = INK, width: float = 2.5) -> str:
    """A sample of an attack's line."""
    style = f'stroke="{colour}" stroke-width="{width}" stroke-dasharray="{DASHES[method]}"'
    return f'<svg class="line" width="25" height="4"><path d="M0 2H25" {style}/></svg>'


def network_name(network: str) -> str:
    return f'<b style="color: {colour_of(network)}">{words.title(network)}</b>'


def row(heading: str, cells: Iterable[object], css: str = "") -> str:
    figures = "".join(f"<td>{cell}</td>" for cell in cells)
    return f'<tr class="{css}"><th scope="row">{heading}</th>{figures}</tr>'


def table(headings: Sequence[str], *rows: str) -> str:
    head = "".join(f'<th scope="col">{text}</th>' if text else "<td></td>" for text in headings)
    return f'<table class="figures"><thead><tr>{head}</tr></thead>{"".join(rows)}</table>'


def terms(pairs: Iterable[tuple[str, object]], css: str = "readouts") -> str:
    items = "".join(f"<div><dt>{term}</dt><dd>{value}</dd></div>" for term, value in pairs)
    return f'<dl class="{css}">{items}</dl>'
