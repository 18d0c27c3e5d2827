"""The layers of a network. Each has its forward pass, its backward pass and its bounds."""

from fooled.core.layers.activations import ELU, GELU, Activation, Sigmoid, SiLU, Tanh
from fooled.core.layers.affine import Affine, Linear
from fooled.core.layers.convolution import Convolution
from fooled.core.layers.layer import Layer, Lines
from fooled.core.layers.pooling import AveragePool, MaxPool
from fooled.core.layers.rectifiers import LeakyReLU, ReLU
from fooled.core.layers.windows import Sliding

# By the names that a saved network gives them.
KINDS: dict[str, type[Layer]] = {
    kind.__name__: kind
    for kind in (
        *(Linear, Convolution, AveragePool, MaxPool),
        *(ReLU, LeakyReLU, Tanh, Sigmoid, ELU, GELU, SiLU),
    )
}

__all__ = [
    "ELU",
    "GELU",
    "KINDS",
    "Activation",
    "Affine",
    "AveragePool",
    "Convolution",
    "Layer",
    "LeakyReLU",
    "Linear",
    "Lines",
    "MaxPool",
    "ReLU",
    "SiLU",
    "Sigmoid",
    "Sliding",
    "Tanh",
]
