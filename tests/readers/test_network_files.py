"""Files of weights, as people save them. PyTorch is the oracle."""

import argparse
import copy
import gzip
import io
import os
import pickle
import zipfile

import numpy as np
import pytest
import torch
from safetensors.torch import save_file
from support.networks import random_network
from support.trained import MNIST, arrays, assert_computes, renamed, trained
from torch import nn

from fooled.artifacts import load_digits, load_network, save_network
from fooled.artifacts.networks import AssumptionWarning, open_network
from fooled.readers.networks import npz_bytes, open_npz

pytestmark = pytest.mark.filterwarnings("ignore::fooled.artifacts.networks.AssumptionWarning")

SQUARE = (784, 24, 24, 24, 24, 10)
SAVERS = {
    "npz": lambda state, path: np.savez(path, **arrays(state)),
    "safetensors": save_file,
    "pt": torch.save,
    "pth": lambda state, path: torch.save(state, path, _use_new_zipfile_serialization=False),
    "ckpt": lambda state, path: torch.save(state, path, pickle_protocol=5),
}


@pytest.fixture
def saved(tmp_path):
    def save(content, kind="pt"):
        SAVERS[kind](content, path := tmp_path / f"network.{kind}")
        return path

    return save


def test_a_saved_network_is_a_plain_state_dict_and_reads_back_exactly(tmp_path, recwarn):
    network = random_network((5, *[4] * 11, 3))
    save_network(network, path := tmp_path / "new" / "network.npz")
    assert list(np.load(path))[:3] == ["0.weight", "0.bias", "2.weight"]
    assert npz_bytes(load_network(path)) == path.read_bytes() == npz_bytes(network)
    assert not recwarn.list


def test_a_later_format_is_refused(tmp_path):
    (path := tmp_path / "new.npz").write_bytes(npz_bytes(random_network((4, 2)))[:-1] + b"2")
    with pytest.raises(ValueError, match="newer release"):
        load_network(path)


def test_names_and_wrong_sources():
    assert load_network("standard") is load_network("standard")
    with pytest.raises(ValueError, match=r"no file 'standart'.*standard, adversarial"):
        load_network("standart")
    with pytest.raises(ValueError, match="not int"):
        load_network(3)


@pytest.mark.parametrize("kind", SAVERS)
@pytest.mark.parametrize(
    "names",
    [
        "0 2 4 6 8",
        "module.fc8 module.fc9 module.fc10 module.fc11 module.out",
        "_orig_mod.model.input _orig_mod.z _orig_mod.a _orig_mod.m _orig_mod.head",
        "first fc3 fc1 fc2 last",
    ],
)
def test_any_names_in_any_order_give_the_order_of_the_calls(saved, kind, names):
    module = trained(SQUARE)
    state = dict(reversed(renamed(module, names.split()).items()))
    network, notes = open_network(saved(state, kind))
    assert_computes(network, module)
    assert f"in this order: {', '.join(names.split())}." in notes[0]


def test_an_order_that_nothing_shows_is_refused(saved):
    module = nn.Sequential(*[p for n in (784, 10, 10, 10) for p in (nn.Linear(n, 10), nn.ReLU())])
    state = renamed(module, ["in", "up", "down", "out"])
    with pytest.raises(ValueError, match="order of the layers"):
        load_network(saved(state, "safetensors"))
    assert_computes(load_network(saved(state, "pt")), module[:-1])


@pytest.mark.parametrize("kind", ["pt", "pth"])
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
        (nn.Linear(8, 8), "No ReLU stands between '0' and '1'"),
    ],
)
def test_other_layers_are_refused_by_name(saved, kind, layer, name):
    module = nn.Sequential(nn.Linear(784, 8), layer, nn.ReLU(), nn.Linear(8, 10))
    with pytest.raises(ValueError, match=name):
        load_network(saved(module.state_dict(), kind))


def test_layers_that_do_not_chain_or_hold_nan(saved):
    state = trained().state_dict()
    with pytest.raises(ValueError, match="do not form one chain"):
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
        (gzip.compress(b"weights"), "Unpack it"),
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
    with pytest.raises(ValueError, match=r"This is a (PyTorch|safetensors) file.*Convert it"):
        open_npz(saved(trained().state_dict(), kind).read_bytes(), load_digits(500))


