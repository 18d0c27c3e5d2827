"""A chapter's challenges, each with a button that judges the present view."""

from functools import partial
from html import escape
from typing import Any

import panel as pn
import param
from panel.viewable import Viewer

from fooled.core.challenges import Challenge
from fooled.dashboard import words
from fooled.dashboard.views.controls import button
from fooled.dashboard.views.layout import Box, html


class ChallengeList(Viewer):
    misses = param.Dict({}, doc="By challenge: what the present view lacks, if it was checked.")

    def __init__(self, chapter: Any) -> None:
        super().__init__()
        self.chapter, self.lab, self.progress = chapter, chapter.lab, chapter.lab.progress
        self.challenges: tuple[Challenge, ...] = chapter.outline.challenges

    def __panel__(self) -> Box:
        lab = self.lab
        lab.param.watch(self._on_settled, "settled", onlychanged=False)
        lab.param.watch(self._on_computed, "computed")
        lab.param.watch(self._on_move, ["result", "link"])
        self._on_move()
        heading = pn.bind(self._heading, self.progress.param.completed, lab.param.network)
        cards = Box(*map(self._card, self.challenges), css="cards", role="list")
        return Box(html(heading), cards, css="section challenges")

    def _heading(self, completed: set[str], network: str) -> str:
        done, total = sum(c.key in completed for c in self.challenges), len(self.challenges)
        count = f'<span class="count" role="status">{done} of {total} complete</span>'
        note = '<p class="aside">Challenges count on the lab’s own networks only.</p>'
        unjudged = network in self.lab.added and self.chapter.evidence().network == network
        return f"<h2>Challenge{'s' * (total > 1)} {count}</h2>{note * unjudged}"

    def _card(self, challenge: Challenge) -> Box:
        def text(completed: set[str]) -> str:
            state = '<b class="complete">Complete</b>' if challenge.key in completed else "To do"
            hint = f"<details><summary>Hint</summary>{escape(challenge.hint)}</details>"
            return (
                f'<header><h3>{escape(challenge.title)}</h3><span class="state">{state}</span>'
                f"</header><p>{escape(challenge.task)}</p>{hint if challenge.hint else ''}"
            )

        def miss(misses: dict[str, str]) -> str:
            return f'<p class="miss" role="status">{escape(misses.get(challenge.key, ""))}</p>'

        completed = self.progress.param.completed
        card = Box(
            html(pn.bind(text, completed)),
            html(pn.bind(miss, self.param.misses)),
            button("Check", partial(self._check, challenge), "check"),
            role="listitem",
        )
        looks = ["box", "challenge"], ["box", "challenge", "met"]
        card.css_classes = pn.bind(lambda keys: looks[challenge.key in keys], completed)
        return card

    def _check(self, challenge: Challenge) -> None:
        missing = self._judge(challenge)
        self.misses = self.misses | {challenge.key: missing or "This view meets it."}

    def _judge(self, challenge: Challenge) -> str | None:
        evidence, network = self.chapter.evidence(), self.lab.network
        unseen = [a for a in challenge.compares if (network, a) not in self.chapter.looked_at]
        missing = self.chapter.missing(challenge)
        if unseen and not missing:
            missing = challenge.missing(evidence, self.lab.material, self.progress.student) or (
                f"The figures are right. Now look at the attack {words.title(unseen[0])} too."
            )
        return missing or self.progress.judge(challenge, evidence)

    def _on_move(self, *_events: Any) -> None:
        self.chapter.looked_at.add((self.lab.network, self.lab.attack))
        self.misses = {}

    def _on_settled(self, _event: Any) -> None:
        self._judge_unasked([c for c in self.challenges if c.automatic])

    def _on_computed(self, _event: Any) -> None:
        # A search that ends late still counts, if the student has not moved on.
        self._judge_unasked([c for c in self.challenges if c.automatic and c.on_image])

    def _judge_unasked(self, challenges: list[Challenge]) -> None:
        if self.lab.settled:
            met = [c.title for c in challenges if self.progress.is_open(c) and not self._judge(c)]
            self.lab.praise = " · ".join(met) or self.lab.praise
