"""`fooled serve`: serve the lab, to this machine or to a class."""

import argparse
import os
import re
import socket
from pathlib import Path
from urllib.parse import urlsplit

from fooled.cli.course_option import add_course, course_for_students
from fooled.cli.output import note

# Cores go to processes, and a BLAS that starts threads of its own would only fight them.
BLAS_THREADS = "OMP_NUM_THREADS OPENBLAS_NUM_THREADS MKL_NUM_THREADS VECLIB_MAXIMUM_THREADS"
EVERY_INTERFACE = ("0.0.0.0", "::")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_course(parser)
    parser.add_argument(
        "--address",
        default="127.0.0.1",
        type=_address,
        help="where to listen: 0.0.0.0 opens the lab to the network (default: this machine only)",
    )
    parser.add_argument(
        "--port", type=_port, default=5006, help="0 picks a free one (default: %(default)s)"
    )
    parser.add_argument(
        "--prefix",
        type=_prefix,
        default="",
        metavar="PATH",
        help="serve under this path, for a proxy that passes the whole path on",
    )
    parser.add_argument(
        "--origin",
        type=_origin,
        action="append",
        default=[],
        metavar="URL",
        help="the address that students see, for a proxy that does not pass the Host header on",
    )
    parser.add_argument(
        "--processes", type=_processes, metavar="N", help="how many (default: one for each core)"
    )
    parser.add_argument(
        "--socket",
        type=Path,
        metavar="FILE",
        help="serve one person on a private Unix socket instead, as Jupyter's launcher does",
    )


def run(arguments: argparse.Namespace) -> None:
    os.environ.update(dict.fromkeys(BLAS_THREADS.split(), "1"))
    if arguments.course:
        os.environ["FOOLED_COURSE"] = str(arguments.course)

    from tornado.process import task_id

    from fooled.hosting.server.running import class_server, private_server, run_until_stopped

    if arguments.socket:
        return run_until_stopped(private_server(arguments.socket))
    course_for_students(arguments)
    address = arguments.address
    server = class_server(
        address, arguments.port, arguments.prefix, arguments.origin, arguments.processes
    )
    if not task_id():  # one process speaks for all
        _announce(address, f"{server.port}{server.prefix}")
    return run_until_stopped(server)


def _announce(address: str, port_and_path: str) -> None:
    host = socket.gethostname() if address in EVERY_INTERFACE else address
    host = f"[{host}]" if ":" in host else host
    print(f"The lab is at http://{host}:{port_and_path}/", flush=True)
    if address in EVERY_INTERFACE:
        note("Anyone who can reach this machine can open it, by its name or its IP address.")
    note("Stop it with Ctrl-C.")


def _address(text: str) -> str:
    """An empty one, as an unset variable gives, would mean every interface."""
    if not text.strip():
        raise argparse.ArgumentTypeError("give an address, such as 127.0.0.1 or 0.0.0.0")
    return text.strip(" []")


def _port(text: str) -> int:
    if not text.isdecimal() or int(text) > 65535:
        raise argparse.ArgumentTypeError("a port is a whole number up to 65535")
    return int(text)


def _processes(text: str) -> int:
    if not text.isdecimal() or not 1 <= int(text) <= 1024:
        raise argparse.ArgumentTypeError("give a whole number from 1 to 1024")
    return int(text)


def _prefix(text: str) -> str:
    if not re.fullmatch(r"[\w.~%@/-]*", text, re.ASCII):
        raise argparse.ArgumentTypeError("give a plain path, such as /course/lab")
    return text.strip("/")


def _origin(text: str) -> str:
    """As Bokeh lists them: a host, and port 80 for either scheme's default."""
    url = urlsplit(text if "://" in text else f"//{text}")
    if not url.hostname or ":" in url.hostname:
        raise argparse.ArgumentTypeError("give a host's name, such as https://example.edu")
    return f"{url.hostname}:{80 if url.port in (None, 443) else url.port}"
