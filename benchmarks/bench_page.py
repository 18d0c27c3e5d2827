"""A slider move, in Python and on the screen, beside the same panes as plain DynamicMaps."""

import itertools
import json
import statistics
import sys
import tempfile
from collections.abc import Iterator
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
from support.student import CHAPTERS, LAPTOP, Student

from benchmarks import plain_plot
from benchmarks.timing import Row, duration, side_by_side, speedup
from fooled.course import load_course
from fooled.dashboard import Lab
from fooled.dashboard.components.inputs import Slider
from fooled.dashboard.figures import adapter
from fooled.dashboard.views import pictures
from fooled.hosting.export import packages
from fooled.hosting.export.bytecode import find_node
from fooled.hosting.export.folder import write_site
from fooled.hosting.export.runtime import load_runtime
from fooled.hosting.export.site import build_site

PEER = "plain DynamicMaps"
EPSILONS = [n * 7 % 61 / 200 for n in range(1, 61)]
ADAPTERS = {"ours": adapter, "plain": plain_plot}

# From the input event to the end of the frame in which the answer was painted. In the lesson that
# is the last frame that paints. Elsewhere it is the first, since slow work goes on painting.
TIME_A_MOVE = """async (slider, [epsilon, isLesson]) => {
  const pen = CanvasRenderingContext2D.prototype, {drawImage, stroke} = pen, painted = []
  const note = () => setTimeout(() => painted.push(performance.now()))
  pen.drawImage = function (...all) { note(); drawImage.apply(this, all) }
  pen.stroke = function (...all) { note(); stroke.apply(this, all) }
  const rest = (ms) => new Promise((done) => setTimeout(done, ms))
  await rest(17 * Math.random())
  const start = performance.now(), host = slider.getRootNode().host
  slider.value = epsilon
  slider.dispatchEvent(new Event("input", {bubbles: true}))
  const answered = await new Promise((done) => new MutationObserver(() => {
    if (!host.hasAttribute("data-busy")) done(performance.now())
  }).observe(host, {attributes: true}))
  await rest(200)
  Object.assign(pen, {drawImage, stroke})
  const shown = isLesson ? painted.at(-1) : painted.find((time) => time > answered - 17)
  return (Math.max(answered, shown ?? 0) - start) / 1000
}"""


def measure() -> Iterator[Row]:
    yield from in_python()
    for place in (served, exported, in_a_notebook):
        with ExitStack() as stack:
            browser = stack.enter_context(chromium())
            students = [place(stack, browser, side) for side in ADAPTERS]
            yield on_screen(place.__name__.replace("_", " "), students)
            if place is not in_a_notebook:
                yield in_other_chapters(place.__name__, students[0])


def in_python() -> Iterator[Row]:
    (ours, our_page), (plain, plain_page) = (mover(name) for name in ADAPTERS)
    seconds = side_by_side(len(EPSILONS) * 3, ours=ours, plain=plain)
    if not np.array_equal(digits_on(our_page), digits_on(plain_page)):
        raise AssertionError("The two pages show different pictures.")
    yield speedup(
        "slider move in Python, all chapters opened", seconds["ours"], PEER, seconds["plain"], 8
    )

    moves = {chapter: move for chapter in CHAPTERS if (move := mover("ours", chapter)[0])}
    seconds, chapter = max((side_by_side(30, move=move)["move"], c) for c, move in moves.items())
    work, shown = f"slider move in Python, slowest chapter ({chapter})", duration(seconds)
    yield Row(work, shown, "", shown, "10 ms", seconds <= 0.01)


