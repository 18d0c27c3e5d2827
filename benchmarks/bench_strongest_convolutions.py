"""`strongest` beside standard AutoAttack on three convolutional networks.

AutoAttack takes seconds for each digit that stands, so the larger networks get fewer digits.
"""

from collections.abc import Iterator

import torch
from threadpoolctl import threadpool_limits

from benchmarks.bench_strongest import compare
from benchmarks.convolutional import trained
from benchmarks.timing import Row

DIGITS = {"LeNet": 100, "strided": 100, "PyTorch's example": 20}


def measure() -> Iterator[Row]:
    torch.set_num_threads(1)
    with threadpool_limits(1):
        for name, digits in DIGITS.items():
            model = trained(name)
            yield compare(name, model, "linf", 0.05, digits=1)
            yield compare(name, model, "linf", 0.1, digits=digits)
