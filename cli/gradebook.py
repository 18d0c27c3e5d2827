"""The options that `grade` and `evaluate` share: the course, the roster and the import file."""

import argparse
from collections.abc import Mapping
from pathlib import Path

from fooled.cli.course_option import add_course
from fooled.cli.options import check_output
from fooled.cli.output import note
from fooled.course import require
from fooled.course.gradebooks import Result, Roster, read_roster
from fooled.readers.files import write_atomically


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_course(parser)
    add = parser.add_argument_group("the gradebook").add_argument
    add(
        "--roster",
        type=Path,
        metavar="FILE",
        help="Canvas's gradebook export, Moodle's grading worksheet, or a CSV of names and ids",
    )
    add("--assignment", metavar="NAME", help="the roster's column for these marks")
    add("--gradebook", type=Path, metavar="OUT.csv", help="write the file that the system imports")


def chosen_roster(arguments: argparse.Namespace, report: Path | None) -> Roster | None:
    """Finds any slip in these options before the work starts. `report` is the other output."""
    if arguments.roster is None:
        require(not (arguments.gradebook or arguments.assignment), "A gradebook needs --roster.")
        return None
    check_output(report, (".csv",), arguments.roster)
    check_output(arguments.gradebook, (".csv",), arguments.roster)
    roster = read_roster(arguments.roster)
    if arguments.gradebook:
        clash = report and report.resolve() == arguments.gradebook.resolve()
        require(not clash, f"The report goes to {report}. Give --gradebook another name.")
        roster.import_file({}, arguments.assignment)
    return roster


def write_gradebook(
    arguments: argparse.Namespace, roster: Roster, results: Mapping[str, Result]
) -> None:
    if arguments.gradebook:
        write_atomically(arguments.gradebook, roster.import_file(results, arguments.assignment))
        students = f"{len(results):,} of {len(roster.students):,} students"
        note(f"Wrote {arguments.gradebook}, with results for {students}")
