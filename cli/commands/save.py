"""`fooled save`: any network of Fooled's layers, as the file that needs no options."""

import argparse
from pathlib import Path

from fooled.cli import options
from fooled.cli.output import note
from fooled.readers.networks import check_reads_digits, save_network
from fooled.readers.networks.limits import check_upload


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("network", metavar="NETWORK", help=options.NETWORK_HELP)
    add("out", type=Path, metavar="OUT.npz", help="the file to write")
    add("--data", type=Path, metavar="FILE.npz", help="check it on these `images` and `labels`")
    options.add_reading(parser)


def run(arguments: argparse.Namespace) -> None:
    options.check_output(arguments.out, (".npz",), arguments.network, arguments.data)
    known = options.digits_to_check(options.own_digits(arguments))
    network, notes = options.open_as_asked(arguments.network, arguments, digits=known)
    save_network(network, arguments.out)
    for sentence in notes:
        note(sentence)
    try:
        check_reads_digits(network)
        check_upload(network)
    except ValueError as error:
        note(f"The page will not take it. {error}")
    print(f"Saved {arguments.out}: {network.description}")
