"""Foolbox, torchattacks, ART and AutoAttack behind one signature, set up as they run fastest.

Each function takes (network, images, labels), does its set-up, and returns a function from epsilon
to attacked rows of pixels. Only that function is timed.
"""

import logging
from collections.abc import Callable
from functools import partial

import foolbox
import numpy as np
import torch
import torchattacks
from art.attacks.evasion import ProjectedGradientDescentPyTorch
from art.estimators.classification import PyTorchClassifier
from pyautoattack import AutoAttack
from support.networks import as_torch

from benchmarks.timing import side_by_side
from fooled.core.network import Floats, Integers, Network

Run = Callable[[float], Floats]
Model = Network | torch.nn.Module

logging.disable(logging.WARNING)


def model(network: Model) -> torch.nn.Module:
    """Frozen weights spare the peers from computing their gradients."""
    if isinstance(network, Network):
        network = torch.nn.Sequential(torch.nn.Flatten(), as_torch(network))
    return network.requires_grad_(False).eval()


def in_batches(attack: Callable, images: Floats, labels: Integers, batch: int) -> Run:
    pictures, classes = torch.tensor(images).view(-1, 1, 28, 28), torch.tensor(labels).long()
    batches = list(zip(pictures.split(batch), classes.split(batch), strict=True))

    def run(epsilon: float) -> Floats:
        torch.manual_seed(0)
        return torch.cat([attack(x, y, epsilon) for x, y in batches]).detach().flatten(1).numpy()

    return run


def by_foolbox(
    network: Model,
    images: Floats,
    labels: Integers,
    attack: foolbox.Attack,
    *,
    targeted: bool = False,
    batch: int = 500,
) -> Run:
    """Any Foolbox attack. If `targeted`, the labels are the targets. Minimisers ignore epsilon."""
    wrapped = foolbox.PyTorchModel(model(network), bounds=(0, 1))
    criterion = foolbox.TargetedMisclassification if targeted else foolbox.Misclassification

    def run(x: torch.Tensor, y: torch.Tensor, epsilon: float) -> torch.Tensor:
        if isinstance(attack, foolbox.attacks.base.MinimizationAttack):
            return attack.run(wrapped, x, criterion(y))
        return attack.run(wrapped, x, criterion(y), epsilon=epsilon)

    return in_batches(run, images, labels, batch)


def foolbox_pgd(network: Model, images: Floats, labels: Integers, batch: int = 500) -> Run:
    attack = foolbox.attacks.LinfPGD(rel_stepsize=0.25, steps=10, random_start=False)
    return by_foolbox(network, images, labels, attack, batch=batch)


def torchattacks_pgd(network: Model, images: Floats, labels: Integers, batch: int = 500) -> Run:
    attack = torchattacks.PGD(model(network), steps=10, random_start=False)

    def run(x: torch.Tensor, y: torch.Tensor, epsilon: float) -> torch.Tensor:
        attack.eps, attack.alpha = epsilon, epsilon / 4
        return attack(x, y)

    return in_batches(run, images, labels, batch)


def art_classifier(network: Model) -> PyTorchClassifier:
    loss = torch.nn.CrossEntropyLoss()
    return PyTorchClassifier(
        model(network), loss, (1, 28, 28), 10, clip_values=(0, 1), device_type="cpu"
    )


def art_pgd(network: Model, images: Floats, labels: Integers, batch: int = 500) -> Run:
    attack = ProjectedGradientDescentPyTorch(
        art_classifier(network), max_iter=10, batch_size=batch, verbose=False
    )
    one_hot = np.eye(10, dtype=np.float32)[labels]

    def run(epsilon: float) -> Floats:
        attack.eps, attack.eps_step = epsilon, epsilon / 4
        return attack.generate(images.reshape(-1, 1, 28, 28), one_hot).reshape(images.shape)

    return run


PEERS = {"Foolbox": foolbox_pgd, "torchattacks": torchattacks_pgd, "ART": art_pgd}


def fastest_peer(
    network: Model, images: Floats, labels: Integers, batches: tuple[int, ...]
) -> tuple[str, int]:
    """The peer, and its batch size, that is quickest on these digits."""
    sizes = {min(size, len(images)) for size in batches}
    settings = {f"{peer} {batch}": (peer, batch) for peer in PEERS for batch in sizes}
    runs = {
        key: partial(PEERS[peer](network, images, labels, batch), 0.1)
        for key, (peer, batch) in settings.items()
    }
    seconds = side_by_side(3, **runs)
    return settings[min(seconds, key=seconds.get)]


def autoattack(
    network: Model, images: Floats, labels: Integers, norm: str, only: str | None = None
) -> Run:
    """The standard version, or `only` one of its parts with the standard settings."""
    wrapped = model(network)

    def run(x: torch.Tensor, y: torch.Tensor, epsilon: float) -> torch.Tensor:
        attack = AutoAttack(wrapped, eps=epsilon, norm=norm.capitalize(), seed=0)
        if only:
            attack.attacks_to_run = [only]
        return attack.run_standard_evaluation(x, y, batch_size=len(x))[0]

    return in_batches(run, images, labels, len(images))
