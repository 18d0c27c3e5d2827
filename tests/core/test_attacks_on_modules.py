"""Every attack on convolutions, on modules that PyTorch runs, and on modules that hide."""

import tracemalloc

import numpy as np
import pytest
import torch
from support.networks import as_torch
from torch import nn

from fooled.artifacts import load_digits, load_network
from fooled.core import attack, patch_attack, smallest_budget, spatial_attack, still_right

STANDARD = load_network("standard")
IMAGES, LABELS = load_digits(8)
SHAPE = (3, 8, 10)
pytestmark = pytest.mark.filterwarnings("ignore:.*Assumed")


class Skip(nn.Sequential):
    def forward(self, values):
        return values + super().forward(values)


def coloured(*middle):
    """A module on small colour images, its network, and images with the labels that it gives."""
    torch.manual_seed(0)
    images = torch.rand(6, *SHAPE)
    module = nn.Sequential(nn.Conv2d(3, 4, 3), *middle, nn.Flatten(), nn.LazyLinear(5)).eval()
    with torch.no_grad():
        module(images)
        module[-1].bias -= module(images).mean(0)
    network = load_network(module, image_shape=SHAPE)
    return module, network, images.numpy(), module(images).argmax(1).numpy()


@pytest.mark.parametrize(
    "middle",
    [
        lambda: (nn.LeakyReLU(), nn.MaxPool2d(2)),
        lambda: (nn.GELU(), nn.AvgPool2d(2), nn.Tanh()),
        lambda: (Skip(nn.ReLU(), nn.Conv2d(4, 4, 3, padding=1)),),
    ],
)
def test_every_attack_fools_the_module_itself(middle):
    module, network, images, labels = coloured(*middle())
    job = network, images, labels
    found = {m: attack(*job, 0.2, m) for m in ("fgsm", "pgd", "strongest", "sparse")}
    found["square"] = attack(*job, 0.2, "square", queries=300)
    found["transfer"] = attack(*job, 0.2, "transfer", source=network)
    found["l2"] = attack(*job, 2, "strongest", norm="l2")
    found["smallest"] = smallest_budget(*job)
    found["patch"] = patch_attack(*job)
    found["spatial"] = spatial_attack(*job, degrees=2)
    for name, result in found.items():
        answers = module(torch.tensor(result.images)).argmax(1).numpy()
        assert (answers == result.answers).all(), name
        assert (answers != labels).all(), name
    epsilons = [0, *np.quantile(found["smallest"].budgets, [0.3, 0.7]), 0.2]
    expected = [~attack(*job, epsilon).fooled for epsilon in epsilons]
    assert (still_right(*job, epsilons, "pgd") == expected).all()


def test_a_curves_memory_does_not_grow_on_convolutions():
    _, network, images, labels = coloured(nn.ReLU())

    def peak(copies):
        many = np.tile(images, (copies, 1, 1, 1)), np.tile(labels, copies)
        tracemalloc.start()
        still_right(network, *many, [0.001], "pgd", steps=2)
        most = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        return most

    assert peak(1000) < 1.15 * peak(200)


class Defended(nn.Module):
    """The standard network, behind a step that leaves it as easy to fool as ever."""

    def __init__(self, step):
        super().__init__()
        self.step, self.stack = step, as_torch(STANDARD)

    def forward(self, images):
        return self.stack(self.step(images.flatten(1)))


HIDING = {
    "zero": (lambda x: (255 * x).round() / 255, "zero or missing"),
    "missing": (
        lambda x: torch.from_numpy(np.clip(x.numpy(force=True), 0, 0.99)),
        "zero or missing",
    ),
    "random": (lambda x: x + 0.05 * torch.randn_like(x), "random"),
}
SEARCHES = {
    "fgsm": lambda *job: attack(*job, 0.1, "fgsm"),
    "pgd": lambda *job: attack(*job, 0.1, "pgd", path=True),
    "strongest": lambda *job: attack(*job, 0.12, "strongest"),
    "sparse": lambda *job: attack(*job, 1, "sparse"),
    "patch": lambda *job: patch_attack(*job, 5),
}


@pytest.mark.parametrize("kind", HIDING)
@pytest.mark.parametrize("search", SEARCHES)
def test_a_module_that_hides_is_reported_and_does_not_look_robust(kind, search):
    torch.manual_seed(0)
    step, report = HIDING[kind]
    network = load_network(Defended(step))
    with pytest.warns(UserWarning, match=report):
        result = SEARCHES[search](network, IMAGES, LABELS)
    assert result.fooled.sum() >= SEARCHES[search](STANDARD, IMAGES, LABELS).fooled.sum() - 1
    assert search != "pgd" or result.path.shape == (11, *IMAGES.shape)


@pytest.mark.parametrize("kind", ["zero", "random"])
def test_its_curve_falls_and_its_budgets_are_small(kind):
    torch.manual_seed(0)
    step, report = HIDING[kind]
    job = load_network(Defended(step)), IMAGES[:2], LABELS[:2]
    with pytest.warns(UserWarning, match=report):
        right, budgets = still_right(*job, [0, 0.2]), smallest_budget(*job).budgets
    assert right[0].all() and not right[1].any()
    assert (budgets < 1.7 * smallest_budget(STANDARD, *job[1:]).budgets).all()


@pytest.mark.parametrize(
    "step",
    [
        lambda x: 2 * x.detach() - x,
        lambda x: x + torch.sin(1e6 * x + 1e3 * x.sum(1, keepdim=True)) / 1000,
        lambda x: torch.cat([x[:, :200], x[:, 200:].detach()], 1),
    ],
    ids=["reversed", "shattered", "partial"],
)
def test_strongest_sees_through_a_gradient_that_misleads(step):
    job = load_network(Defended(step)), IMAGES, LABELS, 0.1
    truth = attack(STANDARD, *job[1:], "strongest").fooled.sum()
    assert attack(*job, "pgd").fooled.sum() < truth / 2
    assert attack(*job, "strongest").fooled.sum() >= truth - 1
