"""A real Dask scheduler and two worker processes, all on loopback and started here."""

import socket
import subprocess
import sys
import threading
import time

import pytest
from distributed import Client, LocalCluster
from support.commands import run, run_json

from fooled.batch import cluster
from fooled.batch.jobs import as_finished, parallel_map

LOOPBACK = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0", "processes": False}


@pytest.fixture
def scheduler():
    with LocalCluster(n_workers=0, protocol="tcp", **LOOPBACK) as started:
        yield started


@pytest.fixture
def workers(scheduler, tmp_path):
    command = [sys.executable, "-m", "distributed.cli.dask_worker", scheduler.scheduler_address]
    command += ["--host=127.0.0.1", "--no-dashboard", "--dashboard-address=127.0.0.1:0"]
    command += ["--no-nanny", "--nthreads=1", f"--local-directory={tmp_path}"]
    processes = {
        n: subprocess.Popen([*command, "--name", n], stderr=subprocess.DEVNULL) for n in "ab"
    }
    try:
        with Client(scheduler, set_as_default=False) as client:
            client.wait_for_workers(2, timeout=120)
        yield processes
    finally:
        for process in processes.values():
            process.kill()
            process.wait()


def test_a_cluster_that_loses_a_worker_gives_the_same_results(scheduler, workers, capsys, tmp_path):
    def kill_one_midway():
        while not interrupted:
            time.sleep(0.005)
            states = list(scheduler.scheduler.workers.values())
            busy = max(states, key=lambda state: len(state.processing))
            interrupted.extend(busy.processing)
        workers[busy.name].kill()

    interrupted = []
    threading.Thread(target=kill_one_midway, daemon=True).start()
    on_cluster = "--scheduler", scheduler.scheduler_address
    certify = "certify", "certified", "--digits", 2000, "--epsilon", 0.02, "--state", tmp_path
    assert run_json(capsys, *certify, *on_cluster) == run_json(capsys, *certify, "--workers", 1)
    assert interrupted and len(scheduler.scheduler.workers) == 1
    evaluate = "evaluate", "standard", "certified", "--digits", 20, "--epsilons", 0.1
    assert run_json(capsys, *evaluate, *on_cluster) == run_json(capsys, *evaluate)


def test_a_cluster_that_cannot_work_says_why(scheduler, capsys, monkeypatch):
    monkeypatch.setattr(cluster, "SECONDS_FOR_WORKERS", 0.2)
    command = "evaluate", "standard", "--scheduler"
    assert "has no workers" in run(capsys, *command, scheduler.scheduler_address, status=1).err
    monkeypatch.setattr(cluster, "SECONDS_TO_CONNECT", 0.2)
    with socket.socket() as silent:
        silent.bind(("127.0.0.1", 0))
        address = f"tcp://127.0.0.1:{silent.getsockname()[1]}"
        assert "No Dask scheduler answers" in run(capsys, *command, address, status=1).err


def test_losing_the_last_worker_ends_the_job(scheduler, workers, monkeypatch):
    monkeypatch.setattr(cluster, "SECONDS_FOR_WORKERS", 0.2)
    results = as_finished(time.sleep, [(0,), (250,)], scheduler=scheduler.scheduler_address)
    next(results)
    for process in workers.values():
        process.kill()
    with pytest.raises(OSError, match="has no workers"):
        next(results)


def look_for_packages_in(folder):
    """As code, because a function of this module could not be sent."""
    return f"import importlib.metadata as m; m.DistributionFinder.Context.path = [{str(folder)!r}]"


def test_workers_with_another_version_of_fooled_or_none_are_refused(scheduler, workers, tmp_path):
    with Client(scheduler, set_as_default=False) as client:
        client.run(exec, look_for_packages_in(tmp_path))
    with pytest.raises(ValueError, match=r"worker at .* has no Fooled"):
        parallel_map(pow, [(1, 1)], scheduler=scheduler.scheduler_address)
    (folder := tmp_path / "fooled-0.0.1.dist-info").mkdir()
    (folder / "METADATA").write_text("Name: fooled\nVersion: 0.0.1\n")
    with pytest.raises(ValueError, match=r"has Fooled 0\.0\.1"):
        parallel_map(pow, [(1, 1)], scheduler=scheduler.scheduler_address)


def test_a_scheduler_without_fooled_is_named(tmp_path, capsys):
    code = f"""if True:
        import sys, distributed
        sys.modules["fooled"] = None
        cluster = distributed.LocalCluster(n_workers=0, protocol="tcp", **{LOOPBACK})
        {look_for_packages_in(tmp_path)}
        print(cluster.scheduler_address, flush=True)
        sys.stdin.read()
    """
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    with subprocess.Popen([sys.executable, "-c", code], **pipes) as process:
        words = "evaluate", "standard", "--scheduler", process.stdout.readline().strip()
        assert "scheduler has no Fooled. Install Fooled" in run(capsys, *words, status=1).err
