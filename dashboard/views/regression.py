"""Why it works: the attack on a logistic regression."""

from functools import lru_cache

import holoviews as hv
import param

from fooled.core import linear
from fooled.core.challenges.material import percent
from fooled.core.network import Floats
from fooled.dashboard import words
from fooled.dashboard.figures.charts import margin_chart
from fooled.dashboard.model.base import Model, cached
from fooled.dashboard.views.controls import slider
from fooled.dashboard.views.layout import Box, chart_title, html, markdown, row, table
from fooled.dashboard.views.pictures import picture
from fooled.dashboard.views.source import source_of

TEXT = """
Forget the hidden layers and take the simplest classifier, a logistic regression. Its score is a
weighted sum of its inputs. Move every input by epsilon in a random direction, and the terms mostly
cancel: the score shifts by about epsilon times the weights’ **L2 norm**. Move each one the way its
weight points, which is the sign of the gradient, and nothing cancels: the score shifts by epsilon
times their **L1 norm**.

The more inputs there are, the further the L1 norm outgrows the L2 norm. Raise the dimensions. The
straight-line (L2) distance between the two classes stays the same, but it is spread over more
inputs, so a smaller change to each one covers it. A digit has 784 pixels, and close to it a ReLU
network is just such a sum.
"""

# Training is seeded, so every visitor can share its result.
_trained = lru_cache(linear.train)


class Regression(Model):
    change = param.Number(0.3, bounds=(0, 0.5), step=0.01, label="Change per input")
    dimensions: param.Selector[int] = param.Selector(
        default=100, objects=[2, 5, 10, 20, 50, 100, 200, 400, 784]
    )

    def why_it_works(self) -> Box:
        sliders = slider(None, self.param.change, decimals=2), slider(None, self.param.dimensions)
        experiment = Box(
            markdown(TEXT),
            Box(*sliders, css="pair"),
            html(chart_title("Scores of 400 points, turned so that right of 0 is a right answer")),
            picture(self.histograms, self.description, "histograms"),
            html(self.table),
        )
        code = chart_title("The code that is running here") + source_of(
            linear.train, linear.margins
        )
        columns = Box(experiment, html(code), css="columns")
        return Box(html("<h2>Why it works</h2>"), columns, css="section why")

    @cached("change", "dimensions")
    def margins(self) -> list[Floats]:
        return linear.margins(_trained(self.dimensions), self.change)

    @param.depends("change", "dimensions")
    def histograms(self) -> hv.Overlay:
        return margin_chart(self.margins())

    @param.depends("change", "dimensions")
    def description(self) -> str:
        step, _ = linear.shifts(_trained(self.dimensions), self.change)
        return (
            "Histograms of the scores. Noise blurs them in place, and one step slides them all "
            f"by {step:.2f} towards wrong."
        )

    @param.depends("change", "dimensions")
    def table(self) -> str:
        step, noise = linear.shifts(_trained(self.dimensions), self.change)
        return table(
            ["", "Clean", "Noise", "One step"],
            row("Accuracy", (words.points(percent(margins > 0)) for margins in self.margins())),
            row("Shift of the score", [0, f"about {noise:.2f}", f"{step:.2f}"]),
        )
