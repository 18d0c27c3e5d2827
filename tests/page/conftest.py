from urllib.parse import urlsplit

import pytest
from support.server import served
from support.student import LAPTOP, Student


@pytest.fixture(scope="session")
def server_url():
    with served() as url:
        yield url
        assert "Traceback" not in url.log(), url.log()


@pytest.fixture
def new_student(browser, server_url):
    """Each has a browser profile of their own, and fails the test by asking any other host."""
    students, contexts, outside = [], [], []

    def note(request):
        if urlsplit(request.url).hostname not in ("127.0.0.1", None):
            outside.append(request.url)

    def make(url=server_url, beside=None, viewport=LAPTOP, **options):
        if beside is None:
            contexts.append(browser.new_context(viewport=viewport, **options))
            contexts[-1].on("request", note)
        students.append(Student(beside.page.context if beside else contexts[-1], url))
        return students[-1]

    yield make
    for context in contexts:
        context.close()
    assert outside == []
    assert [problem for student in students for problem in student.problems] == []


@pytest.fixture
def student(new_student):
    return new_student()


@pytest.fixture
def static(new_student, site_url):
    """A student of the exported site. It runs the same page, so each mechanism is tried once."""
    return new_student(site_url)
