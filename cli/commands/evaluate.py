"""`fooled evaluate`: measure networks and rank them. A bad file gets a row, with the reason."""

import argparse
from collections.abc import Iterator
from pathlib import Path

from fooled.artifacts.cache import SHIPPED
from fooled.batch.certifying import Effort
from fooled.batch.evaluating import evaluate
from fooled.cli import evaluation_report as report
from fooled.cli import options
from fooled.cli.output import note, print_json, progress, write_csv
from fooled.core.inputs import check_epsilon
from fooled.readers.networks import Reading
from fooled.readers.networks.normalisation import Normalisation, stated

EPSILONS = [0.05, 0.1, 0.15, 0.2]
RANK_AT = 0.1
# Some of these cannot be read, but whoever handed one in should be told so.
SUFFIXES = ".npz .safetensors .onnx .pt .pth .ckpt .bin .tar .pkl .pt2 .h5 .keras .zip".split()  # noqa: SIM905


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("networks", nargs="+", metavar="NETWORK", help=f"{options.NETWORK_HELP}, or a folder")
    add(
        "--epsilons",
        "--epsilon",
        nargs="+",
        action="extend",
        type=lambda text: [options.number(word) for word in text.strip(",").split(",")],
        metavar="E",
        help=f"the budgets per pixel (default: {' '.join(map(str, EPSILONS))})",
    )
    add("--rank-at", type=options.number, metavar="E", help="default: 0.1, or else the largest")
    add("--rank-by", choices=("attacked", "proved"), default="attacked", help="default: attacked")
    options.add_job(parser, digits=1000)
    add("--plot", type=Path, metavar="FILE.png", help="also draw the curves (.png, .svg or .pdf)")
    options.add_reading(parser).add_argument(
        "--normalised",
        nargs=3,
        action="append",
        default=[],
        metavar=("FILE", "MEAN", "STD"),
        help="the same for one of the files; give it once for each",
    )


def run(arguments: argparse.Namespace) -> int:
    epsilons, rank_at = _epsilons(arguments)
    effort = Effort(arguments.exact, options.time_limit(arguments))
    options.check_output(arguments.csv, (".csv",))
    options.check_output(arguments.plot, (".png", ".svg", ".pdf"))
    if arguments.plot:
        from fooled.cli.evaluation_plot import save_plot
    images, labels = options.chosen_digits(arguments)
    readings, failures = _read_networks(arguments)

    networks = {name: reading.network for name, reading in readings.items()}
    where = {"workers": arguments.workers, "scheduler": arguments.scheduler}
    with progress("Evaluating", len(networks) * len(labels)) as advance:
        results, more = evaluate(networks, images, labels, epsilons, effort, advance, **where)
    failures |= more

    summary = {
        "digits": len(labels),
        "exact": effort.exact,
        "rank_at": rank_at,
        "rank_by": arguments.rank_by,
        "networks": report.entries(results, readings, epsilons, rank_at, arguments.rank_by),
        "failed": [{"network": name, "error": error} for name, error in failures.items()],
    }
    try:
        if arguments.csv:
            write_csv(arguments.csv, report.CSV_HEADER, report.csv_rows(summary))
    finally:  # a spreadsheet that is open elsewhere must not cost the results
        (print_json if arguments.json else report.print_summary)(summary)
    if arguments.plot and results:
        save_plot(summary, arguments.plot)
    for name, error in failures.items():
        note(f"Not evaluated: {name}: {error}")
    return 0 if results else 1


def _epsilons(arguments: argparse.Namespace) -> tuple[list[float], float]:
    given = [check_epsilon(e) for group in arguments.epsilons or [EPSILONS] for e in group]
    usual = RANK_AT if RANK_AT in given else max(given)
    rank_at = usual if arguments.rank_at is None else check_epsilon(arguments.rank_at)
    return sorted({*given, rank_at}), rank_at


def _read_networks(arguments: argparse.Namespace) -> tuple[dict[str, Reading], dict[str, str]]:
    sources = list(dict.fromkeys(_sources(arguments.networks, arguments.data)))
    usual = stated(arguments.mean, arguments.std)
    own: dict[str, Normalisation | None] = {}
    for file, *numbers in arguments.normalised:
        matches = [name for name in sources if Path(name).resolve() == Path(file).resolve()]
        if not matches:
            raise ValueError(f"--normalised names {file}, which is not among the networks.")
        try:
            own |= dict.fromkeys(matches, stated(*map(options.number, numbers)))
        except argparse.ArgumentTypeError as error:
            raise ValueError(f"--normalised {file}: {error}") from None
    known = options.digits_to_check(arguments.data)
    readings, failures = {}, {}
    for name in sources:
        mean, std = own.get(name, None if name in SHIPPED else usual) or (None, None)
        try:
            readings[name] = options.read_network(name, arguments, known, mean=mean, std=std)
        except (ValueError, OSError, ImportError, MemoryError) as error:
            failures[name] = str(error) or type(error).__name__
    return readings, failures


def _sources(names: list[str], data: Path | None) -> Iterator[str]:
    for name in names:
        if name in SHIPPED or not Path(name).is_dir():
            yield name
            continue
        files = [
            path
            for path in sorted(Path(name).rglob("*"))
            if path.is_file()
            and not any(part.startswith(".") for part in path.relative_to(name).parts)
            and path.suffix != ".data"  # an ONNX file's weights
            and not (data and path.samefile(data))
        ]
        if others := [str(path) for path in files if path.suffix.lower() not in SUFFIXES]:
            note(f"Left out, as not named like networks: {', '.join(others)}")
        if len(others) == len(files):
            note(f"{name} holds no networks.")
        yield from (str(path) for path in files if path.suffix.lower() in SUFFIXES)
