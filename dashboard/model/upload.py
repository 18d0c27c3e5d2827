"""An uploaded network: its file, what the student says of it, and the browser's copy."""

import base64
import json
from contextlib import suppress
from typing import Any, NamedTuple

import param

from fooled.dashboard.model.base import Model
from fooled.dashboard.model.experiment import OWN, Experiment
from fooled.readers.networks import ACTIVATIONS, open_npz

SAID = ("normalised", "mean", "std", "activation")


class File(NamedTuple):
    name: str
    content: bytes


class NetworkUpload(Model):
    """The lab's own network is always a file read as these parameters say, or there is none."""

    normalised = param.Boolean(False, label="It was trained on normalised pixels")
    mean = param.Number(0.1307)
    std = param.Number(0.3081, label="Standard deviation")
    activation: param.Selector[str | None] = param.Selector(objects=[None, *ACTIVATIONS])

    description = param.String(doc="Of the network in use.")
    problem = param.String(doc="Why the last file is not in use.")

    def __init__(self, lab: Experiment) -> None:
        super().__init__()
        self._lab, self._stored = lab, ""
        # The last file, and behind it the last that could be read.
        self._files: list[File] = []
        lab.progress.param.watch(self._follow_storage, "entries")

    def take(self, name: str, content: bytes) -> None:
        self._files = [File(name, content), *self._files[-1:]]
        self._read(choose=True)

    def refuse(self, problem: str) -> None:
        self.problem = problem

    def say(self, **said: Any) -> None:
        """Before or after the upload, since a refusal may have asked for it."""
        self.param.update(**said)
        self._read(choose=True)

    def _read(self, *, choose: bool) -> None:
        lab, problems, description = self._lab, [], ""
        scale = {"mean": self.mean, "std": self.std} if self.normalised else {}
        digits = lab.material.images, lab.material.labels
        for file in self._files:
            try:
                reading = open_npz(file.content, digits, activation=self.activation, **scale)
            except ValueError as error:
                problems.append(f"{file.name} was refused. {error}")
                continue
            self._files = list(dict.fromkeys([self._files[0], file]))
            lab.put_network(OWN, reading.network, choose=choose)
            self._store(file)
            pixels = "with mean {mean:g} and deviation {std:g}" if scale else "for raw pixels"
            shape = reading.network.description
            description = f"{file.name}: {shape}, {pixels.format(**scale)}."
            description = " ".join([description, *reading.notes])
            break
        if self.description and not description:
            lab.put_network(OWN, None)
        self.param.update(description=description, problem=" ".join(problems))

    def _store(self, file: File) -> None:
        content = base64.b64encode(file.content).decode()
        said = {name: getattr(self, name) for name in SAID}
        self._stored = json.dumps({"name": file.name, "content": content, "said": said})
        self._lab.progress.store({"network": self._stored})

    def _follow_storage(self, event: param.parameterized.Event) -> None:
        text = event.new.get("network", "")
        given_in_python = OWN in self._lab.added and not self.description
        if text == self._stored or given_in_python:
            return
        self._stored, self._files = text, []
        self.param.update({name: self.param[name].default for name in SAID})
        with suppress(ValueError, KeyError, TypeError):
            stored = json.loads(text)
            self.param.update({name: stored["said"][name] for name in SAID})
            self._files = [File(stored["name"], base64.b64decode(stored["content"]))]
        self._read(choose=False)
