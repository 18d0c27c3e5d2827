"""A view rendered to a Bokeh document, with no browser."""

import html
import re

import panel as pn
from bokeh.document import Document
from bokeh.models import Plot
from panel.models import HTML

from fooled.dashboard.components.progress_bar import ProgressBar


def in_order(model):
    yield model
    for child in getattr(model, "children", []):
        if not isinstance(child, str):
            yield from in_order(child)


class Drawn:
    def __init__(self, view):
        self.layout, self.document = pn.Column(view), Document()
        self.root = self.layout.get_root(self.document)
        self.document.add_root(self.root)

    def finish(self, seconds=60):
        """Do the slow work, as a browser would ask for it."""
        for bar in self.layout.select(ProgressBar):
            for work in bar._works():
                work.advance(seconds)
            bar._lab.computed += 1
        return self

    @property
    def text(self):
        models = (model for model in in_order(self.root) if isinstance(model, HTML))
        markup = " ".join(html.unescape(model.text) for model in models)
        return " ".join(html.unescape(re.sub(r"<[^>]*>", " ", markup)).replace("−", "-").split())

    def numbers_after(self, words, count=1):
        rest = self.text.split(words, 1)[1]
        return [float(number) for number in re.findall(r"[-+]?\d+\.?\d*", rest)[:count]]

    @property
    def plots(self):
        return [model for model in in_order(self.root) if isinstance(model, Plot)]
