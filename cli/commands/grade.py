"""`fooled grade`: judge hand-ins again, print a table, and write a CSV."""

import argparse
from collections import Counter
from itertools import count
from pathlib import Path

from fooled.cli.output import note, print_table, write_csv
from fooled.course import load_course
from fooled.course.grading import (
    collect_hand_ins,
    counted_chapters,
    full_report,
    grade,
    short_report,
)


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "paths", nargs="+", metavar="PATH", help="hand-ins, folders, or a course system's zip"
    )
    parser.add_argument(
        "--chapters",
        action="extend",
        type=lambda words: words.replace(",", " ").split(),
        metavar="A,B",
        help="the chapters that count, such as lesson,proof; by default all",
    )
    parser.add_argument(
        "--out",
        "--csv",
        type=Path,
        metavar="FILE.csv",
        help="by default grades.csv, or grades-2.csv and so on if that exists",
    )
    parser.add_argument("--workers", type=int, help="processes to use, by default one per core")


def run(arguments: argparse.Namespace) -> None:
    course = load_course()
    chapters = counted_chapters(course, arguments.chapters)
    out = arguments.out or _unused_name()
    # This also keeps a slip such as `--out *.json` from overwriting a student's work.
    if out.suffix.lower() != ".csv":
        raise ValueError(f"The grades are written as CSV, so {out} must end in .csv.")
    grades = grade(collect_hand_ins(arguments.paths, course), course, chapters, arguments.workers)
    write_csv(out, *full_report(grades, chapters))
    print_table(*short_report(grades, chapters), right=["Met"])
    counts = Counter(grade.status for grade in grades).most_common()
    note(f"{', '.join(f'{status}: {number:,}' for status, number in counts)}. Wrote {out}")


def _unused_name() -> Path:
    """An earlier CSV may hold marks that were typed in by hand."""
    names = (Path("grades.csv" if number == 1 else f"grades-{number}.csv") for number in count(1))
    return next(name for name in names if not name.exists())
