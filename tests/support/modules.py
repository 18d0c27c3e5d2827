"""PyTorch modules as people write them, for the readers of modules and of ONNX files."""

import torch
from torch import nn
from torch.nn import functional as F

IMAGE = (1, 28, 28)


class Custom(nn.Module):
    """Its layers are defined in another order than they are called, and one is never called."""

    def __init__(self, forward):
        super().__init__()
        torch.manual_seed(0)
        self.out, self.b, self.unused = nn.Linear(8, 10), nn.Linear(8, 8), nn.Linear(8, 8)
        self.a, self.first, self.drop = nn.Linear(8, 8), nn.Linear(784, 8), nn.Dropout()
        self.conv, self.same = nn.Conv2d(1, 8, 3, padding=1), nn.Conv2d(8, 8, 3, padding=1)
        self.register_buffer("mean", torch.rand(IMAGE))
        self.steps = forward

    def forward(self, images):
        return self.steps(self, images)

    def body(self, x):
        x = F.relu(self.first(x.reshape(x.size(0), -1)))
        return self.b(self.drop(torch.relu(self.a(x)))).relu_()


def stack(*layers, image=IMAGE):
    """The layers and a last linear one, with weights and statistics that all matter."""
    torch.manual_seed(0)
    module = nn.Sequential(*layers, nn.Flatten(), nn.LazyLinear(10))
    module(torch.rand(4, *image))
    for name, tensor in module.state_dict().items():
        if tensor.ndim == 1:
            tensor.uniform_(0.5 if "var" in name else -1, 1)
    return module


LAYERED = {
    "functional": lambda: Custom(lambda m, x: m.out(m.body(x))),
    "normalising": lambda: Custom(lambda m, x: m.out(m.body((x - m.mean) / 0.3081))),
    "inverting": lambda: Custom(lambda m, x: m.out(m.body(1 - 2 * x))),
    "transposing": lambda: Custom(lambda m, x: m.out(m.body(x.permute(0, 1, 3, 2)))),
    "no activation": lambda: Custom(lambda m, x: m.out(m.a(m.first(x.flatten(1)))) * 3),
    "sigmoid on the scores": lambda: Custom(lambda m, x: m.out(m.body(x)).sigmoid()),
    "by hand": lambda: Custom(lambda m, x: m.body(x).clamp(min=0) @ m.out.weight.T + m.out.bias),
    "normalising and padding": lambda: Custom(
        lambda m, x: m.out(m.conv((x - 0.5) / 0.25).tanh().mean((2, 3)))
    ),
    "pad": lambda: Custom(
        lambda m, x: m.out(F.max_pool2d(m.conv(F.pad(x - 1, (1, 2, 3, 0))), 31).flatten(1))
    ),
    "lenet": lambda: stack(
        *(nn.Conv2d(1, 3, 5, padding=2), nn.ReLU(), nn.MaxPool2d(2)),
        *(nn.Conv2d(3, 4, 5), nn.Tanh(), nn.AvgPool2d(2), nn.Dropout2d()),
    ),
    "batch norm": lambda: stack(
        *(nn.BatchNorm2d(1), nn.Conv2d(1, 4, 3, 2, 1), nn.BatchNorm2d(4), nn.ELU()),
        *(nn.BatchNorm2d(4), nn.MaxPool2d(2), nn.BatchNorm2d(4, affine=False)),
        *(nn.Conv2d(4, 4, 3, padding=1), nn.Flatten(), nn.Linear(196, 6), nn.BatchNorm1d(6)),
    ),
    "windows": lambda: stack(
        *(nn.Conv2d(1, 4, 4, padding="same"), nn.MaxPool2d(3, 2, ceil_mode=True)),
        nn.Conv2d(4, 6, (3, 2), (1, 2), (2, 0), dilation=2, groups=2, bias=False),
        *(nn.AvgPool2d(3, 2, 1, count_include_pad=False), nn.AvgPool2d(2, ceil_mode=True)),
    ),
    "activations": lambda: stack(
        *(nn.Conv2d(1, 5, 5, 3), nn.GELU(), nn.SiLU(inplace=True), nn.LeakyReLU(0.2)),
        *(nn.Conv2d(5, 5, 1), nn.GELU("tanh"), nn.AdaptiveAvgPool2d(2), nn.Sigmoid()),
    ),
    "all convolutions": lambda: stack(nn.Conv2d(1, 10, 9, 4), nn.AdaptiveAvgPool2d(1))[:-1],
}
# By words that name the step that is not a layer.
OTHERS = {
    "branch": lambda: Custom(lambda m, x: m.out((h := m.body(x)) + m.a(h))),
    "follows a softmax": lambda: Custom(lambda m, x: m.out(m.body(x).softmax(1))),
    "sin": lambda: Custom(lambda m, x: m.out(m.body(x.sin()))),
    "mul.* joins": lambda: Custom(lambda m, x: m.out(m.body(x * x))),
    "layer_?norm": lambda: stack(nn.Conv2d(1, 2, 7, 7), nn.LayerNorm(4)),
    "hardtanh|clip": lambda: stack(nn.Conv2d(1, 8, 7, 7), nn.ReLU6()),
    "pad": lambda: stack(nn.Conv2d(1, 2, 7, 7, 2, padding_mode="reflect")),
}
