"""A live `torch.nn` module: as Fooled's layers where it fits them, or else run by PyTorch."""

import math
from collections.abc import Callable, Iterator
from contextlib import suppress
from typing import Any

import numpy as np
import torch

from fooled.core.arrays import Floats, Shape
from fooled.core.network import Network, softmax
from fooled.readers.networks.interpreting import Source
from fooled.readers.networks.limits import Refusal, Unsupported
from fooled.readers.networks.scoring import Scoring
from fooled.readers.networks.torch_network import ModuleNetwork
from fooled.readers.networks.tracing import trace

MNIST_SHAPES = (1, 28, 28), (784,), (28, 28), (28, 28, 1)
FIXED_BATCHES = 1, 16, 32, 50, 64, 100, 128, 256  # for a `forward` with x.view(batch_size, -1)
USUAL_SIDES = 32, 28, 64, 96, 224
PROBES = 7  # a prime, so that a wrong shape seldom regroups into as many rows
REPEATS = 12
RANDOM = "The network's answers are random: the same image can get another answer next time."
NO_GRADIENT = (
    "The network's gradient is {}. That is no defence, so it gets the attacks that need none."
)
NO_SCORES = (
    "It also hides its scores, which leaves attacks blind: a high accuracy under attack then says "
    "nothing about robustness. Let it return the scores."
)


def read_module(module: torch.nn.Module, image_shape: Shape | None = None) -> Source:
    """The module as it computes in evaluation mode. It is left as it was."""
    with torch.inference_mode(False), np.errstate(all="ignore"):
        scoring = Scoring(module)
        images, expected = _probe(scoring, image_shape)
        if not expected.isfinite().all():
            raise Refusal("The module gives NaN or infinite scores.")
        if expected.shape[1] < 2:
            raise Refusal("The module gives one number an image. Return a score for each class.")
        shape, notes = tuple(images.shape[1:]), []
        if image_shape is None and shape not in MNIST_SHAPES:
            notes.append(f"Assumed images of shape {shape}. If not, give image_shape.")
        with _Survey() as survey:
            scoring(torch.zeros_like(images))

        is_random = _is_random(scoring, images, expected)
        try:
            if is_random:
                raise Unsupported("it", "gives random answers")
            network = trace(scoring, images[:1])
            _compare(network, images, expected, _tolerance(scoring, expected))
        except ValueError as error:
            scoring.logarithm = _are_probabilities(expected)
            network = ModuleNetwork(scoring, shape, expected.shape[1], _as_clause(error))
            network.multiply_adds = max(network.multiply_adds, survey.multiply_adds // PROBES)
            fault = _gradient_fault(network, images.flatten(1).numpy())
            network.is_random, network.has_gradient = is_random, fault is None
            notes += [RANDOM] * is_random + [NO_GRADIENT.format(fault)] * bool(fault)
            notes += [NO_SCORES] * bool(fault and len(expected.unique()) <= 2)
    return Source(network, tuple(notes), centres_pixels=bool(survey.centres_pixels))


def _probe(scoring: Scoring, image_shape: Shape | None) -> tuple[torch.Tensor, torch.Tensor]:
    """Images of the first shape that the module takes, and its outputs for them."""
    failures = []
    for shape in _shapes(scoring.module, image_shape):
        # Like handwriting, they have black, white and grey pixels.
        noise = torch.rand(PROBES, *shape, generator=torch.Generator().manual_seed(0))
        images = (3 * noise - 1.5).clamp(0, 1)
        for scoring.batch in (None, *FIXED_BATCHES) if math.prod(shape) == 784 else (None, 1):
            try:
                outputs = scoring(images)
            except Exception as error:  # the wrong shape can fail in any way
                failures.append(error)
                continue
            if len(outputs) == PROBES:
                return images, outputs
    tried = f"images of shape {image_shape}" if image_shape else "28x28 images or other usual ones"
    why = f" It says: {str(failures[0])[:300]}" if failures else ""
    raise Refusal(
        f"The module gives no row of scores for {tried}. Give its image_shape.{why}"
    ) from next(iter(failures), None)


def _shapes(module: torch.nn.Module, given: Shape | None) -> Iterator[Shape]:
    if given:
        yield from [(1, *given)] * (len(given) == 2) + [given, (math.prod(given),)]
        return
    yield from MNIST_SHAPES
    weight = next((weight for weight in module.parameters() if weight.ndim > 1), None)
    if weight is not None and weight.ndim == 2:
        yield (weight.shape[1],)
    elif weight is not None:
        yield from ((weight.shape[1], side, side) for side in (*USUAL_SIDES, *range(4, 64)))


def _tolerance(scoring: Scoring, outputs: torch.Tensor) -> float:
    return max(1e-4, 20 * torch.finfo(scoring.dtype).eps) * max(1, float(outputs.abs().max()))


def _is_random(scoring: Scoring, images: torch.Tensor, expected: torch.Tensor) -> bool:
    """An answer that depends on the rest of the batch is cured by asking for each image alone."""
    rounding = 1e-6 * float(expected.abs().max())
    if any((scoring(images) - expected).abs().max() > rounding for _ in range(REPEATS)):
        return True
    in_company = scoring(torch.cat([images[:1], 1 - images[1:] / 2]))[0]
    if (in_company - expected[0]).abs().max() <= _tolerance(scoring, expected):
        return False
    with suppress(ValueError):  # BatchNorm without running statistics refuses a single image
        scoring(images[:1])
        scoring.batch = scoring.batch or 1
        expected[:] = scoring(images)
    return scoring.batch != 1


def _compare(
    network: Network, images: torch.Tensor, expected: torch.Tensor, tolerance: float
) -> None:
    """The last word: on images that were not watched, both must give the same outputs."""
    ours, theirs = network.scores(images.numpy()).astype(float), expected.numpy(force=True)
    pairs = (ours, theirs), (softmax(ours), theirs), (softmax(ours), softmax(theirs))
    if ours.shape != theirs.shape or not any(np.allclose(a, b, 0, tolerance) for a, b in pairs):
        raise Unsupported("it", "computes more than its layers do")


def _as_clause(error: ValueError) -> str:
    if isinstance(error, Unsupported):
        return error.reason
    sentence = str(error).removesuffix(".")
    return sentence[:1].lower() + sentence[1:]


def _are_probabilities(outputs: torch.Tensor) -> bool:
    return bool(outputs.min() >= 0 and (outputs.sum(dim=1) - 1).abs().max() < 0.02)


def _gradient_fault(network: Network, pixels: Floats) -> str | None:
    try:
        scores, cache = network.forward(pixels)
        direction = np.random.default_rng(0).normal(size=scores.shape)
        return None if network.backward(direction, cache).any() else "zero"
    except (RuntimeError, TypeError):  # it left autograd, as for NumPy or a JPEG encoder
        return "missing"


class _Survey(torch.overrides.TorchFunctionMode):
    """Counts the work on black images, and sees whether they are still black at the first layer."""

    multiply_adds = 0
    centres_pixels: bool | None = None

    def __torch_function__(
        self, func: Callable[..., Any], types: Any, args: Any = (), kwargs: Any = None
    ) -> Any:
        result = func(*args, **(kwargs or {}))
        has_weight = func.__name__ in ("linear", "conv1d", "conv2d") and len(args) > 1
        if has_weight:
            self.multiply_adds += result.numel() * args[1][0].numel()
        if self.centres_pixels is None and args and (has_weight or func.__name__.endswith("_norm")):
            self.centres_pixels = bool(args[0].max() < 0)
        return result
