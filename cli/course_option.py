"""`--course`, for every command that takes it."""

import argparse
from pathlib import Path
from typing import TYPE_CHECKING

from fooled.cli.output import note

if TYPE_CHECKING:
    from fooled.course import Course


def add_course(parser: argparse.ArgumentParser) -> None:
    words = "the folder of your own course (default: FOOLED_COURSE, or else the whole lab)"
    parser.add_argument("--course", type=Path, metavar="DIR", help=words)


def course_for_students(arguments: argparse.Namespace) -> "Course":
    """The chosen course, with a warning if students could work in it and hand nothing in."""
    from fooled.course import load_course

    course = load_course(arguments.course)
    if course.challenges and "hand-in" not in course.chapters:
        note('Students cannot download their work, because "hand-in" is not among the chapters.')
    return course
