"""Writes one language's part of the site: the exports, the manual and the front page."""

import sys
from collections.abc import Mapping
from pathlib import Path

from gcn_core.export.decks import export_deck
from gcn_core.export.tasks import ExportTask, iter_progress
from gcn_core.export.worksheets import export_worksheets
from gcn_core.files.atomic import write_atomically
from gcn_core.paths import ASSETS
from gcn_core.state.lectures import COURSE_NAME, LECTURES, SHIPPED_DECKS, load_lecture
from gcn_core.text.languages import use_language
from gcn_core.text.translation import _
from scripts.manual import APP_ADDRESS, DOCS
from scripts.site.layout import HERE, language_folder, render_page
from scripts.site.manual_pages import FOLDER, copy_of, manual_files

#: The seed of the worksheet that the site offers as a sample.
WORKSHEET_SEED = 7
#: An export prints a line each time that this much more of it is done.
_PROGRESS_STEP = 0.2


def build_language(site: Path, code: str) -> None:
    """Write a language's files into its folder of the site. Files that are there already are replaced."""
    with use_language(code):
        files = manual_files()
        for name in SHIPPED_DECKS:
            # An export names its file after the title, but an address is the same in every language.
            [page] = _run(export_deck(load_lecture(name), "html", name=name), f"{code} {name}").values()
            files[f"{name}.html"] = page
        files |= _run(export_worksheets([WORKSHEET_SEED], "html", APP_ADDRESS), f"{code} worksheet")
        files["style.css"] = (HERE / "style.css").read_bytes()
        files["logo.svg"] = (ASSETS / "logo.svg").read_bytes()
        files["index.html"] = _front_page(files)
    for name, content in files.items():
        path = site / language_folder(code) / name
        path.parent.mkdir(parents=True, exist_ok=True)
        write_atomically(path, content)


def _front_page(files: dict[str, bytes]) -> bytes:
    return render_page(
        "front",
        "index.html",
        course=f"{COURSE_NAME}.html",
        n_steps=len(load_lecture(COURSE_NAME).scenes),
        megabytes=round(len(files[f"{COURSE_NAME}.html"]) / 10**6),
        lectures={f"{name}.html": _(title) for name, title in LECTURES.items()},
        worksheet=f"worksheet-{WORKSHEET_SEED}",
        picture=f"{FOLDER}/{copy_of(DOCS / 'pictures' / 'home.gif', files)}",
    )


def _run(task: ExportTask, label: str) -> Mapping[str, bytes]:
    """Run an export while printing its progress and its notices, and return its files."""
    printed_share = -1.0
    for progress in iter_progress(task):
        if progress.notice:
            print(f"{label}: {progress.notice}", file=sys.stderr)
        elif progress.share >= printed_share + _PROGRESS_STEP:
            printed_share = progress.share
            print(f"{label}: {progress.share:.0%}", file=sys.stderr)
    return progress.files
