"""Files of weights, as people save them. PyTorch is the oracle."""

import argparse
import copy
import gzip
import os
import pickle
import zipfile
from functools import partial

import numpy as np
import pytest
import torch
from support.trained import MNIST, SAVERS, arrays, assert_computes, renamed, trained
from torch import nn
from torch.nn.utils import parametrizations, prune

from fooled.artifacts import load_digits, networks
from fooled.readers.networks import open_npz

pytestmark = pytest.mark.filterwarnings("ignore::fooled.artifacts.networks.AssumptionWarning")

SQUARE = (784, 24, 24, 24, 24, 10)
load_network = partial(networks.load_network, activation="relu", check=False)
open_network = partial(networks.open_network, activation="relu", check=False)


def test_names_and_wrong_sources():
    assert load_network("standard") is load_network("standard")
    with pytest.raises(ValueError, match=r"no file 'standart'.*standard, adversarial"):
        load_network("standart")
    with pytest.raises(ValueError, match="not int"):
        load_network(3)


@pytest.mark.parametrize("kind", SAVERS)
@pytest.mark.parametrize("names", ["0 2 4 6 8", "module.in module.fc8 module.fc9 module.fc10 out"])
def test_shapes_and_numbers_give_the_order_of_the_layers(saved, kind, names):
    state = dict(reversed(renamed(trained(SQUARE), names.split()).items()))
    assert_computes(load_network(saved(state, kind)), trained(SQUARE))


def test_an_order_that_nothing_shows_is_asked_for(saved):
    state = renamed(trained(SQUARE), ["in", "up", "over", "down", "out"])
    with pytest.raises(ValueError, match=r'(?s)whether .down. or .up. runs first.*model="net.py'):
        load_network(saved(state))


@pytest.mark.parametrize(
    "kind", [nn.ReLU, nn.LeakyReLU, nn.Tanh, nn.Sigmoid, nn.ELU, nn.GELU, nn.SiLU]
)
def test_the_activation_is_asked_for_with_a_line_that_works(saved, kind):
    module = copy.deepcopy(trained())
    module[1] = module[3] = kind()
    with pytest.raises(ValueError, match="does not record the activations") as refusal:
        networks.load_network(saved(module.state_dict()), mean=0, std=0.5)
    line = str(refusal.value).splitlines()[1].replace("relu", kind.__name__)
    network = eval(line, {"load_network": partial(networks.load_network, check=False)})
    assert_computes(network, lambda images: module(2 * images))


def test_an_unknown_activation_lists_the_known_ones(saved):
    with pytest.raises(ValueError, match=r"one of relu, .*silu, not 'mish'"):
        load_network(saved(trained().state_dict()), activation="mish")


def test_a_single_layer_needs_no_activation(saved):
    layer = nn.Linear(784, 10)
    assert_computes(load_network(saved(layer.state_dict()), activation=None), layer)


@pytest.mark.filterwarnings("ignore::FutureWarning")
@pytest.mark.parametrize(
    "wrap",
    [
        lambda layer: prune.l1_unstructured(layer, "weight", 0.5),
        lambda layer: prune.l1_unstructured(layer, "bias", 0.5),
        nn.utils.weight_norm,
        lambda layer: nn.utils.weight_norm(layer, dim=None),
        nn.utils.spectral_norm,
        parametrizations.weight_norm,
        parametrizations.spectral_norm,
    ],
)
def test_pruned_and_normalised_weights(saved, wrap):
    module = copy.deepcopy(trained()).requires_grad_()
    wrap(module[2])
    for parameter in module[2].parameters():
        parameter.data *= torch.rand(parameter.shape, generator=torch.manual_seed(0))
    assert_computes(load_network(saved(module.eval().state_dict())), module)
    assert_computes(load_network(module), module)


def test_an_averaged_model_and_the_weights_of_a_loss(saved):
    averaged = torch.optim.swa_utils.AveragedModel(trained())
    assert_computes(load_network(saved(averaged.state_dict())), trained())
    trainer = nn.ModuleDict({"net": trained(), "criterion": nn.NLLLoss(torch.ones(10))})
    assert_computes(load_network(saved({"state_dict": trainer.state_dict()})), trained())


