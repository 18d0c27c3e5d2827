"""`fooled evaluate` on LeNet, proofs included, beside standard AutoAttack on a sample of digits."""

import time
from collections.abc import Iterator

import numpy as np
import torch
from threadpoolctl import threadpool_limits

from benchmarks import peers
from benchmarks.convolutional import trained
from benchmarks.timing import Row, speedup
from fooled.artifacts import load_digits, load_network
from fooled.batch.certifying import Effort
from fooled.batch.evaluating import evaluate
from fooled.cli.commands.evaluate import EPSILONS

DIGITS, SAMPLE = 1000, 200


def measure() -> Iterator[Row]:
    torch.set_num_threads(1)
    with threadpool_limits(1):
        model, (images, labels) = trained("LeNet"), load_digits(DIGITS)
        network = load_network(model, mean=0, std=1)
        start = time.process_time()
        results, _ = evaluate({"": network}, images, labels, EPSILONS, Effort(), workers=1)
        ours, (_, attacked, proved) = time.process_time() - start, results[""]

        # As in `evaluate`, only the digits that still stand are attacked at the next epsilon.
        standing, left = np.arange(0, DIGITS, DIGITS // SAMPLE), []
        found = attacked[:, standing].sum(axis=1).tolist()
        start = time.process_time()
        for epsilon in EPSILONS:
            if standing.size:
                run = peers.autoattack(model, images[standing], labels[standing], "linf")
                standing = standing[network.answers(run(epsilon)) == labels[standing]]
            left.append(len(standing))
        theirs = (time.process_time() - start) * DIGITS / SAMPLE
    work = (
        f"evaluate on LeNet, {DIGITS:,} digits, epsilons {EPSILONS}, one core: proves "
        f"{proved.sum(axis=1).tolist()}; of a sample of {SAMPLE}, leaves {found}, AutoAttack {left}"
    )
    yield speedup(
        work, ours, f"AutoAttack, timed on that sample and scaled to {DIGITS:,}", theirs, 20
    )
