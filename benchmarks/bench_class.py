"""A class at once: websocket clients on loopback against `fooled serve`, on the same cores.

For a short trial: `python -m benchmarks.bench_class --students 20 --seconds 10 --visitors 0`.
"""

import argparse
import asyncio
import random
import time
import zlib
from base64 import b64encode
from collections import deque
from collections.abc import Callable, Coroutine, Iterator
from contextlib import AsyncExitStack
from functools import cache
from itertools import count
from typing import Any, NamedTuple

import numpy as np
from joblib import cpu_count
from support.server import served
from support.visitor import Visitor

from benchmarks.timing import Row, duration
from fooled.artifacts import load_digits
from fooled.artifacts.material import load_material
from fooled.core import attack
from fooled.core.training import training_steps
from fooled.dashboard.figures.tiles import attack_tiles
from fooled.dashboard.words import title
from fooled.hosting.server.running import UNUSED_SESSION_SECONDS
from fooled.readers.networks.npz import npz_bytes

STUDENTS, SECONDS, VISITORS = 200, 20, 30
WAVES = 3
UPLOADERS, LARGE_NETWORK = 6, (784, 1024, 1024, 10)

EPSILONS = [stop / 200 for stop in range(61)]
OPTIONS: dict[str, Any] = {
    "epsilon": EPSILONS,
    "digit": range(200),
    "attack": ["noise", "fgsm", "pgd"],
    "network": ["standard", "adversarial"],
}
MOVES = ["epsilon", "epsilon", "epsilon", "digit", "attack", "network"]

type Work = Callable[[Visitor], Coroutine[Any, Any, None]]


class Move(NamedTuple):
    """The settings that a student had asked for, and what their page then showed."""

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
        yield from _on_a_new_server(_classes, students, seconds)


def _on_a_new_server(trial: Callable[..., Any], *sizes: int) -> list[Row]:
    with served(f"--processes={cpu_count()}") as url:
        rows = asyncio.run(trial(url, *sizes))
        if complaints := url.log().partition("Ctrl-C.\n")[2]:
            raise AssertionError(f"The server complained:\n{complaints[:2000]}")
    return rows


async def _arrive(url: str, staying: AsyncExitStack, links: list[str]) -> list[Visitor]:
    at_once = asyncio.Semaphore(cpu_count())

    async def arrive(link: str) -> Visitor:
        async with at_once:
            return await staying.enter_async_context(Visitor(url, link))

    return await asyncio.gather(*map(arrive, links))


# Students at work


async def _classes(url: Any, students: int, seconds: int) -> list[Row]:
    half, few = students // 2, max(1, students // 40)
    async with AsyncExitStack() as staying:
        uploaders = await _arrive(url, staying, ["?chapter=own-network"] * UPLOADERS)
        await asyncio.gather(*map(_upload, uploaders))
        links = ["?chapter=train", "?chapter=proof&network=adversarial&epsilon=0.175"] * few
        busy = await _arrive(url, staying, links)
        others = await _arrive(url, staying, [""] * half)
        proving = dict.fromkeys(uploaders, _prove)
        working = dict(zip(busy, [_train, _prove] * few, strict=True))
        shape = "-".join(map(str, LARGE_NETWORK))
        trials = {
            f"one student, while {UPLOADERS} prove {shape} uploads": (others[:1], proving),
        }
        for size in half // 2, half:
            trials[f"{size} students"] = others[:size], {}
            name = f"{size} students, while {len(busy)} of them train or prove"
            trials[name] = others[: size - len(busy)], working
        rows = [await _class(url, name, *who, seconds) for name, who in trials.items()]
        others += await _arrive(url, staying, [""] * (students - len(others)))
        return [*rows, await _class(url, f"{students} students", others, {}, seconds)]


async def _class(
    url: Any, name: str, moving: list[Visitor], working: dict[Visitor, Work], seconds: int
) -> Row:
    start, cpu, before = time.monotonic(), url.cpu_seconds(), [v.slices for v in working]
    async with asyncio.TaskGroup() as group:
        jobs = [job for v, work in working.items() for job in (work(v), v.keep_working())]
        tasks = list(map(group.create_task, jobs))
        students = (_student(v, random.Random(n), start + seconds) for n, v in enumerate(moving))
        moves = [move for own in await asyncio.gather(*students) for move in own]
        for task in tasks:
            task.cancel()
    cores = (url.cpu_seconds() - cpu) / (time.monotonic() - start)
    if wrong := [move for move in moves if not _is_right(move)]:
        raise AssertionError(f"{len(wrong)} wrong or stale answers, the first: {wrong[0]}")
    if any(v.slices == slices for v, slices in zip(working, before, strict=True)):
        raise AssertionError("Somebody's slow work made no progress.")
    waits = [move.seconds for move in moves]
    middle, late, latest = np.percentile(waits, [50, 95, 100])
    return Row(
        f"{name}: a move a second for {seconds} s",
        f"{len(moves):,} moves, all right; median {duration(middle)}, longest {duration(latest)}; "
        f"{cores:.2f} cores busy",
        "",
        f"95% within {duration(late)}; {np.mean(np.greater(waits, 0.15)):.1%} over 150 ms",
        "150 ms",
        late <= 0.15,
    )


