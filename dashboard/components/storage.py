"""The browser's copy of a student's progress, and the text fields that write straight to it."""

import os
from collections.abc import Callable
from typing import Any
from urllib.parse import quote

import param
from panel.custom import JSComponent

from fooled.dashboard.components.component import Component, script
from fooled.dashboard.model.progress import Entries, Progress


def _prefix(progress: Progress) -> str:
    """A hub's users share one origin and may share a browser, and so may two courses."""
    course = progress.course.key and f"-{quote(progress.course.key, safe='')}"
    user = quote(os.environ.get("JUPYTERHUB_USER", ""), safe="!'()*")
    return f"fooled{course}/{user}/"


class BrowserStorage(Component):
    """Keeps `progress.entries` and the browser in step. Only changes travel, in either direction.

    `on_ready` gets the page's query, once Python has all that the browser kept.
    """

    prefix = param.String()

    _esm = script("store.js", "storage.js")

    def __init__(self, progress: Progress, on_ready: Callable[[str], None]) -> None:
        super().__init__(self._receive, prefix=_prefix(progress))
        self._progress, self._on_ready = progress, on_ready
        self._in_browser: Entries | None = None
        progress.param.watch(self._write, "entries")

    def _receive(self, entries: Entries, kept: bool, query: str | None = None) -> None:
        self._in_browser = {**(self._in_browser or {}), **entries}
        self._progress.kept = kept
        self._progress.store(entries)
        if query is not None:
            self._write()
            self._on_ready(query)

    def _write(self, *_events: Any) -> None:
        if (theirs := self._in_browser) is None:
            return
        ours = self._progress.entries
        keys = {**theirs, **ours}
        changes = {key: ours.get(key) for key in keys if ours.get(key) != theirs.get(key)}
        self._in_browser = dict(ours)
        if changes:
            self._send_msg({"entries": changes})


class StoredText(JSComponent):
    """A field for one entry of the progress. Each keystroke is kept before Python hears of it."""

    label = param.String(doc="As HTML.")
    entry = param.String()
    prefix = param.String()
    most_characters = param.Integer()
    rows = param.Integer(1)
    placeholder = param.String()

    _esm = script("store.js", "stored_text.js")

    def __init__(self, progress: Progress, **params: Any) -> None:
        super().__init__(prefix=_prefix(progress), margin=0, **params)