def test_a_file_without_checksums(saved):
    with torch.utils.serialization.config.patch({"save.compute_crc32": False}):
        path = saved(trained().state_dict())
    assert zipfile.ZipFile(path).testzip()
    assert_computes(load_network(path), trained())


def test_tensors_as_pytorch_0_3_rebuilt_them(saved):
    class Old:
        def __init__(self, tensor):
            self.arguments = tensor.__reduce_ex__(2)[1][:4]

        def __reduce__(self):
            return torch._utils._rebuild_tensor, self.arguments

    state = {key: Old(tensor) for key, tensor in trained().state_dict().items()}
    assert_computes(load_network(saved(state, "pth")), trained())


@pytest.mark.parametrize("kind", ["pt", "pth", "ckpt"])
def test_a_checkpoint_with_all_that_people_put_in_one(saved, kind):
    module = copy.deepcopy(trained()).requires_grad_()
    optimiser = torch.optim.Adam(module.parameters())
    module(torch.ones(784)).sum().backward()
    optimiser.step()
    checkpoint = {
        "epoch": 3,
        "optimizer": optimiser.state_dict(),
        "run": {"model_state_dict": module.state_dict(keep_vars=True)},
        "args": argparse.Namespace(rate=0.1, out=saved({}).parent),
        "best": np.float64(0.98),
        "losses": np.arange(4.0),
        "schedule": partial(torch.optim.lr_scheduler.StepLR, step_size=3),
        "frozen": frozenset({"0.weight"}),
        "criterion": nn.CrossEntropyLoss(torch.ones(10)),
        "random": torch.get_rng_state(),
    }
    assert_computes(load_network(saved(checkpoint, kind)), module)


def test_several_state_dicts(saved):
    module, other = trained(), trained(**MNIST)
    network, notes = open_network(saved({"ema": other.state_dict(), "model": module.state_dict()}))
    assert_computes(network, module)
    assert "'model' is the network" in notes[0]
    with pytest.raises(ValueError, match=r"several state dicts \('body', 'head'\)"):
        load_network(saved({"body": module[:2].state_dict(), "head": module[2:].state_dict()}))


@pytest.mark.parametrize("kind", ["pt", "safetensors"])
@pytest.mark.parametrize("dtype", [torch.float16, torch.bfloat16, torch.float64])
def test_other_precisions(saved, kind, dtype):
    module = copy.deepcopy(trained()).to(dtype)
    assert_computes(load_network(saved(module.state_dict(), kind)), module.float())


def test_views_into_one_storage_and_layers_without_bias(saved):
    memory = torch.randn(20_000) / 30
    first, second = memory[7:][: 784 * 8].view(784, 8).T, memory[9000:9160:2].view(10, 8)
    network = load_network(saved({"a.weight": first, "b.weight": second}))
    assert_computes(network, lambda images: (images @ first.T).relu() @ second.T)


def test_weights_the_other_way_round_as_keras_and_numpy_have_them(tmp_path):
    weights = [array.T for array in arrays(trained().state_dict()).values()]
    np.savez(tmp_path / "keras.npz", *weights)
    names = ["W1", "b1", "W2", "b2", "W3", "b3"]
    np.savez(tmp_path / "numpy.npz", **dict(zip(names, weights, strict=True)))
    for name in "keras.npz", "numpy.npz":
        assert_computes(load_network(tmp_path / name), trained())
    np.savez(tmp_path / "bare.npz", W1=weights[0], W2=weights[2])
    assert load_network(tmp_path / "bare.npz").shape == (784, 32, 16)


def test_a_file_is_known_by_its_content(saved):
    path = saved(trained().state_dict(), "safetensors")
    assert_computes(load_network(path.rename(path.with_name("Zoë (1).PT"))), trained())


