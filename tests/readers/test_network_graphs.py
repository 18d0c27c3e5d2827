"""Modules and ONNX files, which record what they compute. Their own outputs are the oracle."""

import copy

import numpy as np
import onnx
import pytest
import torch
from onnx.reference import ReferenceEvaluator
from support.graphs import graph, node
from support.trained import MNIST, arrays, assert_computes, trained
from torch import nn
from torch.nn import functional as F

from fooled.artifacts import load_network

pytestmark = pytest.mark.filterwarnings("ignore")
IMAGE = (1, 28, 28)


class Custom(nn.Module):
    """Its layers are defined in another order than they are called, and one is never called."""

    def __init__(self, forward):
        super().__init__()
        torch.manual_seed(0)
        self.out, self.b, self.unused = nn.Linear(8, 10), nn.Linear(8, 8), nn.Linear(8, 8)
        self.a, self.first, self.drop = nn.Linear(8, 8), nn.Linear(784, 8), nn.Dropout()
        self.register_buffer("mean", torch.rand(IMAGE))
        self.steps = forward

    def forward(self, images):
        return self.steps(self, images)

    def body(self, x):
        x = F.relu(self.first(x.reshape(x.size(0), -1)))
        return self.b(self.drop(torch.relu(self.a(x)))).relu_()


SUPPORTED = {
    "functional": lambda m, x: m.out(m.body(x)),
    "normalising": lambda m, x: m.out(m.body((x - m.mean) / 0.3081)),
    "inverting": lambda m, x: m.out(m.body(1 - 2 * x)),
    "transposing": lambda m, x: m.out(m.body(x.permute(0, 1, 3, 2))),
    "no relu between two": lambda m, x: m.out(m.a(m.b(m.first(x.flatten(1)).relu()))) * 3,
    "relu on the scores": lambda m, x: m.out(m.body(x)).relu(),
    "by hand": lambda m, x: m.body(x) @ m.out.weight.T + m.out.bias,
}
REFUSED = {
    "tanh": lambda m, x: m.out(torch.tanh(m.body(x))),
    "leaky": lambda m, x: m.out(F.leaky_relu(m.a(m.body(x)), 1e-6)),
    "sigmoid": lambda m, x: m.out(m.body(x)).sigmoid(),
    "branch": lambda m, x: m.out((h := m.body(x)) + m.a(h)),
    "follows a softmax": lambda m, x: m.out(m.body(x).softmax(1)),
    "softmax": lambda m, x: m.out(m.body(x)).softmax(0),
    "round": lambda m, x: m.out(m.body(x.round())),
}


def exported(module, path, batch=1, **options):
    options = {"dynamo": False} | options
    torch.onnx.export(module.eval(), (torch.rand(batch, *IMAGE),), path, **options)
    return path


@pytest.mark.parametrize("name", SUPPORTED)
def test_a_module_and_its_export_are_read_as_they_compute(name, tmp_path):
    module = Custom(SUPPORTED[name])
    network = load_network(module)
    assert module.training and module.drop.training
    assert_computes(network, module.eval(), IMAGE)
    any_batch = {"input_names": ["x"], "dynamic_axes": {"x": [0]}}
    for options in {"batch": 64}, any_batch:
        path = exported(module, tmp_path / "network.onnx", **options)
        assert_computes(load_network(path), module, IMAGE)


@pytest.mark.parametrize("name", REFUSED)
def test_other_operations_are_refused_by_name(name, tmp_path):
    module = Custom(REFUSED[name])
    for source in module, exported(module, tmp_path / "network.onnx"):
        with pytest.raises(ValueError, match=f"(?i){name}"):
            load_network(source)


@pytest.mark.parametrize(
    "layers",
    [
        [nn.Conv2d(1, 1, 3, padding=1), nn.Flatten()],
        [nn.MaxPool2d(3, 1, 1), nn.Flatten()],
        [nn.BatchNorm2d(1), nn.Flatten()],
        [nn.ReLU6(), nn.Flatten()],
        [nn.GELU(), nn.Flatten()],
    ],
)
def test_other_layers_are_refused_by_name(layers):
    with pytest.raises(ValueError, match=f"{type(layers[0]).__name__} '0'"):
        load_network(nn.Sequential(*layers, nn.Linear(784, 10)))


