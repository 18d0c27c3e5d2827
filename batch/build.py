"""The batch job: what the cache holds, and what each artifact is made from."""

import json
import shutil
from collections.abc import Mapping, Sequence
from functools import partial
from pathlib import Path

from fooled.artifacts import cache
from fooled.artifacts.digits import AVAILABLE, PAGE_DIGITS, as_pixels
from fooled.artifacts.reference import CURVE_DIGITS, EPSILONS, FULL_TEST_EPSILON
from fooled.batch import autograd, mnist
from fooled.batch.curves import Bar, Progress, Round, bound_curves, step_curves, under_threats
from fooled.batch.recipes import RECIPES, Recipe
from fooled.batch.staging import StagedCache
from fooled.batch.training import train
from fooled.core.proofs.verdicts import SHORT_SEARCH
from fooled.core.threats import THREATS
from fooled.readers.networks import npz_bytes, read_npz

# The searches for each network's curves. The longest go only to the stops where many are open.
SHORT_ROUNDS = (Round(SHORT_SEARCH),)
LONG_ROUNDS = (*SHORT_ROUNDS, Round(2e10), Round(1e11, 6), Round(4e11, 6), Round(1.6e12, 6))
ROUNDS: dict[str, Sequence[Round]] = dict.fromkeys(
    ("standard", "adversarial", "certified"), LONG_ROUNDS
)
# With thousands of ReLUs undecided, a short search adds nothing to the bounds.
ROUNDS["convolutional"] = (Round(0),)
# Where an unfinished build keeps the verdicts of its searches.
SEARCHES = "unfinished-searches"

# Raise one of these when a change to the code changes what it makes.
REVISIONS = {"training": 1, "steps": 1, "bounds": 2, "threats": 1}


def build(
    folder: Path,
    mnist_folder: Path | None,
    progress: Progress,
    *,
    force: bool = False,
    recipes: Mapping[str, Recipe] = RECIPES,
    rounds: Mapping[str, Sequence[Round]] = ROUNDS,
) -> list[str]:
    """Bring the cache in `folder` up to date, and return the names of what had to be made."""
    staged = StagedCache(folder, force=force)
    read = partial(mnist.read_mnist, folder=mnist_folder)

    def digits(name: str, split: str, count: int) -> cache.Arrays:
        def make() -> bytes:
            images, labels = read(split)
            return cache.pack({"images": images[:count], "labels": labels[:count]})

        return cache.unpack(staged.provide(name, {"split": split, "count": count}, [], make))

    digits("first-digits", "test", PAGE_DIGITS)
    digits("train-digits", "train", AVAILABLE["train"])
    test = digits("test-digits", "test", AVAILABLE["test"])

    def network_and_curves(name: str, recipe: Recipe) -> None:
        def shown(work: str, total: int) -> Bar:
            return progress(f"{name}, {work}", total)

        def trained() -> bytes:
            images, labels = read("train")
            with shown("training", recipe.epochs) as advance:
                return npz_bytes(train(recipe, as_pixels(images), labels, advance))

        network = read_npz(
            staged.provide(name, _settings("training", **recipe.settings), [], trained)
        )
        job = network, as_pixels(test["images"]), test["labels"], shown
        sources = [name, "test-digits"]
        scope = {
            "digits": CURVE_DIGITS,
            "epsilons": {"count": len(EPSILONS), "largest": EPSILONS[-1]},
            "full_test_epsilon": FULL_TEST_EPSILON,
        }
        steps = _settings("steps", **scope, attacks=autograd.STEP_ATTACKS)
        searches = rounds.get(name, SHORT_ROUNDS)
        bounds = _settings("bounds", **scope, rounds=searches)
        state = folder / SEARCHES / f"{staged.entries[name].sha256[:12]}-{REVISIONS['bounds']}"
        staged.provide(f"{name}-steps", steps, sources, lambda: cache.pack(step_curves(*job)))
        curves = partial(bound_curves, *job, searches, state)
        staged.provide(f"{name}-bounds", bounds, sources, lambda: cache.pack(curves()))
        threats = _settings("threats", digits=CURVE_DIGITS, threats=list(THREATS))
        staged.provide(f"{name}-threats", threats, sources, lambda: cache.pack(under_threats(*job)))

    for name, recipe in recipes.items():
        network_and_curves(name, recipe)
    staged.publish()
    shutil.rmtree(folder / SEARCHES, ignore_errors=True)
    return staged.made


def _settings(work: str, **settings: object) -> dict[str, object]:
    """As the manifest will give them back, so that the two can be compared."""
    return json.loads(json.dumps({"revision": REVISIONS[work], **settings}))
