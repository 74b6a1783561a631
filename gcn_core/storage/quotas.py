"""Limits on how much guests may store. The owner has no limit but the disk."""

import os
from dataclasses import dataclass

from gcn_core.errors import ExplorerError
from gcn_core.storage.records import StorageError
from gcn_core.text.translation import _

MEGABYTE = 2**20


@dataclass(frozen=True)
class Quotas:
    """The number of bytes that one guest may store, and that all guests together may."""

    per_guest: int = 250 * MEGABYTE
    total: int = 5000 * MEGABYTE

    @classmethod
    def from_environment(cls) -> "Quotas":
        """Read the quotas from their environment variables, with the defaults for those that are not set."""
        return cls(
            per_guest=_bytes_from_environment("GCN_EXPLORER_GUEST_MB", cls.per_guest),
            total=_bytes_from_environment("GCN_EXPLORER_ALL_GUESTS_MB", cls.total),
        )

    def check(self, used_by_guest: int, used_by_all: int = 0) -> None:
        """Raise `StorageError` if either number of bytes is past its limit."""
        if used_by_guest > self.per_guest:
            raise StorageError(
                _(
                    "A guest may keep {size:,} MB on this server, and this would take more. To make room, "
                    "delete something and empty the trash, under Backup on the Teach page.",
                    size=self.per_guest // MEGABYTE,
                )
            )
        if used_by_all > self.total:
            raise StorageError(
                _(
                    "The {size:,} MB that this server has for all its guests are used up. Tell its owner.",
                    size=self.total // MEGABYTE,
                )
            )


def _bytes_from_environment(variable: str, default: int) -> int:
    """Return the number of megabytes in this variable as bytes, or the default if it is not set."""
    text = os.environ.get(variable)
    if not text:
        return default
    if not text.isdecimal():
        raise ExplorerError(_("{name} must be a whole number of megabytes.", name=variable))
    return int(text) * MEGABYTE
