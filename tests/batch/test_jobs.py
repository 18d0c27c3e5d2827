import os
import signal
import subprocess
import sys
import time

import joblib
import psutil
import pytest

from fooled.batch.jobs import as_finished, parallel_map

needs_two_cores = pytest.mark.skipif(
    joblib.cpu_count() < 2, reason="one core needs no other process"
)


def test_results_keep_their_order_with_progress_after_each():
    calls = []
    results = parallel_map(pow, ((n, 2) for n in range(9)), progress=lambda: calls.append(1))
    assert results == [n * n for n in range(9)] and len(calls) == 9
    assert parallel_map(pow, []) == []


def test_no_more_processes_than_tasks_or_usable_cores(monkeypatch):
    assert parallel_map(os.getpid, [()], workers=4) == [os.getpid()]
    monkeypatch.setenv("LOKY_MAX_CPU_COUNT", "1")  # counted together with a container's quota
    assert parallel_map(os.getpid, [()] * 3, workers=100) == [os.getpid()] * 3
    with pytest.raises(ValueError, match="at least one worker"):
        parallel_map(pow, [], workers=0)


def test_windows_gets_no_more_workers_than_it_can_wait_for(monkeypatch):
    asked = []
    monkeypatch.setattr(joblib, "Parallel", lambda workers, **_: asked.append(workers) or list)
    monkeypatch.setattr(os, "cpu_count", lambda: 128)
    monkeypatch.setattr(os, "sched_getaffinity", lambda _: range(128), raising=False)
    monkeypatch.setattr(sys, "platform", "win32")
    list(as_finished(pow, [(1, 1)] * 200, workers=100))
    assert asked[0] <= 61


@needs_two_cores
@pytest.mark.parametrize(
    ("code", "error"), [("1 / 0", ZeroDivisionError), ("__import__('os')._exit(1)", OSError)]
)
def test_a_failure_in_a_worker_ends_the_job(code, error):
    with pytest.raises(error):
        parallel_map(eval, [(code,)] * 2, workers=2)


@needs_two_cores
@pytest.mark.parametrize("ctrl_c", [True, False])
def test_a_job_and_its_workers_end_while_large_results_are_on_their_way(ctrl_c):
    code = """if True:
        import signal
        from fooled.batch.jobs import as_finished
        signal.signal(signal.SIGINT, signal.default_int_handler)
        for _ in as_finished(bytes, [(5_000_000,)] * 100_000, workers=2):
            print(flush=True)
    """
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.DEVNULL}
    with subprocess.Popen([sys.executable, "-c", code], start_new_session=True, **pipes) as job:
        job.stdout.read(10)
        workers = psutil.Process(job.pid).children()
        os.killpg(job.pid, signal.SIGINT) if ctrl_c else job.kill()
        job.wait(60)
    deadline = time.monotonic() + 60
    while any(w.is_running() and w.status() != psutil.STATUS_ZOMBIE for w in workers):
        assert time.monotonic() < deadline
        time.sleep(0.05)
