"""Other people's networks, with the accuracy that their own frameworks give. They are not ours to
ship, so these tests run only where a folder of them lies beside the checkout.
"""

from pathlib import Path

import pytest

from fooled.artifacts import load_digits, load_network
from fooled.artifacts.networks import open_network
from fooled.readers.networks import npz_bytes, open_npz

CASES = Path(__file__).parents[3] / "shared" / "cases"
pytestmark = [
    pytest.mark.skipif(not CASES.is_dir(), reason="no folder of published networks"),
    pytest.mark.filterwarnings("ignore:Assumed that the network takes raw pixels"),
]
TUTORIAL = """
from torch import nn
from torch.nn import functional as F

class Net(nn.Module):
    def __init__(self):
        super().__init__()
        self.conv1, self.conv2 = nn.Conv2d(1, 10, 5), nn.Conv2d(10, 20, 5)
        self.fc1 = nn.Sequential(nn.Flatten(), nn.Linear(320, 50), nn.ReLU())
        self.fc2 = nn.Sequential(nn.Linear(50, 10), nn.LogSoftmax(1))

    def forward(self, x):
        for convolution in self.conv1, self.conv2:
            x = F.max_pool2d(convolution(x), 2).relu()
        return self.fc2(self.fc1(x))
"""


def right_once_uploaded(network, count):
    images, labels = load_digits(count)
    return (open_npz(npz_bytes(network), load_digits(500)).network.answers(images) == labels).sum()


@pytest.mark.parametrize(
    ("name", "count", "right"),
    [
        ("networks/lenet.onnx", 200, 198),
        ("networks/sigmoid.onnx", 200, 176),
        ("verdicts/convnet-avgpool.onnx", 10_000, 9795),
    ],
)
def test_onnx_files(name, count, right):
    network, notes = open_network(CASES / name)
    assert right_once_uploaded(network, count) == right
    assert not any("misread" in note for note in notes)


def test_a_state_dict_with_its_class(tmp_path):
    (tmp_path / "net.py").write_text(TUTORIAL)
    path, model = CASES / "networks/tutorial-cnn.pth", f"{tmp_path / 'net.py'}:Net"
    network = load_network(path, model=model, mean=0.1307, std=0.3081)
    assert right_once_uploaded(network, 1000) == 977
    with pytest.raises(ValueError, match=r"give mean 0\.1307"):
        load_network(path, model=model)
