"""The student's training runs. The browser keeps each one's figures, and the last one's weights."""

import base64
import json
from contextlib import suppress
from typing import NamedTuple

import param

from fooled.core import Network
from fooled.course.chapters.train import BATCHES, BUDGETS, TEST_EPSILON, measure, training
from fooled.dashboard.model.experiment import Experiment
from fooled.dashboard.model.progress import Entries
from fooled.dashboard.model.slow_work import Steps
from fooled.readers.networks import npz_bytes, read_npz

TRAINED = "trained"
# A run is measured before its first batch, and then this often.
MEASUREMENTS = 20


class Recipe(NamedTuple):
    batches: str
    budget: float

    @classmethod
    def of(cls, batches: str, budget: float) -> "Recipe":
        """Without a budget, all kinds of batch are the same."""
        return cls(batches if budget else "fgsm", budget)

    @property
    def entry(self) -> str:
        return f"run/{self.batches}/{self.budget:g}"


RECIPES = list(dict.fromkeys(Recipe.of(kind, budget) for kind in BATCHES for budget in BUDGETS))


class Run(NamedTuple):
    """The accuracies at each measurement so far, in percent."""

    recipe: Recipe
    clean: tuple[float, ...] = ()
    attacked: tuple[float, ...] = ()

    @property
    def is_complete(self) -> bool:
        return len(self.clean) == len(self.attacked) == MEASUREMENTS + 1


def run_steps(lab: Experiment, recipe: Recipe) -> Steps[tuple[Run, Network]]:
    run = Run(recipe)
    for network, progress in training(*recipe):
        yield None
        if progress >= len(run.clean) / MEASUREMENTS:
            clean, attacked = measure(lab.material, network, TEST_EPSILON)
            run = Run(recipe, (*run.clean, clean), (*run.attacked, attacked))
            yield progress, (run, network)


def as_entries(run: Run, network: Network) -> Entries:
    last = {"run": run.recipe.entry, "content": base64.b64encode(npz_bytes(network)).decode()}
    return {run.recipe.entry: json.dumps([run.clean, run.attacked]), TRAINED: json.dumps(last)}


def stored_runs(entries: Entries) -> list[Run]:
    runs = []
    for recipe in RECIPES:
        with suppress(ValueError, TypeError):
            clean, attacked = json.loads(entries.get(recipe.entry) or "")
            runs.append(Run(recipe, tuple(map(float, clean)), tuple(map(float, attacked))))
    return [run for run in runs if run.is_complete]


def last_run(entries: Entries) -> Run | None:
    runs = {run.recipe.entry: run for run in stored_runs(entries)}
    with suppress(ValueError, KeyError, TypeError):
        return runs[json.loads(entries.get(TRAINED) or "")["run"]]
    return None


def follow_trained(lab: Experiment) -> None:
    """Keep the stored network among the lab's, whichever chapter is open."""

    def follow(event: param.parameterized.Event) -> None:
        if (text := event.new.get(TRAINED, "")) != event.old.get(TRAINED, ""):
            try:
                lab.put_network(TRAINED, read_npz(base64.b64decode(json.loads(text)["content"])))
            except (ValueError, KeyError, TypeError):
                lab.put_network(TRAINED, None)

    lab.progress.param.watch(follow, "entries")
