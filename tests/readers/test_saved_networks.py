"""Fooled's own .npz files, and uploads."""

import io
import zipfile
from pathlib import Path

import numpy as np
import pytest
from support.modules import stack
from support.networks import random_network
from support.trained import MNIST, trained
from torch import nn

from fooled.artifacts import load_digits, load_network, save_network
from fooled.core import Network
from fooled.core.layers import Convolution, Linear, MaxPool, Tanh
from fooled.readers.networks import MOST_UPLOAD_BYTES, NeedsActivation, npz_bytes, open_npz

DIGITS = load_digits(500)


def test_a_file_of_release_0_1_opens_and_is_written_the_same(recwarn):
    path, network = Path(__file__).parent / "samples/format-1.npz", random_network((784, 3, 4, 10))
    for opened in load_network(path), open_npz(path.read_bytes(), DIGITS).network:
        assert (opened.scores(DIGITS[0]) == network.scores(DIGITS[0])).all()
        assert npz_bytes(opened) == path.read_bytes()
    assert not recwarn.list


def test_a_stack_is_saved_as_a_plain_state_dict(tmp_path):
    save_network(network := random_network((5, *[4] * 11, 3)), path := tmp_path / "new" / "a.npz")
    assert list(np.load(path))[:3] == ["0.weight", "0.bias", "2.weight"]
    assert npz_bytes(load_network(path)) == npz_bytes(network)


def test_format_2_records_the_layers_and_needs_no_option(tmp_path, recwarn):
    rng = np.random.default_rng(0)
    convolution = Convolution(rng.normal(size=(2, 3, 3, 3)), [1, 2], padding=(0, 1, 2, 3))
    layers = [convolution, MaxPool(3, stride=2), Tanh(), Linear(rng.normal(size=(2, 12)), [0, 1])]
    network, images = Network(layers, (3, 5, 6)), rng.random((4, 90))
    save_network(network, path := tmp_path / "network.npz")
    assert zipfile.ZipFile(path).comment == b"fooled network, format 2"
    for opened in load_network(path), load_network(path, activation="relu"):
        assert (opened.scores(images) == network.scores(images)).all()
        assert opened.image_shape == (3, 5, 6) and npz_bytes(opened) == path.read_bytes()
    assert not recwarn.list


def test_a_later_format_is_refused(tmp_path):
    (path := tmp_path / "new.npz").write_bytes(npz_bytes(random_network((4, 2)))[:-1] + b"3")
    with pytest.raises(ValueError, match="newer release"):
        load_network(path)


def test_a_subclass_that_computes_more_than_its_layers_is_not_saved_as_them():
    class Rounding(Network):
        def forward(self, pixels):
            return super().forward(pixels.round())

    network = Rounding(random_network((784, 4, 10)).layers)
    with pytest.raises(ValueError, match="has a `forward` of its own"):
        npz_bytes(network)
    assert (network.scaled(2).scores(DIGITS[0]) == 2 * network.scores(DIGITS[0])).all()


def test_an_upload_of_bare_weights_is_asked_for_what_it_does_not_say(saved):
    content = saved(trained(**MNIST).state_dict(), "npz").read_bytes()
    with pytest.raises(NeedsActivation, match="Choose the one"):
        open_npz(content, DIGITS)
    with pytest.raises(ValueError, match=r"mean 0\.1307"):
        open_npz(content, DIGITS, activation="relu")
    network = open_npz(content, DIGITS, activation="relu", **MNIST).network
    assert (network.answers(DIGITS[0]) == DIGITS[1]).mean() > 0.88
    again, notes = open_npz(npz_bytes(network), DIGITS)
    assert (again.scores(DIGITS[0]) == network.scores(DIGITS[0])).all() and not notes
    with pytest.raises(ValueError, match=r"Conv2d.*fooled save FILE mine.npz --model"):
        open_npz(saved(stack(nn.Conv2d(1, 1, 3)).state_dict(), "npz").read_bytes(), DIGITS)


def test_the_network_of_pytorchs_mnist_example_may_be_uploaded():
    convolutions = nn.Conv2d(1, 32, 3), nn.ReLU(), nn.Conv2d(32, 64, 3), nn.ReLU(), nn.MaxPool2d(2)
    module = stack(*convolutions, nn.Flatten(), nn.Linear(9216, 128), nn.ReLU())
    content = npz_bytes(load_network(module, mean=0, std=1, check=False))
    assert open_npz(content, DIGITS).network.shape == (784, 21632, 36864, 128, 10)


def wide_convolutions(first, second, size):
    shapes = (first, 1, 1, 1), (second, first, size, size)
    layers = [Convolution(np.ones(shape), np.ones(shape[0])) for shape in shapes]
    last = Linear(np.ones((10, second)), np.ones(10))
    return Network([*layers, MaxPool(29 - size), last], (28, 28))


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda: random_network((784, 5)), "takes 784 pixels and gives 10"),
        (lambda: random_network((784, 5100, 10)), "4,054,510 weights, and the limit is 4,000,000"),
        (lambda: wide_convolutions(40, 80, 3), "multiply-adds"),
        (lambda: wide_convolutions(400, 1, 1), "values"),
    ],
)
def test_an_upload_is_limited_in_weights_and_work(make, message):
    with pytest.raises(ValueError, match=message):
        open_npz(npz_bytes(make()), DIGITS)


def test_an_upload_is_limited_by_its_unpacked_size():
    with zipfile.ZipFile(buffer := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("0.weight.npy", bytes(MOST_UPLOAD_BYTES + 1))
    with pytest.raises(ValueError, match="limit is 17 MB"):
        open_npz(buffer.getvalue(), DIGITS)
