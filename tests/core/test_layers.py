"""Every layer against PyTorch's autograd in float64, and its bounds against brute force."""

import pickle

import numpy as np
import pytest
import torch
from support.networks import random_network
from torch.nn import functional as F

from fooled.core import Network
from fooled.core.layers import (
    ELU,
    GELU,
    Affine,
    AveragePool,
    Convolution,
    LeakyReLU,
    Linear,
    MaxPool,
    ReLU,
    Sigmoid,
    SiLU,
    Tanh,
)

SHAPE = (4, 9, 12)
ACTIVATIONS = {
    "relu": (ReLU(), F.relu),
    "leaky": (LeakyReLU(0.25), lambda x: F.leaky_relu(x, 0.25)),
    "tanh": (Tanh(), F.tanh),
    "sigmoid": (Sigmoid(), F.sigmoid),
    "elu": (ELU(), F.elu),
    "flat elu": (ELU(0.5), lambda x: F.elu(x, 0.5)),
    "steep elu": (ELU(1.75), lambda x: F.elu(x, 1.75)),
    "gelu": (GELU(), F.gelu),
    "gelu by tanh": (GELU(approximate=True), lambda x: F.gelu(x, approximate="tanh")),
    "silu": (SiLU(), F.silu),
}


def weights(*shape):
    rng = np.random.default_rng(0)
    return np.float32(rng.normal(size=shape) / 4), np.float32(rng.normal(size=shape[0]))


def doubles(arrays):
    return [torch.tensor(array).double() for array in arrays]


def convolution(shape, **options):
    arrays = weights(*shape)
    return Convolution(*arrays, **options), lambda x: F.conv2d(x, *doubles(arrays), **options)


LAYERS = ACTIVATIONS | {
    "linear": (
        Linear(*weights(5, 432)),
        lambda x: F.linear(x.flatten(1), *doubles(weights(5, 432))),
    ),
    "convolution": convolution((3, 4, 3, 2)),
    "strided": convolution((3, 4, 4, 3), stride=(2, 3), padding=(1, 2)),
    "skipping": convolution((3, 4, 1, 1), stride=2),
    "dilated": convolution((3, 4, 3, 3), dilation=(2, 3), padding=4),
    "grouped": convolution((6, 2, 3, 3), groups=2, padding=1),
    "uneven padding": (
        Convolution(*weights(2, 4, 2, 2), padding=(0, 1, 2, 3)),
        lambda x: F.conv2d(F.pad(x, (1, 3, 0, 2)), *doubles(weights(2, 4, 2, 2))),
    ),
    "max": (MaxPool(2), lambda x: F.max_pool2d(x, 2)),
    "overlapping max": (MaxPool(3, stride=2, padding=1), lambda x: F.max_pool2d(x, 3, 2, 1)),
    "dilated max": (MaxPool((2, 3), dilation=2), lambda x: F.max_pool2d(x, (2, 3), dilation=2)),
    "average": (AveragePool(3, stride=2, padding=1), lambda x: F.avg_pool2d(x, 3, 2, 1)),
    "average inside": (
        AveragePool(3, stride=2, padding=1, counts_padding=False),
        lambda x: F.avg_pool2d(x, 3, 2, 1, count_include_pad=False),
    ),
}


@pytest.mark.parametrize("count", [1, 3, 40])
@pytest.mark.parametrize("dtype", [np.float32, np.float64])
@pytest.mark.parametrize("name", LAYERS)
def test_both_passes_are_those_of_autograd(name, dtype, count):
    layer, oracle = LAYERS[name][0].after(SHAPE), LAYERS[name][1]
    rng = np.random.default_rng(1)
    # Coarse values, so that windows hold ties as a black background makes them.
    values = (rng.integers(-12, 12, (count, layer.inputs)) / 2 + 0.25).astype(dtype)
    gradient = rng.normal(size=(count, layer.outputs)).astype(dtype)
    values.flags.writeable = gradient.flags.writeable = False
    inputs = torch.tensor(values).double().requires_grad_()
    expected = oracle(inputs.view(-1, *SHAPE)).flatten(1)
    expected.backward(torch.tensor(gradient).double())

    outputs, saved = layer.forward(values)
    back = layer.backward(gradient, saved)
    assert outputs.dtype == back.dtype == dtype
    tolerance = 5e-5 if dtype == np.float32 else 1e-6
    np.testing.assert_allclose(outputs, expected.detach(), atol=tolerance, rtol=0)
    np.testing.assert_allclose(back, inputs.grad, atol=tolerance, rtol=0)


@pytest.mark.parametrize("name", LAYERS)
def test_no_images_give_no_rows(name):
    layer = LAYERS[name][0].after(SHAPE)
    outputs, saved = layer.forward(np.zeros((0, layer.inputs), np.float32))
    assert outputs.shape == (0, layer.outputs)
    assert layer.backward(outputs, saved).shape == (0, layer.inputs)


