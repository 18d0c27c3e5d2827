"""Controls that follow the hand: the slider, the drawing pad, the brush and the table of pairs."""

import param

from fooled.dashboard.components.component import Component, script


class Slider(Component):
    """Requests `value` and `settled`. With `options`, `start` and `end` count those."""

    label = param.String()
    value = param.Number()
    start = param.Number()
    end = param.Number()
    step = param.Number(1)
    options = param.List()
    decimals = param.Integer()
    unit = param.String()
    playable = param.Boolean()

    _esm = script("slider.js")


class Pad(Component):
    """Requests `strokes`, whenever the pen is lifted."""

    strokes = param.List()
    picture = param.String(doc="The address of a picture to show where there are no strokes.")

    _esm = script("pointer.js", "pad.js")


class Brush(Component):
    """Lies over a picture of `side` pixels each way. Requests `places` and `settled`."""

    side = param.Integer()

    _esm = script("pointer.js", "brush.js")


class PairTable(Component):
    """A grid of counts by true digit and target, which requests `label` and `target`."""

    counts = param.List(doc="By row and column. None where there is no count.")
    chosen = param.List()

    _esm = script("pairs.js")


class DragSurface(Component):
    """Lies over a picture. Requests `x` and `y`, as shares from its top left, and `settled`."""

    _esm = script("pointer.js", "drag.js")
