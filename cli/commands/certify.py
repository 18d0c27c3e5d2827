"""`fooled certify`: a verdict for each digit. The same command carries on after a kill."""

import argparse
from collections.abc import Iterator
from pathlib import Path

import numpy as np
from platformdirs import user_cache_path

from fooled.artifacts.cache import Arrays, pack
from fooled.batch.certifying import CertifyJob, Effort
from fooled.cli import options
from fooled.cli.output import note, print_json, print_table, progress, write_csv
from fooled.core.inputs import check_epsilon
from fooled.core.network import Integers
from fooled.core.proofs.bounds import check_provable
from fooled.readers.files import can_write_in, write_atomically

MEANINGS = {
    "proved": "no change within epsilon alters the answer",
    "fooled": "a change within epsilon, or none at all, gives a wrong answer",
    "open": "neither is known",
}
MOST_ROWS = 200


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("network", metavar="NETWORK", help=options.NETWORK_HELP)
    add("--epsilon", type=options.number, default=0.1, help="the budget per pixel (default: 0.1)")
    options.add_job(parser, digits=MOST_ROWS)
    add("--images", type=Path, metavar="FILE.npz", help="also write the images that fool it")
    add("--state", type=Path, metavar="DIR", help="keep unfinished work here, not in your cache")
    options.add_reading(parser)


def run(arguments: argparse.Namespace) -> None:
    epsilon = check_epsilon(arguments.epsilon)
    effort = Effort(arguments.exact, options.time_limit(arguments))
    options.check_output(arguments.csv, (".csv",))
    options.check_output(arguments.images, (".npz",), arguments.network, arguments.data)
    own = options.own_digits(arguments)
    images, labels = options.chosen_digits(arguments, own)
    known = options.digits_to_check(own)
    network, notes = options.read_network(arguments.network, arguments, known)
    for sentence in notes:
        note(sentence)
    check_provable(network)

    state = arguments.state or user_cache_path("fooled") / "certify"
    if not can_write_in(state):
        raise ValueError(f"Cannot save unfinished work in {state}. Name a folder with --state.")
    keep_images = arguments.images is not None
    job = CertifyJob(network, images, labels, epsilon, effort, state=state, keep_images=keep_images)
    if job.digits_done:
        note(f"Resuming: {job.digits_done:,} of {len(labels):,} digits are done.")
    with progress("Certifying", len(labels), job.digits_done) as advance:
        found = job.run(advance, workers=arguments.workers, scheduler=arguments.scheduler)

    if arguments.csv:
        write_csv(arguments.csv, ["digit", "label", "verdict", "answer"], _rows(labels, found))
    if keep_images:
        fooled = np.flatnonzero(found["verdicts"] == "fooled")
        evidence = {"digits": fooled, "labels": labels[fooled], "answers": found["answers"][fooled]}
        write_atomically(arguments.images, pack({"images": found["images"], **evidence}))
    counts = {verdict: int((found["verdicts"] == verdict).sum()) for verdict in MEANINGS}
    if arguments.json:
        about = {"network": arguments.network, "epsilon": epsilon, "exact": effort.exact}
        lists = {"labels": labels, "verdicts": found["verdicts"], "answers": found["answers"]}
        print_json({**about, "notes": notes, **counts, **{k: v.tolist() for k, v in lists.items()}})
    else:
        _print_tables(labels, found, counts, epsilon)
    job.forget()


def _rows(labels: Integers, found: Arrays) -> Iterator[tuple[int, int, str, int]]:
    for digit, label in enumerate(labels.tolist()):
        yield digit, label, str(found["verdicts"][digit]), int(found["answers"][digit])


def _print_tables(labels: Integers, found: Arrays, counts: dict[str, int], epsilon: float) -> None:
    if len(labels) <= MOST_ROWS:
        print_table(["Digit", "Label", "Verdict", "Answer"], _rows(labels, found), right=["Digit"])
        print()
    else:
        note("For each digit's verdict, add --csv FILE.csv or --json.")
    print_table(
        [f"At {epsilon:g}", "Digits", "Share", "Meaning"],
        [[v, f"{n:,}", f"{n / len(labels):.1%}", MEANINGS[v]] for v, n in counts.items()],
        right=["Digits", "Share"],
    )
