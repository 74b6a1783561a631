"""The subcommands that write slides and worksheets."""

from argparse import Namespace
from pathlib import Path
from typing import TYPE_CHECKING

from gcn_core.cli.common import PROGRESS_STEP, Output, open_graph, print_notice
from gcn_core.files.atomic import write_atomically

if TYPE_CHECKING:
    from gcn_core.export.tasks import ExportTask


def export(arguments: Namespace) -> Output:
    """Write a shipped deck or a deck file as slides or a course, or its figures as files."""
    from gcn_core.export.decks import export_deck
    from gcn_core.state.deck_files import read_deck
    from gcn_core.state.lectures import SHIPPED_DECKS, load_lecture

    name = arguments.deck
    if name in SHIPPED_DECKS:
        task = export_deck(load_lecture(name), arguments.format, arguments.size, name)
    else:
        task = export_deck(read_deck(Path(name).read_bytes()), arguments.format, arguments.size)
    return _run_export(task, Path(arguments.out))


def worksheet(arguments: Namespace) -> Output:
    """Write one problem sheet, with its worked solutions, for each seed."""
    from gcn_core.export.worksheets import export_worksheets
    from gcn_core.graphs.editing import Drawing

    drawing = Drawing(open_graph(arguments).graph) if arguments.graph else None
    seeds = range(arguments.seed, arguments.seed + arguments.variants)
    task = export_worksheets(seeds, arguments.format, arguments.address, drawing, arguments.print_only)
    return _run_export(task, Path(arguments.out))


def _run_export(task: "ExportTask", folder: Path) -> Output:
    """Run an export while printing its progress, and write the files that it makes into the folder."""
    from gcn_core.export.tasks import iter_progress

    folder.mkdir(parents=True, exist_ok=True)
    printed_share = -1.0
    for progress in iter_progress(task):
        if progress.notice:
            print_notice(progress.notice)
        elif progress.status and progress.share >= printed_share + PROGRESS_STEP:
            printed_share = progress.share
            print_notice(f"{progress.share:4.0%} {progress.status}")

    paths = []
    for name, content in progress.files.items():  # The last report of progress holds the files.
        path = folder / name
        path.parent.mkdir(exist_ok=True)
        write_atomically(path, content)
        paths.append(str(path))
    return Output({"files": paths}, "\n".join(paths))
