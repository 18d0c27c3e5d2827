"""How often each attack succeeds, beside its counterpart in Foolbox, ART or AutoAttack.

`python -m benchmarks.peers_success [METHOD ...]` prints the tables in docs/attacks/.
"""

import argparse
from collections.abc import Iterator
from itertools import product

import numpy as np
from foolbox import attacks as foolbox

from benchmarks import peers
from fooled.artifacts import load_digits, load_network
from fooled.core import attack, patch_attack, smallest_budget, spatial_attack
from fooled.core.network import Floats

Table = Iterator[tuple[object, ...]]

IMAGES, LABELS = load_digits(200)
TARGETS = (LABELS + 1) % 10
# Budgets at which some digits fall and some stand.
BUDGETS = {
    "standard": {"linf": 0.05, "l2": 1.0},
    "adversarial": {"linf": 0.15, "l2": 2.0},
    "certified": {"linf": 0.15, "l2": 1.5},
}
NETWORKS = {name: load_network(name) for name in BUDGETS}
SETTINGS = [(name, *budget) for name in BUDGETS for budget in BUDGETS[name].items()]
TEN_STEPS = {"rel_stepsize": 0.25, "steps": 10, "random_start": False}
PGD = {"linf": foolbox.LinfPGD(**TEN_STEPS), "l2": foolbox.L2PGD(**TEN_STEPS)}


def succeeded(name: str, images: Floats, targeted: bool = False) -> np.ndarray:
    answers = NETWORKS[name].answers(images)
    return answers == TARGETS if targeted else answers != LABELS


def ours(
    name: str, epsilon: float, method: str, targeted: bool = False, **options: object
) -> Floats:
    target = TARGETS if targeted else None
    return attack(NETWORKS[name], IMAGES, LABELS, epsilon, method, target=target, **options).images


def by_foolbox(
    name: str, peer: foolbox.Attack, epsilon: float = 0, targeted: bool = False
) -> Floats:
    classes = TARGETS if targeted else LABELS
    return peers.by_foolbox(NETWORKS[name], IMAGES, classes, peer, targeted=targeted)(epsilon)


def counts(name: str, *results: Floats, targeted: bool = False) -> list[int]:
    return [succeeded(name, images, targeted).sum() for images in results]


def noise() -> Table:
    yield "network", "norm", "epsilon", "Fooled", "Foolbox, uniform noise"
    peer = {
        "linf": foolbox.LinfAdditiveUniformNoiseAttack,
        "l2": foolbox.L2AdditiveUniformNoiseAttack,
    }
    for name, (norm, epsilon) in product(NETWORKS, [("linf", 0.3), ("l2", 8.0)]):
        results = ours(name, epsilon, "noise", norm=norm), by_foolbox(name, peer[norm](), epsilon)
        yield name, norm, epsilon, *counts(name, *results)


def fgsm() -> Table:
    yield "network", "norm", "epsilon", "Fooled", "Foolbox"
    peer = {"linf": foolbox.FGSM(), "l2": foolbox.FGM()}
    for name, norm, epsilon in SETTINGS:
        results = ours(name, epsilon, "fgsm", norm=norm), by_foolbox(name, peer[norm], epsilon)
        yield name, norm, epsilon, *counts(name, *results)


def pgd() -> Table:
    yield "network", "norm", "epsilon", "Fooled", "Foolbox", "Fooled, targeted", "Foolbox, targeted"
    for name, norm, epsilon in SETTINGS:
        row = []
        for targeted in (False, True):
            mine = ours(name, epsilon, "pgd", targeted, norm=norm)
            row += counts(
                name, mine, by_foolbox(name, PGD[norm], epsilon, targeted), targeted=targeted
            )
        yield name, norm, epsilon, *row


