"""The chapter on other threats: its figures against SciPy and PyTorch, and its challenges."""

from dataclasses import replace
from itertools import product

import numpy as np
import pytest
import torch
from scipy import ndimage
from support.drawn import Drawn
from support.handins import CHALLENGES, answers
from support.networks import as_torch

from fooled.artifacts import load_digits, load_network
from fooled.artifacts.material import load_material
from fooled.core import Network, proved, proved_radius
from fooled.core.threats import THREATS
from fooled.dashboard import Lab
from fooled.dashboard.components.inputs import DragSurface
from fooled.dashboard.views.threats import ThreatTable

IMAGES, LABELS = load_digits(200)
CERTIFIED = load_network("certified")


def moved(images, degrees=0, right=0, down=0):
    pictures = images.reshape(-1, 28, 28)
    turned = ndimage.rotate(pictures, degrees, (1, 2), False, order=1, mode="grid-constant")
    return ndimage.shift(turned, (0, down, right), order=0).reshape(-1, 784)


def answers_of(network, images):
    return as_torch(network)(torch.tensor(images)).argmax(1).numpy()


def opened(link):
    lab = Lab()
    lab.open_link(f"?chapter=beyond&network=certified&{link}")
    return lab, lab.model_of("beyond")


def test_a_moved_digit_and_what_is_proved_of_it():
    lab, chapter = opened("digit=1&degrees=-9&right=-2&down=1")
    page, image = Drawn(lab), moved(IMAGES[1], -9, -2, 1)
    chapter._works()[0].advance(60)
    lab.computed += 1
    assert chapter.attacked().image == pytest.approx(image[0], abs=1e-5)
    for name in "standard", "adversarial", "certified":
        network, rows = load_network(name), page.text.partition("Proved safe up to")[2]
        radius, answer = map(float, rows.partition(name.title())[2].split()[:2])
        assert 0 <= proved_radius(network, IMAGES[1:2], [2])[0] - radius < 0.001
        assert answer == answers_of(network, image)[0]


def test_a_sticker_stays_in_the_picture_and_changes_nothing_else():
    lab, chapter = opened("change=sticker&size=4&top=27&left=3")
    changed = (chapter.attacked().image != IMAGES[0]).reshape(28, 28)
    assert changed.sum() == changed[24:, 3:7].sum()
    (surface,) = Drawn(lab).layout.select(DragSurface)
    surface._on_request(x=0.5, y=0, settled=True)
    assert (chapter.top, chapter.left, lab.settled) == (0, 12, True)


def test_the_worst_move_is_the_worst_of_all():
    _, chapter = opened("digit=3")
    chapter.find_worst()
    moves = list(product(range(-15, 16), range(-2, 3), range(-2, 3)))
    scores = CERTIFIED.scores([moved(IMAGES[3], *move) for move in moves])
    leads = scores[:, 0] - scores[:, 1:].max(axis=1)
    assert (chapter.degrees, chapter.right, chapter.down) == moves[leads.argmin()]


def test_the_table_measures_a_network_that_the_cache_does_not_know():
    means = np.array([IMAGES[label == LABELS].mean(axis=0) for label in range(10)])
    network, lab = Network([(means, -(means**2).sum(axis=1) / 2)]), Lab()
    lab.add_network(network)
    lab.param.network.objects = ["own"]
    page = Drawn(ThreatTable(lab=lab))
    assert "Yours … … … … … …" in page.text
    clean, _, turn, shift, small, large = page.finish().numbers_after("Yours", 6)

    def survivors(moves):
        right = [answers_of(network, moved(IMAGES, *move)) == LABELS for move in moves]
        return 100 * np.all(right, axis=0).mean()

    assert clean == pytest.approx(survivors([()]))
    assert turn == pytest.approx(survivors(product(range(-15, 16))))
    assert shift == pytest.approx(survivors(product([0], range(-2, 3), range(-2, 3))))
    assert clean > small > large


def test_the_certified_network_is_the_easiest_to_fool_with_a_sticker():
    left = {
        name: THREATS["patch-2"].still_right(load_network(name), IMAGES[:20], LABELS[:20]).sum()
        for name in ("standard", "adversarial", "certified")
    }
    assert min(left, key=left.get) == "certified"


@pytest.mark.parametrize(
    ("name", "settings", "words"),
    [
        ("shift", {"degrees": 1}, "a shift alone"),
        ("shift", {"right": 3}, "not one that the page offers"),
        ("shift", {"right": 0, "down": 0}, "a wrong answer"),
        ("shift", {"change": "sticker"}, "not a sticker"),
        ("turn", {"down": 1}, "a turn alone"),
        ("turn", {"degrees": 16}, "not one that the page offers"),
    ],
)
def test_near_misses(name, settings, words):
    worked = answers()[f"beyond/{name}"]
    evidence = replace(worked, settings=worked.settings | settings)
    assert words in CHALLENGES[f"beyond/{name}"].missing(evidence, load_material())


def test_a_digit_must_be_proved_and_a_sticker_small():
    material, sticker = load_material(), answers()["beyond/sticker"]
    right = CERTIFIED.answers(IMAGES) == LABELS
    unproved = int(np.argmax(right & ~proved(CERTIFIED, IMAGES, LABELS, 0.1)))
    evidence = replace(answers()["beyond/shift"], digit=unproved)
    assert "not proved safe" in CHALLENGES["beyond/shift"].missing(evidence, material)
    image = sticker.image.copy()
    image[0] = 0.01
    missing = CHALLENGES["beyond/sticker"].missing(replace(sticker, image=image), material)
    assert "at most 2 × 2" in missing
