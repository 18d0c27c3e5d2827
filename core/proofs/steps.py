"""Long work as a generator that pauses often, so that a page can answer its controls meanwhile."""

from collections.abc import Generator

type Steps[Result] = Generator[None, None, Result]

# The most multiply-adds between two pauses: some 30 ms in a browser.
STEP_WORK = 10**8
# Numbers in one working array: few enough to stay in the processor's cache.
WORKING_SIZE = 2**16


def finish[Result](steps: Generator[object, None, Result]) -> Result:
    """Run the steps without pausing, and give their result."""
    try:
        while True:
            next(steps)
    except StopIteration as end:
        return end.value


def rows_at_once(work_per_row: int, width: int) -> int:
    """How many rows one step may take, if each costs so many multiply-adds and holds so much."""
    return max(1, min(STEP_WORK // work_per_row, max(32, WORKING_SIZE // width)))
