"""Noise and the step attacks, against PyTorch in float64, Foolbox, and cases worked by hand."""

import foolbox
import numpy as np
import pytest
import torch
from support.networks import as_torch

from fooled.artifacts import load_digits, load_network
from fooled.core import Network, attack, gradient, rival_loss

STANDARD, ADVERSARIAL = load_network("standard"), load_network("adversarial")
IMAGES, LABELS = load_digits(200)
GREY = np.full((1, 784), 0.5, np.float32)


def autograd(network):
    images, own = torch.tensor(IMAGES).double().requires_grad_(), torch.tensor(LABELS)[:, None]
    scores = as_torch(network).double()(images)
    loss = scores.scatter(1, own, -torch.inf).logsumexp(1) - scores.gather(1, own)[:, 0]
    loss.sum().backward()
    return loss.detach().numpy(), images.grad.numpy()


@pytest.mark.parametrize("factor", [1e-25, 1, 100])
def test_one_step_follows_the_float64_gradient_however_confident_the_network(factor):
    network = STANDARD.scaled(factor)
    loss, slopes = autograd(network)
    assert rival_loss(network.scores(IMAGES), LABELS) == pytest.approx(loss, abs=1e-2, rel=1e-4)
    largest = np.abs(slopes).max(axis=1, keepdims=True)
    assert (np.abs(gradient(network, IMAGES, LABELS) - slopes) < 1e-3 * largest).all()
    right = network.answers(IMAGES) == LABELS
    expected = (IMAGES + 0.1 * np.sign(slopes)).clip(0, 1)
    wrong_pixels = np.abs(attack(network, IMAGES, LABELS, 0.1, "fgsm").images - expected) > 1e-6
    assert wrong_pixels[right].mean() < 1e-4


def test_the_textbook_loss_makes_a_scaled_network_look_robust():
    loud = STANDARD.scaled(100)
    assert attack(loud, IMAGES, LABELS, 0.2, loss="textbook").fooled.mean() < 0.15
    assert attack(loud, IMAGES, LABELS, 0.2).fooled.mean() > 0.98
    images = torch.tensor(IMAGES, requires_grad=True)
    scores = as_torch(STANDARD.scaled(0.1))(images)
    torch.nn.functional.cross_entropy(scores, torch.tensor(LABELS), reduction="sum").backward()
    ours = gradient(STANDARD.scaled(0.1), IMAGES, LABELS, loss="textbook")
    assert np.abs(ours - images.grad.numpy()).max() < 1e-5


@pytest.mark.parametrize("targeted", [False, True])
@pytest.mark.parametrize(("norm", "epsilon"), [("linf", 0.15), ("l2", 2.0)])
def test_ten_steps_land_where_foolbox_does(norm, epsilon, targeted):
    model = foolbox.PyTorchModel(as_torch(ADVERSARIAL).double(), bounds=(0, 1))
    kind = foolbox.attacks.LinfPGD if norm == "linf" else foolbox.attacks.L2PGD
    targets = (LABELS + 1) % 10
    criterion = (
        foolbox.TargetedMisclassification(torch.tensor(targets))
        if targeted
        else torch.tensor(LABELS)
    )
    _, theirs, fooled = kind(rel_stepsize=0.25, steps=10, random_start=False)(
        model, torch.tensor(IMAGES).double(), criterion, epsilons=epsilon
    )
    target = targets if targeted else None
    ours = attack(ADVERSARIAL, IMAGES, LABELS, epsilon, norm=norm, target=target, path=True)
    assert (np.abs(ours.path[-1] - theirs.numpy()).max(axis=1) < 1e-4).mean() > 0.95
    assert ours.fooled.sum() >= fooled.sum() > 0


