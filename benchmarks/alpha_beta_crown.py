"""Run alpha-beta-CROWN on the job in a folder. This runs in that tool's Python, without Fooled."""

import json
import sys
import time
from pathlib import Path

import torch
from abcrown import ABCrownSolver, ConfigBuilder, VerificationSpec

VERDICTS = {"safe": "proved", "verified": "proved", "unsafe": "fooled", "falsified": "fooled"}


def solve(job: dict, digit: int, settings: dict) -> tuple[str, float]:
    image, label, classes = job["images"][digit : digit + 1], job["labels"][digit], torch.eye(10)
    box = ((image + change).clamp(0, 1) for change in (-job["epsilon"], job["epsilon"]))
    leads = [(classes[label] - classes[n], torch.zeros(1)) for n in range(10) if n != label]
    spec = VerificationSpec.build_from_input_bounds(*box, leads)
    # No attack fools these digits, so it is spared its own.
    config = ConfigBuilder().set(general__device="cpu", attack__pgd_order="skip", **settings)
    start = time.process_time()
    status = ABCrownSolver(spec, job["model"], config=config).solve().status
    return VERDICTS.get(status.split("-")[0], "open"), time.process_time() - start


def main(folder: Path) -> None:
    torch.set_num_threads(1)
    time.time = time.process_time  # its time limit then counts what ours does
    job = torch.load(folder / "job.pt", weights_only=False)
    # The first call compiles its kernels, which counts as start-up.
    solve(job, 0, job["settings"][0] | {"bab__max_iterations": 2})
    digits = range(len(job["labels"]))
    results = [[solve(job, digit, settings) for digit in digits] for settings in job["settings"]]
    (folder / "results.json").write_text(json.dumps(results))


if __name__ == "__main__":
    main(Path(sys.argv[1]))
