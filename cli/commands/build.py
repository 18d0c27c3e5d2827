"""`fooled build`: bring the cache of networks, digits and curves up to date."""

import argparse
import shlex
from pathlib import Path

from fooled.artifacts.cache import cache_folder
from fooled.cli.output import note, progress
from fooled.readers.files import can_write_in


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_mnist_argument(parser)
    parser.add_argument(
        "--cache",
        type=Path,
        metavar="DIR",
        help="where to build (default: the folder that FOOLED_CACHE names, or the package's own)",
    )
    parser.add_argument("--force", action="store_true", help="also remake what is up to date")


def add_mnist_argument(parser: argparse._ActionsContainer) -> None:
    parser.add_argument(
        "--mnist", type=Path, metavar="DIR", help="read MNIST's files here instead of downloading"
    )


def run(arguments: argparse.Namespace) -> None:
    from fooled.batch.build import build

    folder = (arguments.cache or cache_folder()).expanduser().absolute()
    if not can_write_in(folder):
        raise ValueError(
            f"Cannot write in {folder}. Build elsewhere with: fooled build --cache DIR"
        )
    if arguments.mnist and not arguments.mnist.expanduser().is_dir():
        raise ValueError(f"{arguments.mnist} is not a folder. --mnist takes MNIST's folder.")
    made = build(folder, arguments.mnist, progress, force=arguments.force)
    note(f"Made {', '.join(made)} in {folder}." if made else f"{folder} is up to date.")
    if folder != cache_folder():
        note(f"To use this cache: export FOOLED_CACHE={shlex.quote(str(folder))}")
