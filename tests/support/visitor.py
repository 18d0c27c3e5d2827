"""A visitor without a browser: Bokeh's websocket protocol, carrying what `request.js` says.

It keeps the models' attributes and draws nothing, so hundreds cost the machine little.
"""

import asyncio
import json
import re
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from itertools import count
from urllib.parse import parse_qsl

import numpy as np
from tornado.httpclient import AsyncHTTPClient, HTTPRequest
from tornado.websocket import websocket_connect

PATIENCE = 120
PART = 1_000_000
_numbers = count()


def play(coroutine):
    """`asyncio.run`, in a thread: Playwright keeps a loop running in the main one."""
    with ThreadPoolExecutor(1) as thread:
        return thread.submit(asyncio.run, coroutine).result()


class Visitor:
    """`async with Visitor(url) as visitor`. `.picture` is the last that the server has sent."""

    def __init__(self, url, link="", headers=None):
        self.url, self.link, self.headers = url, link, headers or {}
        self.models, self.root, self.picture = {}, None, None
        self._components, self._answered, self._failure = {}, set(), None
        self._news = asyncio.Condition()

    async def __aenter__(self):
        page = await AsyncHTTPClient().fetch(self.url + self.link, request_timeout=PATIENCE)
        self.html, self.cookies = page.body.decode(), page.headers.get("Set-Cookie")
        self.token = re.search(r'"token":"([^"]+)"', self.html)[1]
        request = HTTPRequest(f"ws{self.url[4:]}ws", headers=self.headers, request_timeout=PATIENCE)
        self._socket = await websocket_connect(request, subprotocols=["bokeh", self.token])
        self._socket.protocol.set_nodelay(True)
        self._listening = asyncio.create_task(self._listen())
        await self.until(lambda: self.root)
        self._tell("document_ready")
        await self._ask_until_answered("BrowserStorage", entries={}, kept=True)
        await self.ask("BrowserStorage", entries={}, kept=True, query=self.link)
        await self.until(lambda: self.state_of("Navigation").get("ready"))
        return self

    async def __aexit__(self, *_error):
        self._listening.cancel()
        self._socket.close()

    def state_of(self, component):
        """The newest component of that class, or with that label."""
        return self.models[self.models[self._components[component]]["data"]["id"]]

    @property
    def settings(self):
        """Those in the page's link, as text."""
        return dict(parse_qsl(self.state_of("Navigation")["view"]["link"][1:]))

    @property
    def descriptions(self):
        """What a screen reader would say of the figures."""
        overlays = (m for m in self.models.values() if m.get("class_name") == "FigureOverlay")
        return " ".join(self.models[m["data"]["id"]].get("description", "") for m in overlays)

    @property
    def is_working(self):
        return self.state_of("ProgressBar").get("share") is not None

    @property
    def slices(self):
        """How many slices of slow work have been computed."""
        return self.state_of("ProgressBar").get("slices", 0)

    async def ask(self, component, **request):
        text = json.dumps(request)
        parts = [text[start : start + PART] for start in range(0, len(text), PART)]
        for part, piece in enumerate(parts):
            message = _map(id=(number := next(_numbers)), part=part, parts=len(parts), text=piece)
            self._tell("data_event", model={"id": self._components[component]}, data=message)
            await self.until(lambda number=number: number in self._answered)

    async def slide(self, value, label="Epsilon"):
        await self.ask(label, value=value, settled=True)

    async def choose(self, option, **expected):
        """Click a radio button, and wait until the link has these settings."""
        group = self._newest(lambda model: option in model.get("labels", []))
        await self._change(group, "active", self.models[group]["labels"].index(option), expected)

    def press(self, label):
        button = self._newest(lambda model: model.get("label") == label)
        self._tell("button_click", model={"id": button})

    async def pick_digit(self, number):
        box = self._newest(lambda model: model.get("title") == "Test digit")
        await self._change(box, "value", number, {"digit": number})

    async def keep_working(self):
        """Ask for slices of slow work as the progress bar does, until cancelled."""
        while True:
            await self.until(lambda: self.is_working, seconds=None)
            before = self.slices
            await self.ask("ProgressBar")
            await self.until(lambda before=before: self.slices != before or not self.is_working)

    async def until(self, condition, seconds=PATIENCE):
        async with asyncio.timeout(seconds), self._news:
            await self._news.wait_for(lambda: self._failure or condition())
        if self._failure:
            raise ConnectionError(self._failure)

    async def _ask_until_answered(self, component, **request):
        """A new page may speak before Python listens."""
        for attempt in range(8):
            with suppress(TimeoutError):
                return await asyncio.wait_for(self.ask(component, **request), 0.5 * 2**attempt)

    def _newest(self, is_it):
        return next(key for key, model in reversed(self.models.items()) if is_it(model))

    async def _change(self, model, attribute, new, expected):
        event = {"kind": "ModelChanged", "model": {"id": model}, "attr": attribute, "new": new}
        self._send("PATCH-DOC", {"events": [event]})
        await self.until(lambda: all(self.settings[k] == str(v) for k, v in expected.items()))

    def _tell(self, name, **values):
        event = {"type": "event", "name": name, "values": _map(**values)}
        events = [{"kind": "MessageSent", "msg_type": "bokeh_event", "msg_data": event}]
        self._send("PATCH-DOC", {"events": events})

    def _send(self, kind, content):
        for part in ({"msgid": str(next(_numbers)), "msgtype": kind}, {}, content):
            self._socket.write_message(json.dumps(part))

    async def _listen(self):
        read = self._socket.read_message
        while not self._failure:
            if head := await read():
                header = json.loads(head)
                parts = [await read() for _ in range(2 + 2 * header.get("num_buffers", 0))]
                self._hear(header["msgtype"], parts[1], parts[2:])
            else:
                self._failure = "The server closed the websocket."
            async with self._news:
                self._news.notify_all()

    def _hear(self, kind, content, buffers):
        if kind == "ACK":
            self._send("PULL-DOC-REQ", {})
        elif kind == "ERROR":
            self._failure = content
        elif kind != "OK":
            message = json.loads(content, object_hook=lambda part: self._notice(part, buffers))
            if kind == "PULL-DOC-REPLY":
                self.root = message["doc"]["roots"][0]["id"]

    def _notice(self, part, buffers):
        """Called for each object in a message, inner ones first."""
        match part:
            case {"type": "map"}:
                return dict(part.get("entries", []))
            case {"type": "ndarray", "dtype": "uint32", "shape": [_, _] as shape}:
                place = buffers.index(json.dumps(part["array"]["data"]))
                self.picture = np.frombuffer(buffers[place + 1], np.uint32).reshape(shape)
            case {"type": "object", "id": key}:
                model = self.models[key] = part.get("attributes", {})
                if "class_name" in model:
                    label = self.models[model["data"]["id"]].get("label")
                    self._components |= {model["class_name"]: key, label: key}
                return {"id": key}
            case {"kind": "ModelChanged", "model": {"id": key}}:
                self.models[key][part["attr"]] = part["new"]
            case {"type": "event", "values": {"data": {"id": number}}}:
                self._answered.add(number)
        return part


def _map(**entries):
    return {"type": "map", "entries": list(entries.items())}
