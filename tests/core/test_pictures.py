import numpy as np
import pytest
from support.handwriting import STYLES, drawing, enlarged, photo, strokes
from support.networks import random_network

from fooled.artifacts import load_digits, load_network
from fooled.core import Network, attack
from fooled.core.pictures import attack_8bit, draw_strokes, find_digit, to_mnist
from fooled.core.pictures.filters import connected, spread

IMAGES, LABELS = load_digits(200)
EMPTY = np.zeros((480, 640), np.float32)


def likeness(first, second):
    """The correlation of two digits, at the best shift of a pixel."""
    first, shifts = first.reshape(28, 28), [(a, b) for a in (-1, 0, 1) for b in (-1, 0, 1)]
    return max(np.corrcoef(np.roll(first, s, (0, 1)).ravel(), second.ravel())[0, 1] for s in shifts)


@pytest.mark.parametrize("style", STYLES)
def test_redrawn_digits_come_back_in_mnists_form(style):
    rng = np.random.default_rng(1)
    first = 12 * list(STYLES).index(style) % 192
    for original in IMAGES[first : first + 12]:
        digit = to_mnist(STYLES[style](original, rng))
        assert likeness(digit, original) > (0.5 if "thin" in style else 0.8)
        assert digit.dtype == np.float32 and digit.max() == 1
        assert 18 <= np.ptp(np.argwhere(digit), axis=0).max() + 1 <= 20
        centre = (np.indices((28, 28)) * digit).sum(axis=(1, 2)) / digit.sum()
        assert np.abs(centre - 14).max() < 1


def test_every_form_of_array_gives_the_same_digit():
    rng = np.random.default_rng(0)
    grey = photo(strokes(IMAGES[0], rng), rng, shadow="soft")
    opaque = np.full_like(grey, 255)
    forms = (
        grey / 255,
        grey * np.uint16(257),
        np.dstack([grey] * 3),
        np.dstack([grey] * 3 + [opaque]),
    )
    for pixels in *forms, grey.repeat(3, 0).repeat(3, 1):
        np.testing.assert_allclose(to_mnist(pixels), to_mnist(grey), atol=0.02)


def test_a_sheet_with_transparent_margins_is_not_itself_the_ink():
    rng = np.random.default_rng(0)
    grey = photo(strokes(IMAGES[0], rng), rng)
    card = np.pad(np.dstack([grey] * 3 + [np.full_like(grey, 255)]), ((200,), (200,), (0,)))
    assert likeness(to_mnist(card), IMAGES[0]) > 0.85


@pytest.mark.parametrize("length", [100, 280])
def test_a_single_straight_stroke_is_a_one(length):
    cover = np.zeros((280, 280))
    cover[:length, 130:146] = 1
    assert load_network("standard").answers(to_mnist(drawing(cover))) == [1]


@pytest.mark.parametrize("method", ["noise", "fgsm", "pgd"])
@pytest.mark.parametrize("epsilon", [0, 0.1, 0.3, 0.5, 1])
def test_an_attack_on_a_centred_digit_is_taken_exactly(method, epsilon):
    attacked = attack(load_network("standard"), IMAGES, LABELS, epsilon, method).images
    for levels in np.rint(attacked * 255).astype(np.uint8).reshape(-1, 28, 28):
        from_a_browser = np.dstack([levels] * 3 + [np.full_like(levels, 255)])
        assert (to_mnist(from_a_browser) == levels / np.float32(255)).all()


@pytest.mark.parametrize(
    "change",
    [
        lambda digit: np.pad(enlarged(digit, 22), (6, 0)),
        lambda digit: np.pad(enlarged(digit, 18), 5),
        lambda digit: 0.15 + 0.8 * digit,
        lambda digit: 0.3 * digit,
    ],
    ids=["off centre", "small", "on grey", "faint"],
)
def test_what_is_not_in_mnists_form_is_fitted_and_says_so(change):
    for original in IMAGES[:12].reshape(-1, 28, 28):
        assert not find_digit(original * 1.0000001).fitted
        digit, fitted = find_digit(change(original))
        assert fitted and likeness(digit, original) > 0.75


@pytest.mark.parametrize(("rows", "columns"), [(1, 6), (3, 3), (8, 8), (14, 14)])
def test_a_sheet_of_digits_is_refused(rows, columns):
    sheet = np.vstack(
        [np.hstack(row) for row in IMAGES[: rows * columns].reshape(rows, -1, 28, 28)]
    )
    with pytest.raises(ValueError, match="not one digit"):
        to_mnist(1 - np.pad(sheet, 9).repeat(2, 0).repeat(2, 1))


