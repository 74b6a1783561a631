"""The subcommands that look after the library on disk. They act as its owner."""

import time
from argparse import Namespace
from pathlib import Path

from gcn_core.cli.common import Output

_SECONDS_PER_DAY = 24 * 3600


def library(arguments: Namespace) -> Output:
    """Back up the library, restore a backup, or remove the guests' data, as ``arguments.action`` says."""
    actions = {"export": _export, "import": _import, "remove-guests": _remove_guests}
    return actions[arguments.action](arguments)


def _export(arguments: Namespace) -> Output:
    from gcn_core.files.atomic import write_atomically
    from gcn_core.state.backup import backup_chunks
    from gcn_core.state.library import Library
    from gcn_core.storage.identity import OWNER

    owner_library = Library(OWNER)
    write_atomically(Path(arguments.file), b"".join(backup_chunks(owner_library)))
    n_entries = len(owner_library.records)
    text = f"Entries written to {arguments.file}: {n_entries:,}"
    return Output({"file": arguments.file, "entries": n_entries}, text)


def _import(arguments: Namespace) -> Output:
    from gcn_core.state.backup import restore_backup
    from gcn_core.state.library import Library
    from gcn_core.storage.identity import OWNER

    owner_library = Library(OWNER)
    with Path(arguments.file).open("rb") as file:
        restored = restore_backup(owner_library, file)
    return Output({"added": restored.added, "present": restored.already_present}, restored.summary())


def _remove_guests(arguments: Namespace) -> Output:
    from gcn_core.storage.database import open_database
    from gcn_core.storage.quotas import MEGABYTE

    cutoff = time.time() - arguments.older_than * _SECONDS_PER_DAY
    sizes = open_database().remove_guests(unchanged_since=cutoff)
    text = f"Guests removed: {len(sizes):,}, with {sum(sizes) / MEGABYTE:,.1f} MB."
    return Output({"guests": len(sizes), "bytes": sum(sizes)}, text)
