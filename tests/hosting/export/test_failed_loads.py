"""A load that fails says why, and leaves the opening words to read."""

import gzip
import shutil

import pytest
from playwright.sync_api import expect
from support.site import hosted

from fooled.hosting.export.bundles import pack, unpack


@pytest.fixture
def page(browser):
    with browser.new_context() as context:
        yield context.new_page()


def expect_failure(page, words):
    expect(page.locator("#notice [role=alert]")).to_contain_text(words, timeout=60_000)
    expect(page.get_by_text("adversarial example")).to_be_visible()


def without_wasm(content):
    return pack(unpack(content) | {"pyodide.asm.wasm": b"not WebAssembly"})


@pytest.mark.parametrize(
    ("harm", "words"),
    [
        (None, "A part of the lab is missing"),
        (lambda content: content[:100_000], "The download did not finish"),
        (lambda _: b"<h1>Blocked by your school</h1>", "The download did not finish"),
        (without_wasm, "Python could not start"),
    ],
    ids=["replaced meanwhile", "cut short", "firewall's page", "will not compile"],
)
def test_a_bad_bundle_is_explained(page, exported_folder, tmp_path, harm, words):
    folder = shutil.copytree(exported_folder, tmp_path / "site")
    [bundle] = folder.glob("lab-files/python.*")
    bundle.write_bytes(harm(bundle.read_bytes())) if harm else bundle.unlink()
    with hosted(folder) as host:
        page.goto(host.url)
        expect_failure(page, words)
        with page.expect_navigation():
            page.get_by_role("button", name="Try again").click()


def test_a_page_opened_from_disk_says_how_to_serve_it(page, exported_folder):
    page.goto((exported_folder / "index.html").as_uri())
    expect_failure(page, "python -m http.server")


def test_a_browser_without_webassembly_is_told_so(page, site_url):
    page.add_init_script("delete window.WebAssembly")
    page.goto(site_url)
    expect_failure(page, "WebAssembly")


def test_the_first_screen_is_one_small_file_and_needs_no_script(browser, exported_folder):
    with hosted(exported_folder) as host, browser.new_context(java_script_enabled=False) as context:
        page = context.new_page()
        page.goto(host.url)
        expect(page.get_by_text("adversarial example")).to_be_visible()
        assert "needs JavaScript" in page.locator("#notice").inner_text()
        assert host.requests == [("", 200)]
    assert len(gzip.compress((exported_folder / "index.html").read_bytes())) < 40_000
