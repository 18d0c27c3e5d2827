"""What the benchmarks share: a row of results, and timing side by side."""

import statistics
import time
from collections.abc import Callable
from typing import NamedTuple


class Row(NamedTuple):
    """One line of the report. `result` is the measured figure that `target` speaks of."""

    work: str
    ours: str
    against: str
    result: str
    target: str
    met: bool


def side_by_side(rounds: int, **contenders: Callable[[], object]) -> dict[str, float]:
    """Each contender's median seconds. They take turns, so that a busy moment hits them all."""
    seconds: dict[str, list[float]] = {name: [] for name in contenders}
    for _ in range(rounds):
        for name, contender in contenders.items():
            start = time.perf_counter()
            contender()
            seconds[name].append(time.perf_counter() - start)
    return {name: statistics.median(times) for name, times in seconds.items()}


def duration(seconds: float) -> str:
    if seconds >= 999.5:
        return f"{seconds:,.0f} s"
    return f"{seconds:.3g} s" if seconds >= 0.9995 else f"{seconds * 1000:.3g} ms"


def speedup(work: str, ours: float, peer: str, theirs: float, target: float) -> Row:
    ratio = theirs / ours
    against = f"{peer}: {duration(theirs)}"
    return Row(work, duration(ours), against, f"{ratio:.1f}x", f"{target:g}x", ratio >= target)
