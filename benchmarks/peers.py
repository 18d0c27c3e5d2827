"""Foolbox, torchattacks, ART and AutoAttack behind one signature, set up as they run fastest.

Each function takes (network, images, labels), does its set-up, and returns a function from epsilon
to attacked rows of pixels. Only that function is timed.
"""

import logging
from collections.abc import Callable

import foolbox
import numpy as np
import torch
import torchattacks
from art.attacks.evasion import ProjectedGradientDescentPyTorch
from art.estimators.classification import PyTorchClassifier
from pyautoattack import AutoAttack
from support.networks import as_torch

from fooled.core.network import Floats, Integers, Network

Run = Callable[[float], Floats]

logging.disable(logging.WARNING)


def model(network: Network) -> torch.nn.Module:
    """Frozen weights spare the peers from computing their gradients."""
    return torch.nn.Sequential(torch.nn.Flatten(), as_torch(network)).requires_grad_(False).eval()


def in_batches(attack: Callable, images: Floats, labels: Integers, batch: int) -> Run:
    pictures, classes = torch.tensor(images).view(-1, 1, 28, 28), torch.tensor(labels).long()
    batches = list(zip(pictures.split(batch), classes.split(batch), strict=True))

    def run(epsilon: float) -> Floats:
        torch.manual_seed(0)
        return torch.cat([attack(x, y, epsilon) for x, y in batches]).detach().flatten(1).numpy()

    return run


def by_foolbox(
    network: Network,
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


def foolbox_pgd(network: Network, images: Floats, labels: Integers, batch: int = 500) -> Run:
    attack = foolbox.attacks.LinfPGD(rel_stepsize=0.25, steps=10, random_start=False)
    return by_foolbox(network, images, labels, attack, batch=batch)


def torchattacks_pgd(network: Network, images: Floats, labels: Integers, batch: int = 500) -> Run:
    attack = torchattacks.PGD(model(network), steps=10, random_start=False)

    def run(x: torch.Tensor, y: torch.Tensor, epsilon: float) -> torch.Tensor:
        attack.eps, attack.alpha = epsilon, epsilon / 4
        return attack(x, y)

    return in_batches(run, images, labels, batch)


def art_classifier(network: Network) -> PyTorchClassifier:
    loss = torch.nn.CrossEntropyLoss()
    return PyTorchClassifier(
        model(network), loss, (784,), 10, clip_values=(0, 1), device_type="cpu"
    )


def art_pgd(network: Network, images: Floats, labels: Integers, batch: int = 500) -> Run:
    attack = ProjectedGradientDescentPyTorch(
        art_classifier(network), max_iter=10, batch_size=batch, verbose=False
    )
    one_hot = np.eye(10, dtype=np.float32)[labels]

    def run(epsilon: float) -> Floats:
        attack.eps, attack.eps_step = epsilon, epsilon / 4
        return attack.generate(images, one_hot)

    return run


def autoattack(
    network: Network, images: Floats, labels: Integers, norm: str, only: str | None = None
) -> Run:
    """The standard version, or `only` one of its parts with the standard settings."""
    wrapped = model(network)

    def run(x: torch.Tensor, y: torch.Tensor, epsilon: float) -> torch.Tensor:
        attack = AutoAttack(wrapped, eps=epsilon, norm=norm.capitalize(), seed=0)
        if only:
            attack.attacks_to_run = [only]
        return attack.run_standard_evaluation(x, y, batch_size=len(x))[0]

    return in_batches(run, images, labels, len(images))
