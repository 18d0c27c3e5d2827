"""What the student has chosen, and what the attack makes of it."""

from typing import Any

import numpy as np
import param

from fooled.artifacts.networks import open_network
from fooled.core import AttackResult, Network, attack
from fooled.core.challenges import Evidence
from fooled.core.challenges.evidence import RANGES, STEP_ATTACKS, WHOLE_RANGES
from fooled.core.pictures import MNIST_SHAPE
from fooled.course import Course
from fooled.dashboard.model.base import Model, cached
from fooled.dashboard.model.curves import AccuracyCurves
from fooled.dashboard.model.drawing import Digit, Drawing
from fooled.dashboard.model.progress import Progress
from fooled.readers.networks import check_reads_digits

OWN = "own"
INPUTS = ("network", "attack", "epsilon", "digit", "own_digit", "drawing", "added")


class Experiment(Model):
    network: param.Selector[str] = param.Selector(default="standard", objects=["standard"])
    attack: param.Selector[str] = param.Selector(default="fgsm", objects=list(STEP_ATTACKS))
    epsilon = param.Number(0.02, bounds=RANGES["epsilon"], step=0.005)
    digit = param.Integer(0, bounds=WHOLE_RANGES["digit"], label="Test digit")
    own_digit = param.Boolean(False, doc="Whether `drawing` takes the test digit's place.")

    drawing: param.Parameter[Drawing] = param.Parameter(Drawing())
    added: param.Dict[dict[str, Network]] = param.Dict({}, doc="The student's networks, by name.")

    # The outputs. They change together, after any of the above.
    victim: param.Parameter[Network] = param.Parameter(doc="The chosen network.")
    subject: param.Parameter[Digit] = param.Parameter(doc="The chosen digit.")
    result: param.Parameter[AttackResult] = param.Parameter(doc="The attack, on a batch of one.")
    original = param.Array()
    change = param.Array()
    attacked = param.Array()
    before = param.Array(doc="The ten class probabilities on the digit itself.")
    after = param.Array()

    settled = param.Boolean(False, doc="Whether the student has made this view, and let go.")
    computed = param.Integer(0, doc="Goes up whenever slow work has come a little further.")
    notice = param.String("", doc="Something that went wrong, in the student's words.")
    praise = param.String("", doc="The challenges that the last move completed.")

    def __init__(self, course: Course, method: Any = None) -> None:
        super().__init__()
        self.course, self.material, self.progress = course, course.material, Progress(course)
        self.methods = {name: name for name in STEP_ATTACKS} | ({OWN: method} if method else {})
        self.param.attack.objects = list(self.methods)
        self.param.network.objects = list(self.material.networks)
        self.progress.param.watch(self._follow_drawing, "entries")
        self._attack()

    # The attack

    def run(self, method: Any, network: Network | None = None, **options: Any) -> AttackResult:
        """Attack the chosen digit, at the chosen epsilon."""
        digits, labels = self.subject.pixels[None], [self.subject.label]
        return attack(network or self.victim, digits, labels, self.epsilon, method, **options)

    @param.depends(*INPUTS, watch=True)
    def _attack(self) -> None:
        with param.parameterized.batch_call_watchers(self):
            self.settled = False
            # Views that depend on these alone are spared the moves of the slider.
            for name, value in ("victim", self.named(self.network)), ("subject", self._subject()):
                if getattr(self, name) is not value:
                    setattr(self, name, value)
            self.result = self.run(self.methods[self.attack])
            images = np.stack([self.subject.pixels, self.result.images[0]])
            self.original, self.attacked = images.reshape(2, *MNIST_SHAPE)
            self.change = self.attacked - self.original
            self.before, self.after = (self.victim.probabilities(image)[0] for image in images)

    def settle(self) -> None:
        self.param.update(notice="", settled=True)

    def evidence(self, **settings: Any) -> Evidence:
        digit: dict[str, Any] = {"digit": self.digit}
        if self.on_own_digit:
            digit = {"drawing": self.subject.pixels, "label": self.subject.label}
        return Evidence(**{"network": self.network, "epsilon": self.epsilon} | digit | settings)

    # The digit

    @property
    def on_own_digit(self) -> bool:
        return self.own_digit and self.drawing.digit is not None

    @cached("digit", "own_digit", "drawing")
    def _subject(self) -> Digit:
        test_digit = Digit(self.material.images[self.digit], int(self.material.labels[self.digit]))
        return (self.own_digit and self.drawing.digit) or test_digit

    def show_digit(self, number: int) -> None:
        self.param.update(digit=number, own_digit=False)

    def step_digit(self, places: int, label: int | None = None) -> None:
        """Go so many test digits on or back, counting only those with this label."""
        labels = self.material.labels
        among = np.arange(len(labels)) if label is None else np.flatnonzero(labels == label)
        here = np.searchsorted(among, self.digit, "right") - 1
        here += places < 0 and among[here] != self.digit
        self.show_digit(int(among[(here + places) % len(among)]))

    def draw(self, drawing: Drawing) -> None:
        with param.parameterized.batch_call_watchers(self):
            self.progress.store({"drawing": drawing.to_json()})
            self.own_digit = drawing.pixels is not None

    def _follow_drawing(self, event: param.parameterized.Event) -> None:
        if (text := event.new.get("drawing", "")) != event.old.get("drawing", ""):
            drawing = Drawing.from_json(text)
            own_digit = self.own_digit and drawing.pixels is not None
            self.param.update(drawing=drawing, own_digit=own_digit)

    # The networks

    def named(self, name: str) -> Network:
        return self.added[name] if name in self.added else self.material.networks[name]

    def beside(self, *ours: str) -> list[str]:
        """These networks of ours, the course's and the student's, and the chosen one."""
        theirs = [name for name in self.param.network.objects if name not in self.material.right]
        return list(dict.fromkeys([*ours, *theirs, self.network]))

    def add_network(self, source: Any, **options: Any) -> None:
        """Put anything that `load_network` takes beside ours, and choose it."""
        reading = open_network(source, **options)
        self.put_network(OWN, reading.network, choose=True)
        self.notice = " ".join(reading.notes)

    def put_network(self, name: str, network: Network | None, *, choose: bool = False) -> None:
        """None takes it away."""
        added = {key: value for key, value in self.added.items() if key != name}
        if network is not None:
            check_reads_digits(network)
            added[name] = network
        with param.parameterized.batch_call_watchers(self):
            names = self.param.network.objects = [*self.material.networks, *added]
            chosen = name if choose else self.network
            self.param.update(added=added, network=chosen if chosen in names else "standard")

    @cached("added")
    def curves(self) -> AccuracyCurves:
        names = self.param.network.objects
        live = {name: self.named(name) for name in names if name not in self.material.right}
        return AccuracyCurves(self.material, live, self.methods)
