"""The subcommands that look after the library on disk. They act as its owner."""

import time
from argparse import Namespace
from pathlib import Path

from gcn_core.cli.common import Output


def library(arguments: Namespace) -> Output:
    actions = {"export": _export, "import": _import, "remove-guests": _remove_guests}
    return actions[arguments.action](arguments)


def _export(arguments: Namespace) -> Output:
    from gcn_core.files.atomic import write_atomically
    from gcn_core.state.backup import backup_chunks
    from gcn_core.state.library import Library
    from gcn_core.storage.identity import OWNER

    own = Library(OWNER)
    write_atomically(Path(arguments.file), b"".join(backup_chunks(own)))
    entries = len(own.records)
    return {"file": arguments.file, "entries": entries}, f"Entries written to {arguments.file}: {entries:,}"


def _import(arguments: Namespace) -> Output:
    from gcn_core.state.backup import restore_backup
    from gcn_core.state.library import Library
    from gcn_core.storage.identity import OWNER

    own = Library(OWNER)
    with Path(arguments.file).open("rb") as file:
        restored = restore_backup(own, file)
    return {"added": restored.added, "present": restored.already_present}, restored.summary()


def _remove_guests(arguments: Namespace) -> Output:
    from gcn_core.storage.database import open_database
    from gcn_core.storage.quotas import MEGABYTE

    sizes = open_database().remove_guests(unchanged_since=time.time() - arguments.older_than * 24 * 3600)
    text = f"Guests removed: {len(sizes):,}, with {sum(sizes) / MEGABYTE:,.1f} MB."
    return {"guests": len(sizes), "bytes": sum(sizes)}, text
