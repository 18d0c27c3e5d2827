"""`fooled grade` on a course system's zip of 1,000 complete hand-ins, start-up included."""

import csv
import random
import subprocess
import sys
import tempfile
import zipfile
from collections.abc import Iterator
from dataclasses import replace
from itertools import islice
from pathlib import Path

from benchmarks.timing import Row, duration, side_by_side
from fooled.artifacts.material import load_material
from fooled.course import CHALLENGES, CHAPTER_TITLES
from fooled.course.answers import answers_to
from fooled.course.chapters.personal import personal, personal_digit
from fooled.course.handin import HandIn, Record, current_networks, file_name, write_hand_in

TARGET_SECONDS = 10


def measure() -> Iterator[Row]:
    hand_ins = list(make_class(1000))
    for size in (30, 1000):
        with tempfile.TemporaryDirectory() as folder:
            seconds = _time_grading(hand_ins[:size], Path(folder))
        work = f"Grade {size:,} hand-ins of {len(CHALLENGES)} answers each"
        target = f"under {TARGET_SECONDS} s"
        yield Row(work, duration(seconds), "", duration(seconds), target, seconds < TARGET_SECONDS)


def make_class(size: int) -> Iterator[HandIn]:
    """The grader's hardest honest class: all is answered, and no two answers on a digit agree."""
    material, networks, chance = load_material(), current_networks(), random.Random(0)
    pools = {
        key: list(islice(answers_to(key, material, seed=0), _pool_size(key)))
        for key, challenge in CHALLENGES.items()
        if challenge is not personal
    }
    personal_answers = {}
    for number in range(size):
        name = f"Student {number}"
        if (digit := personal_digit(name, material)) not in personal_answers:
            personal_answers[digit] = next(answers_to(personal.key, material, name))
        answers = {key: chance.choice(pool) for key, pool in pools.items()}
        answers[personal.key] = personal_answers[digit]
        records = {}
        for key, evidence in answers.items():
            if CHALLENGES[key].on_digit:
                # A setting that this chapter ignores keeps the grader from reusing a verdict.
                spare = {"step_share": 1 - number / (2 * size)}
                if CHALLENGES[key].chapter == "inside":
                    spare = {"factor": 1 + number}
                evidence = replace(evidence, **spare)
            records[key] = Record(evidence, networks)
        explanations = {chapter: f"{name} on {chapter}. " * 10 for chapter in CHAPTER_TITLES}
        yield HandIn(name, records, explanations)


def _pool_size(key: str) -> int | None:
    """Many settings where that gives the grader more to do, and few of the slow searches."""
    if not CHALLENGES[key].on_digit:
        return None
    return 20 if CHALLENGES[key].on_image else 200


def _time_grading(hand_ins: list[HandIn], folder: Path) -> float:
    with zipfile.ZipFile(folder / "class.zip", "w", zipfile.ZIP_DEFLATED) as archive:
        for hand_in in hand_ins:
            archive.writestr(f"{hand_in.name}/{file_name(hand_in.name)}", write_hand_in(hand_in))
    command = [sys.executable, "-m", "fooled.cli", "grade", "class.zip", "--out", "grades.csv"]
    times = side_by_side(
        3, ours=lambda: subprocess.run(command, cwd=folder, check=True, capture_output=True)
    )
    with (folder / "grades.csv").open(encoding="utf-8-sig", newline="") as file:
        marks = [int(row["Met"]) for row in csv.DictReader(file)]
    if marks != [len(CHALLENGES)] * len(hand_ins):
        raise RuntimeError("Not every complete hand-in got full marks.")
    return times["ours"]
