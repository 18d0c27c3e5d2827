"""One parallel map for every long job: on this machine's cores, or on a Dask cluster."""

import os
import signal
import threading
import time
import warnings
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import BrokenExecutor
from functools import partial
from typing import Any

from threadpoolctl import threadpool_limits

Task = tuple[Any, ...]


def parallel_map[Result](
    work: Callable[..., Result],
    tasks: Iterable[Task],
    *,
    progress: Callable[[], object] = lambda: None,
    **where: Any,
) -> list[Result]:
    """`[work(*task) for task in tasks]`, calling `progress` after each. See `as_finished`."""
    results = {}
    for number, result in as_finished(work, tasks, **where):
        results[number] = result
        progress()
    return [results[number] for number in range(len(results))]


def as_finished[Result](
    work: Callable[..., Result],
    tasks: Iterable[Task],
    *,
    workers: int | None = None,
    scheduler: str | None = None,
) -> Iterator[tuple[int, Result]]:
    """Each task's number and result, in the order in which they end.

    `workers` is at most one for each usable core. `scheduler` is the address of a Dask scheduler.
    """
    if workers is not None and workers < 1:
        raise ValueError(f"A job needs at least one worker, not {workers}.")
    calls = [partial(_run, work, number, task) for number, task in enumerate(tasks)]
    if scheduler:
        from fooled.batch.cluster import on_cluster

        return on_cluster(calls, scheduler)
    return _on_cores(calls, min(workers or len(calls), len(calls)))


def _run(work: Callable[..., Any], number: int, task: Task) -> tuple[int, Any]:
    """With more BLAS threads, sums would round differently from one machine to the next."""
    threadpool_limits(1)  # not undone here: another task may still be running in this process
    return number, work(*task)


def _on_cores(calls: list[partial[Any]], workers: int) -> Iterator[Any]:
    from joblib import Parallel, cpu_count, delayed

    parallel = Parallel(
        max(1, min(workers, cpu_count())),
        return_as="generator_unordered",
        batch_size=1,
        max_nbytes=None,  # no temporary files, which a killed job would leave behind
        initializer=_end_with_the_job,
        initargs=(os.getpid(),),
    )
    with threadpool_limits(1), warnings.catch_warnings():
        warnings.filterwarnings("ignore", module="joblib")  # that an interrupted job left tasks
        try:
            yield from parallel(delayed(call)() for call in calls)
        except BrokenExecutor as error:
            raise OSError("A worker process died, perhaps for lack of memory.") from error


def _end_with_the_job(job: int) -> None:
    """Ctrl-C is for the job to report. If the job is killed, no worker is left computing."""

    def watch() -> None:
        while os.getppid() == parent:
            time.sleep(0.5)
        os._exit(1)

    parent = job if os.name == "posix" else os.getppid()  # Windows may put a launcher between
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=watch, daemon=True).start()
