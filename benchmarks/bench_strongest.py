"""`strongest` beside standard AutoAttack, on networks and digits that it was not tuned on."""

from collections.abc import Iterator
from dataclasses import replace

import torch
from threadpoolctl import threadpool_limits

from benchmarks import peers
from benchmarks.timing import Row, side_by_side, speedup
from fooled.artifacts import load_digits, load_network
from fooled.batch.recipes import RECIPES
from fooled.batch.training import train
from fooled.core import Network, attack

DIGITS = 100


def measure() -> Iterator[Row]:
    torch.set_num_threads(1)
    with threadpool_limits(1):
        recipe = replace(RECIPES["adversarial"], hidden=(128, 48, 48), epochs=10, seed=5)
        deeper = train(recipe, *load_digits(split="train"))
        yield compare("adversarial", load_network("adversarial"), "linf", 0.13)
        yield compare("certified", load_network("certified"), "linf", 0.12)
        yield compare("certified", load_network("certified"), "l2", 1.0)
        yield compare(
            "standard, scores times 100", load_network("standard").scaled(100), "linf", 0.03
        )
        yield compare(f"a new {deeper}", deeper, "linf", 0.11)
        yield compare(f"a new {deeper}", deeper, "l2", 1.3)


def compare(name: str, model: peers.Model, norm: str, epsilon: float, digits: int = DIGITS) -> Row:
    network = model if isinstance(model, Network) else load_network(model, mean=0, std=1)
    images, labels = load_digits(digits)
    autoattack, found = peers.autoattack(model, images, labels, norm), {}
    seconds = side_by_side(
        1,
        ours=lambda: found.update(
            ours=attack(network, images, labels, epsilon, "strongest", norm=norm).images
        ),
        theirs=lambda: found.update(theirs=autoattack(epsilon)),
    )
    ours, theirs = ((network.answers(found[side]) == labels).sum() for side in ("ours", "theirs"))
    if ours > theirs:
        raise AssertionError(f"On {name}, we leave {ours} digits and AutoAttack {theirs}.")
    work = f"strongest, {name}, {norm} {epsilon}: leaves {ours} of {digits}, AutoAttack {theirs}"
    return speedup(work, seconds["ours"], "AutoAttack", seconds["theirs"], 20)
