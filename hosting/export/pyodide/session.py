"""Runs in the browser's worker, where it stands in for the server: one visitor, one document."""

import asyncio
import gc
import json
import os
import sys
from collections.abc import Callable
from importlib import import_module
from pathlib import Path
from typing import Any

import holoviews as hv
from bokeh.core.json_encoder import serialize_json
from bokeh.core.serialization import Serialized, Serializer
from bokeh.document.events import DocumentChangedEvent, DocumentPatchedEvent
from bokeh.models.ui import UIElement
from panel.io import state
from panel.io.notebook import patch_inline_stylesheets
from panel.io.pyodide import init_doc, write_doc

MAIN = "fooled.dashboard.main"
BROWSER: Any = "browser"

# There is no pandas here, and HoloViews would ask for it to copy an element made from an array.
hv.Dataset.datatype = [kind for kind in hv.Dataset.datatype if kind != "dataframe"]


async def open_lab(search: str) -> str:
    """Run main.py as `panel convert` does, at the visitor's link. Gives the document as JSON."""
    for course in Path(__file__).parent.glob("fooled-course/*"):
        os.environ["FOOLED_COURSE"] = str(course)
    init_doc()
    document, location = state.curdoc, state.location
    assert document is not None and location is not None
    location.search = search
    sys.modules.pop(MAIN, None)  # compile_imports.py opens the lab more than once
    import_module(MAIN)
    # From here on Panel puts its stylesheets into this document, instead of links to its CDN.
    with document.models.freeze():
        for model in list(document.models):
            if isinstance(model, UIElement):
                patch_inline_stylesheets(model, document)
    document.unhold()
    documents, _, _ = await write_doc()
    return documents


class Link:
    """Carries changes both ways. All that one request changes goes back in one message."""

    def __init__(self, send: Callable[[str, list[tuple[str, bytes]]], None]) -> None:
        assert state.curdoc is not None
        self.document, self.send = state.curdoc, send
        self.changes: list[DocumentPatchedEvent] = []
        self.document.on_change(self.collect)
        gc.freeze()  # What exists by now stays for good, so no collection need look at it again.
        gc.enable()

    def receive(self, patch: str) -> None:
        try:
            self.document.apply_json_patch(Serialized(json.loads(patch)), setter=BROWSER)
        finally:
            self.flush()

    def collect(self, change: DocumentChangedEvent) -> None:
        if isinstance(change, DocumentPatchedEvent) and change.setter is not BROWSER:
            if not self.changes:
                asyncio.get_event_loop().call_soon(self.flush)  # For changes that a task makes.
            self.changes.append(change)

    def flush(self) -> None:
        if not self.changes:
            return
        changes, self.changes = self.changes, []
        models = self.document.models
        serializer = Serializer(references=models.synced_references)
        patch = {"events": serializer.encode(changes)}
        models.flush_synced(lambda model: not serializer.has_ref(model))
        buffers = [(str(buffer.id), buffer.to_bytes()) for buffer in serializer.buffers]
        self.send(serialize_json(Serialized(patch, serializer.buffers)), buffers)
