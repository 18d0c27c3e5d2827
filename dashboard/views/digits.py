"""An attacked digit with its readouts, and the network's probabilities."""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import holoviews as hv
import numpy as np
import panel as pn

from fooled.core import Network
from fooled.core.network import Floats
from fooled.dashboard import words
from fooled.dashboard.figures.charts import probability_bars
from fooled.dashboard.figures.palette import PALE, colour_of
from fooled.dashboard.figures.tiles import attack_tiles, comparison_tiles
from fooled.dashboard.model.drawing import Digit
from fooled.dashboard.model.experiment import Experiment
from fooled.dashboard.views.layout import Box, chart_title, html, swatch, terms
from fooled.dashboard.views.pictures import CHANGE_KEY, change_key, picture, tiled

READOUTS = "True digit", "Answer before", "Largest pixel change", "Answer after"


class Attacked(NamedTuple):
    digit: Digit
    image: Floats
    before: Floats
    after: Floats

    @classmethod
    def on(cls, network: Network, digit: Digit, image: Floats) -> "Attacked":
        before, after = (network.probabilities(pixels)[0] for pixels in (digit.pixels, image))
        return cls(digit, image.ravel(), before, after)

    @property
    def largest(self) -> str:
        return words.budget(float(np.abs(self.image - self.digit.pixels).max()))


def reading(probabilities: Floats, label: int | None) -> str:
    answer = int(probabilities.argmax())
    confidence = f"<small>{words.confidence(probabilities[answer])}</small>"
    if label in (None, answer):
        return f"<b>{answer}</b> {confidence}"
    return f'<b class="wrong">{answer}</b> {confidence} <em class="wrong">wrong</em>'


def attack_captions(first: str = "The digit") -> list[str]:
    return [first, f'The change <span class="swatches">{CHANGE_KEY}</span>', "The attacked digit"]


def attacked_digit(attacked: Any, first: str = "The digit", **params: Any) -> Box:
    """The digit, the change and the result. `attacked` is a function that gives an `Attacked`."""

    def describe(now: Attacked) -> str:
        return (
            f"A handwritten {now.digit.label}, read as {now.before.argmax()}. After a change of "
            f"up to {now.largest} per pixel, it is read as {now.after.argmax()}."
        )

    def readouts(now: Attacked) -> str:
        label = now.digit.label
        before, after = reading(now.before, label), reading(now.after, label)
        values = f"<b>{label}</b>", before, f"<b>{now.largest}</b>", after
        return terms(zip(READOUTS, values, strict=True))

    figure = pn.bind(lambda now: attack_tiles(now.digit.pixels, now.image), attacked)
    tiles = tiled(figure, pn.bind(describe, attacked), attack_captions(first))
    return Box(tiles, html(pn.bind(readouts, attacked)), **params)


def chosen_attack(lab: Experiment) -> Box:
    def attacked(image: Floats) -> Attacked:
        return Attacked(lab.subject, image.ravel(), lab.before, lab.after)

    return attacked_digit(pn.bind(attacked, lab.param.attacked))


def compared_attacks(
    lab: Experiment,
    attacks: Any,
    texts: Sequence[str],
    network: Callable[[], Network] | None = None,
) -> Box:
    """A column for each attack. `attacks` is a function that lists each one's heading and image."""

    def chances(attacks: list[tuple[str, Floats]]) -> Floats:
        return (network() if network else lab.victim).probabilities([image for _, image in attacks])

    def describe(attacks: list[tuple[str, Floats]]) -> str:
        answers = ", ".join(map(str, chances(attacks).argmax(axis=1)))
        return f"Changes to a {lab.subject.label}, above the digits they give, read as {answers}."

    def readouts(attacks: list[tuple[str, Floats]]) -> str:
        readings = (reading(row, lab.subject.label) for row in chances(attacks))
        return terms(
            zip((heading for heading, _ in attacks), readings, strict=True), "readouts even"
        )

    figure = pn.bind(lambda a: comparison_tiles(lab.subject.pixels, [i for _, i in a]), attacks)
    tiles = tiled(figure, pn.bind(describe, attacks), texts, down=2)
    return Box(tiles, html(pn.bind(readouts, attacks)), change_key(), css="compact")


def probabilities(
    lab: Experiment,
    before: Any,
    after: Any,
    title: str = "How sure the network is of each class",
    moment: str = "after",
) -> Box:
    def heading(network: str) -> str:
        return chart_title(title, swatch(PALE, "before") + swatch(colour_of(network), moment))

    def describe(before: Floats, after: Floats) -> str:
        return f"Before: {words.in_words(before)}. After: {words.in_words(after)}."

    def bars(before: Floats, after: Floats) -> hv.Overlay:
        return probability_bars(before, after, colour_of(lab.network))

    chart = picture(pn.bind(bars, before, after), pn.bind(describe, before, after), "bars")
    return Box(html(pn.bind(heading, lab.param.network)), chart)
