"""The Python examples in the docs of release 0.1.0 still run."""

import re
from pathlib import Path

import numpy as np
import pytest
import torch
from PIL import Image
from support.handwriting import close_up
from support.trained import MNIST, trained

from fooled.artifacts import load_digits, load_network
from fooled.artifacts.pictures import load_picture

SAMPLE = (Path(__file__).parent / "samples" / "examples-0.1.0.md").read_text("utf-8")
PAGES = {
    page.split()[0]: "\n".join(re.findall(r"```python\n(.*?)```", page, re.DOTALL))
    for page in SAMPLE.split("\n## ")[1:]
}
IMAGES, LABELS = load_digits(200)


@pytest.fixture(autouse=True)
def in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def run(code, **names):
    exec(code, names)
    return names


def test_the_readme():
    assert run(PAGES["README.md"])["network"].shape == (784, 64, 32, 10)


def test_attacking_from_python():
    names = run(PAGES["docs/python.md"])
    assert names["result"].fooled.mean() > 0.9
    assert names["walk"].shape == (11, 784)


def test_proofs():
    assert "proved" in run(PAGES["docs/proofs.md"])["result"].verdicts


def test_pictures():
    Image.fromarray(np.uint8(255 * close_up(IMAGES[32]))).save("photo.jpg")
    result = run(PAGES["docs/pictures.md"])["result"]
    assert load_network("standard").answers(load_picture("attacked.png")) == result.answer


def test_networks_with_the_upgrade_step_that_the_refusal_gives():
    """A state dict does not record its activation, and 0.1.0 guessed it."""
    code, normalised = PAGES["docs/networks.md"], trained(**MNIST)
    torch.save(normalised.state_dict(), "mine.pt")
    with pytest.raises(ValueError, match='activation="relu"'):
        run(code, model=trained())
    run(code.replace("std=0.3081", 'std=0.3081, activation="relu"'), model=trained())
    expected = normalised((torch.tensor(IMAGES) - MNIST["mean"]) / MNIST["std"]).argmax(1)
    assert load_network("mine.npz").answers(IMAGES).tolist() == expected.tolist()