def test_strokes_are_drawn_with_a_round_pen():
    stroke = np.array([[0.2, 0.2], [0.8, 0.2], [0.45, 0.9]])
    pad = draw_strokes([stroke.tolist(), [], [[0.5, 2]]])
    places = np.indices(pad.shape).T[..., None, :] / (len(pad) - 1)
    path = np.vstack([np.linspace(*stroke[:2], 99), np.linspace(*stroke[1:], 99), [[0.5, 1]]])
    distance = np.linalg.norm(places - path, axis=-1).min(axis=-1)
    assert (pad[distance < 0.8 / 26] == 0).all() and (pad[distance > 1.25 / 26] == 255).all()
    assert load_network("standard").answers(to_mnist(draw_strokes([stroke]))) == [7]
    for bad, message in ([], "no digit"), ([[[0, np.nan]]], "finite"), ([[]] * 10**5, "points"):
        with pytest.raises(ValueError, match=message):
            to_mnist(draw_strokes(bad))


def dot():
    rows, columns = np.indices(EMPTY.shape)
    return drawing(np.hypot(rows - 200, columns - 300) < 12)


@pytest.mark.parametrize(
    "make",
    [
        lambda rng: drawing(EMPTY),
        lambda rng: np.zeros((28, 28)),
        lambda rng: np.ones((1, 1)),
        lambda rng: dot(),
        lambda rng: photo(EMPTY, rng, shadow="soft", grain=0.03),
        lambda rng: photo(EMPTY, rng, shadow="hard", grain=0.01),
        lambda rng: photo(EMPTY, rng, specks=4),
        lambda rng: photo(EMPTY, rng, rules="ruled", grain=0.01),
        lambda rng: photo(EMPTY, rng, desk=True, grain=0.01),
        lambda rng: rng.random((300, 300)),
    ],
)
def test_no_digit(make):
    for seed in range(3):
        with pytest.raises(ValueError, match="no digit found"):
            to_mnist(make(np.random.default_rng(seed)))


@pytest.mark.parametrize(
    "pixels", [np.zeros(784), np.zeros((0, 5)), np.zeros((9, 9, 2)), [[np.nan]], [[2.0]], [[1]]]
)
def test_bad_arrays(pixels):
    with pytest.raises(ValueError, match="A picture"):
        to_mnist(pixels)


def test_any_array_gives_a_digit_or_no_digit():
    rng = np.random.default_rng(0)
    for _ in range(300):
        shape = (*rng.choice([1, 2, 3, 7, 28, 29, 70, 130], 2), *[(), (3,), (4,)][rng.integers(3)])
        pixels = (rng.random(shape) < rng.random() ** 4) * rng.random()
        try:
            digit = to_mnist(pixels.repeat(rng.choice([1, 1, 9]), rng.integers(2)))
        except ValueError as error:
            assert "no digit found" in str(error) or "not one digit" in str(error)
        else:
            assert digit.shape == (28, 28) and 0 <= digit.min() < digit.max() <= 1


def test_the_filters_agree_with_scipy():
    ndimage = pytest.importorskip("scipy.ndimage")
    noise = np.random.default_rng(0).random((40, 50))
    for reach in 1, 2, 6:
        expected = ndimage.maximum_filter(noise, 2 * reach + 1)[reach:-reach, reach:-reach]
        assert (spread(noise, reach) == expected).all()
    for marked in noise < 0.2, noise < 0.4:
        assert (connected(marked) + 1 == ndimage.label(marked, np.ones((3, 3)))[0][marked]).all()


@pytest.mark.parametrize("epsilon", [0, 0.003, 8 / 255, 0.1, 0.3])
def test_an_8_bit_attack_is_judged_as_saved_and_keeps_its_budget(epsilon):
    network = load_network("standard")
    for image, label in zip(IMAGES[:20].reshape(-1, 28, 28), LABELS, strict=False):
        result = attack_8bit(network, image, label, epsilon)
        reopened = to_mnist(result.picture)
        assert network.answers(reopened) == [result.answer]
        assert result.fooled == (result.answer != label)
        assert result.largest_change == pytest.approx(np.abs(reopened - image).max(), abs=1e-6)
        assert epsilon - 1 / 255 < result.largest_change <= epsilon


def test_rounding_keeps_an_l2_budget():
    for image in IMAGES[:20]:
        result = attack_8bit(random_network((784, 20, 10)), image, 0, 0.1, norm="l2")
        assert 0 < np.linalg.norm(result.picture / 255 - image) <= 0.1 + 1e-6


def test_an_attack_that_rounding_undoes_says_so():
    # The answer flips at 10.2 levels, and one step takes the pixel to 10.4.
    network = Network([([[0], [255]], [10.2, 0])])
    result = attack_8bit(network, [[0.0]], 0, 0.1, steps=1, step_size=10.4 / 255)
    assert (result.picture.item(), result.fooled, result.undone) == (10, False, True)
