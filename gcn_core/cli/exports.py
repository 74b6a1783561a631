"""The subcommands that write slides and worksheets."""

from argparse import Namespace
from pathlib import Path
from typing import TYPE_CHECKING

from gcn_core.cli.common import Output, open_graph, print_notice
from gcn_core.files.atomic import write_atomically

if TYPE_CHECKING:
    from gcn_core.export.tasks import ExportTask


def export(arguments: Namespace) -> Output:
    from gcn_core.export.decks import export_deck
    from gcn_core.state.deck_files import read_deck
    from gcn_core.state.lectures import SHIPPED_DECKS, load_lecture

    name = arguments.deck
    deck = load_lecture(name) if name in SHIPPED_DECKS else read_deck(Path(name).read_bytes())
    return _write(export_deck(deck, arguments.format, arguments.size), arguments.out)


def worksheet(arguments: Namespace) -> Output:
    from gcn_core.export.worksheets import export_worksheets
    from gcn_core.graphs.editing import Drawing

    drawing = Drawing(open_graph(arguments)[0], None) if arguments.graph else None
    seeds = range(arguments.seed, arguments.seed + arguments.variants)
    return _write(export_worksheets(seeds, arguments.format, arguments.address, drawing), arguments.out)


def _write(making: "ExportTask", out: str) -> Output:
    from gcn_core.export.tasks import iter_progress

    folder, shown = Path(out), -1.0
    folder.mkdir(parents=True, exist_ok=True)
    for progress in iter_progress(making):
        if progress.notice:
            print_notice(progress.notice)
        elif progress.status and progress.share >= shown + 0.05:
            print_notice(f"{(shown := progress.share):4.0%} {progress.status}")
    for name, content in progress.files.items():
        (folder / name).parent.mkdir(exist_ok=True)
        write_atomically(folder / name, content)
    written = [str(folder / name) for name in progress.files]
    return {"files": written}, "\n".join(written)
