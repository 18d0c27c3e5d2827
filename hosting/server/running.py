"""Starting and stopping. Panel forks the processes, and sends each websocket to its page's one."""

import errno
import logging
import os
import signal
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from bokeh.settings import settings
from joblib import cpu_count
from panel.io.server import Server, get_server
from tornado.ioloop import PeriodicCallback

from fooled.hosting.server.admission import OwnPagesOnly
from fooled.hosting.server.application import lab_application
from fooled.hosting.server.memory import Collector, warm_up

# Long enough to fetch the scripts over a crowded classroom's wireless.
UNUSED_SESSION_SECONDS = 30


def class_server(
    address: str, port: int, prefix: str, origins: Sequence[str], processes: int | None
) -> Server:
    """Returns once in each process."""
    warm_up()
    try:
        return _server(
            address=address,
            port=port,
            prefix=prefix,
            auth_provider=OwnPagesOnly(origins),
            num_procs=(processes or cpu_count()) if hasattr(os, "fork") else 1,
        )
    except OSError as error:
        if error.errno == errno.EADDRINUSE:
            raise OSError(f"Port {port} is in use. Choose another with --port.") from error
        raise OSError(f"Cannot listen on {address}, port {port}: {error.strerror}.") from error


def private_server(unix_socket: Path) -> Server:
    """Only the socket's owner can connect, and their Jupyter has checked login and origin."""
    return _server(unix_socket=str(unix_socket), auth_provider=OwnPagesOnly(["*"]))


def run_until_stopped(server: Server) -> None:
    loop = server.io_loop.asyncio_loop  # type: ignore[attr-defined]
    for stop in (signal.SIGINT, signal.SIGTERM):
        signal.signal(stop, lambda *_: loop.call_soon_threadsafe(loop.stop))
    PeriodicCallback(Collector(lambda: len(server.get_sessions())), 3_000).start()
    # A move waits this long for a busy thread, dozens of times over. Python's own is 5 ms.
    sys.setswitchinterval(0.001)
    server.start()
    server.io_loop.start()


def _server(**options: Any) -> Server:
    settings.resources = "server"  # never a CDN, whatever the environment says
    settings.perform_document_validation = False
    # OwnPagesOnly checks each origin, so Bokeh is told to allow all, and need not warn of that.
    logging.getLogger("bokeh.server.util").setLevel(logging.ERROR)
    application: Any = lab_application()
    return get_server(
        application,
        websocket_origin=["*"],
        # Bokeh would copy them into the page, a hub's login among them.
        include_cookies=[],
        include_headers=[],
        unused_session_lifetime_milliseconds=1000 * UNUSED_SESSION_SECONDS,
        check_unused_sessions_milliseconds=2_000,
        websocket_nodelay=True,
        **options,
    )
