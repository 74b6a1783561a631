"""Where the library and the owner's key are kept."""

import os
from pathlib import Path

import platformdirs

HOME_VARIABLE = "GCN_EXPLORER_HOME"


def data_folder() -> Path:
    """Return the folder that ``GCN_EXPLORER_HOME`` names, or else the user's data folder.

    It may not exist yet.
    """
    chosen = os.environ.get(HOME_VARIABLE)
    if chosen:
        return Path(chosen).expanduser().absolute()
    return platformdirs.user_data_path("gcn-explorer", appauthor=False)


def make_private_folder(folder: Path) -> None:
    """Create the folder, if it is missing, so that only this user can enter it."""
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
