"""`fooled serve`, as an instructor and their students meet it."""

import asyncio
import os
import shutil
import signal
import socket
import subprocess
import sys

import pytest
import requests
from playwright.sync_api import expect
from support.proxy import tls_proxy
from support.server import listening, served, wait_until
from support.student import Student
from support.visitor import Visitor, play
from tornado.httpclient import HTTPClientError

from fooled.artifacts.cache import PACKAGED
from fooled.cli.main import main


@pytest.fixture(scope="module")
def url():
    """Started where the environment asks for a CDN and for many BLAS threads."""
    env = {"BOKEH_RESOURCES": "cdn", "OPENBLAS_NUM_THREADS": "4", "OMP_NUM_THREADS": "4"}
    with served("--processes=2", "--origin=https://Course.example.edu/lab/", env=env) as url:
        wait_until(lambda: "Ctrl-C" in url.log())
        yield url
        assert "Traceback" not in url.log()


def visit(url, link="", **headers):
    async def moves():
        async with Visitor(url, link, headers) as visitor:
            await visitor.slide(0.1)
            return visitor.settings

    return play(moves())


def refusal(*options, env=None):
    command = [sys.executable, "-m", "fooled.cli", "serve", *options]
    run = subprocess.run(command, env=os.environ | (env or {}), capture_output=True, text=True)
    assert (run.returncode, run.stdout) == (1, "")
    assert "Traceback" not in run.stderr
    return run.stderr


def test_it_prints_its_address_and_listens_on_loopback_only(url):
    assert url.log().count(f"The lab is at {url}\n") == 1
    sockets = [c for p in url.processes() for c in p.net_connections() if c.status == "LISTEN"]
    assert {connection.laddr for connection in sockets} == {("127.0.0.1", url.port)}


def test_blas_starts_no_threads_of_its_own(url):
    assert url.processes()[0].num_threads() == 1


def test_each_websocket_reaches_the_process_that_built_its_page(url):
    async def arrive():
        async with Visitor(url, "?digit=3") as visitor:
            # A session built anew for the websocket would have other models than the page names.
            assert visitor.root in visitor.html
            assert visitor.settings["digit"] == "3"
            return visitor.cookies

    async def together():
        return await asyncio.gather(*(arrive() for _ in range(12)))

    assert len(set(play(together()))) == 2


def test_the_poll_after_a_restart_builds_no_session(url):
    answer = requests.head(url)
    assert answer.status_code == 405  # The page takes any answer below 500 as its sign.


def test_a_link_cannot_put_two_students_in_one_session(url):
    async def both():
        async with Visitor(url) as first:
            await first.slide(0.25)
            async with Visitor(url, f"?bokeh-token={first.token}") as second:
                return second.root != first.root

    assert play(both())


@pytest.mark.parametrize(
    "headers",
    [
        {"Origin": "http://classroom-pc:5006", "Host": "classroom-pc:5006"},
        {"Origin": "https://lab.example.edu", "Host": "lab.example.edu"},
        {"Origin": "https://lab.example.edu", "X-Forwarded-Host": "lab.example.edu"},
        {"Origin": "https://course.example.edu"},
    ],
)
def test_the_labs_own_page_connects_under_any_name(url, headers):
    assert visit(url, **headers)["epsilon"] == "0.1"


def test_another_sites_page_is_refused_with_advice(url):
    with pytest.raises(HTTPClientError, match="403"):
        visit(url, Origin="https://elsewhere.example")
    assert "fooled serve --origin https://elsewhere.example" in url.log()


def test_it_works_behind_a_proxy_that_ends_tls_and_strips_a_prefix(url, profile):
    with tls_proxy(url.port, strip="/course/lab") as origin:
        student = Student(profile, f"{origin}/course/lab/").open("?digit=3")
        student.slide(0.25)
        expect(student.page).to_have_url(
            f"{origin}/course/lab/?network=standard&attack=fgsm&epsilon=0.25&digit=3"
        )
        student.page.close()


def test_behind_a_proxy_that_hides_the_host_the_page_says_that_it_cannot_connect(url, profile):
    with tls_proxy(url.port, pass_host=False) as origin, profile.new_page() as page:
        page.goto(origin)
        expect(page.get_by_text("could not be established")).to_be_visible()
    assert f"--origin {origin}" in url.log()


def test_a_prefix_is_served_and_ctrl_c_ends_every_process_quietly():
    with served("--processes=2", "--prefix=course/lab/") as url:
        assert visit(f"{url}course/lab/")["epsilon"] == "0.1"
        assert requests.get(f"{url}course/lab?digit=3").url == f"{url}course/lab/?digit=3"
        processes = url.processes()
        os.killpg(url.process.pid, signal.SIGINT)
        assert url.process.wait(30) == 0
        assert len(processes) == 3
        assert not any(process.is_running() for process in processes)
        assert not listening(url.port)
        assert url.log() == f"The lab is at {url}course/lab/\nStop it with Ctrl-C.\n"


def test_a_port_in_use_is_named():
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        assert f"Port {port} is in use" in refusal(f"--port={port}")


def test_a_damaged_cache_stops_the_start(tmp_path):
    shutil.copytree(PACKAGED, tmp_path / "cache")
    damaged = next(tmp_path.glob("cache/standard.*"))
    damaged.write_bytes(damaged.read_bytes()[:1000])
    assert damaged.name in refusal("--port=0", env={"FOOLED_CACHE": str(tmp_path / "cache")})


@pytest.mark.parametrize(
    "option",
    ["--port=70000", "--port=x", "--processes=0", "--address=", "--prefix=a(b", "--origin=/"],
)
def test_bad_options_are_named(option, capsys):
    with pytest.raises(SystemExit):
        main(["serve", option])
    assert f"argument {option.partition('=')[0]}" in capsys.readouterr().err


def test_bokehs_own_client_can_connect(url):
    script = """
import sys
import fooled.dashboard
from bokeh.client import pull_session

with pull_session(url=sys.argv[1], arguments={"digit": "1"}) as session:
    for model in session.document.models:
        print(getattr(getattr(model, "data", None), "description", ""))
"""
    run = subprocess.run([sys.executable, "-c", script, url], capture_output=True, text=True)
    assert "A handwritten 2" in run.stdout, run.stderr
