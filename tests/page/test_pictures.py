import io
from pathlib import Path

import pytest
from PIL import Image
from playwright.sync_api import expect
from support.student import PHONE, SEVEN

from fooled.artifacts import load_network
from fooled.artifacts.pictures import read_picture
from fooled.course import load_course

CASES = Path(__file__).parents[3] / "shared/cases/pictures"
UPLOAD = "Upload a picture"


def encoded(picture, kind="PNG", **options):
    buffer = io.BytesIO()
    picture.save(buffer, kind, **options)
    return buffer.getvalue()


def test_a_drawing_is_attacked_saved_and_read_back_as_shown(static):
    student = static.open("?chapter=own-digit&attack=pgd&epsilon=0.15")
    student.draw_a(7, SEVEN)
    shown = int(student.wait().readout("Answer after").locator("b").inner_text())
    assert shown != 7
    saved = student.download("Download the attacked digit")
    assert load_network("standard").answers(read_picture(saved)) == [shown]

    student.upload(UPLOAD, saved)
    student.sees_answer("Answer before", shown)
    student.sees("taken as it is")
    expect(student.readout("True digit")).to_have_text("?")
    student.choose("Your digit really is a", 7)
    expect(student.readout("True digit")).to_have_text("7")


def test_nothing_is_true_or_judged_until_the_student_says_which_digit_it_is(student):
    flip = load_course().challenges["own-digit/flip"]
    student.open("?chapter=own-digit&attack=pgd&epsilon=0.095").draw(SEVEN)
    student.sees_answer("Answer before", 7)
    student.slide(0.1)
    student.check(flip)
    student.is_told(flip, "Say first which digit")
    expect(student.readout("True digit")).to_have_text("?")
    expect(student.readout("Answer after")).to_have_text("–")
    student.has_met(flip, "To do")
    student.press("Yes, it is a 7")
    student.has_met(flip)


def test_a_drawing_and_its_label_outlast_a_test_digit_a_reload_and_back(student):
    student.open().go_to("own-digit").draw_a(7, SEVEN)
    stroke = student.page.locator(".paper path").get_attribute("d")
    student.press("Next digit")
    student.sees("This is test digit 1")
    student.has_address("digit=1$")
    expect(student.reload().page.locator(".paper path")).to_have_attribute("d", stroke)
    expect(student.option("Your digit really is a", 7)).to_be_checked()

    student.go_to("inside").go_to("own-digit").choose("Your digit really is a", 1)
    expect(student.readout("True digit")).to_have_text("1")
    student.page.go_back()
    student.page.get_by_role("checkbox", name="Yours").check()
    expect(student.readout("True digit")).to_have_text("1")


def test_a_finger_draws_on_a_phone(new_student):
    student = new_student(viewport=PHONE, has_touch=True, is_mobile=True).open(
        "?chapter=own-digit&digit=1"
    )
    pad = student.page.locator(".paper")
    pad.scroll_into_view_if_needed()
    box, screen = pad.bounding_box(), student.page.context.new_cdp_session(student.page)
    for kind, (x, y) in zip(("touchStart", "touchMove", "touchMove"), SEVEN[0], strict=True):
        place = {"x": box["x"] + x * box["width"], "y": box["y"] + y * box["height"]}
        screen.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": [place]})
    screen.send("Input.dispatchTouchEvent", {"type": "touchEnd", "touchPoints": []})
    student.sees_answer("Answer before", 7)


def test_a_large_turned_photo_is_read_and_bad_files_get_a_message(student):
    from fooled.artifacts import load_digits

    three = Image.fromarray(255 - (255 * load_digits(33)[0][32]).astype("u1").reshape(28, 28))
    photo = Image.new("L", (3000, 4000), 255)
    photo.paste(three.resize((1800, 1800), Image.Resampling.BICUBIC), (500, 1400))
    exif = Image.Exif()
    exif[0x0112] = 6
    student.open("?chapter=own-digit").upload(
        UPLOAD, encoded(photo.rotate(90, expand=True), "JPEG", exif=exif)
    )
    student.sees_answer("Answer before", 3)

    whole = encoded(three.resize((400, 400)))
    for content, message in [
        (encoded(Image.new("L", (200, 200), 255)), "no digit found"),
        (whole[: len(whole) // 2], "damaged"),
        (encoded(Image.new("1", (12000, 12000))), "too large"),
        (b"\0\0\0\x18ftypheic" + bytes(100), "HEIC"),
        (b"", "damaged"),
    ]:
        student.upload(UPLOAD, content)
        student.sees(message)
    student.sees_answer("Answer before", 3)


@pytest.mark.skipif(not CASES.exists(), reason="the sample pictures are not part of the project")
def test_the_sample_pictures(student):
    student.open("?chapter=own-digit")
    for path in sorted(CASES.glob("3-*")):
        student.press("Clear")
        expect(student.readout("True digit")).to_have_text("7")
        student.upload(UPLOAD, path.read_bytes(), path.name)
        student.sees_answer("Answer before", 3)
    refusals = {"blank": "no digit found", "cut-short": "damaged", "many-digits": "one digit"}
    for name, message in refusals.items():
        student.upload(UPLOAD, (CASES / f"{name}.png").read_bytes())
        student.sees(message)
