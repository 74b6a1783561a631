"""The subcommands that look after the library on disk. They act as its owner."""

import time
from argparse import Namespace
from pathlib import Path

from gcn_core.cli.common import Output
from gcn_core.errors import ExplorerError
from gcn_core.runtime.console_progress import console_progress

_SECONDS_PER_DAY = 24 * 3600


def library(arguments: Namespace) -> Output:
    """Back up the library, restore a backup, or remove the guests' data, as ``arguments.action`` says."""
    actions = {"export": _export, "import": _import, "remove-guests": _remove_guests}
    with console_progress(f"Library: {arguments.action}", in_logs=True):
        return actions[arguments.action](arguments)


def _export(arguments: Namespace) -> Output:
    from gcn_core.files.atomic import write_atomically
    from gcn_core.state.backup import backup_chunks
    from gcn_core.state.library import Library
    from gcn_core.storage.identity import OWNER

    owner_library = Library(OWNER)
    content = b"".join(backup_chunks(owner_library))
    n_entries = len(owner_library.records)
    path = Path(arguments.file)
    if path.is_file():
        damage_times = owner_library.database.file.damaged_files().values()
        is_damaged_since = max(damage_times, default=0) >= path.stat().st_mtime
        if is_damaged_since or not n_entries:
            state = "has been damaged since that was written" if is_damaged_since else "is empty"
            raise ExplorerError(f"{path} is left as it is, because the library {state}. Choose another name.")
    write_atomically(path, content)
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
