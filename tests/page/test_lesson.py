import re

import numpy as np
import pytest
from playwright.sync_api import expect

from fooled.artifacts import load_digits, load_network
from fooled.core import accuracy_curve, attack
from fooled.course import load_course

IMAGES, LABELS = load_digits(500)
FLIP, DIRECTION, DEFENCE, STEPS = load_course().chapters["lesson"].challenges


def shows(student, network, method, epsilon, digit):
    """Every readout and pane is that of these settings, by a calculation of our own."""
    network = load_network(network)
    result = attack(network, IMAGES[[digit]], LABELS[[digit]], epsilon, method)
    largest = np.abs(result.images - IMAGES[digit]).max()
    expect(student.readout("Largest pixel change")).to_have_text(f"{largest:.3f}")
    expect(student.readout("True digit")).to_have_text(str(LABELS[digit]))
    student.sees_answer("Answer before", network.answers(IMAGES[digit])[0])
    student.sees_answer("Answer after", result.answers[0])
    student.wait()

    (strip,) = student.plotted("image")
    greys = (np.reshape(strip, (28, -1))[::-1] & 255) / 255
    assert greys[:, :28] == pytest.approx(IMAGES[digit].reshape(28, 28), abs=0.003)
    assert greys[:, -28:] == pytest.approx(result.images.reshape(28, 28), abs=0.003)
    after = 100 * network.probabilities(result.images)[0]
    assert any(tops == pytest.approx(after, abs=0.01) for tops in student.plotted("y"))
    (right,) = accuracy_curve(network, IMAGES[:200], LABELS[:200], [epsilon], method)
    assert [epsilon] * 2 in student.plotted("x")
    dots = [y[0] for y in student.plotted("y") if len(y) == 1]
    assert min(abs(y - 100 * right) for y in dots) <= 1


def test_the_four_challenges_are_completed_through_the_controls(student):
    student.open()
    student.sees("0 of 4 complete")
    student.check(DIRECTION)
    student.is_told(DIRECTION, "needs less than 60%")
    student.slide(0.1)
    student.has_met(FLIP)
    student.sees("1 of 4 complete")
    expect(student.card(DIRECTION).get_by_role("status", include_hidden=True)).to_be_empty()

    student.check(DIRECTION)
    student.is_told(DIRECTION, "look at the attack Noise")
    student.choose("Attack", "Noise")
    student.check(DIRECTION)
    student.has_met(DIRECTION)

    student.choose("Network", "Adversarial")
    student.choose("Attack", "One step (FGSM)")
    student.sees("2 of 4 complete")
    student.check(DEFENCE)
    student.slide(0.2)
    student.choose("Attack", "Ten steps (PGD)")
    student.check(STEPS)
    student.sees("4 of 4 complete")
    student.slide(0)
    shows(student, "adversarial", "pgd", 0, 0)
    student.reload().sees("4 of 4 complete")


def test_a_link_restores_the_view_and_a_fast_drag_ends_on_the_last_value(static):
    static.open("?network=adversarial&attack=pgd&epsilon=0.2&digit=3")
    shows(static, "adversarial", "pgd", 0.2, 3)
    expect(static.option("Attack", "Ten steps (PGD)")).to_be_checked()
    static.drag(2 / 3, 0, 1, 0.1, 0.5)
    shows(static, "adversarial", "pgd", 0.15, 3)
    expect(static.slider()).to_have_value("0.15")
    expect(static.page).to_have_url(
        re.compile(r"\?network=adversarial&attack=pgd&epsilon=0.15&digit=3$")
    )


def test_opening_dragging_past_and_the_other_sliders_complete_nothing(student):
    student.open("?epsilon=0.1").sees("0 of 4 complete")
    student.slide(0.1, "Change per input")
    student.drag(1 / 3, 0.25, 0.2, 0, let_go=False)
    student.wait().page.mouse.up()
    for _ in range(25):
        student.page.keyboard.down("ArrowRight")
    student.page.keyboard.up("ArrowRight")
    student.page.keyboard.press("End")
    shows(student, "standard", "fgsm", 0.3, 0)
    student.page.wait_for_timeout(800)  # Long enough for the keyboard to count as settled.
    student.wait().sees("0 of 4 complete")


def test_the_keyboard_alone_completes_a_challenge(student):
    student.open("?epsilon=0.095")
    for _ in range(30):
        student.page.keyboard.press("Tab")
        if student.slider().evaluate("(slider) => slider.matches(':focus')"):
            break
    student.page.keyboard.press("ArrowRight")
    student.has_met(FLIP)


def test_a_bad_link_keeps_its_good_values_and_stays_text(student):
    student.open("?epsilon=<b id=x>abc&digit=3&network=../x")
    shows(student, "standard", "fgsm", 0.02, 3)
    expect(student.page.get_by_role("alert")).to_contain_text(["network=../x"])
    student.sees("epsilon=<b id=x>abc")
    expect(student.page.locator("#x")).to_have_count(0)
    student.press("Dismiss")
    expect(student.page.get_by_role("alert")).to_have_count(0)


def test_the_ways_through_the_digits(student):
    box = student.open().page.get_by_label("Test digit")
    student.press("Previous digit")
    expect(box).to_have_value("499")
    student.press("Next digit")
    expect(box).to_have_value("0")
    student.page.get_by_label("Class of digit").focus()
    for _ in range(9):
        student.page.keyboard.press("ArrowDown")
    expect(student.readout("True digit")).to_have_text("8")
    eights = np.flatnonzero(LABELS == 8)
    first_eight = eights[eights > int(box.input_value())][0]
    student.press("Next digit")
    student.has_address(f"digit={first_eight}$")  # The last 8 had the same readouts.
    shows(student, "standard", "fgsm", 0.02, first_eight)
    student.pick_digit(9999)
    student.sees("from 0 to 499")
    expect(box).to_have_value(str(first_eight))
    student.press("Random")
    expect(box).not_to_have_value(str(first_eight))


def test_the_regression_follows_its_own_controls(student):
    table = student.open().page.locator(".why table")
    expect(table).to_have_text(re.compile(r"100.0%\s*100.0%\s*49.8%.*about 0.70\s*6.74", re.S))
    student.slider("Dimensions").press("End")
    expect(table).to_have_text(re.compile(r"100.0%\s*100.0%\s*0.0%"))
    student.sees("def margins(")
    student.has_address("change=0.3&dimensions=784")
    expect(student.reload().slider("Dimensions")).to_have_attribute("aria-valuetext", "784")
