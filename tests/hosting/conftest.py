from urllib.parse import urlsplit

import pytest


@pytest.fixture(scope="module")
def profile(browser):
    """One browser profile. Asking any host but loopback fails the module."""
    outside = []

    def note(request):
        if urlsplit(request.url).hostname not in ("127.0.0.1", None):
            outside.append(request.url)

    with browser.new_context(ignore_https_errors=True) as context:
        context.set_default_timeout(120_000)
        context.on("request", note)
        yield context
    assert outside == []