@pytest.mark.parametrize(
    ("forward", "message"),
    [
        (lambda m, x: m.out(m.body(x + torch.randn(x.shape))), "not supported|random"),
        (lambda m, x: m.out(m.body(x + torch.randn(IMAGE))), "random"),
        (lambda m, x: m.out(F.dropout(m.body(x))), "dropout"),
        (lambda m, x: m.out(m.body(x if x.mean() > 0.4 else 1 - x)), "mean"),
        (lambda m, x: m.out(m.body(torch.from_numpy(x.numpy() ** 2))), "numpy"),
    ],
)
def test_modules_that_are_random_or_look_at_the_image(forward, message):
    with pytest.raises(ValueError, match=message):
        load_network(Custom(forward))


@pytest.mark.parametrize("closing", [nn.Identity(), nn.Softmax(1), nn.LogSoftmax(-1)])
def test_a_closing_softmax_is_dropped(closing, tmp_path):
    module = nn.Sequential(nn.Flatten(), nn.Dropout(), trained(), closing)
    for source in module, exported(module, tmp_path / "network.onnx"):
        assert_computes(load_network(source), trained())


def test_wrapped_hooked_and_half_precision_modules():
    assert_computes(load_network(nn.DataParallel(trained())), trained())
    half = copy.deepcopy(trained()).bfloat16()
    assert_computes(load_network(half), half.float())
    hooked = copy.deepcopy(trained())
    hooked[2].register_forward_hook(lambda _, __, output: output * 2)
    nn.utils.parametrizations.weight_norm(hooked[0])
    assert_computes(load_network(hooked), hooked)


def test_pytorchs_current_exporter_with_its_side_file(tmp_path):
    module = nn.Sequential(nn.Flatten(), trained(**MNIST), nn.LogSoftmax(1))
    path = exported(module, tmp_path / "network.onnx", dynamo=True, verbose=False)
    assert_computes(load_network(path, **MNIST), lambda x: module[1]((x - 0.1307) / 0.3081))
    with pytest.raises(ValueError, match=r"mean 0\.1307"):
        load_network(path)
    (tmp_path / "network.onnx.data").unlink()
    with pytest.raises(ValueError, match=r"'network\.onnx\.data', which must be beside"):
        load_network(path)


def test_a_graph_as_keras_exports_it(tmp_path):
    weights = {name: array.T for name, array in arrays(trained(**MNIST).state_dict()).items()}
    steps = [("Transpose", {"perm": [0, 3, 1, 2]}), ("Sub", "mean"), ("Mul", "scale")]
    steps += [("Reshape", "flat")]
    for layer in "024":
        steps += [("MatMul", f"{layer}.weight"), ("Add", f"{layer}.bias"), ("Relu",)]
    constants = {"mean": np.float32([0.1307]), "scale": np.float32([1 / 0.3081]), **weights}
    constants["flat"] = np.array([-1, 784])
    model = graph([*steps[:-1], ("Identity",)], constants, shape=["N", 28, 28, 1])
    oracle = ReferenceEvaluator(copy.deepcopy(model))
    model.graph.node.append(node("Softmax", [model.graph.output[0].name], "probabilities"))
    model.graph.output[0].name = "probabilities"
    onnx.save(model, path := tmp_path / "keras.onnx")
    run = lambda x: torch.tensor(oracle.run(None, {"0": x.numpy()})[0])  # noqa: E731
    assert_computes(load_network(path), run, (28, 28, 1))


def test_gemms_options(tmp_path):
    rng = np.random.default_rng(0)
    constants = {"w": rng.normal(size=(784, 10)), "b": rng.normal(size=(1, 10))}
    constants = {name: np.float32(array) for name, array in constants.items()}
    model = graph([("Gemm", "w", "b", {"alpha": 0.5, "beta": 3.0})], constants)
    onnx.save(model, path := tmp_path / "gemm.onnx")
    run = lambda x: torch.tensor(ReferenceEvaluator(model).run(None, {"0": x.numpy()})[0])  # noqa: E731
    assert_computes(load_network(path), run)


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
