"""Build the static site: a folder that any web host can serve, under any path.

python -m scripts.site [FOLDER]
"""

import argparse
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from multiprocessing import get_context
from pathlib import Path

from scripts.site.build import build_language
from scripts.site.layout import WORDS


def main() -> None:
    """Build each language's part in a process of its own."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", nargs="?", default="site", type=Path)
    folder = parser.parse_args().folder
    with ProcessPoolExecutor(len(WORDS), get_context("spawn")) as pool:
        list(pool.map(partial(build_language, folder), WORDS))
    print(folder / "index.html")


if __name__ == "__main__":
    main()
