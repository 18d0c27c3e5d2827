"""The step attacks once more, by PyTorch's autograd in float64.

This shares no code with the NumPy attacks on purpose: each is a check on the other.
"""

from fooled.batch.losses import scores_of
from fooled.core.extras import needs_extra
from fooled.core.network import Flags, Floats, Integers, Network

with needs_extra("torch"):
    import torch

# The number of steps, and each one's size as a fraction of epsilon.
STEP_ATTACKS = {"fgsm": (1, 1.0), "pgd": (10, 0.25)}


def still_right(
    network: Network, images: Floats, labels: Integers, epsilon: float, method: str
) -> Flags:
    """Which digits a network from `train` reads rightly before the attack and after each step."""
    steps, size = STEP_ATTACKS[method]
    arrays = [torch.tensor(array).double() for array in network.parameters]
    layers = list(zip(arrays[::2], arrays[1::2], strict=True))
    digits, truth = torch.tensor(images).double(), torch.tensor(labels).long()[:, None]
    lowest, highest = (digits - epsilon).clamp(min=0), (digits + epsilon).clamp(max=1)
    standing = torch.arange(len(digits))
    for step in range(steps + 1):
        scores = scores_of(layers, digits.requires_grad_())
        own = truth[standing]
        right = scores.argmax(dim=1) == own[:, 0]
        standing = standing[right]
        if step == steps or not len(standing):
            break
        # Cross-entropy rises and falls with this loss, which does not saturate.
        loss = scores.scatter(1, own, -torch.inf).logsumexp(1) - scores.gather(1, own)[:, 0]
        (gradient,) = torch.autograd.grad(loss.sum(), digits)
        moved = digits.detach().add(gradient.sign(), alpha=size * epsilon)
        digits = moved[right].clamp(lowest[standing], highest[standing])
    return torch.isin(torch.arange(len(images)), standing).numpy()
