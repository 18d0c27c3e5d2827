"""The exported site in Chromium, beside the same site exported without Node."""

import statistics
import tempfile
import time
from collections.abc import Iterator
from contextlib import ExitStack
from pathlib import Path
from typing import Any

from playwright.sync_api import expect
from support.chromium import chromium
from support.site import hosted
from support.student import CHAPTERS, Student

from benchmarks.timing import Row, duration
from fooled.artifacts import load_network
from fooled.course import load_course
from fooled.hosting.export.bytecode import find_node
from fooled.hosting.export.folder import write_site
from fooled.hosting.export.runtime import load_runtime
from fooled.hosting.export.site import build_site
from fooled.readers.networks.npz import npz_bytes

ROUNDS = 3
UPLOADS = "surrogate", "convolutional"
PLAIN = "exported without Node"
# Asked directly, because Playwright looks for a selector only every half second.
IS_READY = "() => window.Bokeh?.index.roots.some(view => view.el?.hasAttribute('data-ready'))"
TIME_A_CHAPTER = """async (link, title) => {
  const frame = () => new Promise((done) => requestAnimationFrame(() => setTimeout(done)))
  const start = performance.now()
  link.click()
  while (!document.title.startsWith(title)) await frame()
  await Bokeh.index.roots[0].ready
  await frame()
  return (performance.now() - start) / 1000
}"""
# Lighthouse's slow mobile line: 1.6 Mbit/s, and 150 ms there and back.
SLOW_LINE = {"offline": False, "latency": 150, "downloadThroughput": 2e5, "uploadThroughput": 9e4}


def measure() -> Iterator[Row]:
    course, runtime, node = load_course(), load_runtime(), find_node()
    if node is None:
        raise RuntimeError("This benchmark needs Node, to compile the bytecode.")
    sites = {"ours": build_site(course, runtime, node), "plain": build_site(course, runtime, None)}
    with ExitStack() as stack:
        urls = {}
        for name, site in sites.items():
            folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
            write_site(folder, site.index, site.assets)
            urls[name] = stack.enter_context(hosted(folder)).url
        browser = stack.enter_context(chromium())
        turns = [[two_visits(browser, url) for url in urls.values()] for _ in range(ROUNDS)]
        first_screen = statistics.median(words_seen(browser, urls["ours"]) for _ in range(ROUNDS))
        slowest_chapter = max(chapters_opened(browser, urls["ours"]))
        uploads = {name: first_accuracy(browser, urls["ours"], name) for name in UPLOADS}

    if len({readouts for turn in turns for *_, readouts in turn}) != 1:
        raise AssertionError(f"The two sites show different results: {turns}")
    for visit, (which, target) in enumerate({"first": 3.5, "second": 2}.items()):
        ours, plain = (statistics.median(turn[side][visit] for turn in turns) for side in (0, 1))
        work, shown = f"export: {which} visit until it answers", duration(ours)
        yield Row(work, shown, f"{PLAIN}: {duration(plain)}", shown, f"{target} s", ours <= target)
    seconds, chapter = slowest_chapter
    work, shown = f"export: opening the slowest chapter ({chapter})", duration(seconds)
    yield Row(work, shown, "", shown, "1 s", seconds <= 1)
    for name, seconds in uploads.items():
        work, shown = f"export: from uploading `{name}` to its first accuracy", duration(seconds)
        yield Row(work, shown, "", shown, "1 s", seconds <= 1)
    shown = duration(first_screen)
    yield Row("export: first screen at 1.6 Mbit/s", shown, "", shown, "1 s", first_screen <= 1)

    size, plain_size = (sum(s.first_download.values()) + len(s.index) for s in sites.values())
    total, against = f"{size / 1e6:.1f} MB", f"{PLAIN}: {plain_size / 1e6:.1f} MB"
    yield Row("export: download before it answers", total, against, total, "12 MB", size <= 12e6)
    data = sites["ours"].first_download["data"]
    part = f"{data / 1e3:.0f} KB"
    yield Row("export: networks, digits and curves", part, "", part, "820 KB", data <= 820e3)


def two_visits(browser: Any, url: str) -> tuple[float, float, str]:
    """Seconds until it answers, with nothing cached and then again, and what the page shows."""
    with browser.new_context() as context:
        page, seconds = context.new_page(), []
        for _ in range(2):
            page.goto("about:blank")
            start = time.perf_counter()
            page.goto(f"{url}?attack=pgd&epsilon=0.1&digit=3")
            page.wait_for_function(IS_READY, polling=20, timeout=180_000)
            seconds.append(time.perf_counter() - start)
        return seconds[0], seconds[1], page.locator(".readouts").first.inner_text()


def chapters_opened(browser: Any, url: str) -> Iterator[tuple[float, str]]:
    """Seconds from the click to a frame with the chapter's first results."""
    with browser.new_context() as context:
        student = Student(context, url).open()
        for key, title in list(CHAPTERS.items())[1:]:
            link = student.page.get_by_role("navigation").get_by_role(
                "link", name=title, exact=True
            )
            yield link.evaluate(TIME_A_CHAPTER, title), key
            expect(student.page.get_by_role("heading", level=1)).to_have_text(title)


def first_accuracy(browser: Any, url: str, network: str) -> float:
    """Seconds until the table under the curves has a figure for the uploaded network."""
    with browser.new_context() as context:
        student = Student(context, url).open("?chapter=own-network&epsilon=0.1")
        figures = student.page.locator("table.figures td:nth-child(4)", has_text="%")
        content, start = npz_bytes(load_network(network)), time.perf_counter()
        student.upload("Upload a .npz", content, "mine.npz")
        while not figures.count():
            if time.perf_counter() - start > 60:
                raise AssertionError(f"No accuracy came for {network}.")
            time.sleep(0.03)
        return time.perf_counter() - start


def words_seen(browser: Any, url: str) -> float:
    """Seconds until a frame with the opening words, from a host that compresses nothing."""
    with browser.new_context() as context:
        page = context.new_page()
        devtools = context.new_cdp_session(page)
        devtools.send("Network.enable")
        devtools.send("Network.emulateNetworkConditions", SLOW_LINE)
        page.goto(url, wait_until="domcontentloaded")
        page.evaluate("new Promise(done => requestAnimationFrame(() => setTimeout(done)))")
        milliseconds = page.evaluate("performance.now()")
        if not page.get_by_text("adversarial example").is_visible():
            raise AssertionError("The first screen has no opening words.")
        return milliseconds / 1000
