"""`fooled attack`: find the digit in a picture, attack it, and save the result as a PNG."""

import argparse
from pathlib import Path
from typing import Any

from fooled.cli import options
from fooled.cli.output import note, print_json, print_table
from fooled.core import METHODS
from fooled.core.pictures import attack_8bit


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("picture", type=Path, metavar="PICTURE", help="a photo, scan or drawing of one digit")
    add("--epsilon", type=options.number, default=0.1, help="the budget (default: 0.1)")
    add("--network", default="standard", help=f"{options.NETWORK_HELP} (default: standard)")
    add("--method", "--attack", choices=METHODS, default="pgd", help="default: pgd")
    add("--norm", choices=("linf", "l2"), default="linf", help="default: linf")
    add(
        "--digit", "--label", **_a_digit("what it really is (default: attack the network's answer)")
    )
    add("--target", **_a_digit("the answer to aim at (default: any wrong one)"))
    add("--steps", type=int, help="for pgd and transfer (default: 10)")
    add("--source", metavar="NETWORK", help="for transfer: whose gradient to follow")
    add("--seed", type=int, default=0, help="for the attacks that use chance")
    add("--out", type=Path, metavar="FILE.png", help="save the attacked digit")
    add("--json", action="store_true", help="print JSON instead of a table")
    options.add_reading(parser)


def run(arguments: argparse.Namespace) -> None:
    from fooled.readers.pictures import open_picture, save_picture

    options.check_output(arguments.out, (".png",), arguments.picture)
    image, fitted = open_picture(arguments.picture)
    network, notes = options.read_network(arguments.network, arguments)
    chosen = {name: getattr(arguments, name) for name in ("method", "norm", "target", "steps")}
    if arguments.source:
        chosen["source"], more = options.read_network(
            arguments.source, arguments, mean=None, std=None
        )
        notes += tuple(f"{arguments.source}: {sentence}" for sentence in more)
    before = int(network.answers(image)[0])
    digit = before if arguments.digit is None else arguments.digit
    result = attack_8bit(network, image, digit, arguments.epsilon, seed=arguments.seed, **chosen)
    if arguments.out:
        save_picture(result.picture, arguments.out)
    confidence = network.probabilities([image, result.picture / 255]).max(axis=1)
    report = {
        "digit": arguments.digit,
        "fitted": fitted,
        "before": before,
        "after": result.answer,
        "confidence_before": confidence[0],
        "confidence_after": confidence[1],
        "epsilon": arguments.epsilon,
        "largest_change": result.largest_change,
        "fooled": result.fooled,
        "undone_by_rounding": result.undone,
        "notes": notes,
    }
    for sentence in notes:
        note(sentence)
    if arguments.json:
        print_json(report)
    else:
        _print_report(report)
        print(_outcome(report, arguments.target))


def _a_digit(meaning: str) -> dict[str, Any]:
    return {"type": int, "choices": range(10), "metavar": "0-9", "help": meaning}


def _print_report(report: dict[str, Any]) -> None:
    if report["fitted"]:
        print("The digit was cut out, resized and centred, as MNIST's are.")
    else:
        print("The picture is in MNIST's form, and was taken exactly as it is.")
    answers = [f"{report[t]} ({report[f'confidence_{t}']:.1%})" for t in ("before", "after")]
    header = ["Answer before", "Answer after", "Largest pixel change"]
    row = [*answers, f"{report['largest_change']:.3f}"]
    if report["digit"] is not None:
        header, row = ["True digit", *header], [report["digit"], *row]
    print_table(header, [row])


def _outcome(report: dict[str, Any], target: int | None) -> str:
    known = report["digit"] is not None
    if report["undone_by_rounding"]:
        outcome = "The attack worked, but no longer does once rounded to a picture's 256 greys."
    elif known and report["before"] != report["digit"] and target is None:
        outcome = "The network misread this digit before any attack."
    elif report["fooled"]:
        outcome = "Fooled." if known else "The answer changed."
    else:
        outcome = "This attack failed, which does not prove that all would."
    if not known:
        outcome += f" The {report['before']} is the network's guess: say what it is with --digit."
    return outcome
