"""The batch job: what the cache holds, and what each artifact is made from."""

import json
from collections.abc import Mapping
from dataclasses import asdict
from functools import partial
from pathlib import Path

from fooled.artifacts import cache
from fooled.artifacts.digits import AVAILABLE, PAGE_DIGITS, as_pixels
from fooled.artifacts.reference import CURVE_DIGITS, EPSILONS, FULL_TEST_EPSILON
from fooled.batch import autograd, mnist
from fooled.batch.curves import Bar, Progress, bound_curves, step_curves
from fooled.batch.recipes import RECIPES, Recipe
from fooled.batch.staging import StagedCache
from fooled.batch.training import train
from fooled.readers.networks import npz_bytes, read_npz

# How many linear programs the exact search may solve for one digit at one epsilon.
MOST_CASES = 200

# Raise one of these when a change to the code changes what it makes.
REVISIONS = {"training": 1, "steps": 1, "bounds": 1}


def build(
    folder: Path,
    mnist_folder: Path | None,
    progress: Progress,
    *,
    force: bool = False,
    recipes: Mapping[str, Recipe] = RECIPES,
    most_cases: int = MOST_CASES,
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
            staged.provide(name, _settings("training", **asdict(recipe)), [], trained)
        )
        job = network, as_pixels(test["images"]), test["labels"], shown
        sources = [name, "test-digits"]
        scope = {
            "digits": CURVE_DIGITS,
            "epsilons": {"count": len(EPSILONS), "largest": EPSILONS[-1]},
            "full_test_epsilon": FULL_TEST_EPSILON,
        }
        steps = _settings("steps", **scope, attacks=autograd.STEP_ATTACKS)
        bounds = _settings("bounds", **scope, most_cases=most_cases)
        staged.provide(f"{name}-steps", steps, sources, lambda: cache.pack(step_curves(*job)))
        staged.provide(
            f"{name}-bounds", bounds, sources, lambda: cache.pack(bound_curves(*job, most_cases))
        )

    for name, recipe in recipes.items():
        network_and_curves(name, recipe)
    staged.publish()
    return staged.made


def _settings(work: str, **settings: object) -> dict[str, object]:
    """As the manifest will give them back, so that the two can be compared."""
    return json.loads(json.dumps({"revision": REVISIONS[work], **settings}))
