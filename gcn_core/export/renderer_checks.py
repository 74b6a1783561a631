"""Checks of whether figures can be rendered as files here, for the command ``doctor``."""

import os
import shutil
import subprocess
from contextlib import suppress

from gcn_core.errors import ExplorerError
from gcn_core.export.rendering import render
from gcn_core.figures.theme import PRINT_FONT


def browser_path() -> str | None:
    """Return the path of the browser that exports would start, or None if it would find none."""
    from choreographer.browsers.chromium import Chromium

    return os.environ.get("BROWSER_PATH") or Chromium.find_browser(skip_local=False)


def rendering_error(text: str) -> str:
    """Render a figure with this title, and return the error's message, or an empty string on success."""
    figure = {"data": [], "layout": {"title": {"text": text}, "width": 200, "height": 200}}
    try:
        render(figure, "png", width=200)
    except ExplorerError as error:
        return str(error)
    return ""


def text_font() -> str | None:
    """Return the font that fontconfig picks for the figures' text, or None where there is no fontconfig.

    Windows and macOS have none.
    """
    if shutil.which("fc-match") is None:
        return None
    families = PRINT_FONT.replace('"', "").replace(", ", ",").replace("-", r"\-")
    with suppress(OSError, subprocess.SubprocessError):
        command = ["fc-match", "--format=%{family[0]}", families]
        return subprocess.run(command, capture_output=True, text=True, timeout=10, check=True).stdout
    return None
