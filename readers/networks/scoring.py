"""A frozen copy of a module, as a function from images to scores, whatever form it answers in."""

import copy
from collections.abc import Callable, Mapping
from typing import Any

import torch
from torch import nn

WRAPPERS = nn.DataParallel | nn.parallel.DistributedDataParallel


class Scoring:
    """`logarithm` turns probabilities back into scores. `batch` is for a module that takes only
    so many images at a time.
    """

    logarithm = False
    batch: int | None = None

    def __init__(self, module: nn.Module) -> None:
        module = getattr(module, "_orig_mod", module)  # what torch.compile wraps
        self.module = _frozen_copy(module.module if isinstance(module, WRAPPERS) else module)
        floats = (t for t in self.module.state_dict().values() if _is_float(t))
        first = next(floats, torch.zeros(()))
        self.dtype, self.device = first.dtype, first.device

    def __call__(self, images: torch.Tensor) -> torch.Tensor:
        if self.batch is None:
            return self._scores(images)
        filled = torch.cat([images, images.new_zeros(-len(images) % self.batch, *images.shape[1:])])
        scores = torch.cat([self._scores(part) for part in filled.split(self.batch)])
        return scores.view(len(filled), scores.shape[1])[: len(images)]

    def output(self, images: torch.Tensor) -> torch.Tensor:
        """The tensor that holds the module's answer. The module may write to its input."""
        return tensor_in(self.module(images.to(self.device, self.dtype, copy=True)))

    def _scores(self, images: torch.Tensor) -> torch.Tensor:
        scores = self._log_probabilities(images) if self.logarithm else self.output(images)
        # A module may drop the axis of a single image, or keep the 1x1 of a last convolution.
        scores = scores.reshape(1, -1) if scores.ndim == len(images) == 1 else scores.flatten(1)
        return scores.to("cpu", torch.float32)

    def _log_probabilities(self, images: torch.Tensor) -> torch.Tensor:
        """On a confident answer probabilities round to 0 and 1, and their gradient is lost."""
        with _LastSoftmax() as softmax:
            output = self.output(images)
        if output is softmax.output:
            return softmax.input
        return output.float().clamp_min(torch.finfo(torch.float32).tiny).log()


class _LastSoftmax(torch.overrides.TorchFunctionMode):
    input: Any = None
    output: Any = None

    def __torch_function__(
        self, func: Callable[..., Any], types: Any, args: Any = (), kwargs: Any = None
    ) -> Any:
        result = func(*args, **(kwargs or {}))
        if func.__name__ == "softmax" and args:
            self.input, self.output = args[0], result
        return result


def tensor_in(output: Any) -> torch.Tensor:
    """Modules also return features beside their scores, or name them "logits"."""
    if isinstance(output, Mapping):
        output = output.get("logits", list(output.values()))
    output = getattr(output, "logits", output)
    if isinstance(output, tuple | list):
        for_digits = (part for part in output if getattr(part, "shape", ())[1:] == (10,))
        output = next(for_digits, output[0])
    return output if isinstance(output, torch.Tensor) else torch.as_tensor(output)


def _is_float(value: Any) -> bool:
    return isinstance(value, torch.Tensor) and value.is_floating_point()


def _frozen_copy(module: nn.Module) -> nn.Module:
    """In evaluation mode, so that the caller's module stays as it is, and may train on."""
    shared = {}
    for value in (value for part in module.modules() for value in vars(part).values()):
        if isinstance(value, torch.Tensor) and not value.is_leaf:  # as pruning leaves a weight
            shared[id(value)] = value.detach().clone()
        elif not (isinstance(value, dict | list | tuple | torch.Tensor) or callable(value)):
            shared[id(value)] = value  # such as a log file, which cannot be copied
    with torch.no_grad():
        frozen = copy.deepcopy(module, {} if isinstance(module, torch.jit.ScriptModule) else shared)
    frozen.eval()
    for parameter in frozen.parameters():
        parameter.requires_grad = False
    return frozen
