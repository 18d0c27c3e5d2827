"""`fooled evaluate`: measure networks and rank them. A bad file gets a row, with the reason."""

import argparse
from collections.abc import Sequence
from pathlib import Path

from fooled.artifacts.cache import SHIPPED
from fooled.batch.certifying import Effort
from fooled.batch.evaluating import evaluate, merit, ranks
from fooled.cli import evaluation_report as report
from fooled.cli import gradebook, options
from fooled.cli.output import note, print_json, progress, write_csv
from fooled.core.challenges.material import percent
from fooled.core.inputs import check_epsilon
from fooled.course import contest, load_course
from fooled.course.course_file import Contest
from fooled.course.gradebooks import Result
from fooled.course.grading.collecting import Submission
from fooled.readers.networks import Reading
from fooled.readers.networks.normalisation import Normalisation, stated
from fooled.readers.networks.plausibility import Digits

EPSILONS = [0.05, 0.1, 0.15, 0.2]
RANK_AT = 0.1


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("networks", nargs="+", metavar="NETWORK", help=f"{options.NETWORK_HELP}; a folder or a zip")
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
    add("--rank-by", choices=("attacked", "proved"), help="default: attacked")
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
    gradebook.add_arguments(parser)


def run(arguments: argparse.Namespace) -> int:
    is_contest = bool(arguments.roster or arguments.course)
    rule = load_course(arguments.course).contest if is_contest else Contest()
    epsilons, rank_at = _epsilons(arguments, rule.epsilon)
    rule = rule._replace(epsilon=rank_at, by=arguments.rank_by or rule.by)
    effort = Effort(arguments.exact, options.time_limit(arguments))
    options.check_output(arguments.csv, (".csv",))
    options.check_output(arguments.plot, (".png", ".svg", ".pdf"))
    roster = gradebook.chosen_roster(arguments, arguments.csv)
    if arguments.plot:
        from fooled.cli.evaluation_plot import save_plot
    own = options.own_digits(arguments)
    images, labels = options.chosen_digits(arguments, own)
    entries = contest.collect_entries(arguments.networks, arguments.data)
    readings, failures = _read_networks(entries, arguments, options.digits_to_check(own))

    networks = {name: reading.network for name, reading in readings.items()}
    where = {"workers": arguments.workers, "scheduler": arguments.scheduler}
    with progress("Evaluating", len(networks) * len(labels)) as advance:
        results, more = evaluate(networks, images, labels, epsilons, effort, advance, **where)
    failures |= more

    row = epsilons.index(rank_at)
    scores = {
        name: 100 * rule.score(percent(result.clean), percent(getattr(result, rule.by)[row]))
        for name, result in results.items()
    }
    merits = {name: (scores[name], *merit(results[name], row, rule.by)) for name in results}
    owners, replaced, remarks = (
        contest.match_entries(entries, roster, merits) if roster else ({}, set(), [])
    )
    ranking = ranks({name: merits[name] for name in merits if name not in replaced})
    ranked = report.entries(ranking, results, readings, epsilons, rank_at, rule.by)
    failed = [
        {"network": name, "error": failures[name]} for name in failures if name not in replaced
    ]
    summary = {"digits": len(labels), "exact": effort.exact, "rank_at": rank_at, "rank_by": rule.by}
    summary |= {"networks": ranked, "failed": failed}
    if is_contest:
        report.add_contest(summary, rule, scores, owners)
        called = {entry["network"]: report.called(entry) for entry in ranked}
        for names in contest.same_weights({name: networks[name] for name in ranking}):
            remarks.append(f"Same weights: {'; '.join(called.get(n, n) for n in names)}")

    try:
        if arguments.csv:
            write_csv(arguments.csv, *report.csv_table(summary))
    finally:  # a spreadsheet that is open elsewhere must not cost the results
        (print_json if arguments.json else report.print_summary)(summary)
    if arguments.plot and results:
        save_plot(summary, arguments.plot)
    for remark in *(f"Not evaluated: {name}: {why}" for name, why in failures.items()), *remarks:
        note(remark)
    if roster and results:
        marks = {
            entry["student"]["id"]: Result(entry["score"], 100, report.feedback(entry, summary))
            for entry in ranked
            if entry["student"]
        }
        gradebook.write_gradebook(arguments, roster, marks)
    return 0 if results else 1


def _epsilons(arguments: argparse.Namespace, announced: float | None) -> tuple[list[float], float]:
    """All the budgets, and the one for the ranking. `announced` is that of the course file."""
    usual = EPSILONS if announced is None else [announced]
    given = [check_epsilon(e) for group in arguments.epsilons or [usual] for e in group]
    choices = arguments.rank_at, announced, RANK_AT if RANK_AT in given else max(given)
    rank_at = check_epsilon(next(choice for choice in choices if choice is not None))
    return sorted({*given, rank_at}), rank_at


def _read_networks(
    entries: Sequence[Submission], arguments: argparse.Namespace, known: Digits | None
) -> tuple[dict[str, Reading], dict[str, str]]:
    if others := [one.file for one in entries if one.problem == contest.OTHER_FILE]:
        note(f"Left out, as not named like networks: {', '.join(others)}")
    entries = [one for one in entries if one.problem != contest.OTHER_FILE]
    if not entries:
        raise ValueError(f"There are no networks in {', '.join(arguments.networks)}.")
    scales = _normalisations([one.file for one in entries], arguments)
    readings, failures = {}, {}
    for entry in entries:
        name, (mean, std) = entry.file, scales[entry.file] or (None, None)
        try:
            with contest.unpacked(entry) as source:
                readings[name] = options.read_network(source, arguments, known, mean=mean, std=std)
        except (ValueError, OSError, ImportError, MemoryError) as error:
            failures[name] = str(error) or type(error).__name__
    return readings, failures


def _normalisations(
    names: list[str], arguments: argparse.Namespace
) -> dict[str, Normalisation | None]:
    usual = stated(arguments.mean, arguments.std)
    scales = {name: None if name in SHIPPED else usual for name in names}
    for file, *numbers in arguments.normalised:
        matches = [name for name in names if Path(name).resolve() == Path(file).resolve()]
        if not matches:
            raise ValueError(f"--normalised names {file}, which is not among the networks.")
        try:
            scales |= dict.fromkeys(matches, stated(*map(options.number, numbers)))
        except argparse.ArgumentTypeError as error:
            raise ValueError(f"--normalised {file}: {error}") from None
    return scales
