"""The layers of a network. Each has its forward pass, its backward pass and its bounds."""

from fooled.core.layers.activations import ELU, GELU, Activation, Sigmoid, SiLU, Tanh
from fooled.core.layers.affine import Affine, Linear
from fooled.core.layers.convolution import Convolution
from fooled.core.layers.layer import Layer, Lines
from fooled.core.layers.pooling import AveragePool, MaxPool
from fooled.core.layers.rectifiers import LeakyReLU, ReLU
from fooled.core.layers.windows import Sliding

__all__ = [
    "ELU",
    "GELU",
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
