"""Find a Chrome-family browser. Run as a module, it exits with 1 if there is none."""

import shutil
import sys
from importlib.util import find_spec
from pathlib import Path

NAMES = (
    "chromium",
    "chromium-browser",
    "google-chrome",
    "chrome",
    "/Applications/Google Chrome.app/Contents/MacOS/Google Chrome",
    r"C:\Program Files\Google\Chrome\Application\chrome.exe",
)


def find_browser():
    for name in NAMES:
        path = shutil.which(name)
        if path:
            return path
    if not find_spec("playwright"):  # a bare GPU server, which runs only tests/learning
        return None
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        path = playwright.chromium.executable_path
    return path if Path(path).exists() else None


if __name__ == "__main__":
    sys.exit(find_browser() is None)
