import gc
import subprocess
import sys
import weakref

import numpy as np
import panel as pn
import param
import pytest
import torch
from hypothesis import given, settings
from hypothesis import strategies as st
from support.drawn import Drawn
from support.networks import as_torch
from support.student import CHAPTERS

from fooled import dashboard
from fooled.artifacts import load_digits, load_network
from fooled.core import accuracy_curve, attack, proved
from fooled.dashboard import Lab
from fooled.dashboard.views.maths import typeset

IMAGES, LABELS = load_digits(200)
PARTS = ["Controls", "Digits", "Probabilities", "Curves", "Challenges", "WhyItWorks"]


def watchers(lab):
    return sum(len(some) for kinds in lab.param.watchers.values() for some in kinds.values())


def test_setting_a_parameter_moves_the_drawn_page_and_the_arrays():
    lab, other = Lab(), Lab()
    page = Drawn(lab)
    lab.param.update(network="adversarial", attack="pgd", epsilon=0.2, digit=8)

    expected = attack(load_network("adversarial"), IMAGES[8:9], LABELS[8:9], 0.2, "pgd")
    assert np.array_equal(lab.attacked.ravel(), expected.images[0])
    assert lab.after.argmax() == expected.answers[0]
    (strip,) = page.plots[0].renderers[0].data_source.data["image"]
    assert strip[::-1, -28:] % 256 == pytest.approx(255 * lab.attacked, abs=0.51)
    assert (other.epsilon, other.digit) == (0.02, 0)


@pytest.mark.parametrize("name", ["original", "change", "attacked", "before", "after"])
def test_the_outputs_can_be_watched_bound_and_used_in_expressions(name):
    lab, seen = Lab(), []
    lab.param.watch(lambda event: seen.append((event.new, lab.after.argmax())), name)
    pane = pn.pane.Str(pn.bind(np.max, lab.param[name]))
    expression = param.rx(lab.param[name]).max()
    lab.param.update(digit=1, epsilon=0.2)
    ((value, answer),) = seen
    assert value is getattr(lab, name)
    assert answer == lab.result.answers[0]
    assert pane.object == expression.rx.value == value.max()


def test_numpys_numbers_are_numbers_and_a_bad_value_changes_nothing():
    lab = Lab(digit=np.int32(2))
    page = Drawn(lab)
    lab.digit, lab.epsilon = np.int64(3), np.float32(0.1)
    with pytest.raises(ValueError, match="epsilon"):
        lab.epsilon = 2
    assert lab.link == "?network=standard&attack=fgsm&epsilon=0.1&digit=3"
    assert page.numbers_after("Largest pixel change") == [0.1]
    page.document.to_json()


@pytest.mark.parametrize("name", PARTS)
def test_each_part_works_alone(name):
    part = getattr(dashboard, name)()
    page = Drawn(part)
    before = str(page.document.to_json())
    part.lab.epsilon = 0.1
    part.lab.settle()
    if name == "WhyItWorks":
        part.change = 0.1
    assert str(page.document.to_json()) != before


def test_views_that_are_thrown_away_or_closed_leave_no_watchers():
    lab = Lab()
    alone = watchers(lab)
    for name in PARTS:
        pn.panel(getattr(dashboard, name)(lab))
        Drawn(getattr(dashboard, name)(lab)).layout.clear()
    assert watchers(lab) == alone

    lab.view_of("train")  # Its run is followed for as long as the lab lives.
    Drawn(lab)
    open_lesson = watchers(lab)
    for chapter in [*CHAPTERS, "lesson"]:
        lab.chapter = chapter
    assert watchers(lab) == open_lesson


@pytest.mark.parametrize("chapter", CHAPTERS)
def test_a_chapter_copes_with_the_extremes(chapter):
    lab = Lab(load_network("standard").scaled(50), chapter=chapter)
    page = Drawn(lab)
    images, labels = load_digits(500)
    misread = int(np.flatnonzero(lab.victim.answers(images) != labels)[0])
    for network, epsilon, digit in [
        ("own", 0, 0),
        ("standard", 0.3, misread),
        ("certified", 0.123, 499),
    ]:
        lab.param.update(network=network, epsilon=epsilon, digit=digit)
        page.finish(0)
        lab.settle()
        assert not {"nan", "nan%", "inf"} & set(page.text.lower().split())


def test_a_chapter_is_imported_only_when_opened_and_nothing_heavy_ever():
    script = """
import sys
from fooled.dashboard import Lab
Lab().__panel__().get_root()
watched = "fooled.dashboard.chapters.", "fooled.batch", "torch"
print(*(name for name in sys.modules if name.startswith(watched)))
"""
    run = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True)
    assert sorted(name.split(".")[-1] for name in run.stdout.split()) == ["chapter", "lesson"]


