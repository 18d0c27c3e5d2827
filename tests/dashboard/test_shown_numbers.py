"""The numbers that each chapter shows, against PyTorch in float64 or a direct call of the core."""

import numpy as np
import pytest
import torch
from support.drawn import Drawn
from support.networks import as_torch

from fooled.artifacts import load_digits, load_network
from fooled.core import accuracy_curve, attack, linear, proved, smallest_budget
from fooled.dashboard import Lab
from fooled.dashboard.components.inputs import Brush, PairTable

IMAGES, LABELS = load_digits(500)
CURVE_DIGITS, SEVEN = (IMAGES[:200], LABELS[:200]), (IMAGES[:1], LABELS[:1])
STANDARD, ADVERSARIAL = load_network("standard"), load_network("adversarial")


def opened(link):
    lab = Lab()
    lab.open_link(link)
    return Drawn(lab).finish()


def near(expected, decimals=1):
    return pytest.approx(expected, abs=0.51 * 10**-decimals)


def loss_and_slope(network, image, label=7):
    pixels = torch.tensor(image.ravel(), dtype=torch.float64, requires_grad=True)
    scores = as_torch(network).double()(pixels[None])[0]
    loss = torch.logsumexp(scores[torch.arange(10) != label], 0) - scores[label]
    return loss.item(), torch.autograd.grad(loss, pixels)[0].numpy()


def accuracy(network, epsilon, method, **options):
    return 100 * accuracy_curve(network, *CURVE_DIGITS, [epsilon], method, **options)[0]


def test_the_lesson():
    page = opened("?epsilon=0.123&change=0.2&dimensions=50")
    for words, method in ("Noise", "noise"), ("(FGSM)", "fgsm"), ("(PGD)", "pgd"):
        expected = [accuracy(network, 0.123, method) for network in (STANDARD, ADVERSARIAL)]
        assert page.numbers_after(f" {words} ", 2) == near(expected)
    images, labels = load_digits(10_000)
    clean = 100 * np.mean(STANDARD.answers(images) == labels)
    assert page.numbers_after("test digits: standard") == near([clean])

    image = np.clip(IMAGES[0] + 0.123 * np.sign(loss_and_slope(STANDARD, IMAGES[0])[1]), 0, 1)
    after = torch.softmax(as_torch(STANDARD).double()(torch.tensor(image)[None])[0], 0).detach()
    assert page.numbers_after("Answer after", 2) == [after.argmax(), int(1000 * after.max()) / 10]

    points, labels, weights, bias, _ = linear.train(50)
    moved = points - 0.2 * np.outer(2 * labels - 1, np.sign(weights))
    right = 100 * np.mean((moved @ weights + bias > 0) == labels)
    assert page.numbers_after("One step Accuracy", 3)[2] == near(right)
    shifts = [0, 0.2 * np.sqrt(weights @ weights), 0.2 * np.abs(weights).sum()]
    assert page.numbers_after("Shift of the score", 3) == near(shifts, 2)


def test_the_race_by_hand():
    page = opened("?chapter=own-digit&epsilon=0.2")
    (brush,) = page.layout.select(Brush)
    brush._on_request(places=[[10.5 / 28, 20.5 / 28]], settled=True)
    painted = IMAGES[0].reshape(28, 28).copy()
    painted[19:22, 9:12] += 0.2
    ten_steps = attack(STANDARD, *SEVEN, 0.2, "pgd").images
    start, hand, pgd = (
        loss_and_slope(STANDARD, i)[0] for i in (IMAGES[0], painted.clip(0, 1), ten_steps)
    )
    assert page.numbers_after("by your hand") == near([hand - start])
    assert page.numbers_after("by ten steps") == near([pgd - start])


def test_inside_the_attack():
    page = opened("?chapter=inside&epsilon=0.1&step_share=0.15&step=7")
    digit, losses = IMAGES[0].astype(float), []
    start, slope = loss_and_slope(STANDARD, digit)
    big = np.clip(digit + 0.1 * np.sign(slope), 0, 1)
    assert page.numbers_after("slope promised") == near([start + slope @ (big - digit)])
    assert page.numbers_after("as it landed") == near([loss_and_slope(STANDARD, big)[0]])

    image, wrong = digit, 0
    for _ in range(7):
        image = image + 0.015 * np.sign(loss_and_slope(STANDARD, image)[1])
        image = image.clip(digit - 0.1, digit + 0.1).clip(0, 1)
        losses.append(loss_and_slope(STANDARD, image)[0])
        wrong += STANDARD.answers(image)[0] != 7
    assert page.numbers_after("at step 7") == near(losses[-1:])
    assert page.plots[2].renderers[2].data_source.data["y"][1:8] == pytest.approx(losses, abs=0.01)
    *_, hollow, filled, _ = page.plots[3].renderers
    assert (hollow.glyph.fill_color, filled.glyph.fill_color) == ("#ffffff", "#1d2430")
    assert [len(dots.data_source.data["x"]) for dots in (hollow, filled)] == [8 - wrong, wrong]
    assert 0 < wrong < 7


