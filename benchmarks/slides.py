"""Time the export of each lecture as PowerPoint, beside the same command in an earlier revision.

    python -m benchmarks.slides --against REVISION [--packages FOLDER] [--lectures lecture-1 lecture-2]

Each export is a new process, so its time includes the imports, the training and the start of the browser. The
two revisions take turns. The earlier one runs from a copy of its files, with the packages that are installed
now and those in ``--packages``. Revision 5b50632 needs Kaleido there:

    python -m pip install --no-deps --target FOLDER kaleido==1.5.2
"""

import argparse
import io
import os
import subprocess
import sys
import tarfile
import tempfile
import time
from importlib.util import find_spec
from pathlib import Path

from gcn_core.state.lectures import LECTURES

ROOT = Path(__file__).parents[1]


def copy_revision(revision: str, folder: Path) -> None:
    """Write the files of a git revision into a folder."""
    archive = subprocess.run(["git", "archive", revision], cwd=ROOT, check=True, capture_output=True).stdout
    with tarfile.open(fileobj=io.BytesIO(archive)) as files:
        files.extractall(folder, filter="data")


def check_packages(checkout: Path, packages: Path | None) -> None:
    """Stop with advice if the code in this folder draws with Kaleido, and that is not to be found."""
    needs_kaleido = "kaleido" in (checkout / "requirements.txt").read_text(encoding="utf-8")
    has_kaleido = find_spec("kaleido") or (packages and (packages / "kaleido").is_dir())
    if needs_kaleido and not has_kaleido:
        sys.exit(
            "That revision needs Kaleido. Put it into a folder, and name that with --packages:\n"
            "    python -m pip install --no-deps --target FOLDER kaleido==1.5.2"
        )


def export_seconds(checkout: Path, lecture: str, packages: Path | None = None) -> float:
    """Return how long the code in this folder takes to export a lecture."""
    environment = dict(os.environ)
    if packages:
        environment["PYTHONPATH"] = str(packages.resolve())
    with tempfile.TemporaryDirectory() as out:
        command = [sys.executable, "-m", "gcn_core", "export", lecture, "--format", "pptx", "--out", out]
        start = time.perf_counter()
        done = subprocess.run(command, cwd=checkout, env=environment, capture_output=True, text=True)
        if done.returncode:
            sys.exit(f"The export of {lecture} in {checkout} failed:\n{done.stderr}")
        return time.perf_counter() - start


def main() -> None:
    """Print a table with a row for each lecture."""
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--against", required=True, help="the git revision to compare with")
    parser.add_argument("--packages", type=Path, help="a folder of packages that only that revision needs")
    parser.add_argument("--lectures", nargs="+", default=list(LECTURES), choices=list(LECTURES))
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as earlier:
        copy_revision(arguments.against, Path(earlier))
        check_packages(Path(earlier), arguments.packages)
        print("| Lecture | Now | Before | Ratio |\n|---|---|---|---|")
        for lecture in arguments.lectures:
            now = export_seconds(ROOT, lecture)
            before = export_seconds(Path(earlier), lecture, arguments.packages)
            print(f"| {lecture} | {now:.0f} s | {before:.0f} s | {before / now:.1f}× |", flush=True)


if __name__ == "__main__":
    main()
