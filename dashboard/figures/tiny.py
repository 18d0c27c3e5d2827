"""The tiny network: a map of its inputs, its neurons, and the bounds on its lead."""

from collections.abc import Sequence
from functools import cache
from itertools import product
from typing import SupportsFloat

import numpy as np

from fooled.core.layers import ReLU
from fooled.core.network import Floats
from fooled.core.tiny import HIDDEN, LEAD_BIAS, LEAD_WEIGHTS, NAMES, Case, Square, crossings
from fooled.dashboard.figures.palette import GREY, INK, PALE

BY_INTERVALS, BY_LINES, PROVED, WRONG = "#f3dca8", "#7db4dc", "#2b3a5566", "#f5c3c9"
MAP = 300
# The bars run from minus this to plus this.
REACH = 2.5
# The drawing of the network: its size, and each ReLU's card. 5-chapters.css lays buttons on these.
WIDTH, HEIGHT, CARD_LEFT, CARD_WIDTH, CARD_HEIGHT, CARD_PITCH = 400, 360, 106, 188, 84, 92

_HATCH = f"""<pattern id="open" width="6" height="6" patternUnits="userSpaceOnUse"
patternTransform="rotate(45)"><path d="M1 0V6" stroke="{GREY}" stroke-opacity=".5"/></pattern>"""


def number(value: SupportsFloat) -> str:
    return f"{round(float(value), 2) + 0.0:.2f}".replace("-", "−")


def span(lower: SupportsFloat, upper: SupportsFloat) -> str:
    return f"{number(lower)} to {number(upper)}"


def formula(bias: float, weights: Floats, names: Sequence[str]) -> str:
    """Such as 1.7 − 2x + y."""
    text = f"{round(bias, 2) + 0.0:g}"
    for weight, name in zip(np.round(weights, 2), names, strict=True):
        size = "" if abs(weight) == 1 else f"{abs(weight):g}"
        text += f" {'-' if weight < 0 else '+'} {size}{name}" if weight else ""
    return text.replace("-", "−")


def _svg(width: int, height: int, *parts: str) -> str:
    view = f'viewBox="0 0 {width} {height}" font-size="12" fill="{INK}" aria-hidden="true"'
    return f'<svg class="drawing" {view}>{"".join(parts)}</svg>'


def _shape(points: Floats | Sequence[Sequence[float]], fill: str = "none", **line: object) -> str:
    style = " ".join(f'{name.replace("_", "-")}="{value}"' for name, value in line.items())
    places = " ".join(f"{x:.1f},{y:.1f}" for x, y in points)
    return f'<polyline points="{places}" fill="{fill}" {style}/>'


def _text(x: float, y: float, text: str, anchor: str = "middle", css: str = "") -> str:
    return f'<text x="{x:.1f}" y="{y:.1f}" text-anchor="{anchor}" class="{css}">{text}</text>'


# The map


def _on_map(points: Floats) -> Floats:
    return MAP * (points * (1, -1) + (0, 1))


def _region(walls: Floats, fill: str, **line: object) -> str:
    if not len(corners := crossings(walls, walls)):
        return ""
    around = corners[np.arctan2(*(corners - corners.mean(axis=0)).T).argsort()]
    return _shape(_on_map(np.vstack([around, around[:1]])), fill, **line)


@cache
def _ground() -> str:
    """Where the answer is wrong, and the crease along which each ReLU turns on."""
    everywhere, parts = Square(0.5, 0.5, 0.5), []
    for ons in product((False, True), repeat=len(NAMES)):
        lead = (LEAD_WEIGHTS * ons) @ HIDDEN + (0, 0, LEAD_BIAS)
        walls = np.vstack([everywhere.walls(dict(enumerate(ons))), -lead])
        parts.append(_region(walls, WRONG, stroke=WRONG))
    sides = everywhere.walls({})
    for name, crease in zip(NAMES, HIDDEN, strict=True):
        on_it = np.vstack([sides, crease, -crease])
        start, end = _on_map(np.unique(crossings(on_it, on_it).round(6), axis=0))
        x, y = end + 16 * (start - end) / np.hypot(*(start - end))
        parts.append(_shape([start, end], stroke=GREY, stroke_dasharray="3 3"))
        parts.append(f'<circle cx="{x:.1f}" cy="{y:.1f}" r="9" fill="#fff"/>')
        parts.append(_text(x, y + 4, name, css="name"))
    return _region(sides, "#eceff4") + "".join(parts)


def input_map(square: Square, cases: Sequence[Case]) -> str:
    """The box, cut into its cases: shaded where one is closed, and hatched where it is open."""
    unproved = "none" if square.is_fooled else "url(#open)"
    fills = (PROVED if case.lowest > 0 else unproved for case in cases)
    regions = (
        _region(square.walls(case.forced), fill, stroke=INK, stroke_width=1.5)
        for case, fill in zip(cases, fills, strict=True)
    )
    x, y = _on_map(square.centre)
    return _svg(MAP, MAP, _HATCH, _ground(), *regions, f'<circle cx="{x:.1f}" cy="{y:.1f}" r="3"/>')


