"""Time the export of each lecture as PowerPoint, beside the same command in an earlier revision.

    python -m benchmarks.slides --against REVISION [--lectures lecture-1 lecture-2]

Each export is a new process, so its time includes the imports, the training and the start of the browser. The
two revisions take turns. The earlier one runs from a copy of its files, with the packages that are installed
now, so its requirements must be among them.
"""

import argparse
import io
import subprocess
import sys
import tarfile
import tempfile
import time
from pathlib import Path

from gcn_core.state.lectures import LECTURES

ROOT = Path(__file__).parents[1]


def copy_revision(revision: str, folder: Path) -> None:
    """Write the files of a git revision into a folder."""
    archive = subprocess.run(["git", "archive", revision], cwd=ROOT, check=True, capture_output=True).stdout
    with tarfile.open(fileobj=io.BytesIO(archive)) as files:
        files.extractall(folder, filter="data")


def export_seconds(checkout: Path, lecture: str) -> float:
    """Return how long the code in this folder takes to export a lecture."""
    with tempfile.TemporaryDirectory() as out:
        command = [sys.executable, "-m", "gcn_core", "export", lecture, "--format", "pptx", "--out", out]
        start = time.perf_counter()
        subprocess.run(command, cwd=checkout, check=True, capture_output=True)
        return time.perf_counter() - start


def main() -> None:
    """Print a table with a row for each lecture."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--against", required=True, help="the git revision to compare with")
    parser.add_argument("--lectures", nargs="+", default=list(LECTURES), choices=list(LECTURES))
    arguments = parser.parse_args()
    print("| Lecture | Now | Before | Ratio |\n|---|---|---|---|")
    with tempfile.TemporaryDirectory() as earlier:
        copy_revision(arguments.against, Path(earlier))
        for lecture in arguments.lectures:
            now = export_seconds(ROOT, lecture)
            before = export_seconds(Path(earlier), lecture)
            print(f"| {lecture} | {now:.0f} s | {before:.0f} s | {before / now:.1f}× |", flush=True)


if __name__ == "__main__":
    main()
