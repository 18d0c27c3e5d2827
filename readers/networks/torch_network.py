"""Networks whose two passes PyTorch runs."""

import math
from abc import abstractmethod
from typing import Any

import numpy as np
import torch
from numpy.typing import ArrayLike

from fooled.core.arrays import Floats, Shape
from fooled.core.inputs import chunks
from fooled.core.layers.windows import IMAGES_AT_ONCE
from fooled.core.network import Network, as_image_shape
from fooled.readers.networks.scoring import Scoring


class TorchNetwork(Network):
    """The cache is autograd's graph."""

    @abstractmethod
    def run(self, pixels: torch.Tensor) -> torch.Tensor:
        """The scores for rows of pixels."""

    def scores(self, images: ArrayLike) -> Floats:
        pixels = np.asarray(images, np.float32).reshape(-1, self.shape[0])
        scores = np.empty((len(pixels), self.shape[-1]), np.float32)
        for rows in chunks(len(pixels), self.batch_size):
            scores[rows] = self.run(torch.from_numpy(pixels[rows].copy())).numpy(force=True)
        return scores

    def forward(self, pixels: Floats) -> tuple[Floats, list[Any]]:
        if not (self.has_gradient and len(pixels)):
            return self.scores(pixels), []
        with torch.inference_mode(False), torch.enable_grad():
            inputs = torch.from_numpy(np.array(pixels, np.float32, order="C")).requires_grad_()
            scores = self.run(inputs)
        return scores.numpy(force=True).copy(), [scores, inputs]

    def backward(self, score_gradient: Floats, cache: list[Any]) -> Floats:
        if not cache:
            return np.zeros((len(score_gradient), self.shape[0]), np.float32)
        scores, inputs = cache
        start = torch.from_numpy(np.array(score_gradient, np.float32, order="C"))
        gradient = torch.autograd.grad(scores, inputs, start, retain_graph=True)[0]
        # A root or a logarithm of a black pixel has no finite slope.
        return gradient.nan_to_num(0, 1e15, -1e15).contiguous().numpy()


class ModuleNetwork(TorchNetwork):
    """Any module, on images of that shape. `reason` says why it is not a sequence of layers."""

    def __init__(self, scoring: Scoring, shape: Shape, classes: int, reason: str) -> None:
        self.scoring, self.input_shape, self.reason = scoring, shape, reason
        self.sequence, self.image_shape = (), as_image_shape(shape)
        self.shape, self.description = (math.prod(shape), classes), type(scoring.module).__name__
        self.parameters = [part.float().numpy(force=True) for part in scoring.module.parameters()]
        weights = sum(array.size for array in self.parameters if array.ndim > 1)
        self.multiply_adds = max(self.shape[0], weights)  # the least that it can be
        self.batch_size = max(IMAGES_AT_ONCE, scoring.batch or 0)

    @property
    def unprovable(self) -> str:
        return self.reason

    def run(self, pixels: torch.Tensor) -> torch.Tensor:
        return self.scoring(pixels.reshape(-1, *self.input_shape))
