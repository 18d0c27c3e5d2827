"""The commands end to end, as a user waits for them: start-up, small and large jobs, memory."""

import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

import numpy as np
from joblib import cpu_count
from PIL import Image

from benchmarks.timing import Row, duration, side_by_side
from fooled.artifacts import load_digits
from fooled.core.pictures import to_mnist

# Started from a small process: on Linux a child's peak memory begins at its parent's.
PEAK_MEMORY = """
import resource, subprocess, sys
subprocess.run(sys.argv[1:], check=True, stdout=subprocess.DEVNULL)
print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)
"""


def fooled(*words: object, under: tuple[str, ...] = ()) -> bytes:
    command = [*under, sys.executable, "-m", "fooled.cli", *map(str, words)]
    return subprocess.run(command, check=True, capture_output=True).stdout


def timed(*words: object) -> tuple[float, bytes]:
    start = time.perf_counter()
    printed = fooled(*words)
    return time.perf_counter() - start, printed


def within(work: str, seconds: float, limit: float) -> Row:
    return Row(work, duration(seconds), "", duration(seconds), duration(limit), seconds <= limit)


def measure() -> Iterator[Row]:
    yield within("`fooled --help`", side_by_side(9, help=lambda: fooled("--help"))["help"], 0.3)
    with tempfile.TemporaryDirectory() as name:
        os.environ["XDG_CACHE_HOME"] = name
        yield from _pictures(Path(name))
        yield from _jobs()
        yield from _memory(Path(name))


def _pictures(folder: Path) -> Iterator[Row]:
    digit = Image.fromarray(np.pad(load_digits(1)[0].reshape(28, 28), ((10, 10), (18, 18))))
    for size, label in ((640, 480), "a 640x480 photo"), ((4000, 3000), "a 12-megapixel photo"):
        light = np.linspace(230, 130, size[0]) * (1 - 0.8 * np.asarray(digit.resize(size)))
        Image.fromarray(np.uint8(light.clip(0, 255))).convert("RGB").save(folder / "photo.jpg")
        seconds = side_by_side(3, run=lambda: fooled("attack", folder / "photo.jpg"))["run"]
        yield within(f"`fooled attack`, {label}", seconds, 1)
    pixels = np.asarray(Image.open(folder / "photo.jpg").resize((640, 480)).convert("RGBA"))
    seconds = side_by_side(15, run=lambda: to_mnist(pixels))["run"]
    yield within("finding the digit in 640x480 pixels", seconds, 0.03)


def _jobs() -> Iterator[Row]:
    for command in "evaluate", "certify":
        yield within(
            f"`fooled {command}`, 20 digits", timed(command, "certified", "--digits=20")[0], 1
        )
    for command, digits in ("evaluate", 2000), ("certify", 10_000):
        words = command, "adversarial", "--digits", digits, "--json"
        (one, alone), (every, on_all) = timed(*words, "--workers", 1), timed(*words)
        if alone != on_all:
            raise AssertionError(f"{command} gives other results on more cores")
        work = f"`fooled {command} adversarial`, {digits:,} digits, {cpu_count()} cores"
        against, ratio = f"one core: {duration(one)}", one / every
        yield Row(work, duration(every), against, f"{ratio:.1f}x", "1.5x", ratio >= 1.5)


def _memory(folder: Path) -> Iterator[Row]:
    images, labels = load_digits()
    levels = np.rint(images * 255).astype(np.uint8)
    for count in 1000, 100_000:
        many = {"images": np.resize(levels, (count, 784)), "labels": np.resize(labels, count)}
        np.savez(folder / f"{count}.npz", **many)
    inputs = 99_000 * (784 + 8) / 1e6
    for command in "evaluate", "certify":
        words = command, "certified", "--epsilon", 0.02, "--csv", folder / "out.csv", "--data"
        small, large = (
            int(fooled(*words, folder / f"{count}.npz", under=(sys.executable, "-c", PEAK_MEMORY)))
            / (1e6 if sys.platform == "darwin" else 1e6 / 1024)
            for count in (1000, 100_000)
        )
        growth = large - small - inputs
        yield Row(
            f"peak memory of `fooled {command}`, 100,000 digits",
            f"{large:.0f} MB",
            f"1,000 digits: {small:.0f} MB",
            f"{growth:+.0f} MB beyond the digits' {inputs:.0f} MB",
            "+20 MB",
            growth <= 20,
        )
