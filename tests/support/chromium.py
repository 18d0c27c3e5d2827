"""Chromium that can reach loopback and no other host."""

import shutil
from contextlib import contextmanager

from playwright.sync_api import sync_playwright

NAMES = "chromium-headless-shell", "chromium", "chromium-browser"  # the lightest first
ONLY_LOOPBACK = "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1, EXCLUDE localhost"


@contextmanager
def chromium():
    with sync_playwright() as playwright:
        path = next(filter(None, map(shutil.which, NAMES)), None)
        yield playwright.chromium.launch(executable_path=path, args=[ONLY_LOOPBACK])
