"""An instructor's course with a Python chapter: served, and exported with no Node or internet."""

import re
import subprocess
import sys

import numpy as np
import pytest
from playwright.sync_api import expect
from support.server import served
from support.site import hosted
from support.student import Student

from fooled.cli.main import main
from fooled.course import load_course
from fooled.hosting.export.bundles import unpack
from fooled.hosting.export.runtime import obtain, runtime_folder

CHAPTER = """
import holoviews as hv
import panel as pn
import param

from fooled.course import Answer, challenge
from fooled.dashboard import Chapter, live


class Sums(Chapter):
    title = "Rows of ink"
    lead = "How much **ink** is in each row?"
    rows = param.Integer(28, bounds=(1, 28))

    @param.depends("rows", "lab.attacked")
    def figure(self):
        return hv.Curve(self.lab.attacked.sum(axis=1)[: self.rows], "row", "ink")

    def __panel__(self):
        return pn.Column(pn.widgets.IntInput.from_param(self.param.rows), live(self.figure))


@challenge("few", "Few rows", task="Show ten rows.", answer=Answer(rows=[10]))
def few(trial):
    return trial.setting("rows") == 10
"""


@pytest.fixture
def course(tmp_path):
    (folder := tmp_path / "wöche 3").mkdir()
    (folder / "course.toml").write_text('title = "Week <3"\nchapters = ["sums.py", "proof"]')
    (folder / "sums.py").write_text(CHAPTER)
    (folder / "roster.csv").write_text("Name,ID\nAda,1\n")
    return folder


def work_through(student, course):
    student.open("?epsilon=0")
    expect(student.page).to_have_title("Rows of ink · Week <3")
    expect(student.page.get_by_role("navigation").get_by_role("link")).to_have_count(2)
    student.type_in("Rows", 10)
    student.has_address("rows=10")
    digit = load_course().material.images[0].reshape(28, 28)
    np.testing.assert_allclose(student.plotted("ink")[-1], digit.sum(axis=1)[:10], atol=1e-4)
    student.check(few := load_course(course).challenges["sums/few"])
    student.has_met(few)
    student.go_to("proof").page.close()
    assert student.problems == []


def test_it_is_served(course, profile):
    with served(f"--course={course}") as url:
        work_through(Student(profile, url), course)
        assert "Traceback" not in url.log()


def test_it_is_exported_without_node_or_internet(course, profile, tmp_path, monkeypatch, capsys):
    obtain()
    site, copy = tmp_path / "größe" / "my site", runtime_folder()
    monkeypatch.setenv("PATH", "")
    monkeypatch.setenv("FOOLED_RUNTIME_CACHE", str(tmp_path / "empty"))
    monkeypatch.delattr("requests.get")
    assert main(["export", str(site), "--course", str(course), "--runtime", str(copy)]) == 0
    printed = capsys.readouterr()
    assert "Node" in printed.err
    assert float(re.search(r"downloads ([\d.]+) MB", printed.out)[1]) < 20

    assert "How much <strong>ink</strong>" in (site / "index.html").read_text("utf-8")
    shipped = unpack(next(site.glob("lab-files/data.*")).read_bytes())
    ours = {name.rpartition("/")[2] for name in shipped if course.name in name}
    assert ours == {"course.toml", "sums.py"}
    with hosted(site) as host:
        work_through(Student(profile, host.url), course)


@pytest.mark.parametrize("command", [["serve", "--port=0"], ["export", "site"]])
def test_a_mistake_in_it_stops_the_command(course, command, tmp_path):
    (course / "course.toml").write_text('chapters = ["prof"]')
    words = [sys.executable, "-m", "fooled.cli", *command, f"--course={course}"]
    run = subprocess.run(words, cwd=tmp_path, capture_output=True, text=True)
    assert run.returncode == 1
    assert "proof" in run.stderr and "Traceback" not in run.stderr
    assert not (tmp_path / "site").exists()