def test_a_python_caller_is_told_what_was_assumed(saved):
    with pytest.warns(AssumptionWarning, match="Assumed ReLU.*raw pixels") as caught:
        load_network(saved(trained().state_dict()))
    assert caught[0].filename == __file__


@pytest.mark.parametrize("how", [MNIST, {"mean": 0.5, "std": 0.5}, {"mean": 0, "std": 1 / 255}])
def test_normalisation_is_folded_in_when_given_and_noticed_when_not(saved, how):
    module = trained(**how)
    path = saved(module.state_dict())
    network, notes = open_network(path, **how)
    assert_computes(network, lambda x: module((x - how["mean"]) / how["std"]), tolerance=2e-3)
    assert not any("misread" in note for note in notes)
    for source in path, module:
        with pytest.raises(ValueError, match=f"give mean {how['mean']} and std {how['std']:g}"):
            load_network(source)
    assert "may be misread" in open_network(path, mean=0, std=1).notes[-1]
    assert_computes(load_network(path, check=False), module)


def test_normalisation_that_a_network_does_not_want_is_noticed(saved):
    with pytest.warns(AssumptionWarning, match="may be misread.*better with raw pixels"):
        load_network(saved(trained().state_dict()), **MNIST)


@pytest.mark.parametrize("name", ["standard", "adversarial", "certified"])
def test_robust_networks_raise_no_false_alarm(tmp_path, name):
    np.savez(tmp_path / "plain.npz", **np.load(io.BytesIO(npz_bytes(load_network(name)))))
    assert not any("misread" in note for note in open_network(tmp_path / "plain.npz").notes)


@pytest.mark.parametrize("name", ["adversarial", "certified"])
def test_a_defended_network_that_wants_normalised_pixels_is_noticed(tmp_path, name):
    wants_normalised = load_network(load_network(name), mean=-0.1307 / 0.3081, std=1 / 0.3081)
    np.savez(tmp_path / "plain.npz", **np.load(io.BytesIO(npz_bytes(wants_normalised))))
    with pytest.raises(ValueError, match=r"mean 0\.1307"):
        load_network(tmp_path / "plain.npz")


def test_a_mean_and_std_stored_beside_the_layers_are_used(saved):
    module = trained(**MNIST)
    buffers = {f"normalise.{name}": torch.full((1, 1, 1), value) for name, value in MNIST.items()}
    path = saved(module.state_dict() | buffers)
    for options in {}, MNIST, {"mean": (0.1307,), "std": (0.3081,)}:
        assert_computes(load_network(path, **options), lambda x: module((x - 0.1307) / 0.3081))
    with pytest.raises(ValueError, match="The file says"):
        load_network(path, mean=0.5, std=0.5)


@pytest.mark.parametrize("how", [{"mean": 0.1}, {"mean": 0, "std": 0}, {"mean": "a", "std": 1}])
def test_bad_normalisation(how):
    with pytest.raises(ValueError, match="mean"):
        load_network("standard", **how)


@pytest.mark.parametrize("activation", [nn.Tanh, nn.Sigmoid])
def test_other_activations_behind_a_state_dict_are_noticed(saved, activation):
    with pytest.raises(ValueError, match=f"{activation.__name__} in place of ReLU"):
        load_network(saved(trained(activation=activation).state_dict()))


def test_an_upload_is_checked_against_the_pages_digits(saved):
    digits, content = load_digits(500), saved(trained(**MNIST).state_dict(), "npz").read_bytes()
    with pytest.raises(ValueError, match=r"mean 0\.1307"):
        open_npz(content, digits)
    network, notes = open_npz(content, digits, **MNIST)
    assert (network.answers(digits[0]) == digits[1]).mean() > 0.88
    assert "Assumed ReLU" in notes[0]
    with pytest.raises(ValueError, match="takes 784 pixels and gives 10"):
        open_npz(npz_bytes(random_network((784, 5))), digits)
    with pytest.raises(ValueError, match="hidden units"):
        open_npz(npz_bytes(random_network((784, 1, 5000, 10))), digits)


def test_an_upload_is_limited_by_its_unpacked_size():
    with zipfile.ZipFile(buffer := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("0.weight.npy", bytes(17_000_000))
    with pytest.raises(ValueError, match="limit is 16 MB"):
        open_npz(buffer.getvalue(), load_digits(500))
