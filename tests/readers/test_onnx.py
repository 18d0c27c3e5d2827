"""ONNX files from every exporter. onnxruntime is the oracle."""

from pathlib import Path

import numpy as np
import onnx
import onnxruntime
import pytest
import torch
from support.graphs import graph, node
from support.modules import IMAGE, LAYERED, OTHERS, stack
from support.trained import MNIST, trained
from torch import nn

from fooled.artifacts import load_network
from fooled.readers.networks import npz_bytes, read_npz

pytestmark = pytest.mark.filterwarnings("ignore")
SAMPLES = Path(__file__).parent / "samples"
RNG = np.random.default_rng(0)
# What PyTorch writes differs with the batch and with the version of the operators.
EXPORTS = {
    "fixed batch": {"batch": 3},
    "any batch": {"input_names": ["x"], "dynamic_axes": {"x": [0]}, "opset_version": 11},
}


def exported(module, path, batch=1, shape=IMAGE, **options):
    options = {"dynamo": False, "verbose": False} | options
    torch.onnx.export(module.eval(), (torch.rand(batch, *shape),), path, **options)
    return path


def written(model, path):
    model.ir_version, model.opset_import[0].version = 10, 21
    onnx.save(model, path)
    return path


def assert_as_onnxruntime(path, oracle=None):
    """Up to a closing softmax, which changes no answer."""
    network = read_npz(npz_bytes(load_network(path, check=False)))
    session = onnxruntime.InferenceSession(oracle or path)
    (given,) = session.get_inputs()
    shape = [size if isinstance(size, int) else 4 for size in given.shape]
    images = RNG.random(shape, np.float32)
    expected = session.run(None, {given.name: images})[-1]
    if isinstance(expected, list):
        expected = np.array([[row[name] for name in sorted(row)] for row in expected])
    expected, found = expected.reshape(-1, network.shape[-1]), network.scores(images)
    if np.allclose(expected.sum(axis=1), 1):
        found = network.probabilities(images)
    elif np.allclose(np.exp(expected).sum(axis=1), 1):
        found = np.log(network.probabilities(images))
    np.testing.assert_allclose(found, expected, atol=2e-5, rtol=1e-4)
    return network


@pytest.mark.parametrize("how", EXPORTS)
@pytest.mark.parametrize("name", LAYERED)
def test_pytorchs_older_exporter(name, how, tmp_path):
    assert_as_onnxruntime(exported(LAYERED[name](), tmp_path / "net.onnx", **EXPORTS[how]))


@pytest.mark.parametrize("name", ["batch norm", "windows", "activations", "pad"])
def test_pytorchs_current_exporter(name, tmp_path):
    options = {"dynamic_shapes": [{0: "batch"}]} if name == "batch norm" else {}
    assert_as_onnxruntime(exported(LAYERED[name](), tmp_path / "a.onnx", 2, dynamo=True, **options))


def test_the_file_of_weights_beside_a_graph_and_a_forgotten_normalisation(tmp_path):
    module = nn.Sequential(nn.Flatten(), trained(**MNIST), nn.LogSoftmax(1))
    assert_as_onnxruntime(path := exported(module, tmp_path / "network.onnx", dynamo=True))
    with pytest.raises(ValueError, match=r"mean 0\.1307"):
        load_network(path)
    (tmp_path / "network.onnx.data").unlink()
    with pytest.raises(ValueError, match=r"'network\.onnx\.data', which must be beside"):
        load_network(path)


@pytest.mark.parametrize("shape", [(784,), (28, 28), (1, 784), (2, 28, 28), (1, 28, 28, 1)])
def test_every_shape_of_input_with_or_without_a_batch(shape, tmp_path):
    constants = {"rows": np.array([-1, 784]), "w": RNG.normal(size=(784, 10)).astype("f") / 9}
    model = graph([("Reshape", "rows"), ("MatMul", "w")], constants, shape)
    assert assert_as_onnxruntime(written(model, tmp_path / "a.onnx")).image_shape == (28, 28)


