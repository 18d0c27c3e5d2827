"""The losses against independent oracles, and `fooled train` on the digits in the package."""

import json
from dataclasses import replace

import numpy as np
import pytest
import torch
from support.mnist import small_mnist
from support.networks import as_torch, random_network

from fooled.artifacts import load_digits, load_network
from fooled.batch.losses import attacked, interval_loss
from fooled.batch.recipes import KINDS, RECIPES
from fooled.batch.training import train
from fooled.cli.main import main
from fooled.core import accuracy_curve, gradient
from fooled.core.proofs import proved
from fooled.core.proofs.bounds import layers_to_bound, leads
from fooled.core.proofs.crown import relax
from fooled.core.proofs.intervals import box_around
from fooled.core.proofs.steps import finish


def tensors(network):
    arrays = list(map(torch.tensor, network.parameters))
    return list(zip(arrays[::2], arrays[1::2], strict=True))


@pytest.mark.parametrize("shape", [(784, 10), (784, 20, 12, 10)])
def test_the_training_attack_is_seven_steps_of_autograd(shape):
    network, (images, labels) = random_network(shape), map(torch.tensor, load_digits(20, "train"))
    start = torch.rand(images.shape, generator=torch.Generator().manual_seed(0)) * 2 - 1
    model, expected = as_torch(network).double(), (images + 0.1 * start).clamp(0, 1).double()
    for _ in range(7):
        loss = torch.nn.functional.cross_entropy(model(expected.requires_grad_()), labels)
        expected = expected.detach() + 0.025 * torch.autograd.grad(loss, expected)[0].sign()
        expected = expected.clamp(images - 0.1, images + 0.1).clamp(0, 1)
    found = attacked(tensors(network), images, labels, 0.1, start)
    assert ((found - expected).abs() < 1e-6).float().mean() > 0.99


def test_the_interval_loss_uses_the_bounds_that_the_proofs_use():
    network, (images, labels) = random_network((784, 20, 12, 10)), load_digits(8, "train")
    layers = layers_to_bound(network)
    relaxation = finish(relax(layers, box_around(images, 0.1), linear=False))
    digits, rivals = np.divmod(np.arange(80), 10)
    least = relaxation.lowest_by_intervals(digits, leads(layers, labels[digits], rivals))
    expected = np.logaddexp.reduce(-least.reshape(8, 10), axis=1).mean()
    loss = interval_loss(tensors(network), torch.tensor(images), torch.tensor(labels), 0.1)
    assert loss.item() == pytest.approx(expected, rel=1e-3)


@pytest.mark.parametrize("kind", KINDS)
def test_each_recipe_trains_a_convolutional_shape(kind):
    recipe = replace(RECIPES[kind], filters=(4, 8), hidden=(16,), epochs=4, batch_size=40)
    network = train(recipe, *load_digits(1000, "train"))
    assert network.shape == (784, 4 * 14 * 14, 8 * 7 * 7, 16, 10)
    assert accuracy_curve(network, *load_digits(200), [0], "fgsm")[0] > 0.6


def test_the_losses_on_convolutions_agree_with_the_numpy_layers():
    recipe = replace(RECIPES["standard"], filters=(2, 3, 4), hidden=(), epochs=1)
    images, labels = load_digits(8, "train")
    network, digits = train(recipe, images, labels), tuple(map(torch.tensor, (images, labels)))
    found = attacked(tensors(network), *digits, 0.1, torch.zeros(images.shape)).numpy()
    expected = images
    for _ in range(7):
        expected = expected + 0.025 * np.sign(gradient(network, expected, labels))
        expected = expected.clip(images - 0.1, images + 0.1).clip(0, 1)
    assert np.mean(np.abs(found - expected) < 1e-6) > 0.99

    bounds = (images - 0.1).clip(0, 1), (images + 0.1).clip(0, 1)
    *hidden, last = network.sequence
    for layer in hidden:
        bounds = layer.bounds(*bounds)
    lead = last.weight - last.weight[labels, None]
    worst = np.maximum(*(lead * bound[:, None] for bound in bounds)).sum(axis=2)
    expected = np.logaddexp.reduce(worst + last.bias - last.bias[labels, None], axis=1).mean()
    assert interval_loss(tensors(network), *digits, 0.1).item() == pytest.approx(expected, rel=1e-4)


def test_each_recipe_wins_at_its_own_game():
    digits, test = load_digits(split="train"), load_digits(300)
    clean, under_attack, provable = {}, {}, {}
    for name, epochs in [("standard", 6), ("adversarial", 6), ("certified", 20)]:
        network = train(replace(RECIPES[name], epochs=epochs), *digits)
        clean[name], under_attack[name] = accuracy_curve(network, *test, [0, 0.1], "pgd")
        provable[name] = proved(network, *test, 0.1).mean()
    assert min(clean.values()) > 0.85
    assert under_attack["adversarial"] > under_attack["standard"] + 0.35
    assert provable["certified"] > provable["adversarial"] + 0.1


def test_the_seed_alone_decides_the_network():
    recipe, digits = replace(RECIPES["adversarial"], epochs=2), load_digits(300, "train")
    state = torch.get_rng_state()
    first, again, other = (
        train(replace(recipe, seed=seed), *digits).layers[0].weight for seed in (0, 0, 1)
    )
    assert (first == again).all()
    assert (first != other).any()
    assert torch.equal(state, torch.get_rng_state())


@pytest.mark.parametrize(
    ("shape", "widths"),
    [
        ("784-16-10", (784, 16, 10)),
        ("12,8,6", (784, 12, 8, 6, 10)),
        ("784-10", (784, 10)),
        ("784-c2-c3-12-10", (784, 2 * 14 * 14, 3 * 7 * 7, 12, 10)),
        ("surrogate", (784, 96, 10)),
    ],
)
def test_the_command_saves_the_network_it_reports_on(shape, widths, tmp_path, monkeypatch, capsys):
    out, folder = tmp_path / "new" / "mine.npz", small_mnist(tmp_path / "mnist", monkeypatch)
    words = ["--shape", shape, "--epsilon", "0.05", "--epochs", "3", "--mnist", str(folder)]
    assert main(["train", "certified", *words, "--out", str(out), "--json"]) == 0
    report, network = json.loads(capsys.readouterr().out), load_network(out)
    images, labels = load_digits()
    assert network.shape == widths
    assert (report["recipe"]["epsilon"], report["digits"]) == (0.05, 300)
    assert report["test"]["clean"] == pytest.approx(np.mean(network.answers(images) == labels))


def test_the_command_replaces_a_file_only_when_told_to(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "my-standard.npz").write_text("an evening's work")
    words = ["train", "standard", "--offline", "--epochs", "1"]
    assert main(words) == 1
    assert (tmp_path / "my-standard.npz").read_text() == "an evening's work"
    assert main([*words, "--force"]) == 0
    assert "784-64-32-10" in capsys.readouterr().out


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        ("standard --epsilon 0.1", "takes no epsilon"),
        ("adversarial --epsilon 8", "at most 1"),
        ("adversarial --epochs 0", "epochs"),
        ("adversarial --shape 64,0", "width"),
        ("adversarial --shape 100000,100000", "limit"),
        ("certified --shape c2-c2-c2-c2-c2", "limit"),
        ("standard --out mine.pt", ".npz"),
        ("standard --epochs 1 --learning-rate 1e30", "diverged"),
    ],
)
def test_bad_settings_are_refused(words, cause, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    assert main(["train", *words.split(), "--offline"]) == 1
    assert cause in capsys.readouterr().err
    assert not list(tmp_path.iterdir())