def test_choose_the_lie():
    page = opened("?chapter=choose-the-lie&epsilon=0.08&target=2")
    lies = [smallest_budget(STANDARD, *SEVEN, norm=norm, target=2) for norm in ("linf", "l2")]
    lies.append(attack(STANDARD, *SEVEN, 1, "sparse", target=2))
    changes = np.abs([lie.images[0] - IMAGES[0] for lie in lies])
    assert page.numbers_after("pixels Largest change", 3) == near(changes.max(axis=1), 3)
    assert page.numbers_after(" Length ", 3) == near(np.sqrt((changes**2).sum(axis=1)), 2)
    assert page.numbers_after("Pixels changed", 3) == (changes > 0).sum(axis=1).tolist()

    (table,) = page.layout.select(PairTable)
    for label, target in (4, 9), (9, 4), (0, 1), (3, 5):
        rows = np.flatnonzero((label == LABELS) & (STANDARD.answers(IMAGES) == label))[:10]
        result = attack(STANDARD, IMAGES[rows], LABELS[rows], 0.08, target=target, steps=20)
        assert table.counts[label][target] == np.sum(result.answers == target)


def test_without_the_gradient():
    page = opened("?chapter=no-gradient&epsilon=0.15&source=adversarial")
    lent = attack(ADVERSARIAL, *CURVE_DIGITS, 0.15, "pgd").images
    right = 100 * np.mean(STANDARD.answers(lent) == CURVE_DIGITS[1])
    assert page.numbers_after("% Adversarial") == pytest.approx([right], abs=2)
    assert page.numbers_after("% Adversarial") == near(
        [accuracy(STANDARD, 0.15, "transfer", source=ADVERSARIAL)]
    )
    search = attack(STANDARD, *SEVEN, 0.15, "square")
    assert page.numbers_after(f" {search.queries[0]} queries") == [search.answers[0]]


def test_false_security():
    page, masked = opened("?chapter=false-security&epsilon=0.2&factor=5"), STANDARD.scaled(5)
    seeming, unlimited = (accuracy(masked, e, "pgd", loss="textbook") for e in (0.2, 1))
    noise = accuracy(STANDARD, 0.2, "noise")
    assert page.numbers_after("Ten steps of the textbook gradient") == near([seeming])
    assert page.numbers_after("Random signs") == near([noise])
    assert page.numbers_after("redraw the digit") == near([unlimited])
    assert page.numbers_after("Here noise leaves", 2) == near([noise, seeming])
    assert page.numbers_after("unmultiplied, leaves") == near([accuracy(STANDARD, 0.2, "pgd")])
    for sign, seen in [
        ("No budget is enough", unlimited > 5),
        ("Noise beats the gradient", noise < seeming),
    ]:
        assert f"{sign} {'Seen here' if seen else 'Not seen'}" in page.text
    still = attack(masked, *CURVE_DIGITS, 0.1, "fgsm", loss="textbook").images == CURVE_DIGITS[0]
    assert page.numbers_after("in every pixel on") == near([100 * still.all(axis=1).mean()])


def test_proof():
    page = opened("?chapter=proof&epsilon=0.05")
    safe, flipped = page.numbers_after("proved up to", 2)
    assert proved(STANDARD, *SEVEN, safe)[0]
    assert not proved(STANDARD, *SEVEN, safe + 0.002)[0]
    assert flipped == pytest.approx(smallest_budget(STANDARD, *SEVEN).budgets[0], abs=0.002)
    assert safe < 0.05 < flipped
    assert "Standard open" in page.text
    assert page.numbers_after("Survive ten steps", 2) == near(
        [accuracy(network, 0.05, "pgd") for network in (STANDARD, ADVERSARIAL)]
    )
    (upper,), (lower,) = page.numbers_after("best attacks"), page.numbers_after("least: proved")
    quick = 100 * proved(STANDARD, *CURVE_DIGITS, 0.05).mean()
    assert quick <= lower <= upper <= accuracy(STANDARD, 0.05, "strongest")
    assert upper == pytest.approx(accuracy(STANDARD, 0.05, "strongest"), abs=2)


def test_an_image_that_the_search_shows_does_fool_the_network():
    lab = Lab(chapter="proof", epsilon=0.065)
    page, chapter = Drawn(lab), lab.model_of("proof")
    # As if the attacks had missed it.
    chapter.ruler().measured, chapter.ruler().tried = True, {0.065}
    page.layout.select(lambda part: getattr(part, "label", "") == "Search the gap")[0].clicks += 1
    page.finish()
    image = chapter.ruler().image
    assert np.abs(image - IMAGES[0]).max() <= 0.065 + 1e-6
    assert page.numbers_after("Answer after") == [STANDARD.answers(image)[0]] != [7]
    assert "Standard fooled" in page.text