@pytest.mark.parametrize("size", [0, 1e-3, 1, 8, 1e6])
@pytest.mark.parametrize("name", LAYERS)
def test_bounds_lines_and_rounding_hold_all_over_a_box(name, size):
    layer, rng = LAYERS[name][0].after(SHAPE), np.random.default_rng(2)
    centre = rng.normal(size=(1, layer.inputs)) * max(3, size)
    ends = centre + [[-1], [1]] * rng.random(layer.inputs) * size
    lower, upper = np.float32(ends).astype(float)[:, None]
    ways = rng.uniform(-0.2, 1.2, (300, layer.inputs))
    points = np.float32(lower + ways * (upper - lower)).clip(lower, upper)
    exact, slack = layer.forward(points)[0], 1e-12 * max(3, size)

    least, most = layer.bounds(lower, upper)
    assert ((least - slack <= exact) & (exact <= most + slack)).all()
    error = np.abs(layer.forward(np.float32(points))[0] - exact)
    assert (error <= layer.rounding(lower, upper)).all()
    if not isinstance(layer, Affine | MaxPool):
        lines = layer.lines(lower, upper)
        assert (lines.lower_slope * points + lines.lower_intercept <= exact + slack).all()
        assert (lines.upper_slope * points + lines.upper_intercept >= exact - slack).all()


@pytest.mark.parametrize("name", ACTIVATIONS)
def test_an_activations_bounds_and_lines_touch_its_curve(name):
    layer, rng = ACTIVATIONS[name][0].after((60,)), np.random.default_rng(3)
    lower, upper = np.sort(rng.normal(size=(2, 1, 60)) * 3, axis=0)
    points = np.vstack([np.linspace(lower[0], upper[0], 4000), np.zeros(60).clip(lower, upper)])
    outputs, lines = layer.forward(points)[0], layer.lines(lower, upper)
    gaps = [
        outputs - layer.bounds(lower, upper)[0],
        layer.bounds(lower, upper)[1] - outputs,
        outputs - lines.lower_slope * points - lines.lower_intercept,
        lines.upper_slope * points + lines.upper_intercept - outputs,
    ]
    closest = np.min(gaps, axis=1)
    assert closest.min() > -1e-12 and closest.max() < 1e-5


def test_a_network_of_colour_images_chains_its_layers():
    first, last = weights(4, 3, 3, 3), weights(7, 4 * 5 * 6)
    layers = [Convolution(*first, padding=1), MaxPool(2), Tanh(), Linear(*last)]
    network = pickle.loads(pickle.dumps(Network(layers, image_shape=(3, 10, 12))))
    pixels = np.random.default_rng(4).random((70, 360), np.float32)
    inputs = torch.tensor(pixels).double().requires_grad_()
    hidden = F.max_pool2d(F.conv2d(inputs.view(-1, 3, 10, 12), *doubles(first), padding=1), 2)
    expected = F.linear(hidden.tanh().flatten(1), *doubles(last))
    expected.sum().backward()

    np.testing.assert_allclose(network.scores(pixels), expected.detach(), atol=1e-5)
    np.testing.assert_allclose(network.scaled(2).scores(pixels), 2 * expected.detach(), atol=2e-5)
    rows, cache = [5, 60, 2], network.forward(pixels)[1]
    gradient = network.backward(np.ones((3, 7), np.float32), [part[rows] for part in cache])
    np.testing.assert_allclose(gradient, inputs.grad[rows], atol=1e-5)
    assert network.shape == (360, 480, 7)
    assert network.multiply_adds == 480 * 27 + 480 + 120 + 120 * 7
    assert repr(Network(network.layers)) == repr(network)


def test_pairs_make_a_stack_with_relu_between_them():
    network = random_network((784, 5, 4, 3))
    assert [type(layer) for layer in network.sequence] == [Linear, ReLU, Linear, ReLU, Linear]
    assert [weight.shape for weight, _ in network.layers] == [(5, 784), (4, 5), (3, 4)]
    assert (repr(network), network.image_shape) == ("Network(784-5-4-3)", (28, 28))


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda: Network([]), "at least one layer"),
        (lambda: Network([weights(3, 4), ReLU(), Linear(*weights(2, 3))]), "not both"),
        (lambda: Network([weights(3, 4), weights(2, 5)]), "takes 5 values, but is given 3"),
        (lambda: Network([MaxPool(2), Linear(*weights(2, 4))]), "needs its image_shape"),
        (lambda: MaxPool(5).after((1, 4, 4)), "does not fit"),
        (lambda: MaxPool(2, stride=0), "whole numbers"),
        (lambda: Convolution(*weights(2, 3, 1, 1)).after((1, 4, 4)), "do not make a convolution"),
    ],
)
def test_layers_that_do_not_fit_are_refused(make, message):
    with pytest.raises(ValueError, match=message):
        make()
