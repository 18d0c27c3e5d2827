"""A class at once: websocket clients on loopback against `fooled serve`, on the same cores.

For a short trial: `python -m benchmarks.bench_class --students 20 --seconds 30`.
"""

import argparse
import asyncio
import random
import time
import zlib
from collections.abc import Callable, Iterator
from contextlib import AsyncExitStack
from functools import cache
from typing import Any, NamedTuple

import numpy as np
from joblib import cpu_count
from support.server import served
from support.visitor import Visitor

from benchmarks.timing import Row, duration
from fooled.artifacts.material import load_material
from fooled.core import attack
from fooled.dashboard import Lab
from fooled.dashboard.figures.figure import Figure
from fooled.dashboard.figures.tiles import attack_tiles

STUDENTS, SECONDS, VISITORS = 100, 300, 200
SECONDS_BETWEEN_ARRIVALS = 0.6
SECONDS_TO_TIDY = 12
SLOW_STUDENTS = 5
# The longest slices, and work for seconds after each move: a search by scores alone, on 200 digits.
SLOWEST = "?chapter=false-security&factor=100&opinion=square"

EPSILONS = [stop / 200 for stop in range(61)]
OPTIONS = {
    "epsilon": EPSILONS,
    "digit": range(200),
    "attack": ["noise", "fgsm", "pgd"],
    "network": ["standard", "adversarial"],
    "falsesecurity.factor": [30, 100],
}
LESSON_MOVES = ["epsilon", "epsilon", "epsilon", "digit", "attack", "network"]
SLOW_MOVES = ["epsilon", "falsesecurity.factor"]


class Move(NamedTuple):
    """The settings that a student had asked for, and what their page then showed."""

    slow: bool
    settings: dict[str, Any]
    seconds: float
    words: str
    pictures: list[int]  # checksums: at the answer, and just before the next move


def measure(
    students: int = STUDENTS, seconds: int = SECONDS, visitors: int = VISITORS
) -> Iterator[Row]:
    if visitors:
        yield from _on_a_new_server(_come_and_go, visitors)
    if students:
        yield from _on_a_new_server(_class, students, seconds)


def _on_a_new_server(trial: Callable[..., Any], *sizes: int) -> list[Row]:
    with served(f"--processes={cpu_count()}") as url:
        rows = asyncio.run(trial(url, *sizes))
        if complaints := url.log().partition("Ctrl-C.\n")[2]:
            raise AssertionError(f"The server complained:\n{complaints[:2000]}")
    return rows


