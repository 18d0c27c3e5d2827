"""One digit's verdict on each network as epsilon grows, and the search that closes the gap."""

from typing import Any

import numpy as np
import panel as pn
import param

from fooled.core.challenges.evidence import RANGES
from fooled.core.proofs import Progress
from fooled.dashboard import words
from fooled.dashboard.model.base import Model, cached
from fooled.dashboard.model.slow_work import SlowWork, Steps
from fooled.dashboard.model.verdicts import Ruler
from fooled.dashboard.views import controls
from fooled.dashboard.views.digits import Attacked, attacked_digit
from fooled.dashboard.views.layout import Box, chart_title, html, network_name

MOST = RANGES["epsilon"][1]
KEY = {"proved": "quick proof", "searched": "by search", "open": "open", "fooled": "fooled"}
ALL = "lab.result", "lab.computed", "asked"


class Rulers(Model):
    lab: Any = param.Parameter()
    asked: Any = param.Parameter(doc="The lab's result when the student started the search.")

    @property
    def networks(self) -> list[str]:
        return self.lab.beside("standard", "adversarial", "certified")

    def rulers(self) -> Box:
        key = "".join(f'<i class="{css}"></i>{meaning} ' for css, meaning in KEY.items())
        start = controls.button(self._label, self._start_or_stop, "primary", disabled=self._idle)
        found = pn.bind(lambda now: now.image is not now.digit.pixels, self._found)
        return Box(
            html(chart_title(f"This digit, as epsilon grows from 0 to {MOST}", key)),
            html(self._rulers),
            Box(start, html(self._status), css="row search"),
            attacked_digit(self._found, visible=found),
        )

    @cached("lab.subject", "lab.added")
    def _known(self) -> dict[str, Ruler]:
        return {}

    def ruler(self, name: str = "") -> Ruler:
        name = name or self.lab.network
        return self._known().setdefault(name, Ruler(self.lab.named(name), self.lab.subject))

    @cached("lab.result")
    def verdicts(self) -> SlowWork[None]:
        rulers = [self.ruler(name) for name in dict.fromkeys([self.lab.network, *self.networks])]

        def steps(epsilon: float) -> Steps[None]:
            for done, ruler in enumerate(rulers, 1):
                yield from ruler.decide(epsilon)
                yield done / len(rulers), None

        decided = all(ruler.is_decided(self.lab.epsilon) for ruler in rulers)
        return SlowWork(None if decided else steps(self.lab.epsilon), None)

    # The search. Any move of a control drops it.

    @cached("lab.result", "asked")
    def search(self) -> SlowWork[Progress | None]:
        asked = self.asked is self.lab.result
        return SlowWork(self.ruler().search(self.lab.epsilon) if asked else None, None)

    def _open_epsilon(self) -> float | None:
        """The present one if it is open, or else the stop in the middle of the open stretch."""
        ruler, stops = self.ruler(), self.lab.material.epsilons.tolist()
        if ruler.network.unprovable or not ruler.is_decided(self.lab.epsilon):
            return None
        if ruler.known.verdict(self.lab.epsilon) == "open":
            return self.lab.epsilon
        stops = [stop for stop in stops if ruler.known.verdict(stop) == "open"]
        return stops[(len(stops) - 1) // 2] if stops else None

    def _start_or_stop(self) -> None:
        if not self.search().done:
            self.asked = None
        elif (epsilon := self._open_epsilon()) is not None:
            self.lab.epsilon, self.asked = epsilon, None
            self.asked = self.lab.result

    @param.depends(*ALL)
    def _label(self) -> str:
        return "Search the gap" if self.search().done else "Stop the search"

    @param.depends(*ALL)
    def _idle(self) -> bool:
        return self.search().done and self.verdicts().done and self._open_epsilon() is None

    @param.depends(*ALL)
    def _status(self) -> str:
        search, ruler, epsilon = self.search(), self.ruler(), self.lab.epsilon
        text = "Branch and bound splits the open box into cases, until each is settled."
        if ruler.network.unprovable:
            text = f"This network can have no proof: {ruler.network.unprovable}."
        elif not search.done:
            closed, still_open = search.value[:2] if search.value else (0, 1)
            text = f"Cases closed: {closed:,}. Still open: {still_open:,}."
        elif search.value:
            text = {
                "proved": "<b>Proved</b> at {}. Cases closed: {:,}.",
                "fooled": "<b>Fooled</b> at {}, by the image below. Cases closed first: {:,}.",
                "open": "Still <b>open</b> at {}: the search gave up. Cases closed: {:,}.",
            }[ruler.known.verdict(epsilon)].format(words.budget(epsilon), search.value.closed)
        elif self._idle():
            text = "No stop of the slider is open for this digit and network."
        return f'<p role="{"status" if search.done else "timer"}">{text}</p>'

    @param.depends(*ALL)
    def _found(self) -> Attacked:
        lab, ruler = self.lab, self.ruler()
        if ruler.image is None or ruler.searched.fooled != lab.epsilon:
            return Attacked(lab.subject, lab.subject.pixels, lab.before, lab.before)
        return Attacked.on(lab.victim, lab.subject, ruler.image)

    @param.depends(*ALL)
    def _rulers(self) -> str:
        return f'<div class="rulers">{"".join(map(self._ruler, self.networks))}</div>'

    def _ruler(self, name: str) -> str:
        ruler, epsilon, chosen = self.ruler(name), self.lab.epsilon, name == self.lab.network
        known, stretches, summary = ruler.known, "", "&nbsp;"
        verdict = known.verdict(epsilon) if ruler.is_decided(epsilon) else "…"
        if ruler.measured:
            safe = max(known.proved, 0)
            # Not proved yet: it only shows how much of the search's tree is closed.
            share = self.search().share if chosen and not self.search().done else 0
            ends = [
                0,
                ruler.quick.proved,
                safe,
                safe + share * (epsilon - safe),
                known.fooled,
                MOST,
            ]
            widths = np.diff(np.clip(ends, 0, MOST)) / MOST
            kinds = "proved", "searched", "closing", "open", "fooled"
            stretches = "".join(
                f'<i class="{kind}" style="width: {width:.1%}"></i>'
                for kind, width in zip(kinds, widths, strict=True)
            )
            summary = _in_words(known.proved, known.fooled)
        return (
            f'<div class="{"chosen" * chosen}">{network_name(name)}'
            f'<span class="ruler" style="--here: {epsilon / MOST}">{stretches}</span>'
            f'<b class="verdict-{verdict}">{verdict}</b><small>{summary}</small></div>'
        )


def _in_words(proved: float, fooled: float) -> str:
    if fooled == 0:
        return "misread without any change"
    start = f"proved up to {words.at_least(proved)}" if proved >= 0 else "no proof"
    return (
        f"{start}, {f'fooled from {words.at_most(fooled)}' if fooled <= 1 else 'no attack found'}"
    )
