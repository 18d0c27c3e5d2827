"""The bar that shows slow work, and keeps it going for as long as it is on the page."""

import asyncio
import sys
from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from typing import Any

import panel as pn
import param

from fooled.dashboard.components.component import Component, script
from fooled.dashboard.model.experiment import Experiment
from fooled.dashboard.model.slow_work import SlowWork

# All visitors take turns on one thread, so slow work never holds up a control. Pyodide has none.
_THREAD = None if sys.platform == "emscripten" else ThreadPoolExecutor(1)


class ProgressBar(Component):
    """`works` is a function with dependencies that lists the slow work, the most urgent first.

    The browser asks for one slice at a time. After each, `lab.computed` goes up.
    """

    label = param.String()
    share = param.Number(None, doc="Of the first unfinished work. None when all is done.")
    slices = param.Integer(doc="How many have been computed.")

    _esm = script("progress_bar.js")

    def __init__(
        self, lab: Experiment, works: Callable[[], Iterable[SlowWork[Any]]], **params: Any
    ) -> None:
        self._lab, self._works, self._computing = lab, works, False
        share = pn.bind(self._share, works, lab.param.computed)
        params |= {"share": share, "slices": lab.param.computed, "css_classes": ["progress-bar"]}
        super().__init__(lambda: pn.state.execute(self._compute), **params)

    @staticmethod
    def _share(works: Iterable[SlowWork[Any]], _computed: int) -> float | None:
        return next((round(work.share, 2) for work in works if not work.done), None)

    async def _compute(self) -> None:
        work = next((work for work in self._works() if not work.done), None)
        if work is None or self._computing:
            return
        self._computing = True
        try:
            if _THREAD is None:
                work.advance()
            else:
                await asyncio.get_running_loop().run_in_executor(_THREAD, work.advance)
        finally:
            self._computing = False
            pn.state.execute(self._report, schedule=True)

    def _report(self) -> None:
        with pn.io.hold():
            self._lab.computed += 1
