"""The site that Panel's own command writes, with its CDNs answered from this installation."""

import json
import re
import subprocess
import sys
from importlib import metadata

from packaging.requirements import Requirement
from playwright.sync_api import expect
from support.cdn import answer_from_here, cdn_files, is_compiled, needs, wheel
from support.server import CHECKOUT
from support.site import hosted
from support.student import LAPTOP, Student

from fooled.artifacts import load_digits, load_network
from fooled.core import attack
from fooled.hosting.export import packages
from fooled.hosting.export.runtime import obtain


def test_the_documented_line_gives_a_working_site(browser, tmp_path):
    [line] = re.findall(r"(?m)^panel convert .*", (CHECKOUT / "docs/export.md").read_text("utf-8"))
    name, content = wheel("fooled", packages.lesson_code() | packages.lesson_data()[0])
    (tmp_path / "dist").mkdir()
    (tmp_path / "dist" / name).write_bytes(content)
    (tmp_path / "dashboard").symlink_to(CHECKOUT / "dashboard")
    subprocess.run(f"'{sys.executable}' -m {line}", shell=True, cwd=tmp_path, check=True)

    answer = attack(load_network("standard"), *load_digits(4), 0.25, "fgsm").answers[3]
    with hosted(tmp_path / "site") as host, browser.new_context(viewport=LAPTOP) as context:
        unanswered = answer_from_here(context, cdn_files())
        student = Student(context, f"{host.url}main.html").open("?digit=3")
        expect(student.readout("True digit")).to_have_text("0")
        student.slide(0.25)
        student.sees_answer("Answer after", answer)
        student.go_to("proof").wait().sees("proved up to")
        assert (unanswered, student.problems) == ([], [])


def test_pyodide_has_a_build_of_each_of_our_compiled_dependencies():
    built = json.loads(obtain()["pyodide-lock.json"])["packages"]
    ours = {need.name.lower(): need for need in map(Requirement, metadata.requires("fooled"))}
    for name in filter(is_compiled, needs("fooled")):
        assert built[name]["version"] in ours[name].specifier
