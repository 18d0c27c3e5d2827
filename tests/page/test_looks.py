import re
from pathlib import Path

import pytest
from playwright.sync_api import expect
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


@pytest.mark.parametrize("width", [390, 1024, 1180])
def test_the_key_is_shown_and_praise_covers_no_readout(new_student, width):
    student = new_student(viewport={"width": width, "height": 700}).open()
    student.sees("lighter")
    student.slide(0.1)
    praise = student.page.get_by_text("Challenge met")
    expect(praise).to_be_in_viewport()
    box = praise.bounding_box()
    assert box["y"] + box["height"] < student.readout("True digit").bounding_box()["y"]


@pytest.mark.parametrize("viewport", [LAPTOP, PHONE], ids=["laptop", "phone"])
def test_every_chapter_fits_is_drawn_and_passes_axe(new_student, viewport):
    student = new_student(viewport=viewport).open("?epsilon=0.1")
    page = student.page
    page.add_script_tag(path=AXE)
    for chapter in CHAPTERS:
        student.go_to(chapter).wait()
        assert page.evaluate("document.documentElement.scrollWidth") <= viewport["width"], chapter
        for picture in page.locator(".picture").filter(visible=True).all():
            expect(picture.get_by_role("img")).to_have_accessible_name(re.compile(r"\w+ \w+ \w+"))
            drawn = picture.locator("canvas").first.bounding_box()
            assert drawn == pytest.approx(picture.bounding_box(), abs=1.5), chapter
        if page.locator(".tiles").filter(visible=True).count():
            student.sees("lighter")
        found = page.evaluate(
            "async () => (await axe.run({resultTypes: ['violations']})).violations"
        )
        serious = [v for v in found if v["impact"] in ("serious", "critical")]
        assert [(chapter, v["id"], v["nodes"][0]["html"]) for v in serious] == []