def transfer() -> Table:
    yield "crafted on", "judged on", "Fooled", "Foolbox"
    for source, name in product(NETWORKS, NETWORKS):
        if source != name:
            mine = ours(name, 0.15, "transfer", source=NETWORKS[source])
            yield source, name, *counts(name, mine, by_foolbox(source, PGD["linf"], 0.15))


def square() -> Table:
    yield "network", "norm", "epsilon", "Fooled", "AutoAttack"
    for name, norm, epsilon in SETTINGS:
        theirs = peers.autoattack(NETWORKS[name], IMAGES, LABELS, norm, only="square")(epsilon)
        yield name, norm, epsilon, *counts(name, ours(name, epsilon, "square", norm=norm), theirs)


def strongest() -> Table:
    yield "network", "norm", "epsilon", "Fooled", "AutoAttack", "only AutoAttack"
    for name, norm, epsilon in SETTINGS:
        mine = succeeded(name, ours(name, epsilon, "strongest", norm=norm))
        theirs = succeeded(name, peers.autoattack(NETWORKS[name], IMAGES, LABELS, norm)(epsilon))
        yield name, norm, epsilon, mine.sum(), theirs.sum(), (theirs & ~mine).sum()


def sizes(name: str, images: Floats, order: float, targeted: bool = False) -> str:
    """The median size of the change, in which a failure counts as infinite, and the successes."""
    found = succeeded(name, images, targeted)
    each = np.where(found, np.linalg.norm(images - IMAGES, order, axis=1), np.inf)
    return f"{np.median(each):.3g} ({found.sum()})"


def sparse() -> Table:
    yield "network", "targeted", "Fooled", "Foolbox FMN"
    for name, targeted in product(NETWORKS, (False, True)):
        try:
            images = by_foolbox(name, foolbox.L0FMNAttack(steps=1000), targeted=targeted)
            theirs = sizes(name, images, 0, targeted)
        except IndexError:  # It does so when its count of pixels grows past the image's.
            theirs = "raises IndexError"
        yield (
            name,
            "yes" if targeted else "no",
            sizes(name, ours(name, 1, "sparse", targeted), 0, targeted),
            theirs,
        )


def smallest() -> Table:
    yield "network", "norm", "Fooled", "Foolbox FMN or DDN", "Foolbox DeepFool"
    rivals = {
        "linf": (np.inf, foolbox.LInfFMNAttack(steps=1000), foolbox.LinfDeepFoolAttack()),
        "l2": (2, foolbox.DDNAttack(steps=1000), foolbox.L2DeepFoolAttack()),
    }
    for name, norm, _ in SETTINGS:
        order, *others = rivals[norm]
        results = [smallest_budget(NETWORKS[name], IMAGES, LABELS, norm=norm).images]
        results += [by_foolbox(name, other) for other in others]
        yield name, norm, *(sizes(name, images, order) for images in results)


def spatial() -> Table:
    yield "network", "shifts of up to 2 pixels", "turns of up to 15 degrees", "both"
    for name, network in NETWORKS.items():
        limits = (0, 2), (15, 0), (15, 2)
        results = (spatial_attack(network, IMAGES, LABELS, degrees=d, shift=s) for d, s in limits)
        yield name, *counts(name, *(result.images for result in results))


def patch() -> Table:
    yield "network", *(f"{size} x {size}" for size in range(2, 6))
    for name, network in NETWORKS.items():
        results = (patch_attack(network, IMAGES, LABELS, size) for size in range(2, 6))
        yield name, *counts(name, *(result.images for result in results))


TABLES = {
    table.__name__: table
    for table in (noise, fgsm, pgd, transfer, sparse, smallest, square, strongest, spatial, patch)
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("methods", nargs="*", choices=TABLES)
    for method in parser.parse_args().methods or TABLES:
        print(f"\n## {method}\n")
        for number, row in enumerate(TABLES[method]()):
            print("|", " | ".join(map(str, row)), "|", flush=True)
            if number == 0:
                print("|---" * len(row) + "|")


if __name__ == "__main__":
    main()
