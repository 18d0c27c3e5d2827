import csv
import io
import sys
import time
from importlib.metadata import version

import pytest

from fooled.artifacts import load_network, save_network
from fooled.cli import output
from fooled.cli.main import main
from fooled.cli.output import print_table, progress, write_csv


def test_a_csv_opens_in_excel_in_any_script(tmp_path):
    rows = [["李雷", 'said "no",\nthen yes', -1.5, None], ["Zoë-Ann محمد", "a+b=c", 3, ""]]
    write_csv(path := tmp_path / "new" / "out.csv", list("abcd"), rows)
    assert path.read_bytes().startswith(b"\xef\xbb\xbfa,b,c,d\r\n")
    read = list(csv.reader(io.StringIO(path.read_bytes().decode("utf-8-sig"), newline="")))
    assert read[1:] == [["" if cell is None else str(cell) for cell in row] for row in rows]


@pytest.mark.parametrize("separator", ",;")
@pytest.mark.parametrize(
    "text", ["=1+1", "+1", "-1", "@SUM(A1)", " =1", "\t=1", "\r=1", "a;=1", 'a;"=1', "a\n=1"]
)
def test_text_never_becomes_a_formula(tmp_path, text, separator):
    write_csv(path := tmp_path / "out.csv", ["name", text], [[text, text]])
    lines = io.StringIO(path.read_bytes().decode("utf-8-sig"), newline="")
    cells = [cell for row in csv.reader(lines, delimiter=separator) for cell in row]
    assert not any(cell.lstrip().startswith(tuple("=+-@")) for cell in cells)


def test_a_table_shows_text_as_it_is_and_whole(capsys):
    print_table(["[b]"], [["[red]x[/] :smile:"], ["\x1b[2J\ud800"], ["long " * 40]])
    printed = capsys.readouterr().out
    assert all(text in printed for text in ("[b]", "[red]x[/] :smile:", "long " * 39))
    assert "\x1b" not in printed


@pytest.mark.parametrize(
    "words", [["evaluate", "Zoë 李.npz", "--digits=2"], ["answers", "--name=Zoë 李"]]
)
def test_text_outside_the_code_page_stops_nothing(monkeypatch, tmp_path, words):
    monkeypatch.chdir(tmp_path)
    save_network(load_network("certified"), "Zoë 李.npz")
    monkeypatch.setattr(sys, "stdout", io.TextIOWrapper(buffer := io.BytesIO(), "cp1252"))
    assert main(words) == 0
    sys.stdout.flush()
    assert b"Zo\xeb \\u674e" in buffer.getvalue()


def test_the_version(capsys):
    with pytest.raises(SystemExit, match="0"):
        main(["--version"])
    assert capsys.readouterr().out == f"fooled {version('fooled')}\n"


def test_a_long_step_is_not_silent(capsys, monkeypatch):
    monkeypatch.setattr(output, "SECONDS_OF_SILENCE", 0.01)
    with progress("Certifying", 1):
        while "Certifying: 0 of 1" not in capsys.readouterr().err:
            time.sleep(0.05)


@pytest.mark.parametrize("terminal", [False, True])
def test_progress_keeps_off_stdout(capsys, monkeypatch, terminal):
    monkeypatch.setattr(sys.stderr, "isatty", lambda: terminal)
    monkeypatch.setenv("TERM", "xterm")
    with progress("[/work]", 1000) as advance:
        for _ in range(1000):
            advance()
    out, err = capsys.readouterr()
    assert not out and "[/work]" in err and (terminal or err.count("\n") == 10)
