"""Live PyTorch modules. Their own outputs and autograd's gradients are the oracle."""

import copy
import threading
from types import SimpleNamespace

import cloudpickle
import numpy as np
import pytest
import torch
from support.modules import IMAGE, LAYERED, OTHERS, Custom, stack
from support.trained import MNIST, assert_computes, trained
from torch import nn
from torch.nn import functional as F

from fooled.artifacts import load_digits, load_network, save_network
from fooled.artifacts.networks import open_network
from fooled.core import accuracy_curve, attack, certify
from fooled.readers.networks import npz_bytes, read_npz

pytestmark = pytest.mark.filterwarnings("ignore")
IMAGES, LABELS = load_digits(40)


def assert_both_passes(network, function, shape=IMAGE):
    rng = np.random.default_rng(0)
    pixels = rng.random((5, np.prod(shape)), np.float32)
    inputs = torch.tensor(pixels, requires_grad=True)
    expected = function(inputs.view(-1, *shape) + 0)
    direction = np.float32(rng.normal(size=expected.shape))
    expected.backward(torch.tensor(direction))
    scores, cache = network.forward(pixels)
    np.testing.assert_allclose(scores, expected.detach(), atol=1e-4, rtol=1e-4)
    np.testing.assert_allclose(network.scores(pixels), scores, atol=1e-5)
    tolerance = 1e-4 * float(inputs.grad.abs().max())
    np.testing.assert_allclose(network.backward(direction, cache), inputs.grad, atol=tolerance)


class Around(nn.Module):
    """A trained network, with something done before or after it."""

    def __init__(self, before=lambda x: x, after=lambda scores: scores, **how):
        super().__init__()
        self.before, self.after, self.inner = before, after, trained(**how)

    def forward(self, images):
        return self.after(self.inner(self.before(images.flatten(1))))


def squared(images):
    return images * images


@pytest.mark.parametrize("name", LAYERED)
def test_a_module_of_known_layers_becomes_those_layers(name):
    module = LAYERED[name]()
    network = load_network(module, check=False)
    assert network.unprovable is None and network.image_shape == (28, 28)
    assert all(part.training for part in module.modules())
    assert_both_passes(read_npz(npz_bytes(network)), module.eval())
    normalised = load_network(module, check=False, **MNIST)
    assert_both_passes(normalised, lambda x: module((x - 0.1307) / 0.3081))


@pytest.mark.parametrize("name", OTHERS)
def test_any_other_module_is_run_by_pytorch_and_its_step_is_named(name, tmp_path):
    module = OTHERS[name]()
    network = load_network(module, check=False)
    assert network.has_gradient and not network.is_random
    assert_both_passes(cloudpickle.loads(cloudpickle.dumps(network)), module.eval())
    normalised = load_network(module, check=False, **MNIST).scaled(3)
    assert_both_passes(normalised, lambda x: 3 * module((x - 0.1307) / 0.3081))
    with pytest.raises(ValueError, match=name):
        certify(normalised, IMAGES, LABELS, 0.01)
    with pytest.raises(ValueError, match=f"cannot be saved.*({name})"):
        save_network(network, tmp_path / "network.npz")


def test_attention_and_recurrent_layers():
    class Reader(nn.Module):
        def __init__(self):
            super().__init__()
            self.attention = nn.TransformerEncoderLayer(28, 2, 8, batch_first=True)
            self.rows, self.out = nn.LSTM(28, 8, batch_first=True), nn.Linear(8, 10)

        def forward(self, images):
            return self.out(self.rows(self.attention(images))[0][:, -1])

    module = Reader()
    assert_both_passes(load_network(module), module.eval(), (28, 28))


def test_attacks_and_curves_on_a_module_are_those_on_its_layers():
    run = load_network(Around(lambda x: torch.minimum(x, x + 1)))
    layers = load_network(trained())
    assert run.unprovable and not layers.unprovable and run.multiply_adds == 784 * 32 + 512 + 160
    curves = [accuracy_curve(n, IMAGES, LABELS, [0, 0.03, 0.06], "pgd") for n in (run, layers)]
    assert curves[0].tolist() == curves[1].tolist() and curves[0][0] > curves[0][2] > 0
    assert attack(run, IMAGES[:0], LABELS[:0], 0.1).images.shape == (0, 784)


