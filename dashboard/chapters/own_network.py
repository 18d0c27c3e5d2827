"""Bringing one's own network."""

from html import escape

import panel as pn
import param
from panel.viewable import Viewable

from fooled.dashboard.chapters.chapter import Chapter
from fooled.dashboard.components.files import Upload
from fooled.dashboard.views import controls, digits
from fooled.dashboard.views.curves import FIRST_NETWORKS, StepCurves
from fooled.dashboard.views.layout import Box, html, message, network_name
from fooled.readers.networks import MOST_UPLOAD_BYTES

HOW = """Make the file with <code>fooled save mine.onnx mine.npz</code>, or in Python with
<code>save_network(load_network(model), "mine.npz")</code>. It needs none of the boxes above. They
are for bare weights from <code>numpy.savez</code>."""


class OwnNetwork(Chapter):
    lead = """
    Trained a network of your own? Upload it, and it joins ours in the chapters, with its curves
    computed as you watch. It may have linear layers, convolutions, pooling and the usual
    activations, from 28 × 28 pixels to 10 scores. Your browser keeps it for your next visit.
    """

    def controls(self) -> list[Viewable]:
        return controls.usual(self.lab, *FIRST_NETWORKS)

    def __panel__(self) -> Box:
        upload = self.lab.upload
        normalised = controls.checkbox(
            upload.param.normalised.label,
            upload.param.normalised,
            lambda on: upload.say(normalised=on),
        )
        names = {"Choose…": None} | {name: name for name in upload.param.activation.objects if name}
        activation = controls.following(
            pn.widgets.Select(label="Activation", options=names, css_classes=["inline"]),
            upload.param.activation,
            lambda name: upload.say(activation=name),
        )
        file = Upload(
            upload.take,
            upload.refuse,
            label="Upload a .npz",
            accept=".npz",
            most_bytes=MOST_UPLOAD_BYTES,
        )
        card = Box(
            Box(
                Box(normalised, *map(self._box, ("mean", "std")), activation, css="row"),
                file,
                css="row spread",
            ),
            message(upload.param.problem, "problem", "alert"),
            html(self._description),
            css="card",
        )
        return Box(
            card, Box(digits.chosen_attack(self.lab), StepCurves(lab=self.lab), css="columns")
        )

    def _box(self, name: str) -> Viewable:
        upload = self.lab.upload

        def type_in(number: float | None) -> None:
            if number is not None:
                upload.say(normalised=True, **{name: number})

        box = pn.widgets.FloatInput(label=upload.param[name].label, css_classes=["inline"])
        return controls.following(box, upload.param[name], type_in)

    @param.depends("lab.upload.description")
    def _description(self) -> str:
        description = escape(self.lab.upload.description)
        text = f"{network_name('own')} is {description}" if description else HOW
        return f'<p class="aside" role="status">{text}</p>'
