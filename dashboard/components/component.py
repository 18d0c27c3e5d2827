"""The base of our components: the browser makes a request, and Python answers it."""

import json
from collections.abc import Callable
from pathlib import Path
from typing import Any

import panel as pn
from panel.custom import JSComponent

# Above any upload that the page allows, as base64.
MOST_CHARACTERS = 40_000_000


def script(*names: str) -> str:
    """One module, from `request.js` and these files of this folder."""
    folder = Path(__file__).parent
    return "\n".join((folder / name).read_text("utf-8") for name in ("request.js", *names))


class Component(JSComponent):
    """`on_request` gets the keys of a request as arguments. What it returns is the answer."""

    def __init__(self, on_request: Callable[..., Any], **params: Any) -> None:
        super().__init__(margin=0, **params)
        self._on_request, self._received = on_request, ""

    def _handle_msg(self, message: dict[str, Any]) -> None:
        text, answer = message["text"], None
        if message["parts"] > 1:
            text = (self._received if message["part"] else "") + text
            self._received = (
                text[:MOST_CHARACTERS] if message["part"] + 1 < message["parts"] else ""
            )
        with pn.io.hold():
            try:
                if message["part"] + 1 == message["parts"]:
                    answer = self._on_request(**json.loads(text))
            finally:
                self._send_msg({"id": message["id"], "answer": answer})
