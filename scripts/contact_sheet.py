"""Take a screenshot of every view at 1280×720 in both themes, and lay them out on sheets.

    python -m scripts.contact_sheet FOLDER [ADDRESS ...] [--theme dark] [--language zh]

An address is a page with any settings, such as ``depth?view=measure&graph=cora``. Without any, all views are
taken as they open. Text that is cut or overlaps is printed.
"""

import argparse
import re
import subprocess
from collections.abc import Generator
from pathlib import Path
from urllib.parse import urlencode, urlsplit

from PIL import Image
from playwright.sync_api import sync_playwright

from gcn_core.lessons.catalogue import PAGES
from tests.browser.visitor import Visitor
from tests.support.browsers import find_browser
from tests.support.server import Server

THEMES = ("light", "dark")
#: After a page has run, its figures get this long to be drawn.
DRAWING_MS = 1500
STILL_TRAINING = re.compile("^(Training: step|Building the model|正在训练|正在构建)")
DECK_PAGE = "deck"
COLUMNS = 3
ROWS = 3
THUMBNAIL_SIZE = (640, 360)
GAP = 8


def all_addresses() -> list[str]:
    """Return the address of each view, with its page's example."""
    return [
        f"{page}?{urlencode(spec.example | {'view': view})}"
        for page, spec in PAGES.items()
        for view in spec.views
    ]


def visit_each(
    addresses: list[str], theme: str = "light", language: str = "en"
) -> Generator[Visitor, None, None]:
    """Start the app, and yield a new visitor at each address in turn, once all is drawn."""
    with Server(stderr=subprocess.DEVNULL) as server, sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=find_browser())
        for address in addresses:
            user = Visitor(browser, server.url, color_scheme=theme, locale=language)
            user.page.goto("/" + address.removeprefix("home"))
            user.page.locator(".st-key-page .stElementContainer").first.wait_for(state="attached")
            user.page.locator("[data-test-script-state=notRunning]").wait_for()
            if urlsplit(address).path != DECK_PAGE:  # That page has no view, and so no answer.
                user.page.locator(".gcn-answer").filter(has_not_text=STILL_TRAINING).wait_for(
                    state="attached"
                )
            user.page.wait_for_timeout(DRAWING_MS)
            yield user
            user.leave()


def write_sheets(screenshots: list[Path], stem: Path) -> None:
    """Write the screenshots side by side, on as many numbered sheets as they need."""
    width, height = (side + GAP for side in THUMBNAIL_SIZE)
    per_sheet = COLUMNS * ROWS
    for number, start in enumerate(range(0, len(screenshots), per_sheet), 1):
        sheet = Image.new("RGB", (COLUMNS * width, ROWS * height), "grey")
        for place, path in enumerate(screenshots[start : start + per_sheet]):
            row, column = divmod(place, COLUMNS)
            sheet.paste(Image.open(path).resize(THUMBNAIL_SIZE), (column * width, row * height))
        sheet.save(f"{stem}-{number}.png")


def main() -> None:
    """Write the screenshots and the sheets."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("addresses", nargs="*")
    parser.add_argument("--theme", choices=THEMES)
    parser.add_argument("--language", default="en")
    arguments = parser.parse_args()
    addresses = arguments.addresses or all_addresses()
    arguments.folder.mkdir(parents=True, exist_ok=True)

    for theme in [arguments.theme] if arguments.theme else THEMES:
        screenshots = []
        for user, address in zip(visit_each(addresses, theme, arguments.language), addresses, strict=True):
            name = re.sub(r"\W+", "-", address.replace("view=", ""))
            screenshots.append(arguments.folder / f"{theme}-{name}.png")
            user.page.screenshot(path=screenshots[-1])
            print(screenshots[-1], *user.illegible(), sep="\n  ")
        write_sheets(screenshots, arguments.folder / f"sheet-{theme}")


if __name__ == "__main__":
    main()
