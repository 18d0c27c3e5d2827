"""A student at the page, who uses its controls and nothing else.

The long waits use `wait_for`, since `expect` takes a snapshot of the whole page at every miss.
"""

import re
from pathlib import Path

import numpy as np
from playwright.sync_api import expect

from fooled.course import load_course

CHAPTERS = {key: outline.title for key, outline in load_course().chapters.items()}
LAPTOP, PHONE = {"width": 1366, "height": 650}, {"width": 375, "height": 740}
SEVEN = [[(0.25, 0.22), (0.72, 0.22), (0.42, 0.84)]]
ZERO = [[(0.5 + 0.22 * np.sin(t), 0.5 - 0.32 * np.cos(t)) for t in np.linspace(0, 6.4, 16)]]

PLOT_DATA = """(column) => Bokeh.documents.at(-1).all_models.values().toArray()
    .filter((model) => model.type == "ColumnDataSource" && column in model.data)
    .map((source) => Array.from(column == "image" ? source.data.image[0] : source.data[column]))"""
# Holds back what the page sends: for `delay` milliseconds, and for as long as `cut` is true.
SLOW_LINE = """const send = WebSocket.prototype.send, line = (window.line = {delay: 0, cut: false})
const waiting = []
WebSocket.prototype.send = function (data) { waiting.push([this, data, Date.now() + line.delay]) }
setInterval(() => {
  while (!line.cut && waiting[0]?.[2] <= Date.now()) send.call(...waiting.shift().slice(0, 2))
}, 5)"""


class Student:
    def __init__(self, context, url):
        self.url, self.page = url, context.new_page()
        self.problems = []
        self.page.on("pageerror", lambda error: self.problems.append(str(error)))

    def open(self, link=""):
        self.page.goto(self.url + link)
        return self.arrive()

    def open_over_a_slow_line(self, link="", delay=0):
        self.page.add_init_script(SLOW_LINE)
        self.open(link).page.evaluate("(delay) => (line.delay = delay)", delay)
        return self

    def reload(self):
        self.page.reload()
        return self.arrive()

    def arrive(self):
        self.page.locator("[data-ready]").wait_for(timeout=120_000)
        return self.wait()

    def wait(self):
        """Until Python has answered everything, slow work included."""
        self.page.locator("[data-busy]").first.wait_for(state="detached", timeout=120_000)
        return self

    def go_to(self, chapter):
        """By its key, or by its title if it is not one of ours."""
        title = CHAPTERS.get(chapter, chapter)
        navigation = self.page.locator("nav")
        if navigation.get_by_role("button").count():  # A phone folds the list away.
            navigation.get_by_role("button").click()
        navigation.get_by_role("link", name=title, exact=True).click()
        return self.is_in(title)

    def is_in(self, title):
        self.page.locator("h1").get_by_text(title, exact=True).wait_for()
        return self

    def press(self, name):
        self.page.get_by_role("button", name=name, exact=True).click()

    def option(self, group, name):
        radios = self.page.get_by_role("radiogroup", name=group, exact=True)
        return radios.get_by_role("radio", name=str(name), exact=True)

    def choose(self, group, name):
        self.option(group, name).check()
        self._pause()

    def _pause(self):
        """Panel holds a widget's change back for 50 ms. No hand is at another control by then."""
        self.page.wait_for_timeout(120)

    def slider(self, name="Epsilon"):
        return self.page.get_by_role("slider", name=name, exact=True)

    def slide(self, value, name="Epsilon"):
        self.slider(name).fill(f"{round(value, 3):g}")

    def drag(self, *shares, let_go=True):
        """Take the epsilon slider through these shares of its length."""
        self.slider().scroll_into_view_if_needed()
        box = self.slider().bounding_box()
        places = [(box["x"] + 8 + s * (box["width"] - 16), box["y"] + 16) for s in shares]
        self._stroke(places, steps=12, let_go=let_go)

    def pick_digit(self, number):
        self.type_in("Test digit", number)

    def type_in(self, label, number, then="Enter"):
        box = self.page.get_by_label(label, exact=True)
        box.fill(str(number))
        box.press(then)
        self._pause()

    def draw(self, strokes, on=".paper"):
        surface = self.page.locator(on)
        surface.evaluate("(element) => element.scrollIntoView({block: 'center'})")
        box = surface.bounding_box()
        for stroke in strokes:
            self._stroke(
                [(box["x"] + x * box["width"], box["y"] + y * box["height"]) for x, y in stroke]
            )

    def _stroke(self, places, steps=1, let_go=True):
        self.page.mouse.move(*places[0])
        self.page.mouse.down()
        for place in places[1:]:
            self.page.mouse.move(*place, steps=steps)
        if let_go:
            self.page.mouse.up()

    def draw_a(self, label, strokes):
        self.draw(strokes)
        expect(self.readout("True digit")).to_have_text("?")
        self.wait().choose("Your digit really is a", label)
        expect(self.readout("True digit")).to_have_text(str(label))

    def upload(self, label, content, name="file"):
        file = {"name": name, "mimeType": "application/octet-stream", "buffer": content}
        self.page.get_by_label(label, exact=True).set_input_files(file)

    def download(self, button):
        with self.page.expect_download() as started:
            self.press(button)
        return Path(started.value.path()).read_bytes()

    def readout(self, label):
        return self.page.locator("dl > div", has_text=label).locator("dd").filter(visible=True)

    def sees_answer(self, label, answer):
        expect(self.readout(label)).to_have_text(re.compile(rf"^\s*{answer}\s"))

    def sees(self, text):
        self.page.get_by_text(text).filter(visible=True).first.wait_for()

    def card(self, challenge):
        heading = self.page.get_by_role("heading", name=challenge.title)
        return self.page.get_by_role("listitem").filter(has=heading)

    def check(self, challenge):
        self.wait().card(challenge).get_by_role("button", name="Check").click()

    def has_met(self, challenge, state="Complete"):
        expect(self.card(challenge).locator(".state")).to_have_text(state)

    def is_told(self, challenge, text):
        expect(self.card(challenge).get_by_role("status")).to_contain_text(text)

    def has_address(self, pattern):
        expect(self.page).to_have_url(re.compile(pattern))

    def plotted(self, column):
        """That column of each plot's data, as the browser has it."""
        return self.page.evaluate(PLOT_DATA, column)