async def _student(visitor: Visitor, rng: random.Random, end: float) -> list[Move]:
    settings = {name: type(OPTIONS[name][0])(visitor.settings[name]) for name in OPTIONS}
    due, moves = time.monotonic() - rng.random(), list[Move]()
    while (due := due + 1) < end:
        await asyncio.sleep(due - time.monotonic())
        if moves:
            moves[-1].pictures.append(_checksum(visitor))
        name = rng.choice(MOVES)
        value = rng.choice([other for other in OPTIONS[name] if other != settings[name]])
        settings = settings | {name: value}
        if name == "epsilon":
            await visitor.slide(value)
        elif name == "digit":
            await visitor.pick_digit(value)
        else:
            await visitor.choose(title(value), **{name: value})
        # From when the hand moved, so that waiting behind one's own last request counts.
        waited = time.monotonic() - due
        moves.append(Move(settings, waited, visitor.descriptions, [_checksum(visitor)]))
    return moves


async def _train(visitor: Visitor) -> None:
    while True:
        visitor.press("Train")
        await visitor.until(lambda: visitor.is_working)
        await visitor.until(lambda: not visitor.is_working)


async def _prove(visitor: Visitor) -> None:
    for digit in count(1):
        await visitor.until(lambda: not visitor.is_working)
        await visitor.pick_digit(digit % 200)


async def _upload(visitor: Visitor) -> None:
    content = b64encode(_large_network()).decode()
    await visitor.ask("Upload a .npz", name="large.npz", content=content)
    await visitor.ask("Navigation", chapter="proof")
    await visitor.until(lambda: visitor.settings.get("chapter") == "proof")
    if visitor.settings["network"] != "own":
        raise AssertionError("The large network was refused.")


@cache
def _large_network() -> bytes:
    """Trained a little, since a network that reads no digits is refused."""
    steps = training_steps(*load_digits(2000, "train"), hidden=LARGE_NETWORK[1:-1], epochs=1)
    return npz_bytes(deque(steps, maxlen=1)[0].network)


def _is_right(move: Move) -> bool:
    material, settings = load_material(), move.settings
    network, rows = material.networks[settings["network"]], [settings["digit"]]
    digit, label = material.images[rows], material.labels[rows]
    result = attack(network, digit, label, settings["epsilon"], method=settings["attack"])
    expected = zlib.crc32(attack_tiles(digit, result.images).data.tobytes())
    return set(move.pictures) == {expected} and f"it is read as {result.answers[0]}" in move.words


def _checksum(visitor: Visitor) -> int:
    """Bokeh has the rows from the bottom up, and a fourth channel."""
    channels = visitor.picture.view(np.uint8).reshape(*visitor.picture.shape, 4)
    return zlib.crc32(channels[::-1, :, :3].tobytes())


# Memory


async def _come_and_go(url: Any, visitors: int) -> list[Row]:
    warm, cpu, peaks = url.megabytes(), url.cpu_seconds(), []
    for _ in range(WAVES):
        async with AsyncExitStack() as staying:
            for visitor in await _arrive(url, staying, [""] * visitors):
                await visitor.slide(0.1)
            peaks.append(url.megabytes())
        await asyncio.sleep(UNUSED_SESSION_SECONDS + 8)
    cpu, each = (url.cpu_seconds() - cpu) / (WAVES * visitors), (peaks[0] - warm) / visitors
    growth = peaks[-1] / peaks[0] - 1
    return [
        Row("a new visitor's CPU, leaving included", "", "", duration(cpu), "0.4 s", cpu <= 0.4),
        Row("a new visitor's memory", "", "", f"{each:.1f} MB", "10 MB", each <= 10),
        Row(
            f"memory with each of {WAVES} successive classes of {visitors}",
            ", ".join(f"{peak:.0f} MB" for peak in peaks),
            f"before the first: {warm:.0f} MB",
            f"{growth:+.0%} from the first to the last",
            "+15%",
            growth <= 0.15,
        ),
    ]


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    for option, default in {"students": STUDENTS, "seconds": SECONDS, "visitors": VISITORS}.items():
        parser.add_argument(f"--{option}", type=int, default=default)
    for row in measure(**vars(parser.parse_args())):
        print(*filter(None, row[:-1]), "met" if row.met else "NOT MET", sep=" | ", flush=True)
