"""Networks as users train and save them, made quickly from the shipped training digits."""

from collections import OrderedDict
from functools import cache
from itertools import pairwise

import numpy as np
import torch
from safetensors.torch import save_file
from torch import nn

from fooled.artifacts import load_digits

MNIST = {"mean": 0.1307, "std": 0.3081}
SAVERS = {
    "npz": lambda state, path: np.savez(path, **arrays(state)),
    "safetensors": save_file,
    "pt": torch.save,
    "pth": lambda state, path: torch.save(state, path, _use_new_zipfile_serialization=False),
    "ckpt": lambda state, path: torch.save(state, path, pickle_protocol=5),
}


@cache
def trained(shape=(784, 32, 16, 10), activation=nn.ReLU, mean=0.0, std=1.0):
    torch.manual_seed(0)
    layers = [part for sizes in pairwise(shape) for part in (nn.Linear(*sizes), activation())]
    module = nn.Sequential(*layers[:-1])
    images, labels = map(torch.tensor, load_digits(5000, "train"))
    optimiser = torch.optim.Adam(module.parameters(), 5e-3 if std > 0.1 else 1e-3)
    for rows in torch.randint(5000, (300, 64)):
        optimiser.zero_grad()
        nn.functional.cross_entropy(module((images[rows] - mean) / std), labels[rows]).backward()
        optimiser.step()
    return module.requires_grad_(False)


def renamed(module, names):
    """Its state dict, with a new name for each linear layer."""
    return OrderedDict(
        (f"{name}.{role}", tensor)
        for name, layer in zip(names, module[::2], strict=True)
        for role, tensor in layer.state_dict().items()
    )


def arrays(state_dict):
    return {name: tensor.numpy() for name, tensor in state_dict.items()}


def assert_computes(network, function, shape=(784,), tolerance=1e-4):
    images = load_digits(20)[0]
    with torch.no_grad():
        expected = function(torch.tensor(images).reshape(-1, *shape)).float().numpy()
    np.testing.assert_allclose(network.scores(images), expected, atol=tolerance, rtol=tolerance)
