import gc
import os

# The tests run a process per core, so each keeps to one thread. This must precede NumPy's import.
os.environ.setdefault("OMP_NUM_THREADS", "1")
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")

import pytest
from support.site import exported_folder, site_url  # noqa: F401


def pytest_collection_modifyitems(items):
    """The slow files go first, so that no worker is left alone with one at the end."""
    items.sort(key=lambda item: not item.nodeid.startswith(("tests/hosting", "tests/page")))
    # While one worker exports the site that others need, the next has something else to do.
    items.sort(key=lambda item: not item.nodeid.startswith("tests/hosting/test_hub"))


def pytest_collection_finish():
    gc.freeze()  # PyTorch and the rest are imported by now, and slow every collection down.


@pytest.fixture(scope="session")
def browser():
    from playwright.sync_api import expect
    from support.chromium import chromium

    expect.set_options(timeout=30_000)
    with chromium() as running:
        yield running
