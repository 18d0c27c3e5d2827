"""Ten steps, on one digit and as a curve, beside Foolbox, torchattacks, ART and bare products."""

from collections.abc import Iterator
from functools import partial

import numpy as np
import torch
from threadpoolctl import threadpool_limits

from benchmarks.peers import PEERS, fastest_peer
from benchmarks.timing import Row, duration, side_by_side, speedup
from fooled.artifacts import load_digits, load_network
from fooled.core import Network, accuracy_curve, attack
from fooled.core.inputs import chunks
from fooled.core.network import Floats


def measure() -> Iterator[Row]:
    torch.set_num_threads(1)
    with threadpool_limits(1):
        yield one_digit("adversarial")
        networks = {name: load_network(name) for name in ("standard", "adversarial")}
        networks["adversarial with no weight at 0"] = dense(networks["adversarial"])
        for name, network in networks.items():
            yield curve(name, network, 200, np.linspace(0, 0.3, 61))
            yield curve(name, network, 10_000, np.linspace(0, 0.3, 7))
        for name in ("standard", "adversarial"):
            yield against_products(name)


def dense(network: Network) -> Network:
    """The hardest case for a curve: few digits leave early, and no pixel can be left out."""
    rng = np.random.default_rng(0)
    return Network((w + rng.normal(0, 1e-4, w.shape), bias) for w, bias in network.layers)


def one_digit(name: str) -> Row:
    network, (image, label) = load_network(name), load_digits(1)
    runs = {peer: partial(set_up(network, image, label), 0.1) for peer, set_up in PEERS.items()}
    runs["ours"] = lambda: attack(network, image, label, 0.1).images
    for peer, run in runs.items():
        # Their float32 cross-entropy loses a few signs on a confident digit.
        if (np.abs(run() - runs["ours"]()) > 1e-6).mean() > 0.05:
            raise AssertionError(f"{peer} reaches another image.")
    seconds = side_by_side(200, **runs)
    fastest = min(PEERS, key=seconds.get)
    return speedup("ten steps on one digit", seconds["ours"], fastest, seconds[fastest], 2)


def curve(name: str, network: Network, count: int, epsilons: Floats) -> Row:
    images, labels = load_digits(count)
    peer, batch = fastest_peer(network, images[:1000], labels[:1000], (250, 500, 1000))
    run, curves = PEERS[peer](network, images, labels, batch), {}
    seconds = side_by_side(
        3,
        ours=lambda: curves.update(ours=accuracy_curve(network, images, labels, epsilons, "pgd")),
        theirs=lambda: curves.update(
            theirs=np.array([(network.answers(run(e)) == labels).mean() for e in epsilons.tolist()])
        ),
    )
    # Ours may be a little lower: it keeps an early success, and its gradient never saturates.
    gaps = curves["theirs"] - curves["ours"]
    if gaps.min() < -0.0101 or gaps.max() > 0.0301:
        raise AssertionError(f"The curves differ: {curves}")
    work = f"ten-step curve, {name}, {count:,} digits at {len(epsilons)} epsilons from 0 to 0.3"
    return speedup(work, seconds["ours"], peer, seconds["theirs"], 2.5)


def against_products(name: str) -> Row:
    network, (images, labels) = load_network(name), load_digits()
    runs = {str(size): partial(bare_products, network, images, size) for size in (512, len(images))}
    seconds = side_by_side(9, ours=lambda: attack(network, images, labels, 0.1), **runs)
    ours, bare = seconds.pop("ours"), min(seconds.values())
    return Row(
        f"ten steps on 10,000 digits, {name}, images returned",
        duration(ours),
        f"the bare matrix products: {duration(bare)}",
        f"{ours / bare:.2f}x as long",
        "within 1.5x",
        ours <= 1.5 * bare,
    )


def bare_products(network: Network, images: Floats, size: int) -> None:
    """Ten passes forward and back, and one more forward for the answers. Nothing else."""
    forward = [layer.weight.T for layer in network.layers]
    backward = [layer.weight for layer in reversed(network.layers)]
    for rows in chunks(len(images), size):
        for weights in [forward + backward] * 10 + [forward]:
            values = images[rows]
            for weight in weights:
                values = values @ weight
