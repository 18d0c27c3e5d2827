"""One visitor's way through the exported site, with all other hosts out of reach."""

import io
import json
import shutil
import threading
from types import SimpleNamespace
from urllib.parse import urlsplit

import numpy as np
import pytest
from PIL import Image
from playwright.sync_api import expect
from support.site import FileHost, hosted, live

from fooled.artifacts import load_reference
from fooled.artifacts.cache import SHIPPED
from fooled.dashboard.chapters import CHAPTERS
from fooled.hosting.export.bundles import pack, unpack
from fooled.hosting.export.folder import SEAL, asset_path, write_site
from fooled.hosting.export.rehearsal import find_node

pytestmark = pytest.mark.xdist_group("live site")


class GrudgingHost(FileHost):
    """Lets no file be cached, and holds the bundles back until its gate opens."""

    def end_headers(self):
        if self.path.endswith(".bin"):
            self.server.gate.wait(120)
        self.send_header("Cache-Control", "no-store")
        super().end_headers()


@pytest.fixture(scope="module")
def visit(browser, exported_folder, tmp_path_factory):
    folder = shutil.copytree(exported_folder, tmp_path_factory.mktemp("visit") / "site")
    with hosted(folder, GrudgingHost) as host:
        host.gate = threading.Event()
        page = browser.new_page(viewport={"width": 1366, "height": 768})
        page.context.route(is_elsewhere, lambda route: route.abort())
        seen = SimpleNamespace(page=page, host=host, folder=folder, addresses=[], errors=[])
        page.on("request", lambda request: seen.addresses.append(request.url))
        page.on("pageerror", lambda error: seen.errors.append(error.message))
        page.on("console", lambda line: line.type == "error" and seen.errors.append(line.text))
        page.goto(host.url)
        seen.notice = page.locator("#notice").inner_text()
        slider = page.locator("input[name=epsilon]").bounding_box()
        page.mouse.click(slider["x"] + 0.9 * slider["width"], slider["y"] + slider["height"] / 2)
        page.keyboard.press("Tab")
        page.keyboard.press("ArrowRight")
        page.evaluate("scrollTo(0, 150)")
        seen.still = snapshot(page)
        host.gate.set()
        live(page)
        seen.first_live = snapshot(page)
        yield seen
        page.close()


def is_elsewhere(address):
    return urlsplit(address).hostname not in ("127.0.0.1", None)


def snapshot(page):
    pictures = page.locator(".picture").all()
    shot = page.screenshot(style="#notice { opacity: 0 }")
    return SimpleNamespace(
        scroll=page.evaluate("[scrollY, document.documentElement.scrollHeight]"),
        controls=page.locator("input").evaluate_all("all => all.map(i => [i.value, i.checked])"),
        boxes=[picture.bounding_box() for picture in pictures],
        pixels=Image.open(io.BytesIO(shot)).convert("L"),
    )


def in_python(page, code):
    run = "code => pyodide.runPython(code, {globals: pyodide.toPy({})})"
    return json.loads(page.workers[-1].evaluate(run, code))


def fetched(host):
    paths = [path for path, _ in host.requests if path.endswith(".bin")]
    return sorted(path.split("/")[1].split(".")[0] for path in paths)


def test_the_notice_says_what_is_loading_and_its_size(visit):
    assert "Loading Python" in visit.notice and " MB" in visit.notice
    expect(visit.page.locator("#notice")).to_be_hidden()


def test_nothing_jumps_or_falls_out_of_step_when_the_live_page_takes_over(visit):
    still, first_live = visit.still, visit.first_live
    assert still.scroll == first_live.scroll and still.scroll[0] == 150
    assert still.boxes == first_live.boxes
    assert still.controls == first_live.controls


def test_the_still_shows_the_real_digit_and_curves(visit):
    for box in visit.still.boxes[:3]:
        corners = box["x"], box["y"], box["x"] + box["width"], box["y"] + box["height"]
        # Coarsely, because a canvas and an SVG round their edges differently.
        still, drawn = (
            np.asarray(moment.pixels.crop(corners).resize((40, 15), Image.BILINEAR)).ravel()
            for moment in (visit.still, visit.first_live)
        )
        assert np.corrcoef(still, drawn)[0, 1] > 0.95


def test_every_chapter_opens_from_the_first_download_alone(visit):
    page = visit.page
    for chapter in [*list(CHAPTERS)[1:], "lesson"]:
        page.locator(f"nav a[href='?chapter={chapter}']").click()
        expect(page.locator("h1")).to_have_text(CHAPTERS[chapter], timeout=60_000)
    assert visit.errors == []
    assert not any(map(is_elsewhere, visit.addresses))
    if find_node():
        assert fetched(visit.host) == ["data", "lesson", "libraries", "python", "scripts"]


@pytest.mark.parametrize("name", SHIPPED)
@pytest.mark.parametrize(
    ("method", "every", "ties"), [("noise", 1, 1), ("fgsm", 1, 3), ("pgd", 4, 3)]
)
def test_attacks_in_pyodide_reproduce_the_pytorch_curves(visit, name, method, every, ties):
    code = f"""
        import json, sys
        from fooled.artifacts import load_digits, load_network, load_reference
        from fooled.core import still_right
        epsilons = load_reference().epsilons[::{every}]
        right = still_right(load_network("{name}"), *load_digits(200), epsilons, "{method}")
        json.dumps([sys.platform, right.tolist()])
    """
    platform, right = in_python(visit.page, code)
    reference = load_reference().right[name][method][::every]
    assert platform == "emscripten"
    assert np.shape(right) == reference.shape
    assert np.sum(right != reference) <= ties


def test_modules_that_no_chapter_imported_still_import(visit):
    code = """
        import json, xml.dom.minidom, markdown, numpy
        tag = xml.dom.minidom.parseString(markdown.markdown("# Hi")).firstChild.tagName
        json.dumps([tag, numpy.fft.rfft([1, 2]).real.tolist(), "é".encode("cp850").hex()])
    """
    assert in_python(visit.page, code) == ["h1", [3, -1], "82"]


def test_a_second_visit_gets_a_newer_export_whole_and_fetches_only_what_changed(visit):
    assets = {f"lab-files/{p.name}": p.read_bytes() for p in (visit.folder / "lab-files").iterdir()}
    [old] = [path for path in assets if "/lesson." in path]
    files = unpack(assets.pop(old))
    files["fooled/dashboard/text/frame.html"] += b"<p>Second edition</p>"
    new = asset_path("lesson.bin", lesson := pack(files))
    index = SEAL.fullmatch((visit.folder / "index.html").read_bytes())[1]
    write_site(visit.folder, index.replace(old.encode(), new.encode()), assets | {new: lesson})

    page = visit.page
    visit.host.requests.clear()
    page.goto(f"{visit.host.url}?network=adversarial&attack=pgd&epsilon=0.2&digit=3")
    live(page)
    expect(page.get_by_text("Second edition")).to_be_attached()
    assert fetched(visit.host) == ["lesson"]
    expect(page.locator("input[name=network][value=adversarial]")).to_be_checked()
    expect(page.locator("input[name=attack][value=pgd]")).to_be_checked()
    expect(page.locator(".readouts").first).to_contain_text("True digit0")
    expect(page.locator(".readouts").first).to_contain_text("0.200")
    kept = (
        "async () => (await (await caches.open((await caches.keys())[0])).keys()).map(r => r.url)"
    )
    assert not any(address.endswith(old) for address in page.evaluate(kept))
