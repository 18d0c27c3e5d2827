"""Pay once for what all visitors share, and free what they leave behind."""

import gc
from collections.abc import Callable

from bokeh.document import Document

from fooled.dashboard import Lab


def warm_up() -> None:
    """Draw every chapter before the processes fork. This also finds a damaged cache."""
    for chapter in Lab().param.chapter.objects:
        Lab(chapter=chapter).__panel__().get_root(Document())
    gc.collect()
    # What is alive now stays so. Left out of collections, it costs no time and stays shared.
    gc.freeze()
    # A visitor's arrival makes tens of thousands of objects, nearly all of which stay.
    gc.set_threshold(30_000)


class Collector:
    """Call it now and then. Collecting pauses everyone, so it waits until half have left."""

    def __init__(self, count_visitors: Callable[[], int]) -> None:
        self.count_visitors, self.most = count_visitors, 0

    def __call__(self) -> None:
        visitors = self.count_visitors()
        self.most = max(self.most, visitors)
        if 2 * visitors < self.most:
            self.most = visitors
            # Twice: HoloViews lets go of an element's options only when the element has gone.
            gc.collect()
            gc.collect()
