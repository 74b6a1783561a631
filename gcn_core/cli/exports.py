"""The subcommands that write slides and worksheets."""

from argparse import Namespace
from pathlib import Path
from typing import TYPE_CHECKING

from gcn_core.cli.common import Output, open_graph
from gcn_core.files.atomic import write_atomically
from gcn_core.runtime.console_progress import console_progress, print_notice

if TYPE_CHECKING:
    from gcn_core.export.tasks import ExportTask


def export(arguments: Namespace) -> Output:
    """Write a shipped deck or a deck file as slides or a course, or its figures as files."""
    from gcn_core.export.decks import export_deck
    from gcn_core.runtime.threads import limit_threads
    from gcn_core.state.deck_files import read_deck
    from gcn_core.state.lectures import SHIPPED_DECKS, load_lecture

    limit_threads()  # A browser draws the figures while the later scenes are trained.
    name = arguments.deck
    if name in SHIPPED_DECKS:
        task = export_deck(load_lecture(name), arguments.format, arguments.size, name)
    else:
        task = export_deck(read_deck(Path(name).read_bytes()), arguments.format, arguments.size)
    return _write_export(task, Path(arguments.out), f"Exporting {Path(name).name}")


def worksheet(arguments: Namespace) -> Output:
    """Write one problem sheet, with its worked solutions, for each seed."""
    from gcn_core.export.worksheets import export_worksheets
    from gcn_core.graphs.editing import Drawing

    drawing = Drawing(open_graph(arguments).graph) if arguments.graph else None
    seeds = range(arguments.seed, arguments.seed + arguments.variants)
    task = export_worksheets(seeds, arguments.format, arguments.address, drawing, arguments.print_only)
    return _write_export(task, Path(arguments.out), "Making the worksheets")


def _write_export(task: "ExportTask", folder: Path, title: str) -> Output:
    """Run an export while showing its progress, and write the files that it makes into the folder."""
    from gcn_core.export.tasks import run_export

    folder.mkdir(parents=True, exist_ok=True)
    with console_progress(title, in_logs=True):
        files = run_export(task, on_notice=print_notice)

    paths = []
    for name, content in files.items():
        path = folder / name
        path.parent.mkdir(exist_ok=True)
        write_atomically(path, content)
        paths.append(str(path))
    return Output({"files": paths}, "\n".join(paths))
