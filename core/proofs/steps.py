"""Long work as a generator that pauses often, so that a page can answer its controls meanwhile."""

from collections.abc import Generator

# Each pause says how much work was done since the last, in multiply-adds.
type Steps[Result] = Generator[int, None, Result]

# The most work that one step may take: 30 ms in a browser.
STEP_WORK = 10**8
# The sums, clips and copies on one neuron take about as long as so many multiply-adds.
NEURON_WORK = 100
# Numbers in one working array: few enough to stay in the processor's cache.
WORKING_SIZE = 2**16


def finish[Result](steps: Generator[object, None, Result]) -> Result:
    """Run the steps without pausing, and give their result."""
    try:
        while True:
            next(steps)
    except StopIteration as end:
        return end.value


def paced[Result](steps: Steps[Result]) -> Steps[Result]:
    """The same work, with the short steps joined up: a pause has its cost too."""
    work = 0
    try:
        while True:
            if (work := work + next(steps)) >= STEP_WORK // 8:
                yield work
                work = 0
    except StopIteration as end:
        return end.value


def rows_at_once(work_per_row: int, width: int) -> int:
    """How many rows one step may take, if each costs so much work and holds so many numbers."""
    return max(1, min(STEP_WORK // max(work_per_row, 1), max(32, WORKING_SIZE // width)))
