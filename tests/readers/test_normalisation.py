"""A normalisation is folded in when it is given, and noticed when it is forgotten or doubled."""

import io
from functools import partial

import numpy as np
import pytest
import torch
from support.trained import MNIST, assert_computes, trained

from fooled.artifacts import networks, save_network
from fooled.artifacts.networks import AssumptionWarning
from fooled.readers.networks import npz_bytes

pytestmark = pytest.mark.filterwarnings("ignore::fooled.artifacts.networks.AssumptionWarning")
load_network = partial(networks.load_network, activation="relu")
open_network = partial(networks.open_network, activation="relu")


def bare(network, path):
    np.savez(path, **np.load(io.BytesIO(npz_bytes(network))))
    return path


def test_a_python_caller_is_told_what_was_assumed(saved):
    with pytest.warns(AssumptionWarning, match="Assumed.*raw pixels") as caught:
        load_network(saved(trained().state_dict()))
    assert caught[0].filename == __file__


@pytest.mark.parametrize("how", [MNIST, {"mean": 0.5, "std": 0.5}, {"mean": 0, "std": 1 / 255}])
def test_normalisation_is_folded_in_when_given_and_noticed_when_not(saved, how):
    module = trained(**how)
    path = saved(module.state_dict())
    network, notes = open_network(path, **how)
    assert_computes(network, lambda x: module((x - how["mean"]) / how["std"]), tolerance=2e-3)
    assert not notes
    for source in path, module:
        with pytest.raises(ValueError, match=f"give mean {how['mean']} and std {how['std']:g}"):
            load_network(source)
    assert "may be misread" in open_network(path, mean=0, std=1).notes[-1]
    assert_computes(load_network(path, check=False), module)


def test_normalisation_that_a_network_does_not_want_is_noticed(saved):
    with pytest.warns(AssumptionWarning, match="may be misread.*better with raw pixels"):
        load_network(saved(trained().state_dict()), **MNIST)


def test_a_saved_network_is_not_normalised_again(tmp_path):
    save_network(load_network(trained(**MNIST), **MNIST), path := tmp_path / "mine.npz")
    with pytest.raises(ValueError, match="normalised twice"):
        load_network(path, **MNIST)
    save_network(load_network(trained(**MNIST), check=False), path)  # it was forgotten then
    assert_computes(load_network(path, **MNIST), lambda x: trained(**MNIST)((x - 0.1307) / 0.3081))


@pytest.mark.parametrize("name", ["standard", "adversarial", "certified"])
def test_robust_networks_raise_no_false_alarm(tmp_path, name):
    notes = open_network(bare(load_network(name), tmp_path / "plain.npz")).notes
    assert not any("misread" in note for note in notes)


@pytest.mark.parametrize("name", ["adversarial", "certified"])
def test_a_defended_network_that_wants_normalised_pixels_is_noticed(tmp_path, name):
    wants_normalised = load_network(load_network(name), mean=-0.1307 / 0.3081, std=1 / 0.3081)
    with pytest.raises(ValueError, match=r"mean 0\.1307"):
        load_network(bare(wants_normalised, tmp_path / "plain.npz"))


def test_a_mean_and_std_stored_beside_the_layers_are_used(saved):
    module = trained(**MNIST)
    buffers = {f"normalise.{name}": torch.full((1, 1, 1), value) for name, value in MNIST.items()}
    path = saved(module.state_dict() | buffers)
    for options in {}, MNIST, {"mean": (0.1307,), "std": (0.3081,)}:
        assert_computes(load_network(path, **options), lambda x: module((x - 0.1307) / 0.3081))
    with pytest.raises(ValueError, match="The file says"):
        load_network(path, mean=0.5, std=0.5)


@pytest.mark.parametrize(
    "how",
    [{"mean": 0.1}, {"mean": 0, "std": 0}, {"mean": "a", "std": 1}, {"mean": (0, 1), "std": 1}],
)
def test_bad_normalisation(how):
    with pytest.raises(ValueError, match="mean"):
        load_network("standard", **how)
