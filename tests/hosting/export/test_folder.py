"""Exporting again replaces the earlier export, and nothing else."""

import pickle
import signal
import subprocess
import sys

import pytest

from fooled.cli.main import main
from fooled.hosting.export.folder import ASSETS, asset_path, write_site


def site(edition):
    contents = {"same.bin": b"in every edition", "lesson.bin": edition.encode()}
    assets = {asset_path(name, content): content for name, content in contents.items()}
    return f"<p>{edition}\n{' '.join(assets)}\n".encode(), assets


def contents(folder):
    files = (path for path in folder.rglob("*") if path.is_file())
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in files}


def test_a_second_export_leaves_what_a_first_one_would(tmp_path):
    write_site(tmp_path / "used", *site("old"))
    write_site(tmp_path / "used", *site("new"))
    write_site(tmp_path / "missing" / "parents", *site("new"))
    assert contents(tmp_path / "used") == contents(tmp_path / "missing" / "parents")


def test_a_name_never_stands_for_two_contents():
    old, new = site("old")[1], site("new")[1]
    assert [old[name] for name in old.keys() & new.keys()] == [b"in every edition"]


def test_other_peoples_files_stay(tmp_path):
    write_site(tmp_path, *site("old"))
    theirs = {
        "CNAME": b"lab.example",
        "week2/index.html": b"notes",
        f"{ASSETS}/notes.txt": b"mine",
        f"{ASSETS}/lookalike.0123456789abcdef.bin": b"mine",
        f"{ASSETS}/deeper/file.bin": b"mine",
        asset_path("lesson.bin", b"old"): b"edited by hand",
    }
    for name, content in theirs.items():
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_bytes(content)
    write_site(tmp_path, *site("new"))
    assert theirs.items() <= contents(tmp_path).items()


@pytest.mark.parametrize("edit", [lambda _: b"my home page", lambda ours: b"<h1>Week 3" + ours])
def test_a_foreign_or_edited_index_is_refused(tmp_path, capsys, edit):
    write_site(tmp_path, *site("old"))
    index = tmp_path / "index.html"
    index.write_bytes(edit(index.read_bytes()))
    before = contents(tmp_path)
    assert main(["export", str(tmp_path)]) == 1
    assert "index.html is not from an earlier export" in capsys.readouterr().err
    assert contents(tmp_path) == before


def test_an_index_checked_out_on_windows_is_still_ours(tmp_path):
    write_site(tmp_path, *site("old"))
    index = tmp_path / "index.html"
    index.write_bytes(index.read_bytes().replace(b"\n", b"\r\n"))
    write_site(tmp_path, *site("new"))
    assert b"new" in index.read_bytes()


@pytest.mark.parametrize("target", ["notes.txt", "notes.txt/site"])
def test_a_file_in_the_way_is_named(tmp_path, capsys, target):
    (tmp_path / "notes.txt").write_text("mine")
    assert main(["export", str(tmp_path / target)]) == 1
    assert "notes.txt is a file" in capsys.readouterr().err


KILLED_IN_A_WRITE = """
import os, pickle, signal, sys
from fooled.hosting.export.folder import write_site

folder, site, writes_that_finish = pickle.load(sys.stdin.buffer)
turns = iter(range(writes_that_finish + 1))
os.fsync = lambda _: next(turns) < writes_that_finish or os.kill(os.getpid(), signal.SIGKILL)
write_site(folder, *site)
"""


@pytest.mark.parametrize("writes_that_finish", [0, 1, 2])
def test_a_killed_export_leaves_the_old_site_whole_and_the_next_is_clean(
    tmp_path, writes_that_finish
):
    used, fresh = tmp_path / "used", tmp_path / "fresh"
    write_site(used, *site("old"))
    before = contents(used)
    task = pickle.dumps((used, site("killed"), writes_that_finish))
    killed = subprocess.run([sys.executable, "-c", KILLED_IN_A_WRITE], input=task)
    assert killed.returncode == -signal.SIGKILL
    assert before.items() < contents(used).items()

    write_site(used, *site("new"))
    write_site(fresh, *site("new"))
    assert contents(used) == contents(fresh)
