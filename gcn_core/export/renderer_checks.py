"""Whether this machine can render figures as files, found by trying."""

import os
import shutil
import subprocess
from contextlib import suppress

from gcn_core.errors import ExplorerError
from gcn_core.export.rendering import render
from gcn_core.figures.theme import PRINT_FONT


def browser_path() -> str | None:
    """The browser that Kaleido would start."""
    from choreographer.browsers.chromium import Chromium

    return os.environ.get("BROWSER_PATH") or Chromium.find_browser(skip_local=False)


def rendering_error(text: str) -> str:
    """What goes wrong when a figure with this title is exported. It is empty if nothing does."""
    figure = {"data": [], "layout": {"title": {"text": text}, "width": 200, "height": 200}}
    try:
        render(figure, "png", 200)
    except ExplorerError as error:
        return str(error)
    return ""


def text_font() -> str | None:
    """The font that fontconfig picks for the figures' text. Windows and macOS have no fontconfig."""
    if shutil.which("fc-match") is None:
        return None
    families = PRINT_FONT.replace('"', "").replace(", ", ",").replace("-", r"\-")
    with suppress(OSError, subprocess.SubprocessError):
        command = ["fc-match", "--format=%{family[0]}", families]
        return subprocess.run(command, capture_output=True, text=True, timeout=10, check=True).stdout
    return None
