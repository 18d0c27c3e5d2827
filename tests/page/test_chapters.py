import io
import re

import numpy as np
from playwright.sync_api import expect
from support.student import SEVEN, ZERO

from fooled.artifacts import load_digits, load_network
from fooled.artifacts.networks import npz_bytes
from fooled.cli.main import main
from fooled.core import Network, accuracy_curve
from fooled.core.challenges.evidence import FACTORS
from fooled.course import CHALLENGES
from fooled.course.answers import find_answers
from fooled.dashboard.words import title

NAME = "Zoë =1+1 李"


def set_up(student, chapter, answer):
    student.slide(0)
    if chapter == "false-security":
        student.slide(FACTORS.index(answer.factor), "Scores multiplied by")
        student.choose("Second opinion", "Careful gradient")
    else:
        student.choose("Network", title(answer.network))
    student.pick_digit(answer.digit)
    if chapter == "lesson":
        student.choose("Attack", title(answer.attack or "fgsm"))
    if chapter == "inside":
        student.slide(answer.steps, "Steps")
        student.slide(answer.step_share, "Step size")
        student.wait().slide(answer.step, "Step")
    if chapter == "choose-the-lie":
        student.choose("Aim at", answer.target)
    if chapter == "no-gradient":
        student.choose("Borrow from", title(answer.source))
    student.slide(answer.epsilon or 0.005)


def meet_by_hand(student):
    student.go_to("own-digit").slide(0)
    student.choose("Network", "Certified")
    student.choose("Attack", "Ten steps")
    student.draw(ZERO)
    student.sees_answer("Answer before", 0)
    student.slide(0.1)
    student.has_met(CHALLENGES["own-digit/hold"])

    student.press("Clear")
    student.choose("Network", "Standard")
    student.draw(SEVEN)
    student.sees_answer("Answer before", 7)
    student.has_met(CHALLENGES["own-digit/flip"])

    # Paint a 2 over it: a foot, and a bowl to the right of its stem.
    student.slide(0.3)
    student.draw(
        [[(0.25, y), (0.9, y)] for y in (0.68, 0.76)] + [[(0.3, 0.15), (0.7, 0.15)]], on=".brush"
    )
    student.has_met(CHALLENGES["own-digit/paint"])


def test_every_challenge_is_met_on_the_page_and_holds_in_grading(anywhere, tmp_path, capsys):
    student, answers = anywhere.open(), find_answers(student=NAME)
    meet_by_hand(student)
    student.press("Next digit")
    for key, challenge in CHALLENGES.items():
        if challenge.chapter not in ("own-digit", "hand-in"):
            set_up(student.go_to(challenge.chapter), challenge.chapter, answers[key])
            student.has_met(challenge)

    student.page.get_by_role("textbox").fill("Nobody knows yet.")
    student.press("Next: Hand in →")
    student.page.get_by_label("Your name").fill(NAME)
    student.choose("Attack", "Strongest")
    student.slide(answers["hand-in/personal"].epsilon)
    student.has_met(CHALLENGES["hand-in/personal"])

    (tmp_path / "hand-in.json").write_bytes(student.download("Download hand-in"))
    assert (
        main(["grade", str(tmp_path / "hand-in.json"), "--csv", str(tmp_path / "marks.csv")]) == 0
    )
    marks = (tmp_path / "marks.csv").read_text("utf-8-sig")
    assert NAME in marks
    assert "Nobody knows yet." in marks
    assert f"{len(CHALLENGES)} of {len(CHALLENGES)}" in capsys.readouterr().out


def test_chapters_have_links_and_the_back_button_works(student):
    student.open("?chapter=inside&epsilon=0.1&steps=4&step_share=0.5&step=2")
    expect(student.slider("Step")).to_have_value("2")
    expect(student.slider("Step")).to_have_attribute("max", "4")
    student.go_to("proof")
    expect(student.page).to_have_url(re.compile("chapter=proof"))
    student.page.go_back()
    expect(student.slider("Step size")).to_have_value("0.5")
    student.press("Play")
    expect(student.slider("Step")).to_have_value("4")
    expect(student.page.get_by_role("button", name="Play")).to_be_visible()
    expect(student.page).to_have_url(re.compile("chapter=inside.*step=4"))


def test_an_uploaded_network_gets_live_curves_beside_ours(student):
    student.open("?chapter=own-network&epsilon=0.1")
    student.upload("Upload a .npz", b"not a network")
    student.sees("damaged")
    expect(student.option("Network", "Yours")).to_have_count(0)

    (weight, bias), *later = load_network("standard").layers
    layers = [(weight * 0.3081, bias + 0.1307 * weight.sum(axis=1)), *later]
    file = io.BytesIO()
    np.savez(file, *(array for weight, bias in layers for array in (weight.T, bias)))
    student.upload("Upload a .npz", file.getvalue())
    student.sees("misread")
    student.page.get_by_label("It was trained on normalised pixels").check()
    ours_and_yours = student.page.locator("tr", has_text="Ten steps").locator("td")
    expect(ours_and_yours.nth(2)).to_have_text(ours_and_yours.first.inner_text())
    student.page.get_by_label("It was trained on normalised pixels").uncheck()
    student.sees("misread")

    # Wide enough that it has to travel in several parts.
    (first, bias), (second, *rest), last = load_network("adversarial").layers
    noise = np.random.default_rng(0).normal(size=(500, 784))
    wide = [
        (np.vstack([first, noise]), np.pad(bias, (0, 500))),
        (np.pad(second, ((0, 0), (0, 500))), *rest),
        last,
    ]
    network = Network(wide)
    student.upload("Upload a .npz", npz_bytes(network))
    student.sees("784-564-32-10")
    expect(student.option("Network", "Yours")).to_be_checked()
    student.go_to("lesson")
    (right,) = accuracy_curve(network, *load_digits(200), [0.1], "fgsm")
    expect(student.page.locator("tr", has_text="One step").first.locator("td").last).to_have_text(
        f"{right:.1%}"
    )
    student.sees("Challenges count on the lab’s own networks only.")
