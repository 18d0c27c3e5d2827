"""The exported site in Chromium, beside the same site with no pruning and no bytecode."""

import statistics
import tempfile
import time
from collections.abc import Iterator
from contextlib import ExitStack
from pathlib import Path
from typing import Any

from support.chromium import chromium
from support.site import hosted

from benchmarks.timing import Row, duration, speedup
from fooled.hosting.export.folder import write_site
from fooled.hosting.export.rehearsal import find_node
from fooled.hosting.export.runtime import load_runtime
from fooled.hosting.export.site import build_site

ROUNDS = 3
# Asked directly, because Playwright looks for a selector only every half second.
IS_READY = "() => window.Bokeh?.index.roots.some(view => view.el?.hasAttribute('data-ready'))"
# Lighthouse's slow mobile line: 1.6 Mbit/s, and 150 ms there and back.
SLOW_LINE = {"offline": False, "latency": 150, "downloadThroughput": 2e5, "uploadThroughput": 9e4}


def measure() -> Iterator[Row]:
    runtime, node = load_runtime(), find_node()
    if node is None:
        raise RuntimeError("This benchmark needs Node, to compile the bytecode.")
    sites = {"ours": build_site(runtime, node), "plain": build_site(runtime, None, prune=False)}
    with ExitStack() as stack:
        urls = {}
        for name, site in sites.items():
            folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
            write_site(folder, site.index, site.assets)
            urls[name] = stack.enter_context(hosted(folder)).url
        browser = stack.enter_context(chromium())
        turns = [[first_visit(browser, url) for url in urls.values()] for _ in range(ROUNDS)]
        first_screen = statistics.median(still_seen(browser, urls["ours"]) for _ in range(ROUNDS))

    if len({readouts for turn in turns for _, readouts in turn}) != 1:
        raise AssertionError(f"The two sites show different results: {turns}")
    ours, plain = (statistics.median(turn[side][0] for turn in turns) for side in (0, 1))
    yield speedup("export: first visit until it answers", ours, "no pruning, no bytecode", plain, 2)
    shown = duration(first_screen)
    yield Row("export: first screen at 1.6 Mbit/s", shown, "", shown, "1 s", first_screen <= 1)

    size, plain_size = (sum(s.first_download.values()) + len(s.index) for s in sites.values())
    total, against = f"{size / 1e6:.1f} MB", f"no pruning, no bytecode: {plain_size / 1e6:.1f} MB"
    yield Row("export: download before it answers", total, against, total, "20 MB", size <= 20e6)
    data = sites["ours"].first_download["data"]
    part = f"{data / 1e3:.0f} KB"
    yield Row("export: networks, digits and curves", part, "", part, "820 KB", data <= 820e3)


def first_visit(browser: Any, url: str) -> tuple[float, str]:
    """Seconds until Python has answered, with nothing cached, and what the page then shows."""
    with browser.new_context() as context:
        page = context.new_page()
        start = time.perf_counter()
        page.goto(f"{url}?attack=pgd&epsilon=0.1&digit=3")
        page.wait_for_function(IS_READY, polling=20, timeout=180_000)
        return time.perf_counter() - start, page.locator(".readouts").first.inner_text()


def still_seen(browser: Any, url: str) -> float:
    """Seconds until a frame with the digit and the curves, from a host that compresses nothing."""
    with browser.new_context() as context:
        page = context.new_page()
        devtools = context.new_cdp_session(page)
        devtools.send("Network.enable")
        devtools.send("Network.emulateNetworkConditions", SLOW_LINE)
        page.goto(url, wait_until="domcontentloaded")
        page.evaluate("new Promise(done => requestAnimationFrame(() => setTimeout(done)))")
        milliseconds = page.evaluate("performance.now()")
        if not (page.locator("#still image").is_visible() and page.locator("polyline").count()):
            raise AssertionError("The first screen has no digit or no curves.")
        return milliseconds / 1000
