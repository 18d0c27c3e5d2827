"""Adversarial training, run by the student."""

from functools import partial
from typing import Any

import holoviews as hv
import panel as pn
import param
from panel.viewable import Viewable

from fooled.core import Network
from fooled.core.challenges import Challenge, Evidence
from fooled.core.training import training_steps
from fooled.course.chapters.train import BATCHES, BUDGETS, EPOCHS, HIDDEN, TEST_EPSILON, untrained
from fooled.dashboard import words
from fooled.dashboard.chapters.chapter import Chapter
from fooled.dashboard.components.files import Download
from fooled.dashboard.components.progress_bar import ProgressBar
from fooled.dashboard.figures import training as figures
from fooled.dashboard.figures.palette import DARKER, LIGHTER
from fooled.dashboard.figures.tiles import tiles_size
from fooled.dashboard.model import runs
from fooled.dashboard.model.base import cached
from fooled.dashboard.model.runs import TRAINED, Recipe, Run
from fooled.dashboard.model.slow_work import SlowWork
from fooled.dashboard.views import controls
from fooled.dashboard.views.layout import Box, chart_title, html, line, row, swatch, table, terms
from fooled.dashboard.views.maths import Maths
from fooled.dashboard.views.pictures import picture
from fooled.readers.networks import npz_bytes

SHOWN = "learning", "lab.added", "lab.progress.entries"
KINDS = {"fgsm": "One step", "noise": "Noise"}
ONWARDS = {"lesson": "Attack it", "proof": "Prove it"}
NOTE = f"""<p class="aside">The network has one hidden layer of {HIDDEN} ReLUs. Every run starts
from the same random weights, and takes {EPOCHS} passes (epochs) over 5,000 digits. It is tested on
200 others, always under ten steps (PGD) at epsilon {TEST_EPSILON}.</p>"""


