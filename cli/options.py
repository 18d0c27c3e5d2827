"""The options that `attack`, `evaluate` and `certify` share, and what they stand for."""

import argparse
import os
import shlex
import subprocess
from pathlib import Path
from typing import Any

import numpy as np

from fooled.artifacts.cache import SHIPPED
from fooled.artifacts.digits import as_pixels, load_digits
from fooled.artifacts.networks import open_network
from fooled.core.inputs import check_amount, check_count
from fooled.core.proofs.verdicts import TIME_LIMIT
from fooled.readers.digits import load_own_digits
from fooled.readers.files import can_write_in
from fooled.readers.networks import ACTIVATIONS, NeedsModel, Reading, check_reads_digits
from fooled.readers.networks.normalisation import stated
from fooled.readers.networks.plausibility import DIGITS_TO_CHECK, Digits

NETWORK_HELP = f"{', '.join(SHIPPED)}, or an .npz, .safetensors, .pt or .onnx file"
LARGEST_SCORE = 1e30  # leaves float32 room for the sums that attacks take


def number(text: str) -> float:
    """Also a fraction, since papers give budgets as 8/255."""
    try:
        above, slash, below = text.partition("/")
        return float(above) / float(below if slash else 1)
    except (ValueError, ArithmeticError):
        raise argparse.ArgumentTypeError(f"{text!r} is not a number such as 0.1 or 8/255") from None


def add_reading(parser: argparse.ArgumentParser) -> argparse._ArgumentGroup:
    weights = parser.add_argument_group("a file that holds only weights")
    either = weights.add_mutually_exclusive_group()
    either.add_argument(
        "--activation",
        metavar="NAME",
        help=f"what stands between its linear layers: {', '.join(ACTIVATIONS)}",
    )
    either.add_argument(
        "--model", metavar="FILE.py:Class", help="its PyTorch class. This runs FILE.py"
    )
    group = parser.add_argument_group("a network trained on (pixels - mean) / std")
    group.add_argument("--mean", type=number, help="most tutorials use 0.1307")
    group.add_argument("--std", type=number, help="most tutorials use 0.3081")
    group.add_argument(
        "--no-check",
        dest="check",
        action="store_false",
        help="use a network even if known digits suggest that it is misread",
    )
    return group


def add_job(parser: argparse.ArgumentParser, *, digits: int) -> None:
    group = parser.add_argument_group("the job")
    group.add_argument(
        "--digits", type=int, metavar="N", help=f"the first N test digits (default: {digits:,})"
    )
    parser.set_defaults(usual_digits=digits)
    group.add_argument(
        "--data",
        type=Path,
        metavar="FILE.npz",
        help="your own `images` and `labels` (default: all)",
    )
    group.add_argument("--exact", action="store_true", help="give the open digits a long search")
    group.add_argument(
        "--time-limit",
        type=float,
        metavar="SECONDS",
        help=f"for each such search (default: {TIME_LIMIT:g})",
    )
    group.add_argument("--workers", type=int, metavar="N", help="default: one for each core")
    group.add_argument("--scheduler", metavar="ADDRESS", help="run on this Dask cluster")
    parser.add_argument("--json", action="store_true", help="print JSON instead of a table")
    parser.add_argument("--csv", type=Path, metavar="FILE.csv", help="also write a spreadsheet")


def read_network(
    source: str, arguments: argparse.Namespace, digits: Digits | None = None, **overrides: Any
) -> Reading:
    """A network for `digits`, or else for MNIST, read with the options of `add_reading`."""
    shape = digits[0].shape[1:] if digits and digits[0].ndim > 2 else None
    reading = open_as_asked(source, arguments, digits=digits, image_shape=shape, **overrides)
    check_reads_digits(reading.network, digits)
    images = (digits or load_digits(100))[0][:100]
    with np.errstate(over="ignore", invalid="ignore"):
        if not (np.abs(reading.network.scores(images)) < LARGEST_SCORE).all():
            raise ValueError("The network's scores are too large for float32 arithmetic.")
    return reading


def open_as_asked(source: str, arguments: argparse.Namespace, **overrides: Any) -> Reading:
    names = "mean", "std", "activation", "model", "check"
    asked = {name: getattr(arguments, name) for name in names} | overrides
    try:
        network, notes = open_network(source, **asked)
    except NeedsModel as error:
        raise error.advising(
            _command_line(arguments, "--activation", "relu"),
            _command_line(arguments, "--model", "net.py:Net"),
        ) from None
    if given := stated(asked["mean"], asked["std"]):
        notes = (f"Read as taking {given}. Epsilon counts raw pixels.", *notes)
    return Reading(network, notes)


def _command_line(arguments: argparse.Namespace, *more: str) -> str:
    """What was typed, with another way to read bare weights."""
    reading = argparse.ArgumentParser(add_help=False, allow_abbrev=False)
    reading.add_argument("--activation", "--model")
    words = ["fooled", *reading.parse_known_args(arguments.words)[1], *more]
    return subprocess.list2cmdline(words) if os.name == "nt" else shlex.join(words)


def own_digits(arguments: argparse.Namespace) -> Digits | None:
    return None if arguments.data is None else load_own_digits(arguments.data)


def digits_to_check(own: Digits | None) -> Digits | None:
    """With `--data`, a network is checked for misreading on those images, and not on MNIST."""
    if own is None:
        return None
    images, labels = own[0][:DIGITS_TO_CHECK], own[1]
    return as_pixels(images) if images.dtype == np.uint8 else images, labels[: len(images)]


def chosen_digits(arguments: argparse.Namespace, own: Digits | None) -> Digits:
    count = None if arguments.digits is None else check_count(arguments.digits, "--digits", 1)
    if own is None:
        return load_digits(count or arguments.usual_digits)
    images, labels = own
    if count and count > len(labels):
        raise ValueError(f"{arguments.data} holds only {len(labels):,} digits.")
    return images[:count], labels[:count]


def time_limit(arguments: argparse.Namespace) -> float:
    if arguments.time_limit is None:
        return TIME_LIMIT
    if not arguments.exact:
        raise ValueError("--time-limit limits the complete search, so it needs --exact.")
    return check_amount(arguments.time_limit, "--time-limit")


def check_output(path: Path | None, suffixes: tuple[str, ...], *inputs: str | Path | None) -> None:
    """Before the work starts, so that a slip neither wastes it nor overwrites an input."""
    if path is None:
        return
    if path.suffix.lower() not in suffixes:
        raise ValueError(f"{path} must end in {' or '.join(suffixes)}.")
    if any(given and path.resolve() == Path(given).resolve() for given in inputs):
        raise ValueError(f"{path} is an input, and would be overwritten. Choose another name.")
    if path.is_dir() or not can_write_in(path.absolute().parent):
        raise ValueError(f"Cannot write {path}.")
