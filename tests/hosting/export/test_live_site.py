"""One visitor's way through the exported site, with all other hosts out of reach."""

import json
import shutil
import threading
from types import SimpleNamespace
from urllib.parse import urlsplit

import numpy as np
import pytest
from playwright.sync_api import expect
from support.site import FileHost, hosted, live
from support.student import CHAPTERS, LAPTOP, Student

from fooled.artifacts import load_digits, load_reference
from fooled.hosting.export.bundles import pack, unpack
from fooled.hosting.export.folder import SEAL, asset_path, write_site

FIRST = ["data", "lesson", "libraries", "python", "scripts"]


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
        student = Student(browser.new_context(viewport=LAPTOP), host.url)
        page = student.page
        page.context.route(is_elsewhere, lambda route: route.abort())
        seen = SimpleNamespace(student=student, page=page, host=host, folder=folder, addresses=[])
        page.on("request", lambda request: seen.addresses.append(request.url))
        page.on("console", lambda line: line.type == "error" and student.problems.append(line.text))
        page.goto(host.url)
        seen.loading = page.locator("#loading").inner_text()
        host.gate.set()
        live(page)
        seen.fetched_first = fetched(host)
        yield seen
        page.context.close()


def is_elsewhere(address):
    return urlsplit(address).hostname not in ("127.0.0.1", None)


def in_python(page, code):
    run = "code => pyodide.runPython(code, {globals: pyodide.toPy({})})"
    return json.loads(page.workers[-1].evaluate(run, code))


def fetched(host):
    paths = [path for path, _ in host.requests if path.endswith(".bin")]
    return sorted(path.split("/")[1].split(".")[0] for path in paths)


def test_the_loading_page_has_the_opening_words_and_says_what_is_loading(visit):
    assert "make them wrong: an adversarial example." in visit.loading
    assert "Loading Python" in visit.loading and " MB" in visit.loading
    expect(visit.page.locator("#notice")).to_be_hidden()
    expect(visit.page.get_by_text("Networks read road signs")).to_have_count(1)


def test_the_lab_answers_with_the_first_download_alone(visit):
    assert set(visit.fetched_first) - {"chapters"} == set(FIRST)


def test_further_digits_are_fetched_when_they_are_asked_for(visit):
    assert "test-digits" not in fetched(visit.host)
    code = """
        import json
        from fooled.artifacts import load_digits
        json.dumps(load_digits(1000)[1].tolist())
    """
    assert in_python(visit.page, code) == load_digits(1000)[1].tolist()
    assert "test-digits" in fetched(visit.host)


def test_every_chapter_opens_with_no_library_fetched_late(visit):
    for chapter in [*list(CHAPTERS)[1:], "lesson"]:
        visit.student.go_to(chapter)
        if chapter == "train":
            visit.student.press("Train")
            visit.student.wait().page.get_by_role("button", name="Attack it").wait_for()
    assert visit.student.problems == []
    assert not any(map(is_elsewhere, visit.addresses))
    assert [name for name in fetched(visit.host) if name.startswith("lazy-")] == []
    assert "chapters" in fetched(visit.host)


def test_markdown_and_mathml_are_drawn(visit):
    expect(visit.page.get_by_role("button", name="adversarial example")).to_be_visible()
    visit.page.get_by_text("The maths").first.click()
    expect(visit.page.locator("math").first).to_be_visible()


@pytest.mark.parametrize("name", ["standard", "adversarial", "certified"])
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
    files["fooled/dashboard/style/9-edition.css"] = b"h1 { color: rgb(1, 2, 3) !important }"
    new = asset_path("lesson.bin", lesson := pack(files))
    index = SEAL.fullmatch((visit.folder / "index.html").read_bytes())[1]
    write_site(visit.folder, index.replace(old.encode(), new.encode()), assets | {new: lesson})

    page = visit.page
    visit.host.requests.clear()
    page.goto(f"{visit.host.url}?network=adversarial&attack=pgd&epsilon=0.2&digit=3")
    live(page)
    expect(page.get_by_role("heading", level=1)).to_have_css("color", "rgb(1, 2, 3)")
    assert fetched(visit.host) == ["lesson"]
    expect(visit.student.option("Network", "Adversarial")).to_be_checked()
    expect(visit.student.option("Attack", "Ten steps (PGD)")).to_be_checked()
    expect(visit.student.readout("True digit")).to_have_text("0")
    expect(visit.student.readout("Largest pixel change")).to_have_text("0.200")
    kept = (
        "async () => (await (await caches.open((await caches.keys())[0])).keys()).map(r => r.url)"
    )
    assert not any(address.endswith(old) for address in page.evaluate(kept))
