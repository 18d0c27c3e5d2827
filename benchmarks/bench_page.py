"""A slider move, in Python and on the screen, beside the same panes as plain DynamicMaps."""

import itertools
import json
import statistics
import sys
import tempfile
from collections.abc import Callable, Iterator
from contextlib import ExitStack
from pathlib import Path
from typing import Any
from unittest import mock

import numpy as np
from bokeh.document import Document
from bokeh.models import ColumnDataSource
from bokeh.protocol import Protocol
from panel.io.state import set_curdoc
from support.chromium import chromium
from support.hub import Notebook, jupyterhub, log_in
from support.server import free_port, running
from support.site import hosted
from support.student import LAPTOP, Student

from benchmarks import plain_plot
from benchmarks.timing import Row, duration, side_by_side, speedup
from fooled.dashboard import Lab
from fooled.dashboard.chapters import CHAPTERS
from fooled.dashboard.figures import adapter
from fooled.dashboard.sheet import component
from fooled.hosting.export import packages
from fooled.hosting.export.folder import write_site
from fooled.hosting.export.rehearsal import find_node
from fooled.hosting.export.runtime import load_runtime
from fooled.hosting.export.site import build_site

PEER = "plain DynamicMaps"
EPSILONS = [n * 7 % 61 / 200 for n in range(1, 61)]
ADAPTERS = {"ours": adapter, "plain": plain_plot}

# From the input event to the end of the frame in which the last of the plots was painted.
TIME_A_MOVE = """async (slider, epsilon) => {
  const pen = CanvasRenderingContext2D.prototype, {drawImage, stroke} = pen
  let painted = null, digitsDrawn = false
  const note = () => setTimeout(() => (painted = performance.now()))
  pen.drawImage = function (...all) { digitsDrawn = true; note(); drawImage.apply(this, all) }
  pen.stroke = function (...all) { note(); stroke.apply(this, all) }
  const rest = (ms) => new Promise((done) => setTimeout(done, ms))
  await rest(17 * Math.random())
  const start = performance.now()
  slider.value = epsilon
  slider.dispatchEvent(new Event("input", {bubbles: true}))
  const busy = () => slider.getRootNode().host.hasAttribute("data-busy")
  while (busy() || !digitsDrawn || !painted || performance.now() - painted < 150) {
    await rest(50)
  }
  Object.assign(pen, {drawImage, stroke})
  return (painted - start) / 1000
}"""


def measure() -> Iterator[Row]:
    yield from in_python()
    for place in (served, exported, in_a_notebook):
        with ExitStack() as stack:
            browser = stack.enter_context(chromium())
            yield on_screen(place.__name__, [place(stack, browser, side) for side in ADAPTERS])


def in_python() -> Iterator[Row]:
    (ours, our_page), (plain, plain_page) = (mover(name) for name in ADAPTERS)
    seconds = side_by_side(len(EPSILONS) * 3, ours=ours, plain=plain)
    if not np.array_equal(digits_on(our_page), digits_on(plain_page)):
        raise AssertionError("The two pages show different pictures.")
    yield speedup(
        "slider move in Python, all chapters opened", seconds["ours"], PEER, seconds["plain"], 8
    )

    slowest = max((side_by_side(60, move=mover("ours", c)[0])["move"], c) for c in CHAPTERS)
    work, shown = f"slider move in Python, slowest chapter ({slowest[1]})", duration(slowest[0])
    yield Row(work, shown, "", shown, "10 ms", slowest[0] <= 0.01)


def mover(side: str, chapter: str = "lesson") -> tuple[Callable[[], None], Document]:
    """A move is all that a server does: from the browser's message to the encoded answer."""
    document, lab, changes = Document(), Lab(whole_page=True), []
    with mock.patch.object(component, "LivePlot", ADAPTERS[side].LivePlot), set_curdoc(document):
        page = lab.__panel__()
        document.add_root(page.get_root(document))
        for opened in (*CHAPTERS, chapter):
            lab.chapter = opened
    document.to_json()
    document.on_change(lambda change: changes.append(change))
    (sheet,), epsilons = page.slots, itertools.cycle(EPSILONS)

    def move() -> None:
        epsilon = next(epsilons)
        with set_curdoc(document):
            sheet._handle_msg({"id": str(epsilon), "requests": [["epsilon", str(epsilon)]]})
        Protocol().create("PATCH-DOC", changes).prepare()
        changes.clear()
        if json.loads(sheet.state)["values"]["epsilon"] != epsilon:
            raise AssertionError("The page did not follow the slider.")

    return move, document


def digits_on(document: Document) -> np.ndarray:
    (source,) = (s for s in document.select({"type": ColumnDataSource}) if "image" in s.data)
    return source.data["image"][0]


def new_student(browser: Any, url: str) -> Student:
    return Student(browser.new_context(viewport=LAPTOP, ignore_https_errors=True), url)


def served(stack: ExitStack, browser: Any, side: str) -> Student:
    port = free_port()
    script = (
        f"import {ADAPTERS[side].__name__} as adapter, fooled.dashboard.sheet.component as sheet;"
        "sheet.LivePlot = adapter.LivePlot; from fooled.cli.main import main;"
        f"main(['serve', '--processes=1', '--port={port}'])"
    )
    checkout = Path(__file__).parents[1]
    url = stack.enter_context(running([sys.executable, "-c", script], port, cwd=checkout))
    return new_student(browser, url).open()


def exported(stack: ExitStack, browser: Any, side: str) -> Student:
    swap = {"fooled/dashboard/figures/adapter.py": Path(ADAPTERS[side].__file__).read_bytes()}
    with mock.patch.object(packages, "lesson_code", return_value=packages.lesson_code() | swap):
        site = build_site(load_runtime(), find_node())
    folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
    write_site(folder, site.index, site.assets)
    return new_student(browser, stack.enter_context(hosted(folder)).url).open()


def in_a_notebook(stack: ExitStack, browser: Any, side: str) -> Student:
    folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
    url, _ = stack.enter_context(jupyterhub(folder))
    student = new_student(browser, url)
    log_in(student.page, url, side)
    swap = f"exec({Path(ADAPTERS[side].__file__).read_text()!r}); component.LivePlot = LivePlot"
    imports = "from fooled.dashboard import Lab; from fooled.dashboard.sheet import component"
    Notebook(student.page).run(f"{imports}; {swap}; Lab()")
    return student.arrive()


def on_screen(place: str, students: list[Student]) -> Row:
    turns = [[s.slider().evaluate(TIME_A_MOVE, e) for s in students] for e in EPSILONS[:40]]
    ours, plain = (student.plotted("image") for student in students)
    if ours != plain:
        raise AssertionError("The two pages show different pictures.")
    ours, plain = (statistics.median(times) for times in zip(*turns, strict=True))
    return speedup(f"slider to painted picture, {place.replace('_', ' ')}", ours, PEER, plain, 2)