def test_a_late_result_counts_only_where_the_student_stayed():
    lab = Lab("adversarial", epsilon=0.15)
    flips = attack(lab.victim, IMAGES[:40], LABELS[:40], 0.15, "square", queries=300).fooled
    lab.digit = int(np.flatnonzero(flips & (lab.victim.answers(IMAGES[:40]) == LABELS[:40]))[0])
    page = Drawn(lab.view_of("no-gradient"))
    lab.settle()
    lab.epsilon = 0.145
    page.finish()
    assert lab.progress.completed == set()
    lab.epsilon = 0.15
    lab.settle()
    assert "no-gradient/scores" not in lab.progress.completed
    page.finish()
    assert "no-gradient/scores" in lab.progress.completed


def test_an_own_network_has_the_engines_curves_counts_for_nothing_and_is_not_kept():
    lab = Lab(as_torch(load_network("standard")), epsilon=0.1)
    curves, epsilons = lab.curves(), lab.material.epsilons[::10]
    while np.isnan(curves.at("own", "pgd", 0.3)):
        curves.attacks.advance()
    for method in ("noise", "fgsm", "pgd"):
        expected = 100 * accuracy_curve(lab.victim, IMAGES, LABELS, epsilons, method)
        assert [curves.at("own", method, e) for e in epsilons] == pytest.approx(expected, abs=0.51)
    while np.isnan(curves.at("own", "proved", 0.01)):
        curves.bounds.advance()
    assert curves.at("own", "proved", 0.01) == 100 * proved(lab.victim, IMAGES, LABELS, 0.01).mean()
    while not curves.bounds.done:
        curves.bounds.advance()
    for edge, offline in ("attacked", "attacked"), ("proved", "proved_quickly"):
        expected = 100 * lab.material.right["standard"][offline].mean(axis=1)
        assert curves.line("own", edge)[1] == pytest.approx(expected, abs=1.01)

    page = Drawn(dashboard.Challenges(lab))
    lab.settle()
    assert lab.progress.completed == set()
    assert "own" not in Lab().param.network.objects
    network = weakref.ref(lab.victim)
    page.layout.clear()
    del lab, curves, page
    gc.collect()
    assert network() is None


NAMES = st.sampled_from(["chapter", "network", "attack", "epsilon", "digit", "steps", "x"])
VALUES = st.text(max_size=8) | st.sampled_from(["inside", "nan", "inf", "-0", "3", "0.1", "1e999"])
LINKS = st.dictionaries(NAMES, VALUES).map(lambda v: "?" + "&".join(map("=".join, v.items())))


@settings(max_examples=60, deadline=None, derandomize=True)
@given(LINKS, LINKS)
def test_any_link_gives_one_view_whatever_came_before_and_its_own_link_restores_it(earlier, link):
    first, second, third = Lab(), Lab(), Lab()
    first.open_link(link)
    second.open_link(first.link)
    third.open_link(earlier)
    third.open_link(link)
    assert (second.link, second.notice, third.link) == (first.link, "", first.link)
    assert 0 <= second.epsilon <= 0.3


@pytest.mark.parametrize(
    "bad", ["epsilon=abc", "epsilon=0.31", "epsilon=nan", "digit=99999", "digit=-1", "network=../x"]
)
def test_a_bad_value_is_named_and_the_good_ones_apply(bad):
    lab = Lab()
    lab.open_link(f"?{bad}&attack=pgd")
    assert bad in lab.notice
    assert (lab.attack, lab.epsilon, lab.digit, lab.network) == ("pgd", 0.02, 0, "standard")


def test_the_users_own_attack_stands_beside_ours():
    def lighten(network, images, labels, epsilon):
        return (images + epsilon).clip(0, 1)

    lab = Lab(method=lighten, epsilon=0.3)
    assert lab.attacked.ravel() == pytest.approx((IMAGES[0] + 0.3).clip(0, 1))
    right = lab.victim.answers((IMAGES + 0.3).clip(0, 1)) == LABELS
    assert Drawn(dashboard.Curves(lab)).finish().numbers_after("Yours") == [100 * right.mean()]
    with pytest.raises(ValueError, match=r"epsilon|budget"):
        Lab(method=lambda network, images, labels, epsilon: 1 - images)


@pytest.mark.parametrize("chapter", CHAPTERS)
def test_a_module_that_only_pytorch_can_run_works_in_every_chapter(chapter):
    class Skip(torch.nn.Module):
        def __init__(self):
            super().__init__()
            self.inner = as_torch(load_network("standard"))

        def forward(self, images):
            return self.inner(images.flatten(1)) + images.flatten(1)[:, :10].sin()

    page = Drawn(Lab(Skip(), chapter=chapter, epsilon=0.1)).finish(0.02)
    assert ("This network can have no proof" in page.text) == (chapter == "proof")


@pytest.mark.parametrize("chapter", [key for key in CHAPTERS if Lab().model_of(key).maths])
def test_the_maths_is_typeset(chapter):
    markup = typeset(Lab().model_of(chapter).maths)
    text = markup.partition("<pre")[0]
    assert '<math xmlns="http://www.w3.org/1998/Math/MathML" display="block">' in text
    assert not {"$", "\\"} & set(text)
    assert "def " in markup
