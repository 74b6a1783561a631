"""Every check of training on a GPU, and its speed against PyG on that GPU, in one command.

    python -m benchmarks.gpu

It runs all the stages even if one fails, copies their output to ``gpu-check.log``, and ends with a summary.
It exits with 1 if a stage failed. It also does if there is no GPU to use, because the tests would then be
skipped and seem to pass. Besides what training needs, it needs pytest and Hypothesis.
"""

import subprocess
import sys
from collections.abc import Mapping
from pathlib import Path
from typing import TextIO

from gcn_core.learning.hardware import DeviceChoice, gpu_problem

ROOT = Path(__file__).parents[1]
LOG = Path("gpu-check.log")
#: Each stage's arguments for Python. Each has a process of its own, which a CUDA error can make useless.
STAGES = {
    "Doctor": "-m gcn_core doctor",
    "The learning tests": "-m pytest tests/learning --hypothesis-profile quick",
    "The two-layer GCN against PyG": "-m benchmarks.training --device cuda",
    "Every model and task against PyG": "-m benchmarks.models --device cuda",
}


def run_stages(stages: Mapping[str, str], log: TextIO) -> bool:
    """Run each stage, print and log its output and then a summary, and return whether all have passed."""

    def report(text: str) -> None:
        for stream in (sys.stdout, log):
            print(text, end="", file=stream, flush=True)

    passed = {}
    for title, arguments in stages.items():
        report(f"\n## {title}: python {arguments}\n\n")
        command = [sys.executable, "-X", "utf8", *arguments.split()]
        with subprocess.Popen(
            command, cwd=ROOT, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, encoding="utf-8"
        ) as process:
            for line in process.stdout or ():
                report(line)
        passed[title] = process.returncode == 0

    report("\n## Summary\n\n")
    for title, has_passed in passed.items():
        report(f"{title}: {'completed' if has_passed else 'FAILED'}\n")
    return all(passed.values())


def main() -> int:
    """Run the stages if there is a GPU, and return the exit status."""
    choice = DeviceChoice()
    if not choice.on_gpu:
        problem = choice.problem or gpu_problem()
        cause = problem.message if problem else "Run this on a machine with an NVIDIA GPU."
        print(f"Nothing was checked, because PyTorch has no GPU to use. {cause}", file=sys.stderr)
        return 1
    with LOG.open("w", encoding="utf-8") as log:
        return 0 if run_stages(STAGES, log) else 1


if __name__ == "__main__":
    sys.exit(main())
