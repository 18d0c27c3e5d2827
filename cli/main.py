"""The `fooled` command. It imports the one subcommand that was asked for, and no other."""

import argparse
import io
import os
import sys
from collections.abc import Sequence
from importlib import import_module
from importlib.metadata import version

COMMANDS = {
    "serve": "Serve the lab to a class",
    "export": "Write the lab as a static site that needs no server",
    "attack": "Attack a picture of a handwritten digit",
    "train": "Train a standard, adversarial or certified network",
    "evaluate": "Measure and rank networks: clean, attacked and proved accuracy",
    "certify": "Give each digit a verdict: proved, fooled or open",
    "save": "Turn a network into the .npz file that the page and a contest take",
    "new": "Start a course of your own in a folder",
    "grade": "Grade students' hand-ins",
    "answers": "Print a worked answer to every challenge",
    "build": "Rebuild the shipped networks and reference curves",
}


def main(argv: Sequence[str] | None = None) -> int:
    words = list(sys.argv[1:] if argv is None else argv)
    if isinstance(sys.stdout, io.TextIOWrapper):
        # A pipe on Windows takes one code page, and a name or a symbol may lie outside it.
        sys.stdout.reconfigure(errors="backslashreplace")
    parser = argparse.ArgumentParser(
        prog="fooled", description="Fool a handwriting network, and learn what defends it."
    )
    parser.add_argument("--version", action="version", version=f"fooled {version('fooled')}")
    subparsers = parser.add_subparsers(title="commands", metavar="COMMAND", required=True)
    for name, summary in COMMANDS.items():
        subparser = subparsers.add_parser(name, help=summary, description=f"{summary}.")
        if words[:1] == [name]:
            command = import_module(f"fooled.cli.commands.{name}")
            command.add_arguments(subparser)
    arguments = parser.parse_args(words, argparse.Namespace(words=words))
    try:
        return command.run(arguments) or 0
    except BrokenPipeError:  # as in `fooled answers | head`
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 141
    except (ValueError, OSError, ImportError) as error:
        print(f"fooled {words[0]}: {error}", file=sys.stderr)
        return 1
    except KeyboardInterrupt:
        print(f"fooled {words[0]}: interrupted", file=sys.stderr)
        return 130
