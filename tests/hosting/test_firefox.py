"""The lesson, the hand-in and pictures in Firefox, also where it falsifies what a canvas holds."""

import numpy as np
import pytest
from marionette_driver.keys import Keys
from PIL import Image
from support import handwriting
from support.firefox import FirefoxStudent, firefox
from support.server import served

from fooled.artifacts import load_digits, load_network
from fooled.cli.main import main
from fooled.core import attack
from fooled.course.handin import read_hand_in

NAME = "Zoë 李"


@pytest.fixture(scope="module")
def server_url():
    with served() as url:
        yield url


@pytest.fixture(
    scope="module",
    params=[("site_url", False), ("server_url", True)],
    ids=["exported", "served, resisting fingerprinting"],
)
def student(request, tmp_path_factory):
    place, resisting = request.param
    url, downloads = request.getfixturevalue(place), tmp_path_factory.mktemp("downloads")
    with firefox(downloads, {"privacy.resistFingerprinting": resisting}) as browser:
        student = FirefoxStudent(browser, url, downloads).open("?epsilon=0")
        student.resisting = resisting
        yield student


def test_the_lesson_and_the_hand_in(student, tmp_path, capsys):
    answer = attack(load_network("standard"), *load_digits(1), 0.1, "fgsm").answers[0]
    assert answer != 7
    student.sees_readout("Answer after", 7)
    student.field("Epsilon").send_keys(20 * Keys.ARROW_RIGHT)
    student.sees_readout("Largest pixel change", "0.100")
    student.sees_readout("Answer after", answer)
    student.find("*", "1 of 4 complete")
    student.find("textarea").send_keys("Many small pushes add up.")

    student.go_to("Hand in").field("Your name").send_keys(NAME)
    student.find("p", "Your name picks")
    file = student.download("Download hand-in", "*.json")
    hand_in = read_hand_in(file.read_bytes())
    assert (hand_in.name, hand_in.explanations) == (NAME, {"lesson": "Many small pushes add up."})
    assert main(["grade", str(file), "--csv", str(tmp_path / "marks.csv")]) == 0
    assert " 1 of " in capsys.readouterr().out


def test_a_photo_is_read_and_its_saved_attack_reads_back_exactly(student, tmp_path):
    rng, seven = np.random.default_rng(0), load_digits(1)[0][0]
    photo = handwriting.photo(handwriting.strokes(seven, rng), rng)
    (tmp_path / "photo.jpg").write_bytes(handwriting.encoded(photo, "JPEG"))
    student.go_to("Your own digit").upload("Upload a picture", tmp_path / "photo.jpg")
    if student.resisting:
        student.find("*", "to resist fingerprinting")
        Image.fromarray(np.uint8(255 * seven).reshape(28, 28)).save(tmp_path / "seven.png")
        student.upload("Upload a picture", tmp_path / "seven.png")
    student.click("button", "Yes, it is a 7")
    student.sees_readout("True digit", 7)
    student.field("Epsilon").send_keys(Keys.END)
    student.sees_readout("Largest pixel change", "0.29")
    saved = student.download("Download the attacked digit", "7-read-as-*.png")

    student.field("Epsilon").send_keys(Keys.HOME)
    student.upload("Upload a picture", saved)
    answer = load_network("standard").answers(np.float32(Image.open(saved)).ravel() / 255)[0]
    assert answer != 7
    student.click("button", f"Yes, it is a {answer}")
    student.sees_readout("Largest pixel change", "0.000")
    again = student.download("Download the attacked digit", f"{answer}-read-as-*.png")
    np.testing.assert_array_equal(Image.open(again), Image.open(saved))
