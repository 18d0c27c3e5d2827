"""Visitors who have left are really freed, and the server's shortcuts change no page."""

import re
import signal
import sys

from bokeh.core.json_encoder import serialize_json
from bokeh.core.property.descriptors import PropertyDescriptor
from bokeh.document import Document
from support.server import free_port, running, wait_until
from support.visitor import Visitor, play

from fooled.dashboard import Lab
from fooled.hosting.server import shortcuts

# The server, which on a signal counts the visitors' objects that it holds, without collecting.
COUNTING = """
import gc, signal, sys
from fooled.cli.main import main

def count(*_):
    kinds = "Lab", "Document", "ServerSession", "LivePlot", "ColumnDataSource", "Sheet"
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
            await first.ask(["epsilon", "0.1"], ["settle"])
            await second.ask(["continue"])
            assert second.state["values"]["epsilon"] != 0.1
            return held()

    port = free_port()
    with running([sys.executable, "-c", COUNTING, f"--port={port}"], port) as url:
        assert play(visit()) > 10
        wait_until(lambda: held() == 0, seconds=45)


def test_remembered_defaults_give_the_same_document(monkeypatch):
    def drawn():
        document = Document()
        document.add_root(Lab().__panel__().get_root(document))
        return re.sub(r"\b(p|Sheet)\d+", "", serialize_json(document.to_json()))

    plain = drawn()
    monkeypatch.setattr(PropertyDescriptor, "_get_default", shortcuts._default)
    assert drawn() == drawn() == plain
    assert len(shortcuts._plain_defaults) > 100