@pytest.mark.parametrize("scale", [1e-38, 1e-20, 1, 1e30])
def test_any_gradient_takes_a_full_l2_step(scale):
    weight = np.random.default_rng(0).normal(size=(2, 784)) * scale
    network = Network([(weight, np.zeros(2))])
    result = attack(network, GREY, network.answers(GREY), 1, "fgsm", norm="l2")
    assert np.linalg.norm(result.images - GREY) == pytest.approx(1, abs=1e-5)


def test_a_pixel_without_gradient_stays():
    network = Network([([[1, 0, -1], [0, 0, 0]], [1, 0])])
    assert attack(network, [[0.5] * 3], [0], 0.25, "fgsm").images.tolist() == [[0.25, 0.5, 0.75]]


@pytest.mark.parametrize(("steps", "returned"), [(1, 0.5), (2, 0.75), (3, 0.75), (5, 0.75)])
def test_a_success_survives_the_step_that_overshoots_it(steps, returned):
    # Class 1 wins only within 0.1 of 0.8, so steps of 0.25 go in and out.
    tent = Network([([[1], [-1]], [-0.8, 0.8]), ([[0, 0], [-1, -1]], [0, 0.1])])
    result = attack(tent, [[0.25]], [0], 1, steps=steps, path=True)
    assert result.path.ravel().tolist() == [0.25, 0.5, 0.75, 1, 0.75, 1][: steps + 1]
    assert (result.images.item(), result.fooled.item()) == (returned, steps > 1)


def test_the_result_is_the_latest_step_that_fooled():
    images = IMAGES.reshape(-1, 28, 28)
    result = attack(ADVERSARIAL, images, LABELS, 0.17, steps=12, step_size=0.3, path=True)
    assert result.path.shape == (13, 200, 28, 28)
    assert (result.path[0] == images).all()
    fooled = np.array([ADVERSARIAL.answers(step) != LABELS for step in result.path])
    latest = 12 - fooled[::-1].argmax(axis=0)
    assert (latest < 12).any()
    assert (result.images == result.path[latest, np.arange(200)]).all()


def test_restarts_only_add_successes():
    once = attack(ADVERSARIAL, IMAGES, LABELS, 0.18)
    again = attack(ADVERSARIAL, IMAGES, LABELS, 0.18, restarts=5, path=True)
    gained = again.fooled & ~once.fooled
    assert gained.any()
    assert (again.images[~gained] == once.images[~gained]).all()
    assert (again.path == again.images).all(axis=2).any(axis=0).all()
    alone = attack(ADVERSARIAL, IMAGES[gained], LABELS[gained], 0.18, restarts=5)
    assert alone.fooled.all()


def test_transfer_is_crafted_on_the_source_and_judged_on_the_network():
    result = attack(STANDARD, IMAGES, LABELS, 0.1, "transfer", source=ADVERSARIAL)
    crafted = attack(ADVERSARIAL, IMAGES, LABELS, 0.1)
    right = STANDARD.answers(IMAGES) == LABELS
    assert (result.images[right] == crafted.images[right]).all()
    assert (result.answers == STANDARD.answers(result.images)).all()
    assert (result.answers != crafted.answers).any()


def test_noise_moves_every_pixel_by_fair_signs_that_hold_at_every_epsilon():
    images = 0.4 + IMAGES / 5

    def change(epsilon, seed=0):
        return attack(STANDARD, images, LABELS, epsilon, "noise", seed=seed).images - images

    signs = np.sign(change(0.1))
    assert np.abs(change(0.3) - 0.3 * signs).max() < 1e-6
    for other in (1, signs[::-1], np.roll(signs, 1, axis=1), np.sign(change(0.1, seed=1))):
        assert abs((signs * other).mean()) < 0.012


def test_noise_is_the_same_on_every_machine_and_in_every_release():
    # Stored hand-ins are judged again later, and the browser's integers have 32 bits.
    signs = attack(STANDARD, GREY, [0], 0.5, "noise", seed=7).images[0, :32].astype(int)
    assert "".join(map(str, signs)) == "10100100010001010110110010110001"
