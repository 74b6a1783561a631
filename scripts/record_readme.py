"""Record the README's animation from the real app.

Run it as ``python -m scripts.record_readme``.
"""

import io

from PIL import Image
from playwright.sync_api import sync_playwright

from gcn_core.lessons.model.stages import STAGE_OF_BLOCK
from tests.browser.visitor import Visitor
from tests.support.browsers import find_browser
from tests.support.server import ROOT, Server

#: These frames are the stages of one training step, without the 50 steps that follow them.
FRAMES = range(STAGE_OF_BLOCK["new0"] + 1)
#: A frame is given this long to finish its transition before its screenshot is taken.
TRANSITION_MS = 1500
FIRST_FRAME_MS = 3000
FRAME_MS = 1200


def take_screenshots() -> list[Image.Image]:
    """Start the app, and return a screenshot of the Model page at each of the frames."""
    pictures = []
    with Server() as server, sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=find_browser())
        user = Visitor(browser, server.url)
        user.page.goto("/model")
        user.at_rest()
        for frame in FRAMES:
            user.page.get_by_role("slider", name="Frame").fill(str(frame))
            user.page.wait_for_timeout(TRANSITION_MS)
            screenshot = Image.open(io.BytesIO(user.page.screenshot()))
            pictures.append(screenshot.convert("RGB"))
        user.leave()
    return pictures


def main() -> None:
    """Write docs/model.gif."""
    pictures = [picture.quantize(dither=Image.Dither.NONE) for picture in take_screenshots()]
    # A viewer that does not animate shows the first picture, so the loop starts where there is most to see.
    start = STAGE_OF_BLOCK["dw0"]
    first, *rest = pictures[start:] + pictures[:start]
    durations = [FIRST_FRAME_MS] + [FRAME_MS] * len(rest)
    first.save(ROOT / "docs" / "model.gif", save_all=True, append_images=rest, duration=durations, loop=0)


if __name__ == "__main__":
    main()
