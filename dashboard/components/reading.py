"""Aids to reading: a folded section, and what lies over a figure."""

import param
from panel.custom import JSComponent

from fooled.dashboard.components.component import Component, script


class Fold(Component):
    """Requests its HTML when it is first opened, so that until then it costs nothing."""

    label = param.String()

    _esm = script("fold.js")


class FigureOverlay(JSComponent):
    """A figure's equivalent for those who cannot see it, and a button that saves it for slides."""

    description = param.String()

    _esm = script("figure.js")
