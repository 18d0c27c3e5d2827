"""Ten steps on three convolutional networks, beside the fastest peer, and the memory they take."""

import tracemalloc
from collections.abc import Iterator

import numpy as np
import torch
from threadpoolctl import threadpool_limits

from benchmarks.convolutional import MODELS, trained
from benchmarks.peers import PEERS, fastest_peer
from benchmarks.timing import Row, side_by_side, speedup
from fooled.artifacts import load_digits, load_network
from fooled.core import Network, accuracy_curve, attack

EPSILONS = np.linspace(0, 0.3, 7).tolist()


def measure() -> Iterator[Row]:
    torch.set_num_threads(1)
    with threadpool_limits(1):
        for name in MODELS:
            model = trained(name)
            yield from compare(name, model, count=1, rounds=9)
            yield from compare(name, model, count=1000, rounds=1)
        yield memory("LeNet", load_network(trained("LeNet"), mean=0, std=1))


def compare(name: str, model: torch.nn.Module, count: int, rounds: int) -> Iterator[Row]:
    network, (images, labels) = load_network(model, mean=0, std=1), load_digits(count)
    peer, batch = fastest_peer(model, images[:64], labels[:64], (16, 64))
    run, found = PEERS[peer](model, images, labels, batch), {}

    def their_curve() -> None:
        found["theirs"] = [(network.answers(run(e)) == labels).mean() for e in EPSILONS]

    seconds = side_by_side(
        rounds,
        our_attack=lambda: attack(network, images, labels, 0.1),
        their_attack=lambda: run(0.1),
        our_curve=lambda: found.update(
            ours=accuracy_curve(network, images, labels, EPSILONS, "pgd")
        ),
        their_curve=their_curve,
    )
    if np.abs(found["ours"] - found["theirs"]).max() > 0.03:
        raise AssertionError(f"The curves differ: {found}")
    digits = f"{name}, {count:,} digit{'s' * (count > 1)}"
    yield speedup(f"ten steps, {digits}", seconds["our_attack"], peer, seconds["their_attack"], 1)
    work = f"ten-step curve, {digits} at {len(EPSILONS)} epsilons from 0 to 0.3"
    yield speedup(work, seconds["our_curve"], peer, seconds["their_curve"], 2)


def memory(name: str, network: Network) -> Row:
    def peak(count: int) -> float:
        images, labels = load_digits(count)
        tracemalloc.start()
        accuracy_curve(network, images, labels, [0.1], "pgd")
        most = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        return most / 1e6

    few, many = peak(500), peak(5000)
    work, against = (
        f"working memory of ten steps, {name}, 5,000 digits",
        f"500 digits: {few:.1f} MB",
    )
    return Row(work, f"{many:.1f} MB", against, f"{many / few:.2f}x", "level", many < 1.1 * few)
