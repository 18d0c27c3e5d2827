"""`fooled answers`: a worked answer to every challenge, for the instructor."""

import argparse
import textwrap
from pathlib import Path
from typing import Any

import numpy as np

from fooled.cli.course_option import add_course
from fooled.cli.output import say
from fooled.core.challenges.evidence import ATTACK_NAMES
from fooled.course import Challenge, Course, load_course, require
from fooled.course.answers import STUDENT, Worked, find_answers


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--name", default=STUDENT, help="the student whose personal challenge is answered"
    )
    add_course(parser)
    parser.add_argument("--url", default="", help="the lab's address, to make whole links")
    parser.add_argument(
        "--pictures",
        type=Path,
        default=Path("fooled-answers"),
        metavar="DIR",
        help="where to write the digits that answers upload, by default fooled-answers",
    )


def run(arguments: argparse.Namespace) -> None:
    require(arguments.name.strip(), "The personal challenge needs a name that is not blank.")
    course = load_course(arguments.course)
    answers = find_answers(course, arguments.name)
    for chapter in (chapter for chapter in course.chapters.values() if chapter.challenges):
        say(f"{chapter.title}\n{'=' * len(chapter.title)}\n")
        for challenge in chapter.challenges:
            say(f"{challenge.title} ({challenge.key})")
            _say_part("Task", challenge.task)
            if worked := answers.get(challenge.key):
                _say_part("Set", worked.in_words)
                _say_part("Then", " ".join(_by_hand(challenge, worked, course, arguments)))
                _say_part("Why", worked.reasoning)
                say(f"  Link: {arguments.url.partition('?')[0]}{worked.link}")
            else:
                _say_part("Set", "There is no worked answer on these networks.")
            say()
    missing = [key for key, c in course.challenges.items() if c.answer and key not in answers]
    require(not missing, f"No answer was found to: {', '.join(missing)}.")


def _by_hand(
    challenge: Challenge, worked: Worked, course: Course, arguments: argparse.Namespace
) -> list[str]:
    """What a link cannot do."""
    evidence = worked.evidence
    others = [attack for attack in challenge.compares if attack != evidence.attack]
    steps = [f"Choose {ATTACK_NAMES[attack]} as the attack too." for attack in others]
    if challenge.on_name:
        steps.append(f"Type the name {arguments.name}.")
    if evidence.drawing is not None:
        from fooled.readers.pictures import save_picture

        path = arguments.pictures / f"{challenge.key.replace('/', '-')}.png"
        shape = course.material.networks[evidence.network].image_shape
        save_picture(np.rint(255 * evidence.drawing).astype(np.uint8).reshape(shape), path)
        steps.append(f"Upload {path} and confirm that it shows a {evidence.label}.")
    if challenge.answer and challenge.answer.by_hand:
        steps.append(challenge.answer.by_hand)
    return steps


def _say_part(label: str, text: str) -> None:
    if text:
        indents: Any = {"initial_indent": f"  {label + ':':<6}", "subsequent_indent": " " * 8}
        say(textwrap.fill(text, 100, break_long_words=False, break_on_hyphens=False, **indents))