async def _class(url: Any, students: int, seconds: int) -> list[Row]:
    """Everyone keeps moving until the last to arrive has had their time."""
    start, cpu = time.monotonic(), url.cpu_seconds()
    end = start + students * SECONDS_BETWEEN_ARRIVALS + seconds
    every = max(1, students // SLOW_STUDENTS)
    work = [_student(url, n, n % every == 0, end) for n in range(students)]
    moves = [move for own in await asyncio.gather(*work) for move in own]
    cores = (url.cpu_seconds() - cpu) / (time.monotonic() - start)
    if wrong := [move for move in moves if not _is_right(move)]:
        raise AssertionError(f"{len(wrong)} wrong or stale answers, the first: {wrong[0]}")
    waits = [move.seconds for move in moves]
    middle, late, latest = np.percentile(waits, [50, 95, 100])
    slow_late = np.percentile([move.seconds for move in moves if move.slow], 95)
    late_share = np.mean(np.greater(waits, 0.15))
    return [
        Row(
            f"{students} students, a move a second for {seconds} s, five in the slowest chapter",
            f"{len(moves):,} moves, all right; median {duration(middle)}, longest "
            f"{duration(latest)}; the five's 95% {duration(slow_late)}; {cores:.2f} cores busy",
            "",
            f"95% within {duration(late)}; {late_share:.1%} over 150 ms",
            "150 ms",
            late <= 0.15,
        )
    ]


async def _student(url: str, number: int, slow: bool, end: float) -> list[Move]:
    await asyncio.sleep(number * SECONDS_BETWEEN_ARRIVALS)
    dice, moves = random.Random(number), []
    controls = SLOW_MOVES if slow else LESSON_MOVES
    async with Visitor(url, SLOWEST if slow else "") as visitor:
        settings = {name: visitor.state["values"][name] for name in {"digit", *controls}}
        due = time.monotonic()
        while (due := due + 1) < end:
            await visitor.keep_working(until=due)
            await asyncio.sleep(due - time.monotonic())
            if moves:
                moves[-1].pictures.append(zlib.crc32(visitor.picture))
            name = dice.choice(controls)
            value = dice.choice([other for other in OPTIONS[name] if other != settings[name]])
            settings = settings | {name: value}
            await visitor.ask([name, str(value)], ["settle"])
            # From when the hand moved, so that waiting behind one's own last request counts.
            waited = time.monotonic() - due
            words = visitor.state["regions"].get("digits", "")
            moves.append(Move(slow, settings, waited, words, [zlib.crc32(visitor.picture)]))
    return moves


def _is_right(move: Move) -> bool:
    pictures, words = (_slow_answer if move.slow else _lesson_answer)(**move.settings)
    return set(move.pictures) <= pictures and words in move.words


def _lesson_answer(**settings: Any) -> tuple[set[int], str]:
    material, rows = load_material(), [settings["digit"]]
    network, digit = material.networks[settings["network"]], material.images[rows]
    epsilon, method = settings["epsilon"], settings["attack"]
    result = attack(network, digit, material.labels[rows], epsilon, method=method)
    return {_checksum(attack_tiles(digit, result.images))}, f"it is read as {result.answers[0]}"


@cache
def _slow_answer(**settings: Any) -> tuple[set[int], str]:
    """The picture for these settings, while the search runs and once it has ended."""
    view = Lab(epsilon=settings["epsilon"], digit=settings["digit"]).view_of("false-security")
    view.param.update(factor=settings["falsesecurity.factor"], opinion="square")
    searching = _checksum(view.tiles_figure())
    view.second_image.finish()
    return {searching, _checksum(view.tiles_figure())}, ""


def _checksum(tiles: Figure) -> int:
    return zlib.crc32(tiles.layers[0].data["image"][0])


async def _come_and_go(url: Any, visitors: int) -> list[Row]:
    await _visit(url, 2 * cpu_count())
    await asyncio.sleep(SECONDS_TO_TIDY)
    warm, cpu = url.megabytes(), url.cpu_seconds()
    most = await _visit(url, visitors)
    await asyncio.sleep(SECONDS_TO_TIDY)
    cpu, each = (url.cpu_seconds() - cpu) / visitors, (most - warm) / visitors
    after = url.megabytes()
    growth = after / warm - 1
    return [
        Row("a new visitor's CPU, leaving included", "", "", duration(cpu), "0.3 s", cpu <= 0.3),
        Row("a new visitor's memory", "", "", f"{each:.1f} MB", "10 MB", each <= 10),
        Row(
            f"memory after {visitors} have come and gone",
            f"{after:.0f} MB; {most:.0f} MB with all there",
            f"warm: {warm:.0f} MB",
            f"{growth:+.0%}",
            "+15%",
            growth <= 0.15,
        ),
    ]


async def _visit(url: Any, visitors: int) -> float:
    """They all stay until the last has come. Returns the server's megabytes at that moment."""

    async def arrive(numbers: range) -> None:
        for _ in numbers:
            visitor = await staying.enter_async_context(Visitor(url))
            await visitor.ask(["epsilon", "0.1"], ["settle"])

    async with AsyncExitStack() as staying:
        doors = cpu_count()
        await asyncio.gather(*(arrive(range(door, visitors, doors)) for door in range(doors)))
        return url.megabytes()


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    for option, default in {"students": STUDENTS, "seconds": SECONDS, "visitors": VISITORS}.items():
        parser.add_argument(f"--{option}", type=int, default=default)
    for row in measure(**vars(parser.parse_args())):
        print(*filter(None, row[:-1]), "met" if row.met else "NOT MET", sep=" | ", flush=True)
