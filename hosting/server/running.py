"""Starting and stopping. Panel forks the processes, and sends each websocket to its page's one."""

import errno
import os
import signal
import socket
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from bokeh.settings import settings
from joblib import cpu_count
from panel.io.server import Server, get_server
from tornado.ioloop import PeriodicCallback
from tornado.process import task_id

from fooled.cli.output import note
from fooled.hosting.server.application import lab_application
from fooled.hosting.server.handlers import install_handlers
from fooled.hosting.server.memory import Tidier, warm_up
from fooled.hosting.server.shortcuts import take_shortcuts

EVERY_INTERFACE = ("0.0.0.0", "::")


def serve_class(
    address: str, port: int, prefix: str, origins: Sequence[str], processes: int | None
) -> None:
    take_shortcuts()
    warm_up()
    try:
        server = _server(
            address=address,
            port=port,
            prefix=prefix,
            websocket_origin=list(origins),
            num_procs=(processes or cpu_count()) if hasattr(os, "fork") else 1,
        )
    except OSError as error:
        if error.errno == errno.EADDRINUSE:
            raise OSError(f"Port {port} is in use. Choose another with --port.") from error
        raise OSError(f"Cannot listen on {address}, port {port}: {error.strerror}.") from error
    if not task_id():
        host = socket.gethostname() if address in EVERY_INTERFACE else address
        host = f"[{host}]" if ":" in host else host
        print(f"The lab is at http://{host}:{server.port}{server.prefix}/", flush=True)
        if address in EVERY_INTERFACE:
            note("Anyone who can reach this machine can open it, by its name or its IP address.")
        note("Stop it with Ctrl-C.")
    _run(server)


def serve_one(private_socket: Path) -> None:
    """Only the socket's owner can connect, and their Jupyter has checked login and origin."""
    _run(_server(unix_socket=str(private_socket), websocket_origin=["*"]))


def _server(**options: Any) -> Server:
    install_handlers()
    settings.resources = "server"  # never a CDN, whatever the environment says
    application: Any = lab_application()
    return get_server(
        application,
        # Bokeh would copy them into the page, a hub's login among them.
        include_cookies=[],
        include_headers=[],
        # Long enough to fetch the scripts over a crowded classroom's wireless.
        unused_session_lifetime_milliseconds=30_000,
        check_unused_sessions_milliseconds=2_000,
        websocket_nodelay=True,
        **options,
    )


def _run(server: Server) -> None:
    loop = server.io_loop.asyncio_loop  # type: ignore[attr-defined]
    for stop in (signal.SIGINT, signal.SIGTERM):
        signal.signal(stop, lambda *_: loop.call_soon_threadsafe(loop.stop))
    PeriodicCallback(Tidier(lambda: len(server.get_sessions())), 3_000).start()
    # A move waits this long for a busy thread, dozens of times over. Python's own is 5 ms.
    sys.setswitchinterval(0.001)
    server.start()
    server.io_loop.start()
