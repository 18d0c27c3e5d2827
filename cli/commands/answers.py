"""`fooled answers`: a worked answer to every challenge, for the instructor."""

import argparse
import textwrap

from fooled.artifacts.material import load_material
from fooled.cli.output import printable
from fooled.course import CHAPTER_TITLES, challenges_of
from fooled.course.answers import STUDENT, find_answers, link, reasoning, settings_in_words


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--name", default=STUDENT, help="the student whose personal challenge is answered"
    )
    parser.add_argument("--url", default="", help="the lab's address, to make whole links")


def run(arguments: argparse.Namespace) -> None:
    if not arguments.name.strip():
        raise ValueError("The personal challenge needs a name that is not blank.")
    material = load_material()
    answers = find_answers(material, arguments.name)
    missing = []
    for chapter, title in CHAPTER_TITLES.items():
        print(f"{title}\n{'=' * len(title)}\n")
        for challenge in challenges_of(chapter):
            print(f"{challenge.title} ({challenge.key})")
            _print_part("Task", challenge.task)
            if chapter == "hand-in":
                _print_part("Name", arguments.name)
            if (evidence := answers.get(challenge.key)) is None:
                missing.append(challenge.key)
                _print_part("Set", "The search found no answer on these networks.")
            else:
                _print_part("Set", settings_in_words(challenge.key, evidence, material))
                _print_part("Why", reasoning(challenge.key, evidence, material))
                if query := link(challenge.key, evidence):
                    print(printable(f"  Link: {arguments.url.partition('?')[0]}{query}"))
            print()
    if missing:
        raise ValueError(f"No answer was found to: {', '.join(missing)}.")


def _print_part(label: str, text: str) -> None:
    first = f"  {label + ':':<6}"
    print(textwrap.fill(printable(text), 100, initial_indent=first, subsequent_indent=" " * 8))
