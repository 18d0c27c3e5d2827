"""The maths, the glossary, and what a lecturer needs."""

import io

import numpy as np
from PIL import Image
from playwright.sync_api import expect


def test_the_maths_unfolds_and_a_term_gives_its_definition(student):
    page = student.open().page
    page.get_by_text("The maths", exact=True).click()
    expect(page.locator("math[display=block]")).to_contain_text("sign")
    student.sees("np.sign(gradient)")

    page.get_by_role("button", name="adversarial example").press("Enter")
    student.sees("An input that was changed a little")
    page.keyboard.press("Escape")
    expect(page.get_by_text("An input that was changed a little")).to_be_hidden()
    page.get_by_text("Glossary", exact=True).click()
    student.sees("The fast gradient sign method: one step")


def test_a_presentation_has_controls_and_figures_alone_and_saves_them_for_slides(student):
    page = student.open("?present=1&epsilon=0.1").page
    expect(page.get_by_role("navigation")).to_have_count(0)
    expect(page.get_by_text("Challenges")).to_have_count(0)
    student.slide(0.2)
    student.has_address("epsilon=0.2&digit=0&present=1")
    with page.expect_download() as saved:
        page.get_by_role("button", name="Save this figure").last.click()
    pixels = np.array(Image.open(io.BytesIO(saved.value.path().read_bytes())).convert("RGB"))
    assert pixels.shape[1] == 1920
    for colour in (0x00, 0x72, 0xB2), (0xC2, 0x4E, 0x00), (0x1D, 0x24, 0x30):  # curves and text
        assert (pixels == colour).all(axis=2).sum() > 1000
