"""`fooled evaluate` on a class's download, as far as the file that the course system imports."""

import io
from pathlib import Path
from zipfile import ZipFile

import numpy as np
import pytest
from support import classes
from support.commands import csv_rows, run, run_json

from fooled.artifacts import load_digits, load_network
from fooled.core import attack
from fooled.readers.networks import npz_bytes

NAMES = {11: "Ann Lee", 12: "Ann Lee", 13: "李雷", 14: "Bo Berg", 15: "Cy Roe", 16: "Di Fox"}
SYSTEMS = {
    "canvas": (classes.canvas_rows, classes.canvas_file),
    "moodle": (classes.moodle_rows, classes.moodle_file),
}
SMALL = "--digits", 40, "--workers", 1
RULE = "[contest]\nepsilon = 0.05\nno_marks_at = 50\nfull_marks_at = 99\n"


def zipped(files):
    with ZipFile(buffer := io.BytesIO(), "w") as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return buffer.getvalue()


def entry(name, factor=1):
    return npz_bytes(load_network(name).scaled(factor))


def expected_score(name):
    fooled = attack(load_network(name), *load_digits(40), 0.05, "strongest").fooled
    return min(max((100 * (1 - fooled.mean()) - 50) / 49, 0), 1)


def hand_in(system, rule=RULE):
    rows, file = SYSTEMS[system]
    # A student's own zip holds a name with another's id, and one that climbs out of its folder.
    own = {file(NAMES[15], 15, "../../net.npz"): entry("certified", 2)}
    files = {
        file(NAMES[11], 11, "first.npz"): entry("standard", 2),
        file(NAMES[11], 11, "second.npz"): entry("adversarial", 2),
        file(NAMES[12], 12, "net.npz", late=True): entry("standard"),
        file(NAMES[13], 13, "work.zip"): zipped(own),
        file(NAMES[14], 14, "net.npz"): b"PK oops",
        file(NAMES[16], 16, "report.pdf"): b"%PDF",
    }
    Path("download.zip").write_bytes(zipped(files))
    Path("roster.csv").write_bytes(classes.as_csv(rows(NAMES, {15: "3.00"})))
    Path("course.toml").write_text(rule)
    return "--roster", "roster.csv", "--course", ".", *SMALL


@pytest.fixture(autouse=True)
def in_a_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.mark.parametrize("system", SYSTEMS)
def test_from_the_download_to_the_import_file(system, capsys):
    files = "--gradebook", "import.csv", "--assignment", "Fooled", "--csv", "ranking.csv"
    out, err = run(capsys, "evaluate", "download.zip", *hand_in(system), *files)
    header, *rows = classes.from_csv(Path("import.csv").read_bytes())
    column = header.index("Grade" if system == "moodle" else "Fooled (4417)")
    marks = {id: row[column] for row in rows for id in NAMES if f"{id}" in row[0] + row[1]}
    networks = {11: "adversarial", 12: "standard", 13: "certified"}
    expected = {id: f"{20 * expected_score(name):.2f}" for id, name in networks.items()}
    assert marks == expected | {14: "", 15: "3.00", 16: ""}
    assert 0 < float(marks[12]) < float(marks[11])

    ranking = csv_rows(Path("ranking.csv"))
    assert [(row["rank"], row["id"]) for row in ranking[2:]] == [("3", "12"), ("", "14")]
    assert {row["student"] for row in ranking[:2]} == {"Ann Lee", "李雷"}
    assert "Ann Lee (12)" in out and "at epsilon 0.05" in out and "first.npz" not in out
    assert "Missing: Cy Roe (15)" in err and "No usable file: Bo Berg (14); Di Fox (16)" in err
    assert "Same weights: Ann Lee (12); standard" in err
    if system == "moodle":
        assert "at epsilon 0.05 attacked" in rows[0][-1]
    else:
        assert "Late: Ann Lee (12)" in err


@pytest.mark.parametrize("system", SYSTEMS)
def test_an_unpacked_download_gives_the_same_ranking(system, capsys):
    words = "adversarial", *hand_in(system)
    ZipFile("download.zip").extractall("download")
    packed, unpacked = (
        run_json(capsys, "evaluate", source, *words)["networks"]
        for source in ("download.zip", "download")
    )
    packed, unpacked = (
        sorted((one["rank"], str(one["student"]), one["score"]) for one in found)
        for found in (packed, unpacked)
    )
    assert packed == unpacked and len(packed) == 4
    assert [student for _, student, _ in packed].count("None") == 1


def test_the_rule_may_ask_for_proofs_and_clean_accuracy(capsys):
    Path("course.toml").write_text('[contest]\nepsilon = 0.1\nby = "proved"\nleast_clean = 98\n')
    images, labels = load_digits(500)
    certified, adversarial = (
        load_network(name).answers(images) == labels for name in ("certified", "adversarial")
    )
    # Two that only the adversarial network reads right, and then easy ones.
    rows = [*np.flatnonzero(adversarial & ~certified)[:2], *np.flatnonzero(adversarial & certified)]
    np.savez("data.npz", images=images[rows], labels=labels[rows])
    words = "evaluate", "certified", "adversarial", "--course", ".", *SMALL, "--data", "data.npz"
    first, second = run_json(capsys, *words)["networks"]
    assert second["clean"]["accuracy"] < 0.98 <= first["clean"]["accuracy"]
    assert second["score"] == 0 and second["network"] == "certified"
    assert first["score"] == pytest.approx(100 * first["curve"][0]["proved"]["accuracy"])


def test_slips_are_found_before_the_work_starts(capsys):
    words = "evaluate", "download.zip", *hand_in("canvas")
    assert "--assignment" in run(capsys, *words, "--gradebook", "out.csv", status=1).err
    assert "overwritten" in run(capsys, *words, "--csv", "roster.csv", status=1).err
    Path("download.zip").write_bytes(Path("download.zip").read_bytes()[:-99])
    assert (
        "cut short" in run(capsys, *words, "--gradebook=o.csv", "--assignment=4417", status=1).err
    )
    assert not Path("o.csv").exists()
    Path("download.zip").write_bytes(zipped({"notes.txt": b""}))
    assert "no networks in download.zip" in run(capsys, *words, status=1).err
