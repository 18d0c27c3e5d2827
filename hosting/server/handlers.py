"""The page and its websocket. Beside static files, they are all that the server answers."""

import asyncio
from typing import Any

from bokeh.server.urls import per_app_patterns
from panel.io import server

from fooled.cli.output import note


class Page(server.DocHandler):
    # A crowd of arrivals would otherwise take every thread from those who are at work.
    one_at_a_time = asyncio.Lock()

    def head(self) -> None:
        """A page that lost its server asks this until the lab is back. It builds no session."""
        self.set_header("Cache-Control", "no-store")

    async def get(self, *args: Any, **kwargs: Any) -> None:
        # Otherwise a link could put two students in one session, with each other's progress.
        for name in ("bokeh-session-id", "bokeh-token"):
            self.request.arguments.pop(name, None)
        async with self.one_at_a_time:
            await super().get(*args, **kwargs)  # type: ignore[misc]


class Socket(server.WSHandler):
    def check_origin(self, origin: str) -> bool:
        """The lab's own page may connect, under whichever name the student reached it."""
        forwarded = self.request.headers.get("X-Forwarded-Host", "").partition(",")[0].lower()
        hosts = [*self.application.websocket_origins, forwarded, f"{forwarded}:80"]
        if server.origin_allowed(origin, self.request, hosts):
            return True
        note(
            f"Refused a page from {origin}, because this server was asked as {self.request.host}. "
            "If that is your proxy, have it pass the Host header on, "
            f"or start with: fooled serve --origin {origin}"
        )
        return False

    def on_close(self) -> None:
        """A page that is cut off loads afresh, so its session need not wait for it."""
        if self.connection is not None:
            self.connection.session.request_expiration()
        super().on_close()


def install_handlers() -> None:
    per_app_patterns[:] = [(r"/ws", Socket), (r"/?", Page)]
