"""`fooled new`: start a course from a commented course file and an example chapter."""

import argparse
import json
import secrets
import shlex
from importlib.resources import files
from pathlib import Path
from string import Template

from fooled.cli.output import say
from fooled.course import require
from fooled.course.chapters import ORDER
from fooled.course.course_file import COURSE_FILE
from fooled.readers.files import write_atomically

EXAMPLE = "dimming.py"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("folder", type=Path, metavar="DIR", help="the course's folder")


def run(arguments: argparse.Namespace) -> None:
    folder, templates = arguments.folder, files("fooled.cli") / "new_course"
    require(folder.is_dir() or not folder.exists(), f"{folder} is a file, and not a folder.")
    for name in COURSE_FILE, EXAMPLE:
        require(not (folder / name).exists(), f"{folder / name} exists, and was left as it is.")
    title = folder.resolve().name
    text = Template((templates / COURSE_FILE).read_text("utf-8")).substitute(
        title=_quoted(title),
        # Two instructors on one site may both have a week-3.
        id=_quoted(f"{title}-{secrets.token_hex(3)}"),
        chapters="\n".join(f'    "{key}",' for key in (*ORDER[:-1], EXAMPLE, ORDER[-1])),
    )
    write_atomically(folder / EXAMPLE, (templates / EXAMPLE).read_bytes())
    write_atomically(folder / COURSE_FILE, text.encode())
    say(f"Wrote {folder / COURSE_FILE} and {folder / EXAMPLE}. Edit them, and try the course with:")
    say(f"  fooled serve --course {shlex.quote(folder.as_posix())}")


def _quoted(text: str) -> str:
    return json.dumps(text, ensure_ascii=False)  # which is a string to TOML as well
