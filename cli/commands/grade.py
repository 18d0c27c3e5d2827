"""`fooled grade`: judge hand-ins again, add the typed marks, and write the reports."""

import argparse
from collections import Counter
from itertools import count
from pathlib import Path

from fooled.cli import gradebook
from fooled.cli.options import check_output
from fooled.cli.output import note, print_table, write_csv
from fooled.course import load_course, require
from fooled.course.gradebooks import Result
from fooled.course.grading.feedback import feedback, feedback_zip
from fooled.course.grading.grades import Grade, Homework, in_order, match_students
from fooled.course.grading.judging import collect_hand_ins, grade, set_homework
from fooled.course.grading.marks import Typed, add_marks
from fooled.course.grading.report import full_report, remarks, short_report
from fooled.course.grading.workbook import read_marks, workbook_bytes
from fooled.readers.files import write_atomically


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("paths", nargs="+", metavar="PATH", help="hand-ins, folders, or a course system's zip")
    add(
        "--chapters",
        action="extend",
        type=lambda words: words.replace(",", " ").split(),
        metavar="A,B",
        help="the chapters that count, such as lesson,proof; by default all",
    )
    add(
        "--out",
        "--csv",
        type=Path,
        metavar="FILE.csv",
        help="by default grades.csv, or grades-2.csv and so on; the workbook goes beside it",
    )
    add(
        "--marks",
        type=Path,
        action="append",
        default=[],
        metavar="FILE.xlsx",
        help="a workbook with typed points and comments; give it once for each",
    )
    add("--workers", type=int, help="processes to use, by default one per core")
    gradebook.add_arguments(parser)


def run(arguments: argparse.Namespace) -> None:
    course = load_course(arguments.course)
    homework = set_homework(course, arguments.chapters)
    out = arguments.out or _unused_name(arguments.gradebook)
    # This also keeps a slip such as `--out *.json` from overwriting a student's work.
    check_output(out, (".csv",))
    roster = gradebook.chosen_roster(arguments, out)
    require(homework.total or not arguments.gradebook, "These chapters are worth no points.")
    # The workbook that is about to be replaced may hold marks too.
    workbooks = [*filter(Path.exists, [out.with_suffix(".xlsx")]), *arguments.marks]
    typed = [read_marks(path) for path in dict.fromkeys(workbooks)]

    submissions = collect_hand_ins(arguments.paths, course)
    grades = grade(submissions, homework, arguments.workers)
    lines = [*match_students(grades, submissions, roster, homework).remarks()] if roster else []
    grades = in_order(grades)
    if left_over := add_marks(grades, homework, typed):
        lines.append(f"Marks that fit no answer here, kept on the last sheet: {len(left_over):,}")
    if not workbooks and not arguments.out and Path("grades.xlsx").exists():
        lines.append("Marks typed into an earlier workbook count only if you give it as --marks.")

    written = _write(out, grades, homework, left_over)
    print_table(*short_report(grades, homework), right=["Met", "Points"])
    for line in (*lines, *remarks(grades, homework)):
        note(line)
    counts = Counter(one.status for one in grades).most_common()
    note(f"{', '.join(f'{kind}: {n:,}' for kind, n in counts)}. Wrote {written}")
    if roster:
        results = {
            one.student.id: Result(one.points(course), homework.total, feedback(one, homework))
            for one in grades
            if one.student and one.counts and not one.held_back
        }
        gradebook.write_gradebook(arguments, roster, results)


def _write(out: Path, grades: list[Grade], homework: Homework, left_over: list[Typed]) -> str:
    workbook, texts = out.with_suffix(".xlsx"), out.with_name(f"{out.stem}-feedback.zip")
    if workbook.exists():  # Only marks are carried over, and a marker may have typed more.
        write_atomically(out.with_suffix(".xlsx.bak"), workbook.read_bytes())
    write_atomically(workbook, workbook_bytes(grades, homework, left_over))
    write_atomically(texts, feedback_zip(grades, homework))
    write_csv(out, *full_report(grades, homework))
    return f"{out}, {workbook} and {texts}"


def _unused_name(taken: Path | None) -> Path:
    """Earlier files may hold marks that were typed in by hand."""
    names = (Path("grades.csv" if number == 1 else f"grades-{number}.csv") for number in count(1))
    free = (name for name in names if not (name.exists() or name.with_suffix(".xlsx").exists()))
    return next(name for name in free if name != taken)
