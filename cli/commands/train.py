"""`fooled train`: train a network by one of the three recipes, and save it."""

import argparse
import re
from dataclasses import asdict, replace
from pathlib import Path

from fooled.artifacts import load_digits, save_network
from fooled.artifacts.digits import as_pixels
from fooled.batch.recipes import RECIPES
from fooled.cli import options
from fooled.cli.commands.build import add_mnist_argument
from fooled.cli.output import note, print_json, print_table, progress
from fooled.core import accuracy_curve

SETTINGS = ("epsilon", "epochs", "learning_rate", "seed")
SHAPE_HELP = (
    "the layers' widths, as in 784-64-32-10; c8-c16-64 starts with convolutions of 8 and 16 "
    "filters; or the name of a shipped network"
)


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("recipe", choices=RECIPES, help="its defaults are those of the shipped network")
    add("--out", type=Path, metavar="FILE.npz", help="default: my-RECIPE.npz")
    add("--shape", type=_shape, default={}, help=SHAPE_HELP)
    add(
        "--epsilon",
        type=options.number,
        help="the change per pixel to defend against (default: 0.1)",
    )
    add("--epochs", type=int, help="passes through the training digits")
    add("--learning-rate", type=float, metavar="RATE", help="at the peak of the schedule")
    add("--seed", type=int, help="default: 0")
    digits = parser.add_mutually_exclusive_group()
    add_mnist_argument(digits)
    digits.add_argument(
        "--offline", action="store_true", help="train on the 5,000 digits in the package"
    )
    add("--force", action="store_true", help="replace the file if it exists")
    add("--json", action="store_true", help="print JSON instead of a table")


def run(arguments: argparse.Namespace) -> None:
    chosen = {name: getattr(arguments, name) for name in SETTINGS} | arguments.shape
    recipe = replace(
        RECIPES[arguments.recipe], **{k: v for k, v in chosen.items() if v is not None}
    )
    out = (arguments.out or Path(f"my-{arguments.recipe}.npz")).expanduser()
    options.check_output(out, (".npz",))
    if out.exists() and not arguments.force:
        raise ValueError(f"{out} exists. Name another with --out, or replace it with --force.")

    from fooled.batch.mnist import read_mnist
    from fooled.batch.training import train

    if arguments.offline:
        images, labels = load_digits(split="train")
    else:
        grey_levels, labels = read_mnist("train", arguments.mnist)
        images = as_pixels(grey_levels)
    with progress("Training", recipe.epochs) as advance:
        network = train(recipe, images, labels, advance)
    save_network(network, out)

    epsilon = recipe.epsilon or RECIPES["adversarial"].epsilon
    clean, attacked = accuracy_curve(network, *load_digits(), [0, epsilon], "pgd").tolist()
    if arguments.json:
        test = {"clean": clean, "pgd": attacked, "epsilon": epsilon}
        print_json(
            {"file": str(out), "recipe": asdict(recipe), "digits": len(labels), "test": test}
        )
        return
    header = ["file", "shape", "clean", f"pgd at {epsilon:g}"]
    row = [out, network.description, f"{clean:.2%}", f"{attacked:.2%}"]
    print_table(header, [row], right=header[2:])
    note("On all 10,000 test digits. For stronger attacks and proofs, see: fooled evaluate --help")


def _shape(shape: str) -> dict[str, tuple[int, ...]]:
    """A recipe's `filters` and `hidden`, from a shape with or without its 784 and its 10."""
    if shape in RECIPES:
        return {"filters": RECIPES[shape].filters, "hidden": RECIPES[shape].hidden}
    words = re.split(r"[-,x ]+", shape.strip())
    if words[0] == "784" and words[-1] == "10":
        words = words[1:-1]
    elif words[0] == "784" or words[-1] == "10":
        raise argparse.ArgumentTypeError(f"{shape!r} is ambiguous: write both ends, 784-...-10")
    if not re.fullmatch(r"(c\d+-)*(\d+-)*", "".join(f"{word}-" for word in words)):
        raise argparse.ArgumentTypeError(f"write it like 784-64-32-10 or c8-c16-64, not {shape!r}")
    return {
        "filters": tuple(int(word[1:]) for word in words if word.startswith("c")),
        "hidden": tuple(int(word) for word in words if word.isdigit()),
    }
