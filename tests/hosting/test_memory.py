"""Visitors who have left are really freed."""

import re
import signal
import sys

from support.server import free_port, running, wait_until
from support.visitor import Visitor, play

# The server, which on a signal counts the visitors' objects that it holds, without collecting.
COUNTING = """
import gc, signal, sys
from fooled.cli.main import main
from fooled.hosting.server import running

running.UNUSED_SESSION_SECONDS = 5

def count(*_):
    kinds = "Lab", "Document", "ServerSession", "LivePlot", "ColumnDataSource", "Box"
    print("Holds", sum(type(thing).__name__ in kinds for thing in gc.get_objects()), flush=True)

signal.signal(signal.SIGUSR1, count)
main(["serve", "--processes=1", sys.argv[1]])
"""


def test_nothing_is_left_of_visitors_who_have_gone():
    def held():
        before = url.log().count("Holds")
        url.process.send_signal(signal.SIGUSR1)
        return int(wait_until(lambda: re.findall(r"Holds (\d+)\n", url.log())[before:])[0])

    async def visit():
        async with Visitor(url) as first, Visitor(url, "?chapter=proof") as second:
            await first.slide(0.1)
            await first.ask("Navigation", chapter="inside")
            await second.ask("ProgressBar")
            assert second.settings["epsilon"] != "0.1"
            return held()

    port = free_port()
    with running([sys.executable, "-c", COUNTING, f"--port={port}"], port) as url:
        assert play(visit()) > 10
        wait_until(lambda: held() == 0, seconds=45)
