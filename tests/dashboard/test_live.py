"""A figure that is updated in place equals one that is drawn afresh."""

import sys
from concurrent.futures import ThreadPoolExecutor

import holoviews as hv
import numpy as np
import panel as pn
import pytest
from bokeh.document import Document
from bokeh.models import Plot
from support.drawn import Drawn
from support.student import CHAPTERS

from fooled.dashboard import Lab, digit_image, live
from fooled.dashboard.figures.charts import accuracy_chart, curve

MOVES = {
    "lesson": "change=0.05&dimensions=784",
    "inside": "step_share=0.15&steps=7",
    "beyond": "change=sticker&size=2&top=9",
    "bounds": "x=0.4&splits=AD",
    "false-security": "factor=100&opinion=pgd",
}


def contents(page):
    """Every plot's limits, and its glyphs with their styles and data."""
    return [
        [
            [(scale.start, scale.end) for scale in (plot.x_range, plot.y_range)],
            *(
                (
                    type(renderer.glyph),
                    {name: plain(v) for name, v in renderer.glyph.properties_with_values().items()},
                    {name: np.asarray(v).tolist() for name, v in renderer.data_source.data.items()},
                )
                for renderer in plot.renderers
            ),
        ]
        for plot in page.plots
    ]


def plain(value):
    return (value.low, value.high) if hasattr(value, "palette") else repr(value).split("id=")[0]


@pytest.mark.parametrize("chapter", CHAPTERS)
def test_in_every_chapter(chapter):
    lab = Lab(chapter=chapter)
    moved = Drawn(lab).finish(0)
    link = f"?chapter={chapter}&epsilon=0.1&attack=pgd&network=adversarial&digit=8"
    lab.open_link(f"{link}&{MOVES.get(chapter, '')}")
    moved.finish(0.05)
    afresh = Drawn(lab)
    assert repr(contents(moved)) == repr(contents(afresh))
    assert moved.text == afresh.text


FIGURES = {
    "image": lambda n: hv.Image(n * np.eye(3)),
    "digit": lambda n: digit_image(np.full(784, 1 / n)),
    "curve": lambda n: hv.Curve([0, n, 1]),
    "framed curve": lambda n: hv.Curve([0, n, 1]).opts(xlim=(0, 2), ylim=(0, 2 * n)),
    "bars": lambda n: hv.Bars([("a", 1), ("b", n)]),
    "colours": lambda n: hv.Points([(0, 0, 1), (1, 1, n)], vdims="z").opts(color="z"),
    "styles": lambda n: hv.Curve([0, 1]).opts(color=["red", "blue"][n % 2], line_width=n),
    "kinds": lambda n: [hv.Curve, hv.Scatter][n % 2]([0, 1]),
    "layers": lambda n: hv.Overlay([hv.Curve([0, k]) for k in range(1, n + 1)]),
    "histogram": lambda n: hv.Histogram(([0, 1, 2], [1, n])),
}


@pytest.mark.parametrize("name", FIGURES)
def test_of_any_element(name):
    number = pn.widgets.IntInput(value=1)
    moved = Drawn(live(pn.bind(FIGURES[name], number)))
    number.value = 2
    assert contents(moved) == contents(Drawn(pn.pane.HoloViews(FIGURES[name](2))))


def test_a_move_of_the_slider_draws_no_plot_again():
    lab = Lab()
    page = Drawn(lab)
    for chapter in CHAPTERS:
        lab.param.update(chapter=chapter, epsilon=0.02)
        plots = page.plots
        lab.epsilon = 0.2
        assert page.finish(0).plots == plots, chapter


def test_sessions_may_draw_and_use_new_styles_at_the_same_moment():
    def draw(colour):
        chart = accuracy_chart([curve([0, 1], [0, 1], colour)], 0.1, [(50, colour)])
        plot = live(chart).get_root(Document()).select_one({"type": Plot})
        return plot.renderers[0].glyph.line_color

    colours, usual = [f"#0000{n:02x}" for n in range(24)], sys.getswitchinterval()
    sys.setswitchinterval(1e-5)
    try:
        with ThreadPoolExecutor(4) as sessions:
            assert list(sessions.map(draw, colours)) == colours
    finally:
        sys.setswitchinterval(usual)
