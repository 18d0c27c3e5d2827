"""What commands print and write. Results go to stdout, progress and notes to stderr.

Users' text stays text: it is never markup, a terminal's control code, or a spreadsheet's formula.
"""

import csv
import io
import json
import os
import re
import sys
import threading
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from contextlib import contextmanager

from fooled.readers.files import write_atomically

# Control codes, the marks that reverse the direction of text, and bytes that are not Unicode.
UNPRINTABLE = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")
# Excel splits at semicolons in many countries, so a formula could start after one, too.
FORMULA = re.compile(r"(^|[;\n\t])(?=[\s\"]*[=+\-@\uff1d\uff0b\uff0d\uff20])")
SECONDS_OF_SILENCE = 10


def printable(text: object) -> str:
    return UNPRINTABLE.sub("\ufffd", str(text).replace("\r\n", "\n"))


def note(text: str) -> None:
    print(printable(text), file=sys.stderr)


def say(text: str = "") -> None:
    print(printable(text))


@contextmanager
def progress(description: str, total: int, done: int = 0) -> Iterator[Callable[..., None]]:
    """Gives `advance(amount=1)`. Draws a bar in a terminal, and a line per tenth in a log."""
    description = printable(description)
    if not sys.stderr.isatty():

        def log(amount: int = 1) -> None:
            nonlocal done
            done += amount
            if total and 10 * done // total > 10 * (done - amount) // total:
                note(f"{description}: {done:,} of {total:,}")

        def show_life() -> None:
            while not ended.wait(SECONDS_OF_SILENCE):
                note(f"{description}: {done:,} of {total:,}, still working")

        ended = threading.Event()
        threading.Thread(target=show_life, daemon=True).start()
        try:
            yield log
        finally:
            ended.set()
        return

    from rich import progress as bars
    from rich.console import Console

    label = bars.TextColumn("{task.description}", markup=False)
    columns = label, bars.BarColumn(), bars.MofNCompleteColumn(), bars.TimeElapsedColumn()
    console = Console(stderr=True)
    with bars.Progress(
        *columns, bars.TimeRemainingColumn(), console=console, transient=True, redirect_stdout=False
    ) as bar:
        task = bar.add_task(description, total=total, completed=done)
        yield lambda amount=1: bar.advance(task, amount)


def print_table(
    header: Sequence[str], rows: Iterable[Sequence[object]], *, right: Collection[str] = ()
) -> None:
    """`right` names the columns of numbers. Long cells wrap, and nothing is cut off."""
    from rich import box
    from rich.console import Console
    from rich.table import Table
    from rich.text import Text

    table = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False)
    for name in header:
        table.add_column(
            Text(printable(name)), justify="right" if name in right else "left", overflow="fold"
        )
    for row in rows:
        table.add_row(*(Text("" if cell is None else printable(cell)) for cell in row))
    # In a pipe or a file, a row stays on one line.
    Console(width=None if sys.stdout.isatty() else 10_000).print(table)


def print_json(value: object) -> None:
    print(json.dumps(value, indent=2, allow_nan=False))


def write_csv(
    path: str | os.PathLike[str], header: Sequence[str], rows: Iterable[Sequence[object]]
) -> None:
    """Numbers stay numbers and None is an empty cell. Excel needs the byte-order mark."""
    text = io.StringIO()
    writer = csv.writer(text)
    writer.writerow(map(_inert, header))
    writer.writerows(map(_inert, row) for row in rows)
    write_atomically(path, text.getvalue().encode("utf-8-sig"))


def _inert(cell: object) -> object:
    """An apostrophe before a formula makes a spreadsheet take it as text."""
    return FORMULA.sub(r"\1'", printable(cell)) if isinstance(cell, str) else cell
