"""`certify` as a long job: in chunks, on many cores, and resumed after a kill."""

import hashlib
import shutil
import zipfile
import zlib
from collections.abc import Callable
from contextlib import suppress
from importlib.metadata import version
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from fooled.artifacts.cache import Arrays, pack, unpack
from fooled.artifacts.digits import as_pixels
from fooled.batch.jobs import as_finished
from fooled.core.inputs import chunks
from fooled.core.network import Floats, Integers, Network
from fooled.core.proofs import Certification, certify
from fooled.core.proofs.verdicts import TIME_LIMIT
from fooled.readers.files import write_atomically
from fooled.readers.networks import npz_bytes


class Effort(NamedTuple):
    """Each open digit gets the short search or, if `exact`, one of `time_limit` seconds."""

    exact: bool = False
    time_limit: float = TIME_LIMIT

    def parts(self, count: int) -> list[slice]:
        """The same whoever does the work, so that the rounding is the same too."""
        return list(chunks(count, 4 if self.exact else 100))

    def certify(
        self, network: Network, images: np.ndarray, labels: Integers, epsilon: float
    ) -> Certification:
        seconds = self.time_limit if self.exact else None
        return certify(network, pixels_of(images), labels, epsilon, time_limit=seconds)


def pixels_of(images: np.ndarray) -> Floats:
    return as_pixels(images) if images.dtype == np.uint8 else images


class CertifyJob:
    """Each finished chunk is saved at once, in a folder named after all that decides a verdict."""

    def __init__(
        self,
        network: Network,
        images: np.ndarray,
        labels: Integers,
        epsilon: float,
        effort: Effort,
        *,
        state: Path,
        keep_images: bool = False,
    ) -> None:
        self.network, self.images, self.labels = network, images, labels
        self.settings = epsilon, effort, keep_images
        self.parts = effort.parts(len(labels))
        key = hashlib.sha256(f"{version('fooled')} {images.dtype} {self.settings}".encode())
        for content in npz_bytes(network), np.ascontiguousarray(images).data, labels.tobytes():
            key.update(content)
        self.folder = state / key.hexdigest()[:32]
        self.finished: dict[int, Arrays] = {}
        for number in range(len(self.parts)):
            # What is missing or damaged is simply done again.
            with suppress(OSError, ValueError, EOFError, zipfile.BadZipFile, zlib.error):
                self.finished[number] = unpack(self._path(number).read_bytes())

    @property
    def digits_done(self) -> int:
        return sum(len(part["verdicts"]) for part in self.finished.values())

    def run(self, advance: Callable[[int], object] = lambda _: None, **where: Any) -> Arrays:
        """`verdicts` and `answers` for all digits and, if kept, `images` for the fooled ones."""
        left = [(n, rows) for n, rows in enumerate(self.parts) if n not in self.finished]
        tasks = (
            (self.network, self.images[rows], self.labels[rows], *self.settings) for _, rows in left
        )
        for place, arrays in as_finished(_certify_chunk, tasks, **where):
            number = left[place][0]
            write_atomically(self._path(number), pack(arrays))
            self.finished[number] = arrays
            advance(len(arrays["verdicts"]))
        parts = [self.finished[number] for number in range(len(self.parts))]
        return {name: np.concatenate([part[name] for part in parts]) for name in parts[0]}

    def forget(self) -> None:
        """Call this once the results are safely elsewhere."""
        shutil.rmtree(self.folder, ignore_errors=True)

    def _path(self, number: int) -> Path:
        return self.folder / f"{number}.npz"


def _certify_chunk(
    network: Network,
    images: np.ndarray,
    labels: Integers,
    epsilon: float,
    effort: Effort,
    keep_images: bool,
) -> Arrays:
    found = effort.certify(network, images, labels, epsilon)
    arrays: Arrays = {"verdicts": found.verdicts, "answers": network.answers(found.images)}
    if keep_images:
        arrays["images"] = found.images[found.verdicts == "fooled"]
    return arrays