@pytest.mark.parametrize("name", ["dense", "convolutional", "colour", "reshaped"])
def test_keras(name):
    model = onnx.load(path := SAMPLES / f"keras-{name}.onnx")
    # Keras spells GELU with Erfc, which onnxruntime lacks. It is 1 - Erf.
    model.graph.initializer.append(onnx.numpy_helper.from_array(np.float32(1), "one"))
    for number, step in reversed(list(enumerate(model.graph.node))):
        if step.op_type == "Erfc":
            model.graph.node.insert(number + 1, node("Sub", ["one", "erf"], step.output[0]))
            step.op_type, step.output[0] = "Erf", "erf"
    network = assert_as_onnxruntime(path, model.SerializeToString())
    assert network.image_shape == ((12, 10, 3) if name == "colour" else (28, 28))
    assert network.multiply_adds < 30_000  # turning the channels round took no dense matrix


def test_a_mean_for_each_channel_where_the_channels_come_last():
    images, mean = RNG.random((3, 12, 10, 3), np.float32), np.float32([0.1, 0.5, 0.9])
    plain = load_network(SAMPLES / "keras-colour.onnx")
    normalised = load_network(SAMPLES / "keras-colour.onnx", mean=mean, std=0.5)
    np.testing.assert_allclose(normalised.scores(images), plain.scores(2 * (images - mean)), 1e-4)


def test_a_graph_that_centres_its_pixels_is_not_normalised_twice():
    with pytest.raises(ValueError, match="normalised twice"):
        load_network(SAMPLES / "keras-dense.onnx", **MNIST)
    assert load_network(SAMPLES / "keras-dense.onnx", mean=0, std=1 / 255).shape[0] == 784


@pytest.mark.parametrize("name", ["mlp", "logistic", "svm"])
def test_scikit_learn(name):
    assert_as_onnxruntime(SAMPLES / f"sklearn-{name}.onnx")


def test_classes_that_are_not_the_places_of_the_scores_are_refused():
    with pytest.raises(ValueError, match="not 1, 3, 5, 7, 9"):
        load_network(SAMPLES / "sklearn-odd-classes.onnx")


@pytest.mark.parametrize("name", OTHERS)
def test_other_operators_are_refused_by_name_with_a_way_out(name, tmp_path):
    with pytest.raises(ValueError, match=f"(?i)({name}|mul).*--model net.py:Net"):
        load_network(exported(OTHERS[name](), tmp_path / "network.onnx"))


def test_a_formula_that_is_nearly_a_layer_is_not_taken_for_it(tmp_path):
    class QuickGELU(nn.Module):
        def forward(self, x):
            return x * torch.sigmoid(1.702 * x)

    with pytest.raises(ValueError, match=r"Mul.*not one of Fooled's layers"):
        load_network(exported(stack(QuickGELU()), tmp_path / "network.onnx"))


@pytest.mark.parametrize("padding", ["SAME_UPPER", "SAME_LOWER", "VALID"])
def test_options_that_no_sample_has(padding, tmp_path):
    shapes = {"filters": (2, 1, 4, 3), "w": (2, 10), "b": (1, 10)}
    constants = {name: RNG.normal(size=shape).astype("f") for name, shape in shapes.items()}
    steps = [
        ("Conv", "filters", {"auto_pad": padding, "strides": [1, 3]}),
        ("MaxPool", {"kernel_shape": [2, 3], "strides": [3, 2], "auto_pad": padding}),
        ("GlobalAveragePool",),
        ("Flatten",),
        ("Gemm", "w", "b", {"alpha": 0.5, "beta": 3.0}),
    ]
    assert_as_onnxruntime(written(graph(steps, constants, ("N", *IMAGE)), tmp_path / "a.onnx"))


@pytest.mark.parametrize("location", ["../secret", "{folder}/secret", "link"])
def test_weights_are_never_fetched_from_outside_the_folder(tmp_path, location):
    (tmp_path / "secret").write_bytes(bytes(784 * 40))
    (inner := tmp_path / "hand-in").mkdir()
    (inner / "link").symlink_to(tmp_path / "secret")
    model = graph([("MatMul", "w")], {"w": np.zeros((784, 10), np.float32)})
    tensor = model.graph.initializer[0]
    tensor.ClearField("raw_data")
    tensor.data_location = onnx.TensorProto.EXTERNAL
    tensor.external_data.add(key="location", value=location.format(folder=tmp_path))
    (path := inner / "network.onnx").write_bytes(model.SerializeToString())
    with pytest.raises(ValueError, match="outside its own folder"):
        load_network(path)
