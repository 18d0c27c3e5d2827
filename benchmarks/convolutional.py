"""Three well-known convolutional networks, trained briefly on the shipped training digits."""

from functools import cache

import torch
from torch import nn

from fooled.artifacts import load_digits


def lenet() -> nn.Module:
    features = [nn.Conv2d(1, 6, 5, padding=2), nn.ReLU(), nn.MaxPool2d(2)]
    features += [nn.Conv2d(6, 16, 5), nn.ReLU(), nn.MaxPool2d(2), nn.Flatten()]
    head = [nn.Linear(400, 120), nn.ReLU(), nn.Linear(120, 84), nn.ReLU(), nn.Linear(84, 10)]
    return nn.Sequential(*features, *head)


def strided() -> nn.Module:
    features = [nn.Conv2d(1, 16, 4, 2, 1), nn.ReLU(), nn.Conv2d(16, 32, 4, 2, 1), nn.ReLU()]
    head = [nn.Flatten(), nn.Linear(1568, 100), nn.ReLU(), nn.Linear(100, 10)]
    return nn.Sequential(*features, *head)


def pytorch_example() -> nn.Module:
    """The layers of PyTorch's MNIST example, without its dropout."""
    features = [nn.Conv2d(1, 32, 3), nn.ReLU(), nn.Conv2d(32, 64, 3), nn.ReLU(), nn.MaxPool2d(2)]
    head = [nn.Flatten(), nn.Linear(9216, 128), nn.ReLU(), nn.Linear(128, 10)]
    return nn.Sequential(*features, *head)


# Each with its epochs.
MODELS = {"LeNet": (lenet, 3), "strided": (strided, 3), "PyTorch's example": (pytorch_example, 1)}


@cache
def trained(name: str) -> nn.Module:
    torch.manual_seed(0)
    build, epochs = MODELS[name]
    model, (images, labels) = build(), map(torch.tensor, load_digits(5000, split="train"))
    optimiser = torch.optim.Adam(model.parameters(), 2e-3)
    for _ in range(epochs):
        for rows in torch.randperm(len(images)).split(32):
            scores = model(images[rows].view(-1, 1, 28, 28))
            optimiser.zero_grad()
            nn.functional.cross_entropy(scores, labels[rows].long()).backward()
            optimiser.step()
    return model.requires_grad_(False).eval()
