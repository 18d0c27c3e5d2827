"""Which requests the server accepts. There is no login: Bokeh's hook for one sees every request."""

import logging
from collections.abc import Sequence
from typing import Any

from bokeh.server.auth_provider import AuthProvider
from panel.io.server import origin_allowed
from tornado.web import RequestHandler
from tornado.websocket import WebSocketHandler


class OwnPagesOnly(AuthProvider):
    """A websocket must come from the lab's own page, under whichever name a student reached it.

    Bokeh's own check needs every such name in advance, and a classroom's machine has several.
    """

    login_url = "/"  # Bokeh requires one. Only websockets are refused, and they follow no link.

    def __init__(self, origins: Sequence[str]) -> None:
        super().__init__()
        self.origins = origins

    @property
    def get_user_async(self) -> Any:
        return self.admit

    async def admit(self, handler: RequestHandler) -> str | None:
        request = handler.request
        # Otherwise a link could put two students in one session, with each other's progress.
        for name in ("bokeh-session-id", "bokeh-token"):
            request.arguments.pop(name, None)

        origin = request.headers.get("Origin")
        forwarded = request.headers.get("X-Forwarded-Host", "").partition(",")[0].lower()
        hosts = [*self.origins, forwarded, f"{forwarded}:80"]
        is_from_a_page = isinstance(handler, WebSocketHandler) and origin is not None
        if is_from_a_page and not origin_allowed(str(origin), request, hosts):
            logging.getLogger(__name__).warning(
                f"Refused a page from {origin}, because this server was asked as {request.host}. "
                "If that is your proxy, have it pass the Host header on, "
                f"or start with: fooled serve --origin {origin}"
            )
            return None
        return "student"
