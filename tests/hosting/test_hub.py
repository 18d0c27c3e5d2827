"""The tile and the notebook in a real JupyterHub: under a prefix, behind TLS, framing forbidden."""

import stat
from contextlib import contextmanager
from pathlib import Path
from urllib.parse import quote, urlsplit

import pytest
from playwright.sync_api import expect
from support.hub import Notebook, jupyterhub, log_in
from support.student import Student

from fooled.artifacts import load_digits, load_network
from fooled.core import attack

pytestmark = pytest.mark.timeout(600)

ODD_NAME, OTHER_NAME = "zoë o'neil+1@example.edu", "bob"


@pytest.fixture(scope="module")
def hub(tmp_path_factory):
    homes = tmp_path_factory.mktemp("hub")
    (homes / OTHER_NAME).mkdir()
    (homes / OTHER_NAME / "numpy.py").write_text("raise SystemExit('A student wrote this.')")
    with jupyterhub(homes) as (url, inner):
        inner.public = url
        yield inner


@pytest.fixture(scope="module")
def jupyterlab(hub, profile):
    page = profile.new_page()
    log_in(page, hub.public, ODD_NAME)
    return page


@pytest.fixture(scope="module")
def notebook(jupyterlab):
    return Notebook(jupyterlab)


@contextmanager
def tile_of(jupyterlab):
    jupyterlab.evaluate("void jupyterapp.commands.execute('launcher:create')")
    with jupyterlab.context.expect_page() as opened:
        jupyterlab.locator(".jp-LauncherCard:visible", has_text="Fooled").click()
    with opened.value as page:
        page.locator("[data-ready]").wait_for()
        yield page


def reading(epsilon, digit=0):
    result = attack(load_network("standard"), *load_digits(digit + 1), epsilon, method="fgsm")
    return f"per pixel, it is read as {result.answers[digit]}"


def epsilon_in(view):
    return view.get_by_role("slider", name="Epsilon", exact=True)


def is_described(view, text):
    expect(view.get_by_role("img", name=text)).to_be_visible()


def completed(view):
    return view.locator("nav .pips .done")


def test_the_tile_opens_a_live_lab_that_links_restore(hub, jupyterlab):
    with tile_of(jupyterlab) as page:
        base = f"{hub.public}user/{quote(ODD_NAME, safe='@')}/fooled/"
        assert page.url.partition("?")[0] == base
        epsilon_in(page).fill("0.25")
        is_described(page, reading(0.25))
    student = Student(jupyterlab.context, base.rstrip("/")).open("?epsilon=0.1&digit=3")
    is_described(student.page, reading(0.1, digit=3))
    assert student.page.evaluate("fetch('.', {method: 'HEAD'}).then(r => r.status)") < 500
    assert student.problems == []
    student.page.close()


def test_only_the_hubs_login_leads_to_the_lab(hub, jupyterlab, browser):
    with tile_of(jupyterlab) as page, browser.new_context(ignore_https_errors=True) as stranger:
        landing = stranger.new_page()
        landing.goto(page.url)
        assert urlsplit(landing.url).path.endswith("/hub/login")
    labs = [child for child in hub.processes() if "fooled.cli" in child.cmdline()]
    assert labs
    for lab in labs:
        assert lab.net_connections("inet") == []
        socket = Path(lab.cmdline()[-1].removeprefix("--socket="))
        assert stat.S_IMODE(socket.stat().st_mode) == 0o600


def test_labs_in_a_notebook_are_live_and_independent(notebook):
    first = notebook.run("from fooled.dashboard import *\nlab = Lab()\nlab")
    second = notebook.run("Lab(digit=3)")
    for output in (first, second):
        expect(output.locator("[data-ready]")).to_be_visible(timeout=120_000)
        expect(output.get_by_text("could not load")).to_have_count(0)

    notebook.run("lab.epsilon = 0.2")
    expect(epsilon_in(first)).to_have_value("0.2")
    is_described(first, reading(0.2))
    expect(epsilon_in(second)).to_have_value("0.02")

    epsilon_in(second).fill("0.3")
    is_described(second, reading(0.3, digit=3))
    epsilon_in(first).fill("0.15")
    is_described(first, "0.150")
    shown = notebook.run("print(lab.epsilon, f'{abs(lab.attacked - lab.original).max():.3f}')")
    expect(shown).to_have_text("0.15 0.150")
    assert pictures_in(notebook, "lab.attacked")

    first.get_by_role("link", name="Proof", exact=True).click()
    expect(first.get_by_text("proved up to")).to_have_count(3)
    expect(second.get_by_role("heading", level=1)).to_have_text("Fool a network")


def pictures_in(notebook, attacked):
    """Whether some plot in the browser shows the attacked digit that the kernel holds."""
    total = int(notebook.run(f"print(int((255 * {attacked}).round().sum()))").inner_text())
    return total in notebook.page.evaluate("""() => Bokeh.documents
        .flatMap((document) => [...document.all_models])
        .filter((model) => model.type == "ColumnDataSource" && model.data.image)
        .map(({data}) => Array.from(data.image[0]).filter((_, place) => place % 88 >= 60))
        .map((pixels) => pixels.reduce((sum, pixel) => sum + (pixel & 255), 0))""")


def test_each_view_works_alone(notebook):
    notebook.run("from fooled.dashboard import *\nmine = Lab(digit=5)")
    controls, digits = notebook.run("Controls(mine)"), notebook.run("Digits(mine)")
    epsilon_in(controls).fill("0.22")
    is_described(digits, "0.220")
    assert pictures_in(notebook, "mine.attacked")
    for code in ("Curves()", "Probabilities()", "WhyItWorks()"):
        expect(notebook.run(code).locator("canvas").first).to_be_attached()
    expect(notebook.run("Challenges()").get_by_role("listitem")).to_have_count(4)
    expect(notebook.run("mine.view_of('proof')").get_by_text("proved up to")).to_have_count(3)


def test_a_reloaded_notebook_gets_the_scripts_again(notebook):
    notebook.run("from fooled.dashboard import *\nDigits()")
    notebook.reload()
    for _ in range(2):
        output = notebook.run("Lab()", in_cell=0)
        expect(output.locator("[data-ready]")).to_be_visible(timeout=120_000)
    epsilon_in(output).fill("0.25")
    is_described(output, reading(0.25))


def test_two_users_of_one_browser_keep_their_own_progress(hub, jupyterlab, notebook):
    with tile_of(jupyterlab) as page:
        epsilon_in(page).fill("0.1")
        expect(completed(page).first).to_be_attached()
    jupyterlab.get_by_role("tab", name="Untitled.ipynb").click()
    own = notebook.run("from fooled.dashboard import Lab\nLab()")
    expect(completed(own).first).to_be_attached(timeout=120_000)

    other = jupyterlab.context.new_page()
    log_in(other, hub.public, OTHER_NAME)
    with tile_of(other) as page:
        expect(completed(page)).to_have_count(0)
    assert other.request.get(jupyterlab.url.rpartition("/lab")[0] + "/fooled/").status in (403, 404)
