"""Evidence that held in release 0.1.0 holds in every later one. See samples/README.md."""

import json
import zipfile
from pathlib import Path

from support.commands import run

CLASS = Path(__file__).parent / "samples/class-1.zip"
CHAPTERS = "lesson,own-digit,inside,choose-the-lie,no-gradient,false-security,proof,hand-in"


def test_every_hand_in_keeps_all_its_marks(capsys, tmp_path):
    with zipfile.ZipFile(CLASS) as archive:
        counts = {len(json.loads(archive.read(name))["challenges"]) for name in archive.namelist()}
    assert counts == {23}
    table = run(capsys, "grade", CLASS, "--chapters", CHAPTERS, "--out", tmp_path / "a.csv").out
    assert table.count("23 of 23") == 36, table
    assert "other networks" not in table
