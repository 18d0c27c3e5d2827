"""The chapter that trains a defence: its figures, its storage and its challenges."""

import numpy as np
import pytest
import torch
from support.drawn import Drawn
from support.networks import as_torch

from fooled.artifacts import load_digits
from fooled.course.chapters import train
from fooled.dashboard import Lab
from fooled.dashboard.model.runs import TRAINED, stored_runs

IMAGES, LABELS = map(torch.tensor, load_digits(200))


def run(lab, page, batches, budget):
    chapter = lab.model_of("train")
    chapter.param.update(batches=batches, budget=budget)
    chapter.train()
    page.finish()
    return chapter


def met(lab):
    chapter = lab.model_of("train")
    challenges, evidence = chapter.outline.challenges, chapter.evidence()
    return [c.key.removeprefix("train/") for c in challenges if c.met_by(evidence, lab.material)]


@pytest.fixture(scope="module")
def trained():
    lab = Lab(chapter="train")
    page = Drawn(lab)
    run(lab, page, "fgsm", 0.1)
    return lab, page


def test_the_figures_are_those_of_the_network_that_joins_the_lab(trained):
    lab, page = trained
    model, images, labels = as_torch(lab.named(TRAINED)), IMAGES.clone(), LABELS.long()
    right = [model(images).argmax(1) == labels]
    for _ in range(10):
        scores = model(images.requires_grad_())
        rivals = scores.scatter(1, labels[:, None], -torch.inf).logsumexp(1)
        (slope,) = torch.autograd.grad((rivals - scores[range(200), labels]).sum(), images)
        images = (
            (images.detach() + 0.025 * slope.sign()).clip(IMAGES - 0.1, IMAGES + 0.1).clip(0, 1)
        )
        right.append(model(images).argmax(1) == labels)
    expected = [right[0].sum().item() / 2, torch.stack(right).all(0).sum().item() / 2]
    assert page.numbers_after("Clean accuracy", 2) == pytest.approx(expected, abs=0.5)
    assert page.numbers_after("Under attack One step of 0.1", 2) == page.numbers_after(
        "Clean accuracy", 2
    )


def test_the_next_visit_has_the_runs_and_the_network_in_any_chapter(trained):
    lab, page = trained
    later = Lab()
    later.progress.store(lab.progress.entries)
    later.open_link("?network=trained")
    assert (later.network, later.notice) == (TRAINED, "")
    assert all(map(np.array_equal, later.victim.parameters, lab.named(TRAINED).parameters))
    later.open_link("?chapter=train&budget=0.1")
    assert Drawn(later).text == page.text
    assert met(later) == ["defence"]
    later.progress.reset()
    assert TRAINED not in later.added and met(later) == []


@pytest.mark.parametrize("text", ["{", "7", "[[1], [2]]", '{"content": "AAAA", "run": []}'])
def test_damaged_entries_are_no_runs(text):
    lab = Lab(chapter="train")
    lab.progress.store({TRAINED: text, "run/fgsm/0.1": text})
    assert "No run yet" in Drawn(lab).text and TRAINED not in lab.added


def test_a_run_in_progress_is_shown_but_neither_kept_nor_judged():
    lab = Lab(chapter="train")
    page, chapter = Drawn(lab), lab.model_of("train")
    chapter.train()
    page.finish(0).finish(0)
    run_so_far, network = chapter.shown()
    assert len(run_so_far.clean) == 1 and lab.progress.entries == {}
    assert all(map(np.array_equal, network.parameters, train.untrained().parameters))
    assert "still learning" in chapter.missing(chapter.outline.challenges[0])


def test_each_challenge_takes_a_run_of_its_own():
    lab = Lab(chapter="train")
    page = Drawn(lab)
    expected = {("noise", 0): [], ("noise", 0.2): ["noise"], ("fgsm", 0.3): ["overdo"]}
    for recipe, keys in expected.items():
        run(lab, page, *recipe)
        assert met(lab) == keys
    assert len(stored_runs(lab.progress.entries)) == 3


def test_the_background_loses_its_weight_to_attacks_and_not_to_noise(trained):
    def on_the_border(network):
        weights = np.abs(network.layers[0].weight).reshape(-1, 28, 28)
        return np.median(weights[:, [0, -1]])

    *_, noisy = train.training("noise", 0.1)
    start = on_the_border(train.untrained())
    assert on_the_border(trained[0].named(TRAINED)) < start / 3
    assert on_the_border(noisy.network) > 0.8 * start
