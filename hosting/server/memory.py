"""Pay once for what all visitors share, and hand back what they leave behind."""

import ctypes
import gc
import platform
from collections.abc import Callable

from bokeh.document import Document

from fooled.dashboard import Lab
from fooled.dashboard.chapters import CHAPTERS


def warm_up() -> None:
    """Draw every chapter before the processes part. This also finds a damaged cache."""
    for chapter in CHAPTERS:
        page = Lab(chapter=chapter).__panel__()
        page._cleanup(page.get_root(Document()))
    _collect()
    # What is alive now stays so. Left out of collections, it costs no time and stays shared.
    gc.freeze()
    # A visitor's arrival makes tens of thousands of objects, nearly all of which stay.
    gc.set_threshold(30_000)


class Tidier:
    """Call it now and then. Collecting pauses everyone, so it waits until half have left."""

    def __init__(self, count_visitors: Callable[[], int]) -> None:
        self.count_visitors, self.most = count_visitors, 0

    def __call__(self) -> None:
        visitors = self.count_visitors()
        self.most = max(self.most, visitors)
        if 2 * visitors < self.most:
            self.most = visitors
            _collect()


def _collect() -> None:
    # Twice: HoloViews lets go of an element's options only when the element has gone.
    gc.collect()
    gc.collect()
    if platform.libc_ver()[0] == "glibc":
        ctypes.CDLL(None).malloc_trim(0)
