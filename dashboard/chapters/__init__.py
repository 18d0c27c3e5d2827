"""What each chapter shows. Each is imported only when it is opened."""

from importlib import import_module

from fooled.course import Outline
from fooled.dashboard.chapters.chapter import Chapter


def chapter_class(outline: Outline) -> type[Chapter]:
    """For our chapter `own-digit`, it is the class OwnDigit in own_digit.py."""
    if outline.view is not None:
        return outline.view
    module = import_module(f"{__name__}.{outline.key.replace('-', '_')}")
    return getattr(module, outline.key.title().replace("-", ""))