def test_a_large_network_is_run_by_pytorch_and_keeps_its_layers(tmp_path):
    module = stack(
        *(nn.Conv2d(1, 24, 3, padding=1), nn.GELU(), nn.Conv2d(24, 16, 3, padding=1), nn.ReLU()),
        *(nn.MaxPool2d(2), nn.ELU(), nn.AvgPool2d(2), nn.SiLU(), nn.LeakyReLU(0.3), nn.Tanh()),
    )
    network = load_network(module, check=False, **MNIST)
    save_network(network, path := tmp_path / "large.npz")
    for form in network, load_network(path):
        assert isinstance(form.forward(IMAGES)[1][0], torch.Tensor) and not form.unprovable
    for form in (
        network,
        read_npz(npz_bytes(network)),
        cloudpickle.loads(cloudpickle.dumps(network)),
    ):
        assert_both_passes(form.scaled(2), lambda x: 2 * module((x - 0.1307) / 0.3081))


@pytest.mark.parametrize("last", [nn.Identity(), nn.Softplus()])
def test_colour_images_of_another_size(last):
    module = stack(nn.Conv2d(3, 4, 3, padding=1), nn.ReLU(), last, image=(3, 32, 32))
    mean, std = torch.tensor([[0.4, 0.5, 0.6], [0.2, 0.3, 0.1]])[..., None, None]
    network, notes = open_network(module, mean=(0.4, 0.5, 0.6), std=(0.2, 0.3, 0.1))
    assert network.image_shape == (3, 32, 32) and "shape (3, 32, 32)" in notes[0]
    assert_both_passes(network, lambda x: module((x - mean) / std), (3, 32, 32))
    oblong = stack(nn.Conv2d(3, 1, 3), last, image=(3, 9, 15))
    with pytest.raises(ValueError, match="Give its image_shape"):
        load_network(oblong)
    assert_both_passes(load_network(oblong, image_shape=(3, 9, 15)), oblong, (3, 9, 15))


@pytest.mark.parametrize(
    "before",
    [
        lambda x: x + 0.1 * torch.randn_like(x),
        lambda x: F.dropout(x, 0.1),
        lambda x, rng=np.random.default_rng(0): x.roll(int(rng.random() < 0.3), 1),  # noqa: B008
    ],
)
def test_random_answers_are_reported(before):
    network, notes = open_network(Around(before))
    assert network.is_random and network.has_gradient and "random" in notes[0]
    assert open_network(Around(before), mean=0, std=0.9).network.is_random


@pytest.mark.parametrize(
    ("module", "fault"),
    [
        (lambda: Around(torch.round), "zero"),
        (lambda: Around(lambda x: (x > 0.5).float()), "missing"),
        (lambda: Around(lambda x: squared(x).detach()), "missing"),
        (lambda: Around(lambda x: torch.from_numpy(x.numpy() ** 2)), "missing"),
        (lambda: Around(squared, lambda scores: F.one_hot(scores.argmax(1), 10)), "missing"),
    ],
)
def test_a_gradient_that_is_zero_or_missing_is_reported(module, fault):
    network, notes = open_network(module())
    assert (network.answers(IMAGES) == LABELS).mean() > 0.8
    assert not network.has_gradient and f"gradient is {fault}" in notes[0]
    scores, cache = network.forward(IMAGES)
    assert network.backward(scores, cache).tolist() == np.zeros_like(IMAGES).tolist()


def test_rounding_the_pixels_does_not_look_like_a_defence():
    network = load_network(Around(torch.round))
    assert attack(network, IMAGES[:6], LABELS[:6], 0.55).fooled.all()


def test_an_infinite_slope_at_black_pixels_gives_a_finite_gradient():
    network = load_network(Around(torch.sqrt), check=False)
    assert attack(network, IMAGES, LABELS, 0.3, norm="l2").fooled.any()
    assert np.isfinite(network.backward(*network.forward(IMAGES))).all()


