"""The student's own handwriting, attacked by the gradient and by hand."""

import base64
from dataclasses import replace
from typing import Any

import numpy as np
import panel as pn
import param
from panel.viewable import Viewable

from fooled.core import rival_loss
from fooled.core.challenges import Evidence
from fooled.core.pictures import EightBitAttack, as_pixels, attack_8bit, draw_strokes, find_digit
from fooled.dashboard.chapters.chapter import Chapter
from fooled.dashboard.components.files import Download, PictureUpload
from fooled.dashboard.components.inputs import Pad
from fooled.dashboard.figures.tiles import change_tile, digit_tile, tiles
from fooled.dashboard.model.base import cached
from fooled.dashboard.model.drawing import Drawing, Strokes
from fooled.dashboard.views import controls
from fooled.dashboard.views.digits import (
    READOUTS,
    Attacked,
    attack_captions,
    attacked_digit,
    reading,
)
from fooled.dashboard.views.layout import Box, html, message, terms
from fooled.dashboard.views.maths import Maths
from fooled.dashboard.views.painting import Painting
from fooled.dashboard.views.pictures import captions, tiled
from fooled.readers.png import png_bytes, read_png

SEEN = "What the network sees"


class OwnDigit(Chapter, Painting):
    lead = """
    The test digits are not special. Draw one yourself, or upload a photo of one, and say which
    digit it is. Then it is attacked like any other, here and in the other chapters. Your browser
    keeps it, and it goes into your hand-in if it meets a challenge.
    """
    takeaway = """
    Adversarial examples are no flaw of the test set: they lie beside whatever you write. A person
    changes what matters to a person. The **gradient** finds what matters to the network, which is
    spread thinly over the whole image.
    """
    maths = Maths(
        r"""
        The network gives each class $k$ a score $z_k$, called its logit. Softmax turns the logits
        into probabilities, $p_k = e^{z_k} / \sum_j e^{z_j}$. The loss that you race on is the log
        of the odds against the true class $y$:

        $$L = \log \frac{1 - p_y}{p_y} = \log \sum_{k \ne y} e^{z_k} - z_y$$

        Its gradient points the same way as that of the cross-entropy $-\log p_y$, which training
        uses, but does not fade when the network is sure.
        """,
        (rival_loss,),
        "Szegedy and others, [Intriguing properties of neural networks]"
        "(https://arxiv.org/abs/1312.6199), 2014, which first described adversarial examples.",
    )

    problem = param.String(doc="Why the last picture gave no digit.")

    def __panel__(self) -> Box:
        lab, drawing = self.lab, self.lab.param.drawing
        unnamed = pn.bind(lambda *_: self.is_unnamed, drawing, lab.param.own_digit)
        named = pn.bind(lambda unnamed: not unnamed, unnamed)
        pad = Pad(self._take_strokes, strokes=drawing.rx().strokes, picture=self._address)
        upload = PictureUpload(self._take_picture, self._report, label="Upload a picture")
        desk = Box(
            html(captions(["Draw here"])),
            pad,
            Box(upload, controls.button("Clear", lambda: self._take_strokes([])), css="row"),
            message(self.param.problem, "problem", "alert"),
            css="desk",
        )
        label = controls.radios(
            "Your digit really is a",
            controls.titled(range(10)),
            pn.bind(lambda drawing: drawing.label, drawing),
            self._say,
        )
        confirm = controls.button(
            pn.bind(lambda _: f"Yes, it is a {self.guess}", self._unattacked_readouts),
            lambda: self._say(self.guess),
            "primary",
            visible=unnamed,
        )
        save = Download(
            self._file, self._report, label="Download the attacked digit", visible=named
        )
        question = tiled(self._unattacked, "Your digit, not attacked yet.", attack_captions(SEEN))
        result = Box(
            attacked_digit(self.attacked, SEEN, visible=named),
            Box(question, html(self._unattacked_readouts), visible=unnamed),
            Box(label, confirm, save, css="row spread"),
            message(self._note),
        )
        return Box(Box(desk, result, css="columns narrow-first"), self.by_hand(visible=named))

    def evidence(self) -> Evidence:
        lab = self.lab
        unnamed = {"digit": None, "drawing": lab.drawing.pixels} if self.is_unnamed else {}
        return lab.evidence(attack=lab.attack, image=self.painted(), **unnamed)

    # Bringing a digit. Whenever it changes, the student is asked again which digit it is.

    def _take_strokes(self, strokes: Strokes) -> None:
        pixels, self.problem = None, ""
        try:
            pixels = find_digit(draw_strokes(strokes)).digit.ravel() if strokes else None
        except ValueError as error:
            self.problem = str(error)
        self.lab.draw(Drawing(pixels, strokes=strokes))

    def _take_picture(self, _name: str, content: Any) -> None:
        found = read_png(content) if isinstance(content, bytes) else find_digit(content)
        self.lab.draw(Drawing(found.digit.ravel(), fitted=found.fitted))

    def _say(self, label: int) -> None:
        if self.lab.drawing.pixels is None:
            self.problem = "Draw or upload a digit first."
        else:
            controls.settling(self.lab, self.lab.draw)(replace(self.lab.drawing, label=label))

    def _report(self, problem: str) -> None:
        self.problem = problem

    @property
    def is_unnamed(self) -> bool:
        return self.lab.own_digit and self.lab.drawing.label is None

    @property
    def _drawn(self) -> np.ndarray:
        pixels = self.lab.drawing.pixels
        return np.zeros_like(self.lab.subject.pixels) if pixels is None else pixels

    @property
    def guess(self) -> int:
        return int(self.lab.victim.answers(self._drawn)[0])

    @param.depends("lab.drawing")
    def _address(self) -> str:
        drawing = self.lab.drawing
        if drawing.pixels is None or drawing.strokes:
            return ""
        return f"data:image/png;base64,{base64.b64encode(png_bytes(255 - drawing.levels)).decode()}"

    @param.depends("lab.drawing")
    def _unattacked(self) -> Viewable:
        nothing = change_tile(np.zeros_like(self._drawn))
        return tiles([digit_tile(self._drawn), nothing, nothing])

    @param.depends("lab.drawing", "lab.victim")
    def _unattacked_readouts(self) -> str:
        before = reading(self.lab.victim.probabilities(self._drawn)[0], None)
        return terms(zip(READOUTS, ["<b>?</b>", before, "<b>–</b>", "<b>–</b>"], strict=True))

    # The attack is made in whole grey levels, so that what is shown is what is saved.

    @cached("lab.result")
    def saved(self) -> EightBitAttack:
        lab, digit, method = self.lab, self.lab.subject, self.lab.methods[self.lab.attack]
        return attack_8bit(lab.victim, digit.pixels, digit.label, lab.epsilon, method=method)

    @cached("lab.result")
    def attacked(self) -> Attacked:
        return Attacked.on(self.lab.victim, self.lab.subject, as_pixels(self.saved().picture))

    def _file(self) -> tuple[str, bytes]:
        saved = self.saved()
        return f"{self.lab.subject.label}-read-as-{saved.answer}.png", png_bytes(saved.picture)

    @param.depends("lab.result")
    def _note(self) -> str:
        lab, drawing = self.lab, self.lab.drawing
        if not lab.own_digit:
            note = f"This is test digit {lab.digit}, not one of yours."
        elif drawing.fitted:
            note = "Your digit was cropped, shrunk and centred, as the training digits were."
        else:
            note = "Your picture has the training digits’ form already, and was taken as it is."
        if self.is_unnamed:
            return f"{note} Say which digit it is, and the attack begins."
        if self.saved().undone:
            return f"{note} The attack worked until it was rounded to a PNG’s 256 grey levels."
        return f"{note} Changes are whole grey levels, so the PNG gives this same answer."
