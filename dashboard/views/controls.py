"""The controls. A click, or letting go of a slider, tells the lab that the student has settled."""

import random
from collections.abc import Callable, Iterable
from typing import Any

import panel as pn
import param
from panel.viewable import Viewable

from fooled.dashboard import words
from fooled.dashboard.components.inputs import Slider
from fooled.dashboard.figures.palette import colour_of
from fooled.dashboard.model.experiment import Experiment
from fooled.dashboard.views.layout import Box, html, message

# Bokeh replaces a button when its label changes, and the keyboard's focus goes with the old one.
KEEP_FOCUS = """const root = Bokeh.index.get_one(cb_obj.origin).shadow_el
const preventScroll = true, watcher = new MutationObserver(() => {
  if (document.activeElement == document.body) root.querySelector("button").focus({preventScroll})
})
watcher.observe(root, {childList: true})
setTimeout(() => watcher.disconnect(), 3000)"""


def settling(lab: Experiment | None, act: Callable[..., object]) -> Callable[..., None]:
    def settle(*arguments: Any) -> None:
        with pn.io.hold():
            act(*arguments)
            if lab is not None:
                lab.settle()

    return settle


def button(label: Any, act: Callable[[], object], css: str = "", **params: Any) -> Any:
    def click(_event: Any) -> None:
        with pn.io.hold():
            act()

    widget = pn.widgets.Button(label=label, on_click=click, css_classes=css.split(), **params)
    if callable(label):
        widget.js_on_click(code=KEEP_FOCUS)
    return widget


def following(widget: Any, value: Any, choose: Callable[[Any], object], **shown: Any) -> Any:
    """The widget shows `value`, and calls `choose` when the student changes it."""
    showing = False

    def show(value: Any, **shown: Any) -> None:
        nonlocal showing
        showing = True
        widget.param.update(**shown)
        widget.value = value
        showing = False

    def on_change(event: param.parameterized.Event) -> None:
        if not showing:
            choose(event.new)
            refresh()  # The model may have refused it.

    refresh: Callable[..., None] = pn.bind(show, value, **shown, watch=True)
    refresh()
    widget.param.watch(on_change, "value")
    return widget


def radios(
    label: str, options: Any, value: Any, choose: Callable[[Any], object], **params: Any
) -> Box:
    """`options` has the value for each label."""
    group = pn.widgets.RadioBoxGroup(inline=True, css_classes=["choice"])
    caption = html(f'<span class="label" aria-hidden="true">{label}</span>')
    role = {"role": "radiogroup", "aria-label": label}
    group = following(group, value, choose, options=options)
    return Box(caption, group, css="radios", html_attributes=role, **params)


def checkbox(label: str, value: Any, choose: Callable[[bool], object], **params: Any) -> Viewable:
    """A group of one, since Bokeh's single checkbox has no name for screen readers."""
    group = pn.widgets.CheckBoxGroup(options=[label], **params)
    return following(group, pn.bind(lambda on: [label] * on, value), lambda on: choose(bool(on)))


def titled(keys: Iterable[Any]) -> dict[str, Any]:
    return {words.title(key): key for key in keys}


def choice(lab: Experiment | None, parameter: Any, options: Any = None, **params: Any) -> Box:
    choose = settling(lab, lambda value: setattr(parameter.owner, parameter.name, value))
    return radios(
        parameter.label, options or titled(parameter.objects), parameter, choose, **params
    )


def slider(
    lab: Experiment | None,
    parameter: Any,
    move: Callable[[Any], object] | None = None,
    **params: Any,
) -> Slider:
    """For a number with bounds, or a selector of numbers. Without a lab, nothing is judged."""

    def on_request(value: float, settled: bool) -> None:
        if move is None:
            setattr(parameter.owner, parameter.name, value)
        else:
            move(value)
        if settled and lab is not None:
            lab.settle()

    if isinstance(parameter, param.Selector):
        scale = {"options": list(parameter.objects), "end": len(parameter.objects) - 1}
    else:
        (start, end), step = parameter.bounds, parameter.step or 1
        scale = {"start": start, "end": end, "step": step}
    params = (
        {"label": parameter.label, "value": parameter, "css_classes": ["grows"]} | scale | params
    )
    return Slider(on_request, **params)


def bar(lab: Experiment, *controls: Viewable) -> Box:
    dismiss = button("Dismiss", lambda: lab.param.update(notice=""))
    has_notice = pn.bind(bool, lab.param.notice)
    notice = Box(message(lab.param.notice, "", "alert"), dismiss, css="notice", visible=has_notice)
    return Box(*controls, notice, css="controls")


# The controls that most chapters have


def coloured(network: Any) -> Any:
    return pn.bind(lambda name: {"--colour": colour_of(name)}, network)


def networks(lab: Experiment, *ours: str) -> Box:
    """All the networks, unless some of ours are named."""

    def options(*_changes: Any) -> dict[str, str]:
        return titled(lab.beside(*ours) if ours else lab.param.network.objects)

    offered = pn.bind(options, lab.param.network, lab.param.added)
    return choice(lab, lab.param.network, offered, styles=coloured(lab.param.network))


def epsilon(lab: Experiment) -> Slider:
    return slider(lab, lab.param.epsilon, decimals=3, css_classes=["grows", "epsilon"])


def digits(lab: Experiment) -> Box:
    count, labels = len(lab.material.labels), lab.material.labels
    # Once a class is found, the buttons stay within it.
    options = {"Find a…": None} | {f"Only {label}s": label for label in range(10)}
    only = pn.widgets.Select(label="Class of digit", options=options, css_classes=["unlabelled"])

    def step(places: Callable[[], int]) -> Callable[[], None]:
        return settling(lab, lambda: lab.step_digit(places(), only.value))

    def type_in(number: int | None) -> None:
        if number in range(count):
            settling(lab, lab.show_digit)(number)
        else:
            lab.notice = f"A test digit has a number from 0 to {count - 1}."

    def leave_class(event: param.parameterized.Event) -> None:
        if labels[event.new] != only.value:
            only.value = None

    only.param.watch(lambda event: event.new is None or step(lambda: 1)(), "value")
    lab.param.watch(leave_class, "digit")
    number = pn.widgets.IntInput(label="Test digit", css_classes=["number"])
    yours = checkbox(
        "Yours",
        lab.param.own_digit,
        settling(lab, lambda on: lab.param.update(own_digit=on)),
        css_classes=["choice"],
        visible=pn.bind(lambda drawing: drawing.digit is not None, lab.param.drawing),
    )
    return Box(
        button("Previous digit", step(lambda: -1), "previous"),
        following(number, lab.param.digit, type_in),
        button("Next digit", step(lambda: 1), "next"),
        button("Random", step(lambda: random.randrange(1, count))),
        only,
        yours,
        css="digit-picker",
    )


def usual(lab: Experiment, *ours: str) -> list[Viewable]:
    return [networks(lab, *ours), choice(lab, lab.param.attack), epsilon(lab), digits(lab)]


def without_attack(lab: Experiment) -> list[Viewable]:
    return [networks(lab), epsilon(lab), digits(lab)]
