"""What each recipe minimises on a batch of digits."""

import math

from fooled.batch.recipes import PADDING, STRIDE
from fooled.core.extras import needs_extra

with needs_extra("torch"):
    import torch
    from torch import Tensor
    from torch.nn.functional import conv2d, cross_entropy, linear, one_hot
    from torch.nn.grad import conv2d_input

Layers = list[tuple[Tensor, Tensor]]

ATTACK_STEPS = 7


def affine(values: Tensor, weight: Tensor, bias: Tensor | None = None) -> Tensor:
    """A linear layer or a convolution, from one flat row per digit to another."""
    if weight.ndim == 2:
        return linear(values, weight, bias)
    return conv2d(values.view(_planes(values, weight)), weight, bias, STRIDE, PADDING).flatten(1)


def _transposed(gradient: Tensor, values: Tensor, weight: Tensor) -> Tensor:
    """Carries a gradient on `affine(values, weight)` back to the values."""
    if weight.ndim == 2:
        return gradient @ weight
    outputs = gradient.view(_planes(gradient, weight.transpose(0, 1)))
    return conv2d_input(_planes(values, weight), weight, outputs, STRIDE, PADDING).flatten(1)


def _planes(values: Tensor, weight: Tensor) -> tuple[int, ...]:
    side = math.isqrt(values.shape[1] // weight.shape[1])
    return len(values), weight.shape[1], side, side


def scores_of(layers: Layers, images: Tensor) -> Tensor:
    values = images
    for weight, bias in layers[:-1]:
        values = affine(values, weight, bias).relu_()
    return linear(values, *layers[-1])


def plain_loss(layers: Layers, images: Tensor, labels: Tensor) -> Tensor:
    return cross_entropy(scores_of(layers, images), labels)


@torch.no_grad()
def attacked(
    layers: Layers, images: Tensor, labels: Tensor, epsilon: float, start: Tensor
) -> Tensor:
    """Seven steps of epsilon/4 from `images + epsilon * start` (Madry et al., 2018).

    This is nearly all the work of adversarial training. With the chain rule written out and the
    pixels updated in place, little is left but the matrix products.
    """
    *hidden, (last_weight, last_bias) = layers
    lowest, highest = (images - epsilon).clamp_(min=0), (images + epsilon).clamp_(max=1)
    truth = one_hot(labels, len(last_bias)).float()
    # Leaving the true class out of the softmax keeps the gradient from saturating.
    rivals_bias = last_bias.masked_fill(truth.bool(), -torch.inf)
    pixels = images.add(start, alpha=epsilon).clamp_(0, 1)
    for _ in range(ATTACK_STEPS):
        values = [pixels]
        for weight, bias in hidden:
            values.append(affine(values[-1], weight, bias).relu_())
        gradient = linear(values[-1], last_weight, rivals_bias).softmax(1).sub_(truth) @ last_weight
        for weight, _ in reversed(hidden):
            gradient.mul_(values.pop().sign_())
            gradient = _transposed(gradient, values[-1], weight)
        pixels.add_(gradient.sign_(), alpha=epsilon / 4).clamp_(lowest, highest)
    return pixels


def interval_loss(layers: Layers, images: Tensor, labels: Tensor, epsilon: float) -> Tensor:
    """Cross-entropy on the worst scores that interval bounds allow (Gowal et al., 2018)."""
    lower, upper = (images - epsilon).clamp_(min=0), (images + epsilon).clamp_(max=1)
    for weight, bias in layers[:-1]:
        centre = affine(upper + lower, weight / 2, bias)
        radius = affine(upper - lower, weight.abs() / 2)
        lower, upper = (centre - radius).relu_(), (centre + radius).relu_()
    # Bounding each rival's lead over the true class is tighter than bounding the two apart.
    weight, bias = layers[-1]
    spread = (weight[None] - weight[:, None]).abs()[labels]
    radius = (spread * (upper - lower)[:, None]).sum(2) / 2
    return cross_entropy(linear(upper + lower, weight / 2, bias) + radius, labels)
