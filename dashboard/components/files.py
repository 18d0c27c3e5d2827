"""Files in and out."""

import base64
from collections.abc import Callable
from typing import Any

import numpy as np
import param

from fooled.core.pictures import MOST_PICTURE_BYTES, MOST_PICTURE_PIXELS, WORKING_SIDE
from fooled.dashboard.components.component import Component, script

type Report = Callable[[str], None]


class Upload(Component):
    """Calls `take(name, content)`. `report` gets the reason for a refusal, or else ""."""

    label = param.String()
    accept = param.String()
    most_bytes = param.Integer()

    _esm = script("upload.js")

    def __init__(self, take: Callable[[str, Any], None], report: Report, **params: Any) -> None:
        def receive(name: str, content: str = "", refusal: str = "", **details: Any) -> None:
            report(refusal)
            try:
                if not refusal:
                    take(name, self._decoded(base64.b64decode(content), **details))
            except ValueError as error:
                report(str(error))

        super().__init__(receive, **params)

    def _decoded(self, content: bytes) -> Any:
        return content


class PictureUpload(Upload):
    """The content is a small PNG's bytes, or else the pixels that the browser decoded."""

    accept = param.String("image/*")
    most_bytes = param.Integer(MOST_PICTURE_BYTES)
    most_pixels = param.Integer(MOST_PICTURE_PIXELS)
    side = param.Integer(WORKING_SIDE, doc="Larger pictures are shrunk to this.")

    _esm = script("upload.js", "picture.js")

    def _decoded(self, content: bytes, height: int = 0) -> Any:
        return np.frombuffer(content, np.uint8).reshape(height, -1, 4) if height else content


class Download(Component):
    """`make` gives a file's name and content. `report` gets the reason if it cannot, or else ""."""

    label = param.String()
    primary = param.Boolean()

    _esm = script("download.js")

    def __init__(
        self, make: Callable[[], tuple[str, bytes]], report: Report, **params: Any
    ) -> None:
        def answer() -> dict[str, str] | None:
            report("")
            try:
                name, content = make()
            except ValueError as error:
                report(str(error))
                return None
            return {"name": name, "content": base64.b64encode(content).decode()}

        super().__init__(answer, **params)
