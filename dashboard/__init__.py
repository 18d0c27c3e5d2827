"""The page. `Lab()` is all of it, and each part works alone: `Curves(lab)`."""

# Absolute, because Bokeh also runs this file under a name of its own.
from fooled.dashboard.chapters import Chapter
from fooled.dashboard.figures.tiles import digit_image
from fooled.dashboard.lab import Lab
from fooled.dashboard.parts import Challenges, Controls, Curves, Digits, Probabilities, WhyItWorks
from fooled.dashboard.views.maths import Maths
from fooled.dashboard.views.pictures import live

__all__ = [
    "Challenges",
    "Chapter",
    "Controls",
    "Curves",
    "Digits",
    "Lab",
    "Maths",
    "Probabilities",
    "WhyItWorks",
    "digit_image",
    "live",
]
