"""Work that Bokeh repeats for every visitor, always with the same outcome."""

from typing import Any

from bokeh.core.has_props import HasProps
from bokeh.core.property.descriptors import PropertyDescriptor
from bokeh.settings import settings

PLAIN = (type(None), bool, int, float, str)

_work_out_default = PropertyDescriptor._get_default
_plain_defaults: dict[tuple[type, str], Any] = {}


def take_shortcuts() -> None:
    settings.perform_document_validation = False
    PropertyDescriptor._get_default = _default  # type: ignore[method-assign, assignment]


def _default(descriptor: PropertyDescriptor[Any], model: HasProps) -> Any:
    """Bokeh validates a default anew whenever it is read, thousands of times for one page."""
    key = type(model), descriptor.name
    if model.themed_values():
        return _work_out_default(descriptor, model)
    if key in _plain_defaults:
        return _plain_defaults[key]
    value = _work_out_default(descriptor, model)
    if isinstance(value, PLAIN) and not descriptor.has_unstable_default(model):
        _plain_defaults[key] = value
    return value
