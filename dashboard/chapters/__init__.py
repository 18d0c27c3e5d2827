"""The chapters, in order. Each is imported and built only when it is opened."""

from importlib import import_module

from fooled.course import CHAPTER_TITLES
from fooled.dashboard.chapters.chapter import Chapter

_CLASSES = {
    "lesson": "Lesson",
    "own-digit": "OwnDigit",
    "inside": "Inside",
    "choose-the-lie": "ChooseTheLie",
    "no-gradient": "NoGradient",
    "false-security": "FalseSecurity",
    "proof": "Proof",
    "own-network": "OwnNetwork",
    "hand-in": "HandIn",
}
CHAPTERS = {key: CHAPTER_TITLES.get(key, "Your network") for key in _CLASSES}


def chapter_class(key: str) -> type[Chapter]:
    return getattr(import_module(f"{__name__}.{key.replace('-', '_')}"), _CLASSES[key])