def mover(side: str, chapter: str = "lesson") -> tuple[Any, Document]:
    """A move runs from the browser's message to the encoded answer. None without a slider."""
    document, lab, changes = Document(), Lab(whole_page=True), []
    with mock.patch.object(pictures, "LivePlot", ADAPTERS[side].LivePlot), set_curdoc(document):
        page = lab.__panel__()
        document.add_root(page.get_root(document))
        for opened in (*(CHAPTERS if chapter == "lesson" else ()), chapter):
            lab.chapter = opened
    document.to_json()
    document.on_change(lambda change: changes.append(change))
    sliders = [slider for slider in page.select(Slider) if slider.label == "Epsilon"]
    epsilons = itertools.cycle(EPSILONS)

    def move() -> None:
        text = json.dumps({"value": (epsilon := next(epsilons)), "settled": False})
        with set_curdoc(document):
            sliders[0]._handle_msg({"id": 0, "part": 0, "parts": 1, "text": text})
        Protocol().create("PATCH-DOC", changes).prepare()
        changes.clear()
        if lab.epsilon != epsilon:
            raise AssertionError("The page did not follow the slider.")

    return move if sliders else None, document


def digits_on(document: Document) -> np.ndarray:
    (source,) = (s for s in document.select({"type": ColumnDataSource}) if "image" in s.data)
    return source.data["image"][0]


def new_student(browser: Any, url: str) -> Student:
    return Student(browser.new_context(viewport=LAPTOP, ignore_https_errors=True), url)


def served(stack: ExitStack, browser: Any, side: str) -> Student:
    port = free_port()
    script = (
        f"import {ADAPTERS[side].__name__} as adapter, fooled.dashboard.views.pictures as views;"
        "views.LivePlot = adapter.LivePlot; from fooled.cli.main import main;"
        f"main(['serve', '--processes=1', '--port={port}'])"
    )
    checkout = Path(__file__).parents[1]
    url = stack.enter_context(running([sys.executable, "-c", script], port, cwd=checkout))
    return new_student(browser, url).open()


def exported(stack: ExitStack, browser: Any, side: str) -> Student:
    swap = {"fooled/dashboard/figures/adapter.py": Path(ADAPTERS[side].__file__).read_bytes()}
    with mock.patch.object(packages, "lesson_code", return_value=packages.lesson_code() | swap):
        site = build_site(load_course(), load_runtime(), find_node())
    folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
    write_site(folder, site.index, site.assets)
    return new_student(browser, stack.enter_context(hosted(folder)).url).open()


def in_a_notebook(stack: ExitStack, browser: Any, side: str) -> Student:
    folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
    url, _ = stack.enter_context(jupyterhub(folder))
    student = new_student(browser, url)
    log_in(student.page, url, side)
    swap = f"exec({Path(ADAPTERS[side].__file__).read_text()!r}); pictures.LivePlot = LivePlot"
    imports = "from fooled.dashboard import Lab; from fooled.dashboard.views import pictures"
    Notebook(student.page).run(f"{imports}; {swap}; Lab()")
    return student.arrive()


def on_screen(place: str, students: list[Student]) -> Row:
    turns = [[s.slider().evaluate(TIME_A_MOVE, [e, True]) for s in students] for e in EPSILONS[:30]]
    ours, plain = (student.plotted("image") for student in students)
    if ours != plain:
        raise AssertionError("The two pages show different pictures.")
    ours, plain = (statistics.median(times) for times in zip(*turns, strict=True))
    target = 0.05 if place == "in a notebook" else 0.035
    work, against = f"slider to painted picture, {place}", f"{PEER}: {duration(plain)}"
    return Row(work, duration(ours), against, duration(ours), duration(target), ours <= target)


def in_other_chapters(place: str, student: Student) -> Row:
    medians = {}
    for chapter in list(CHAPTERS)[1:]:
        if (slider := student.go_to(chapter).slider()).count():
            times = [slider.evaluate(TIME_A_MOVE, [epsilon, False]) for epsilon in EPSILONS[:9]]
            medians[chapter] = statistics.median(times)
    each = ", ".join(f"{chapter} {duration(seconds)}" for chapter, seconds in medians.items())
    work, slowest = f"slider to painted picture, {place}, other chapters", max(medians.values())
    return Row(work, each, "", duration(slowest), "50 ms", slowest <= 0.05)
