"""`fooled grade` on a course system's zip of 1,000 complete hand-ins, as far as the gradebook."""

import csv
import subprocess
import sys
import tempfile
import zipfile
from collections.abc import Iterator
from dataclasses import replace
from itertools import cycle, islice
from pathlib import Path

from benchmarks.timing import Row, duration, side_by_side
from fooled.course import load_course
from fooled.course.answers import answers_to
from fooled.course.chapters.hand_in import personal_digit
from fooled.course.handin import HandIn, file_name, make_record, write_hand_in

TARGET_SECONDS = 30
CHALLENGES = load_course().challenges


def measure() -> Iterator[Row]:
    hand_ins = list(make_class(1000))
    for size in (30, 1000):
        with tempfile.TemporaryDirectory() as folder:
            seconds = _time_grading(hand_ins[:size], Path(folder))
        work = f"Grade {size:,} hand-ins of {len(CHALLENGES)} answers each"
        target = f"under {TARGET_SECONDS} s"
        yield Row(work, duration(seconds), "", duration(seconds), target, seconds < TARGET_SECONDS)


def make_class(size: int) -> Iterator[HandIn]:
    """A hard class to grade: all is answered, and no verdict on a digit can be used twice."""
    course = load_course()
    material = course.material
    shared = {key: c for key, c in CHALLENGES.items() if not c.on_name}
    pools = {key: cycle(islice(answers_to(c, material), 20)) for key, c in shared.items()}
    personal, by_digit = CHALLENGES["hand-in/personal"], {}
    for number in range(size):
        name = f"Student {number}"
        if (digit := personal_digit(name, material)) not in by_digit:
            by_digit[digit] = next(answers_to(personal, material, name)).evidence
        records = {personal.key: make_record(personal, by_digit[digit], material)}
        for key, challenge in shared.items():
            evidence = next(pools[key]).evidence
            if challenge.on_digit:
                # A setting that this chapter ignores keeps the grader from reusing a verdict.
                unused = {"step_share": 1 - number / (2 * size)}
                if challenge.chapter == "inside":
                    unused = {"factor": 1 + number}
                evidence = replace(evidence, **unused)
            records[key] = make_record(challenge, evidence, material)
        yield HandIn(name, records, {key: f"{name} on {key}. " * 10 for key in course.chapters})


def _time_grading(hand_ins: list[HandIn], folder: Path) -> float:
    with zipfile.ZipFile(folder / "class.zip", "w", zipfile.ZIP_DEFLATED) as archive:
        for number, hand_in in enumerate(hand_ins):
            archive.writestr(f"s_{number}_1_{file_name(hand_in.name)}", write_hand_in(hand_in))
    rows = [f"{hand_in.name},{number},A," for number, hand_in in enumerate(hand_ins)]
    roster = ["Student,ID,Section,Fooled (1)", "Points Possible,,,20.00", *rows]
    (folder / "roster.csv").write_text("\n".join(roster))
    command = [sys.executable, "-m", "fooled.cli", "grade", "class.zip", "--out", "grades.csv"]
    command += ["--roster", "roster.csv", "--gradebook", "import.csv"]
    times = side_by_side(
        1, ours=lambda: subprocess.run(command, cwd=folder, check=True, capture_output=True)
    )
    with (folder / "grades.csv").open(encoding="utf-8-sig", newline="") as file:
        marks = [int(row["Met"]) for row in csv.DictReader(file)]
    if marks != [len(CHALLENGES)] * len(hand_ins):
        raise RuntimeError("Not every complete hand-in got full marks.")
    return times["ours"]