class Train(Chapter):
    lead = """
    The best-known defence is **adversarial training**: attack each batch of digits, and learn from
    the attacked batch. Press Train for an ordinary network. Then raise the budget, train again, and
    watch what it gains under attack, what it loses on clean digits, and how its weights change.
    """
    takeaway = """
    A network that learns from attacked digits stops giving weight to the background, which noise
    does not teach it, and too large a budget costs it accuracy on clean digits. Surviving one
    attack is only an upper bound on its **robust accuracy**: a lower bound takes a proof.
    """
    maths = Maths(
        r"""
        Ordinary training looks for the weights $\theta$ with the least mean loss on the training
        digits. Adversarial training asks for the least loss at the *worst* image near each digit:

        $$\min_\theta \frac{1}{n} \sum_{i=1}^{n} \max_{\|\delta\|_\infty \le \varepsilon}
        L_\theta(x_i + \delta, y_i)$$

        The maximum is too hard to find, so an attack stands in for it, and gradient descent then
        treats the attacked batch as ordinary data. Here the attack is one step (FGSM), and its
        budget grows from zero early in the run. Our *adversarial* network is larger, and learned
        from several steps (PGD) on all 60,000 training digits.
        """,
        (training_steps,),
        "Madry and others, [Towards deep learning models resistant to adversarial attacks]"
        "(https://arxiv.org/abs/1706.06083), 2018.",
    )

    batches: param.Selector[str] = param.Selector(
        objects=list(BATCHES), label="Change each batch by"
    )
    budget: param.Selector[float] = param.Selector(objects=BUDGETS, label="Training budget")

    work: Any = param.Parameter(SlowWork(None, None))
    learning: Any = param.Parameter(doc="The run that is under way, and its network so far.")

    def controls(self) -> list[Viewable]:
        return [
            controls.choice(None, self.param.batches),
            controls.slider(None, self.param.budget, decimals=2),
            controls.button("Train", self.train, "primary"),
        ]

    def __panel__(self) -> Box:
        key = f"{line('pgd', width=1.5)}clean {line('pgd', figures.COLOUR)}under attack"
        signs = swatch(f"rgb{LIGHTER}", "positive") + swatch(f"rgb{DARKER}", "negative")
        shape = {"aspect-ratio": "{} / {}".format(*tiles_size(figures.ACROSS, figures.DOWN))}
        accuracy = Box(
            html(chart_title("Accuracy by epoch", key)),
            picture(self._learning_chart, self._description, "chart short"),
            ProgressBar(self.lab, self._works, label="Training"),
            html(self._readouts),
        )
        weights = Box(
            html(chart_title("The weights of its strongest hidden neurons", signs)),
            picture(self._weights, "Each neuron’s weights, drawn as a picture.", styles=shape),
        )
        key = "".join(line(kind, figures.COLOURS[kind], 1.5) + f"{KINDS[kind]} " for kind in KINDS)
        description = "Accuracy under attack against clean accuracy. The table below has each run."
        all_runs = Box(
            html(chart_title("Your runs, by training budget", key)),
            Box(
                html("accuracy under attack →", "up"),
                picture(self._runs_chart, description, "chart"),
                html("clean accuracy →", "along"),
                css="map-frame",
            ),
            html(self._table),
        )
        return Box(Box(accuracy, weights, self._onwards()), all_runs, css="columns")

    def evidence(self) -> Evidence:
        run, network = runs.last_run(self.lab.progress.entries), self.lab.added.get(TRAINED)
        settings = run.recipe._asdict() if run else {}
        # The weights take the place of the network that is named.
        return Evidence("standard", TEST_EPSILON, trained=network, settings=settings)

    def missing(self, challenge: Challenge) -> str | None:
        return None if self.work.done else "The network is still learning. Check again in a moment."

    # Training

    def train(self) -> None:
        """Start a run, in place of any that is under way."""
        recipe = Recipe.of(self.batches, self.budget)
        self.work = SlowWork(runs.run_steps(self.lab, recipe), (Run(recipe), untrained()))
        self._follow_work()

    @param.depends("lab.computed", watch=True)
    def _follow_work(self) -> None:
        if not self.work.done:
            if self.learning is not self.work.value:
                self.learning = self.work.value
        elif self.learning:
            if self.work.value[0].is_complete:
                self.lab.progress.store(runs.as_entries(*self.work.value))
            self.learning = None

    @param.depends("work")
    def _works(self) -> list[SlowWork[Any]]:
        return [self.work]

    def _onwards(self) -> Box:
        lab = self.lab

        def go_to(chapter: str) -> None:
            lab.param.update(network=TRAINED, chapter=chapter)

        buttons = [
            controls.button(label, partial(go_to, chapter))
            for chapter, label in ONWARDS.items()
            if chapter in lab.course.chapters
        ]
        download = Download(
            lambda: ("trained.npz", npz_bytes(lab.added[TRAINED])),
            lambda problem: lab.param.update(notice=problem),
            label="Download it",
        )
        there = pn.bind(lambda added: TRAINED in added, lab.param.added)
        text = html("It has joined the other chapters, as <b>Trained</b>.", "joined")
        return Box(Box(text, *buttons, download, css="row", visible=there), css="onwards")

    # What is on show

    @cached(*SHOWN)
    def shown(self) -> tuple[Run, Network]:
        run, network = runs.last_run(self.lab.progress.entries), self.lab.added.get(TRAINED)
        last = (run, network) if run and network else (Run(Recipe.of("", 0)), untrained())
        return self.learning or last

    @cached("lab.progress.entries")
    def results(self) -> dict[Recipe, tuple[float, float]]:
        stored = runs.stored_runs(self.lab.progress.entries)
        return {run.recipe: (run.clean[-1], run.attacked[-1]) for run in stored}

    @param.depends(*SHOWN)
    def _learning_chart(self) -> hv.Overlay:
        run, _ = self.shown()
        return figures.learning_chart(run.clean, run.attacked, runs.MEASUREMENTS + 1)

    @param.depends(*SHOWN)
    def _description(self) -> str:
        _, clean, attacked = self.shown()[0]
        if not clean:
            return "An empty chart, until you train a network."
        return (
            f"Clean accuracy goes from {clean[0]:g}% to {clean[-1]:g}%, and accuracy under attack "
            f"from {attacked[0]:g}% to {attacked[-1]:g}%."
        )

    @param.depends(*SHOWN)
    def _readouts(self) -> str:
        recipe, *histories = self.shown()[0]
        clean, attacked = (words.points(each[-1]) if each else "–" for each in histories)
        begun = histories[0] or self.learning
        values = {
            "Trained on": _in_words(recipe) if begun else "Nothing yet",
            "Clean accuracy": f"<b>{clean}</b>",
            "Under attack": f"<b>{attacked}</b>",
        }
        return terms(values.items(), "readouts run")

    @param.depends(*SHOWN)
    def _weights(self) -> hv.RGB:
        return figures.weight_tiles(self.shown()[1])

    @param.depends(*SHOWN)
    def _runs_chart(self) -> hv.Overlay:
        results, (_, clean, attacked) = self.results(), self.shown()[0]
        recipes = {kind: {b: Recipe.of(kind, b) for b in BUDGETS} for kind in reversed(BATCHES)}
        series = {
            kind: {budget: results[r] for budget, r in by_budget.items() if r in results}
            for kind, by_budget in recipes.items()
        }
        return figures.runs_chart(series, [(clean[-1], attacked[-1])] if clean else [])

    @param.depends(*SHOWN)
    def _table(self) -> str:
        last = self.shown()[0].recipe
        rows = [
            row(_in_words(recipe), map(words.points, result), "chosen" * (recipe == last))
            for recipe, result in self.results().items()
        ]
        top = "Trained on", "Clean", "Under attack"
        return table(top, *rows or [row("No run yet", "––")]) + NOTE


def _in_words(recipe: Recipe) -> str:
    return f"{KINDS[recipe.batches]} of {recipe.budget:g}" if recipe.budget else "Clean digits"
