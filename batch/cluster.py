"""Running a job on a Dask cluster, which gives a dead worker's tasks to the others.

This uses Dask's own client. joblib's backend for it works on the caller's machine when the cluster
has one thread, and waits for ever when it has none left.
"""

from collections.abc import Callable, Iterator
from concurrent.futures import CancelledError
from contextlib import suppress
from functools import partial
from importlib.metadata import distributions
from itertools import islice
from typing import Any

from fooled.core.extras import needs_extra

with needs_extra("dask"):
    import distributed
    from distributed.exceptions import WorkerStartTimeoutError

SECONDS_TO_CONNECT = 10
SECONDS_FOR_WORKERS = 30


def on_cluster(calls: list[Any], address: str) -> Iterator[Any]:
    """The result of each call, in the order in which they end."""
    try:
        client = distributed.Client(address, timeout=SECONDS_TO_CONNECT, set_as_default=False)
    except (OSError, ValueError) as error:
        raise ValueError(f"No Dask scheduler answers at {address}.") from error
    with client, client.as_current():
        _check_version("scheduler", client.run_on_scheduler)
        try:
            yield from _results(client, calls)
        except WorkerStartTimeoutError:
            raise OSError(f"The Dask scheduler at {address} has no workers.") from None
        except (CancelledError, distributed.KilledWorker, OSError, RuntimeError) as error:
            raise OSError(f"The Dask cluster gave up the job: {error}") from error


def _results(client: distributed.Client, calls: list[Any]) -> Iterator[Any]:
    waiting, left = iter(calls), len(calls)
    running: set[distributed.Future] = set()
    checked: set[str] = set()
    while left:
        client.wait_for_workers(1, timeout=SECONDS_FOR_WORKERS)
        finished = {future for future in running if future.done()}
        threads = client.nthreads()
        for worker in threads.keys() - checked:  # before any result of theirs is used
            _check_version(f"worker at {worker}", partial(_run_on, client, worker))
            checked.add(worker)
        yield from (future.result() for future in finished)
        running, left = running - finished, left - len(finished)
        # Only a few are sent ahead, so that the scheduler never holds all of the digits.
        room = max(0, 2 * sum(threads.values()) - len(running))
        running |= {client.submit(call, pure=False) for call in islice(waiting, room)}
        if running:
            with suppress(TimeoutError):
                distributed.wait(running, timeout=1, return_when="FIRST_COMPLETED")


def _run_on(client: distributed.Client, worker: str, function: Callable[[], str]) -> str:
    return client.run(function, workers=[worker])[worker]


def _check_version(who: str, run: Callable[[Callable[[], str]], str]) -> None:
    def installed() -> str:  # an inner function is sent whole, so it runs without Fooled
        return next((f"Fooled {d.version}" for d in distributions(name="fooled")), "no Fooled")

    if (theirs := run(installed)) != installed():
        raise ValueError(f"The Dask {who} has {theirs}. Install {installed()} there, as here.")
