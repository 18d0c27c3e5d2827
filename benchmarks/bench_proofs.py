"""The complete search beside alpha-beta-CROWN, in processor time on one core.

ALPHA_BETA_CROWN names a checkout of github.com/Verified-Intelligence/alpha-beta-CROWN, with its
submodule, and with its requirements installed in `.venv`. The deep and the convolutional network
are ERAN's, from that checkout.
"""

import json
import os
import subprocess
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import torch
from threadpoolctl import threadpool_limits
from torch import nn

from benchmarks.timing import Row, duration, side_by_side, speedup
from fooled.artifacts import load_digits, load_network
from fooled.core import Network, layers
from fooled.core.arrays import Floats
from fooled.core.proofs import Search, certify, proved_radius

DIGITS, SECONDS = 10, 20
# Its published setting for MNIST, and the fastest that we found for small networks on a CPU.
SETTINGS = [
    {"solver__batch_size": 1024, "bab__branching__reduceop": "max"},
    {
        "solver__batch_size": 2048,
        "solver__alpha-crown__iteration": 20,
        "solver__beta-crown__iteration": 10,
        "bab__branching__candidates": 1,
    },
]
# Its other verifiers for many inputs need Gurobi, a commercial solver.
COMMON = {"general__complete_verifier": "bab", "solver__beta-crown__iteration": 20}


def measure() -> Iterator[Row]:
    with threadpool_limits(1):
        job = load_network("adversarial"), *load_digits(1)
        seconds = side_by_side(20, ours=lambda: proved_radius(*job))["ours"]
        taken = duration(seconds)
        yield Row("proved radius of one digit", taken, "", taken, "20 ms", seconds < 0.02)
        if "ALPHA_BETA_CROWN" not in os.environ:
            raise SystemExit(__doc__)
        checkout = Path(os.environ["ALPHA_BETA_CROWN"]).resolve()
        for name, network, epsilon, target in contests(checkout):
            yield compare(checkout, name, network, epsilon, target)


def contests(checkout: Path) -> Iterator[tuple[str, Network, float, float]]:
    for name, epsilon in ("standard", 0.05), ("adversarial", 0.15), ("certified", 0.125):
        yield f"`{name}`", load_network(name), epsilon, 20

    def eran(name: str, model: nn.Module, **normalisation: float) -> Network:
        saved = torch.load(checkout / f"complete_verifier/models/eran/{name}_nat.pth", "cpu")
        model.load_state_dict(saved["state_dict"][0])
        return load_network(model, **normalisation)

    hidden = [part for n in (784, 100, 100, 100, 100) for part in (nn.Linear(n, 100), nn.ReLU())]
    deep = nn.Sequential(nn.Flatten(), *hidden, nn.Linear(100, 10))
    yield "ERAN's 6x100", eran("mnist_6_100", deep, mean=0, std=1), 0.015, 2
    filters = nn.Conv2d(1, 16, 4, 2), nn.ReLU(), nn.Conv2d(16, 32, 4, 2), nn.ReLU(), nn.Flatten()
    small = nn.Sequential(*filters, nn.Linear(800, 100), nn.ReLU(), nn.Linear(100, 10))
    yield "ERAN's ConvSmall", eran("mnist_conv_small", small, mean=0.1307, std=0.3081), 0.1, 2


def compare(checkout: Path, name: str, network: Network, epsilon: float, target: float) -> Row:
    images, labels = open_digits(network, epsilon)
    ours = [search(network, *digit, epsilon) for digit in zip(images, labels, strict=True)]
    runs = run_peer(checkout, network, images, labels, epsilon)
    for run in runs:
        if any({a, b} == {"proved", "fooled"} for (a, _), (b, _) in zip(ours, run, strict=True)):
            raise AssertionError(f"The verifiers disagree on {name}: {ours} and {run}")
    theirs = min(runs, key=lambda run: (-decided(run), seconds_of(run)))
    work = f"search, {name} at {epsilon}: {decided(ours)} of {DIGITS} decided in {SECONDS} s each"
    peer = f"alpha-beta-CROWN, {decided(theirs)} decided"
    row = speedup(work, seconds_of(ours), peer, seconds_of(theirs), target)
    both = [(a, b) for a, b in zip(ours, theirs, strict=True) if "open" not in (a[0], b[0])]
    on_both = sum(b[1] for _, b in both) / sum(a[1] for a, _ in both)
    return row._replace(
        result=f"{row.result}; {on_both:.1f}x on the {len(both)} that both decided",
        met=row.met and decided(ours) >= decided(theirs),
    )


def decided(run: list[tuple[str, float]]) -> int:
    return sum(verdict != "open" for verdict, _ in run)


def seconds_of(run: list[tuple[str, float]]) -> float:
    """A time-out counts as the limit, however long the last batch ran over it."""
    return sum(min(seconds, SECONDS) for _, seconds in run)


def open_digits(network: Network, epsilon: float) -> tuple[Floats, np.ndarray]:
    """The first that bounds and attacks leave open, of digits that no curve or tuning has seen."""
    (images, labels), left = load_digits(), []
    for digit in range(9_000, 10_000):
        if certify(network, images[digit], labels[digit], epsilon, work=0).verdicts == "open":
            left.append(digit)
        if len(left) == DIGITS:
            return images[left], labels[left]
    raise AssertionError(f"Too few open digits to compare on: {len(left)}")


def search(network: Network, image: Floats, label: int, epsilon: float) -> tuple[str, float]:
    start = time.process_time()
    found = Search(network, image, label, epsilon)
    for _ in found.steps():
        if time.process_time() - start > SECONDS:
            break
    return found.verdict, time.process_time() - start


def run_peer(
    checkout: Path, network: Network, images: Floats, labels: np.ndarray, epsilon: float
) -> list[list[tuple[str, float]]]:
    """For each of its settings, each digit's verdict and seconds."""
    job = {
        "model": in_pytorch(network),
        "images": torch.tensor(images).reshape(-1, 1, *network.image_shape),
        "labels": labels.tolist(),
        "epsilon": epsilon,
        "settings": [COMMON | settings | {"bab__timeout": SECONDS} for settings in SETTINGS],
    }
    with tempfile.TemporaryDirectory() as folder:
        torch.save(job, Path(folder, "job.pt"))
        script = Path(__file__).with_name("alpha_beta_crown.py")
        subprocess.run(
            [checkout / ".venv/bin/python", script, folder],
            env=os.environ | {"PYTHONPATH": str(checkout), "OMP_NUM_THREADS": "1"},
            cwd=folder,
            stdout=subprocess.DEVNULL,
            check=True,
        )
        return json.loads(Path(folder, "results.json").read_text())


def in_pytorch(network: Network) -> nn.Sequential:
    modules: list[nn.Module] = []
    for layer in network.sequence:
        if isinstance(layer, layers.ReLU):
            modules.append(nn.ReLU())
            continue
        if isinstance(layer, layers.Convolution):
            filters, channels = layer.weight.shape[:2]
            modules.append(nn.Conv2d(channels, filters, layer.window, layer.stride))
        else:
            if not any(isinstance(module, nn.Flatten) for module in modules):
                modules.append(nn.Flatten())
            modules.append(nn.Linear(layer.inputs, layer.outputs))
        bias = layer.bias.reshape(len(layer.weight), -1)[:, 0]
        modules[-1].load_state_dict(
            {"weight": torch.tensor(layer.weight), "bias": torch.tensor(bias)}
        )
    return nn.Sequential(*modules)