@pytest.mark.parametrize("kind", ["npz", "safetensors", "pt"])
@pytest.mark.parametrize(
    ("layer", "name"),
    [
        (nn.BatchNorm1d(8), "BatchNorm"),
        (nn.BatchNorm1d(8, affine=False), "BatchNorm"),
        (nn.LayerNorm(8), "'1.weight' belongs to a LayerNorm"),
        (nn.PReLU(), "PReLU"),
        (nn.Conv2d(1, 2, 3), "Conv2d"),
        (nn.LSTM(8, 8), r"'1\.\w+_l0' is not"),
        (nn.Linear(8, 8), "no activation stands between '0' and '1'"),
    ],
)
def test_other_layers_are_named_and_their_class_is_asked_for(saved, kind, layer, name):
    module = nn.Sequential(nn.Linear(784, 8), layer, nn.ReLU(), nn.Linear(8, 10))
    with pytest.raises(ValueError, match=f'(?s){name}.*model="net.py:Net"'):
        load_network(saved(module.state_dict(), kind))


def test_layers_that_do_not_chain_or_hold_nan(saved):
    state = trained().state_dict()
    with pytest.raises(ValueError, match="not a plain stack"):
        load_network(saved({**state, "9.weight": torch.ones(3, 16)}))
    with pytest.raises(ValueError, match="Layer 3 holds NaN"):
        load_network(saved({**state, "4.bias": torch.full([10], torch.nan)}))


@pytest.mark.filterwarnings("ignore::FutureWarning", "ignore::DeprecationWarning")
def test_code_is_refused_with_the_line_that_saves_weights(saved, tmp_path):
    torch.jit.script(trained()).save(script := tmp_path / "script.pt")
    (plain := tmp_path / "plain.pkl").write_bytes(pickle.dumps(arrays(trained().state_dict())))
    inside = saved({"model": trained()}, "ckpt")
    for path in saved(trained()), saved(trained(), "pth"), inside, script, plain:
        with pytest.raises(ValueError, match=r"torch.save\(model.state_dict\(\), path\)"):
            load_network(path)


def test_no_code_in_a_file_runs(saved, tmp_path):
    class Trap:
        def __reduce__(self):
            return os.mkdir, (str(tmp_path / "ran"),)

    np.savez(tmp_path / "trap.npz", **{"0.weight": np.array([Trap()])})
    checkpoint = {"model": trained().state_dict(), "extra": Trap()}
    for path in tmp_path / "trap.npz", saved(checkpoint), saved(checkpoint, "pth"):
        with pytest.raises(ValueError, match=r"could run code|asks to run"):
            load_network(path)
    assert not (tmp_path / "ran").exists()


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"", "empty"),
        (b"\x89HDF\r\n\x1a\n", "Export the model as ONNX"),
        (b"version https://git-lfs.github.com/spec/v1\n", "git lfs pull"),
        (b"<!doctype html>", "not a network"),
        (bytes(40) + bytes.fromhex("57fb808b247547db"), "TensorFlow checkpoint"),
        (b'model_checkpoint_path: "ckpt-1"', "TensorFlow checkpoint"),
        (gzip.compress(b"weights", mtime=0), "Unpack it"),
    ],
)
def test_other_files_are_named_for_what_they_are(tmp_path, content, message):
    (path := tmp_path / "network.pt").write_bytes(content)
    with pytest.raises(ValueError, match=message) as refusal:
        load_network(path)
    assert "damaged" not in str(refusal.value)


def test_a_tensorflow_checkpoint_is_known_by_any_of_its_names(tmp_path):
    (tmp_path / "a.ckpt.index").write_bytes(bytes(40) + bytes.fromhex("57fb808b247547db"))
    (tmp_path / "a.ckpt.data-00000-of-00001").write_bytes(b"\x80 raw numbers")
    for name in "a.ckpt", "a.ckpt.index", "a.ckpt.data-00000-of-00001":
        with pytest.raises(ValueError, match=r"TensorFlow checkpoint.*tf2onnx"):
            load_network(tmp_path / name)


@pytest.mark.parametrize("kind", ["pt", "pth", "safetensors"])
def test_the_page_names_a_kind_that_only_the_commands_take(saved, kind):
    with pytest.raises(ValueError, match=r"This is a (PyTorch|safetensors) file.*fooled save"):
        open_npz(saved(trained().state_dict(), kind).read_bytes(), load_digits(500))
