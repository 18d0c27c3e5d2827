"""Downloading the work, loading it on another machine, and starting afresh."""

from functools import partial
from typing import Any

import panel as pn
import param
from panel.viewable import Viewer

from fooled.course import handin
from fooled.dashboard.components.files import Download, Upload
from fooled.dashboard.views.controls import button
from fooled.dashboard.views.layout import Box, html, message

USUAL = """<p class="aside">Progress stays in this browser. To go on at another machine, load your
hand-in there.</p>"""
RESET = (
    "Reset your progress? This removes your name, your explanations, every completed challenge, "
    "and what you drew or uploaded. Hand-ins that you have downloaded are not touched."
)


class HandInFile(Viewer):
    """Its questions stand in the page, since a sandboxed frame may forbid dialogs and forms."""

    progress: Any = param.Parameter()
    outcome = param.String()
    problem = param.String()
    resetting = param.Boolean()
    anothers: Any = param.Parameter(doc="A loaded hand-in that has another name.")

    def __panel__(self) -> Box:
        progress = self.progress
        actions = Box(
            Download(progress.download, self._report, label="Download hand-in", primary=True),
            Upload(
                self._take,
                self._report,
                label="Load a hand-in",
                accept=".json",
                most_bytes=handin.MOST_BYTES,
            ),
            button("Reset progress…", partial(self._ask, resetting=True)),
            css="row",
        )
        reset = _question(
            RESET,
            self.param.resetting,
            button("Keep it", self._ask),
            button("Reset everything", self._reset, "danger"),
        )
        load = _question(
            self._whose,
            pn.bind(bool, self.param.anothers),
            button("Cancel", self._ask),
            button("Merge", lambda: self._load(self.anothers)),
            button("Replace", lambda: self._load(self.anothers, replace=True), "danger"),
        )
        reminder = "You have work that is not in a downloaded hand-in yet."
        return Box(
            html("<h3>Your hand-in</h3>"),
            actions,
            message(pn.bind(lambda due: reminder * due, progress.param.undownloaded), "reminder"),
            message(self.param.problem, "problem", "alert"),
            message(self.param.outcome),
            reset,
            load,
            html(USUAL),
            css="card hand-in",
        )

    def _ask(self, **question: Any) -> None:
        self.param.update({"resetting": False, "anothers": None, "outcome": ""} | question)

    def _report(self, problem: str) -> None:
        self._ask(problem=problem)

    def _reset(self) -> None:
        self.progress.reset()
        self._ask(outcome="Everything was removed.")

    def _take(self, _name: str, content: bytes) -> None:
        loaded = handin.read_hand_in(content, self.progress.course)
        if self.progress.is_anothers(loaded):
            self._ask(anothers=loaded)
        else:
            self._load(loaded)

    def _load(self, loaded: handin.HandIn | None, *, replace: bool = False) -> None:
        if loaded is not None:
            self._ask(outcome=self.progress.load(loaded, replace=replace))

    @param.depends("anothers")
    def _whose(self) -> str:
        if self.anothers is None:
            return ""
        return (
            f"This hand-in is from {self.anothers.name}, and the work here is from "
            f"{self.progress.student}. Merge it into yours, or replace yours with it?"
        )


def _question(text: Any, asked: Any, *answers: Any) -> Box:
    text = pn.bind(lambda text, asked: text * asked, text, asked)
    return Box(message(text, "", "alert"), Box(*answers, css="row"), css="question", visible=asked)
