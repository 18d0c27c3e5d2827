from pathlib import Path

from playwright.sync_api import expect
from pytest import approx
from support.server import wait_until
from support.student import CHAPTERS, LAPTOP, PHONE

AXE = Path(__file__).parents[2] / ".tools/node_modules/axe-core/axe.min.js"


def test_controls_digits_and_readouts_fit_a_laptop_and_nothing_jumps(student):
    student.open()
    parts = student.page.locator(".controls, .tiles, .readouts dt, .bars, .chart, .challenges")
    boxes = [part.bounding_box() for part in parts.all()]
    assert all(box["y"] + box["height"] <= LAPTOP["height"] for box in boxes[:-1])
    student.slide(0.3)
    expect(student.readout("Answer after")).to_contain_text("wrong")
    assert [part.bounding_box() for part in parts.all()] == boxes


def test_the_key_is_shown_and_praise_covers_no_readout(student):
    student.open().slide(0.1)
    praise = student.page.get_by_text("Challenge met")
    praise.evaluate("(toast) => toast.getAnimations().forEach((leaving) => leaving.pause())")
    for width in 390, 1024, 1180:
        student.page.set_viewport_size({"width": width, "height": 700})
        student.sees("lighter")
        expect(praise).to_be_in_viewport()
        box = praise.bounding_box()
        assert box["y"] + box["height"] < student.readout("True digit").bounding_box()["y"]


def fits_and_is_drawn(student, viewport):
    page = student.page
    page.set_viewport_size(viewport)
    for picture in page.locator(".picture").filter(visible=True).all():
        canvas = picture.locator("canvas").first
        wait_until(lambda: canvas.bounding_box() == approx(picture.bounding_box(), abs=1.5), 20)  # noqa: B023
    assert page.evaluate("document.documentElement.scrollWidth") <= viewport["width"], page.url
    if page.locator(".tiles").filter(visible=True).count():
        student.sees("lighter")


def test_next_leads_through_every_chapter_and_each_fits_and_passes_axe(student):
    page = student.open("?epsilon=0.1").page
    page.add_script_tag(path=AXE)
    # Each chapter is opened at the size at which the last one ended, so axe sees both.
    viewports = [LAPTOP, PHONE]
    for number, title in enumerate(CHAPTERS.values()):
        if number:
            student.press(f"Next: {title} →")
            student.is_in(title).wait()
            expect(page.locator("h1")).to_be_in_viewport()
        for viewport in viewports:
            fits_and_is_drawn(student, viewport)
        viewports.reverse()
        for figure in page.locator(".picture").filter(visible=True).get_by_role("img").all():
            assert len(figure.get_attribute("aria-label").split()) >= 3, title
        found = page.evaluate(
            "async () => (await axe.run({resultTypes: ['violations']})).violations"
        )
        serious = [v for v in found if v["impact"] in ("serious", "critical")]
        assert [(title, v["id"], v["nodes"][0]["html"]) for v in serious] == []