# The network


def network_drawing(square: Square, split: Sequence[int]) -> str:
    inputs, lead, parts = ((42, 125), (42, 235)), (WIDTH - 44, HEIGHT / 2), []
    for neuron, weight in enumerate(LEAD_WEIGHTS):
        middle, right = CARD_PITCH * neuron + CARD_HEIGHT / 2, CARD_LEFT + CARD_WIDTH
        edges = [(inputs[n], (CARD_LEFT, middle)) for n in (0, 1) if HIDDEN[neuron, n]]
        parts += [_shape(edge, stroke=PALE) for edge in [*edges, ((right, middle), lead)]]
        parts.append(_card(square, neuron, neuron in split))
        above = middle + (-6 if middle < lead[1] else 14)
        parts.append(_text(right + 5, above, f"× {weight:g}".replace("-", "−"), "start", "quiet"))
    for place, name, lower, upper in zip(inputs, "xy", square.lower, square.upper, strict=True):
        parts.append(_node(*place, name, span(lower, upper)))
    parts.append(_node(*lead, "lead", span(float(square.lead.lower), float(square.lead.upper))))
    return _svg(WIDTH, HEIGHT, *parts)


def _node(x: float, y: float, name: str, values: str) -> str:
    box = f'x="{x - 42}" y="{y - 21}" width="84" height="42" rx="8" fill="#fff" stroke="{PALE}"'
    return f"<rect {box}/>{_text(x, y - 4, name, css='name')}{_text(x, y + 12, values)}"


def _card(square: Square, neuron: int, is_split: bool) -> str:
    lower, upper = square.neurons.lower[neuron], square.neurons.upper[neuron]
    entering = formula(HIDDEN[neuron, 2], HIDDEN[neuron, :2], "xy")
    box = f'width="{CARD_WIDTH}" height="{CARD_HEIGHT - 2}" y="1" rx="8" fill="#fff"'
    parts = (
        f'<rect {box} stroke="{INK if is_split else PALE}"/>',
        _text(9, 18, f'<tspan class="name">{NAMES[neuron]}</tspan> = ReLU({entering})', "start"),
        _relu(lower, upper, is_split),
        _text(CARD_WIDTH - 8, 38, span(lower, upper), "end", "quiet"),
        _text(CARD_WIDTH - 8, 54, f"→ {span(*ReLU().bounds(lower, upper))}", "end"),
    )
    return f'<g transform="translate({CARD_LEFT} {CARD_PITCH * neuron})">{"".join(parts)}</g>'


def _relu(lower: float, upper: float, is_split: bool) -> str:
    """The ReLU over its interval, and what intervals and lines each take for it."""
    reach = max(-lower, upper, 0.4)

    def drawn(*points: tuple[float, float]) -> Floats:
        return np.array(points) / reach * (40, -44) + (50, 73)

    bottom, top, bend = max(lower, 0), max(upper, 0), min(max(lower, 0), upper)
    graph = drawn((lower, bottom), (bend, bottom), (upper, top))
    box = drawn((lower, bottom), (upper, bottom), (upper, top), (lower, top))
    return (
        _shape(box, BY_INTERVALS)
        + _shape(drawn((-reach, 0), (0, 0), (reach, reach)), stroke=PALE)
        + _shape(graph, "none" if is_split else BY_LINES, stroke=INK, stroke_width=2)
    )


# The lead


def lead_bars(square: Square, cases: Sequence[Case]) -> str:
    """A bar for each bound, with the true range inside it."""
    lead = float(square.lead.lower), float(square.lead.upper)
    bars = [_bar("Intervals", *lead, square.true_leads({}), BY_INTERVALS)]
    for forced, _, lowest, highest in [square.whole, *(case for case in cases if case.forced)]:
        name = ", ".join(f"{NAMES[n]}&nbsp;{'on' if on else 'off'}" for n, on in forced.items())
        bars.append(_bar(name or "Lines", lowest, highest, square.true_leads(forced), BY_LINES))
    top = "<div><span></span><small>0</small><small>at least</small></div>"
    return f'<div class="leads">{top}{"".join(bars)}</div>'


def _bar(name: str, lowest: float, highest: float, truth: Floats, colour: str) -> str:
    def stretch(lower: SupportsFloat, upper: SupportsFloat) -> str:
        left, right = np.clip(0.5 + np.array([lower, upper]) * (1, -1) / (2 * REACH), 0, 1)
        return f"left: {left:.1%}; right: {right:.1%}"

    bar = "<small>no input is here</small>"
    if len(truth):
        bar = f'<i style="{stretch(lowest, highest)}; background: {colour}"></i>'
        bar += f'<i style="{stretch(truth.min(), truth.max())}"></i>'
    verdict = "<b>proved</b>" if lowest > 0 else "<em>no proof</em>"
    return (
        f'<div><span>{name}</span><span class="range-bar">{bar}</span>'
        f"<span>{number(lowest)}</span> {verdict}</div>"
    )