@pytest.mark.parametrize("before", [lambda x: x, squared])
@pytest.mark.parametrize(
    "after",
    [
        lambda scores: (100 * scores).softmax(1),
        lambda scores: (100 * scores, None),
        lambda scores: [torch.ones(len(scores), 2), 100 * scores],
        lambda scores: {"hidden": scores, "logits": 100 * scores},
        lambda scores: SimpleNamespace(logits=100 * scores[..., None, None]),
    ],
)
def test_scores_are_found_however_they_are_returned(before, after):
    network = load_network(Around(before, after), check=False)
    assert_both_passes(network.scaled(0.01), lambda x: trained()(before(x)), (784,))


def test_averaged_probabilities_become_their_logarithms():
    module = Around(after=lambda scores: (scores.softmax(1) + (scores / 2).softmax(1)) / 2)
    assert_both_passes(load_network(module), lambda x: module(x).log())


@pytest.mark.parametrize("before", [lambda x: squared(x).view(1, 784), lambda x: x - x.mean()])
def test_a_module_made_for_one_image_gets_one_at_a_time(before):
    module = Around(before)
    network = load_network(module, check=False)
    assert not network.is_random
    assert_both_passes(network, lambda x: torch.cat([module(one) for one in x.split(1)]))


def test_a_module_made_for_one_size_of_batch_gets_that_size():
    network = load_network(Around(lambda x: x.view(64, -1)), check=False)
    assert_both_passes(network, trained(), (784,))


def test_a_module_that_gives_only_its_answers_is_not_let_pass_for_robust():
    notes = open_network(Around(after=lambda scores: F.one_hot(scores.argmax(1), 10))).notes
    assert "says nothing about robustness" in notes[1]
    with pytest.raises(ValueError, match="a score for each class"):
        load_network(Around(after=lambda scores: scores.argmax(1)))


def test_a_module_that_looks_at_the_image_is_not_taken_for_one_branch():
    module = Custom(lambda m, x: m.out(m.body(x if x.max() <= 1 else 1 - x)))
    assert "max in Custom" in load_network(module).unprovable


def test_the_network_does_not_change_when_the_module_trains_on():
    module = OTHERS["branch"]()
    module.lock = threading.Lock()
    with torch.inference_mode():
        network = load_network(module)
        before = network.backward(*network.forward(IMAGES))
    module.out.weight.data *= 2
    assert before.any() and (network.backward(*network.forward(IMAGES)) == before).all()
    assert module.out.weight.requires_grad and module.out.weight.grad is None


def test_wrapped_hooked_scripted_and_half_precision_modules():
    assert_computes(load_network(nn.DataParallel(trained())), trained())
    assert_both_passes(load_network(torch.jit.script(trained())), trained(), (784,))
    traced = torch.jit.trace(module := OTHERS["branch"]().eval(), torch.rand(2, *IMAGE))
    assert_both_passes(load_network(traced, check=False), module)
    half = copy.deepcopy(trained()).bfloat16()
    assert_computes(load_network(half), half.float())
    hooked = copy.deepcopy(trained())
    hooked[2].register_forward_hook(lambda _, __, output: output * 2)
    assert_computes(load_network(hooked), hooked)


def test_a_module_that_gives_nan_is_refused():
    with pytest.raises(ValueError, match="NaN"):
        load_network(Around(lambda x: x / 0))


@pytest.mark.parametrize("first", [lambda x: x, lambda x: x.clamp(0, 1)])
def test_normalising_twice_is_refused(first):
    module = Around(lambda x: (first(x) - 0.1307) / 0.3081, **MNIST)
    with pytest.raises(ValueError, match="normalised twice"):
        load_network(module, **MNIST)
    assert open_network(module).notes == open_network(module, mean=0, std=1).notes == ()


def test_a_module_that_clips_its_pixels_raises_no_false_alarm():
    notes = open_network(Around(lambda x: x.clamp(0, 1) / 3)).notes
    assert not any("misread" in note for note in notes)


def test_a_learnt_batch_norm_is_not_a_second_normalisation():
    module = stack(nn.BatchNorm2d(1, affine=False))
    module[0].running_mean.fill_(0.5)
    assert load_network(module, **MNIST).shape == (784, 10)


def test_a_forgotten_normalisation_is_noticed_in_a_module_that_pytorch_runs():
    with pytest.raises(ValueError, match=r"give mean 0\.1307"):
        load_network(Around(lambda x: x.clamp(-1e3, 1e3), **MNIST))
