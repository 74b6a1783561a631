"""Record the README's animation from the real app: python -m scripts.record_readme"""

import io

from PIL import Image
from playwright.sync_api import sync_playwright

from gcn_core.lessons.model.stages import STAGE_OF_BLOCK
from tests.browser.visitor import Visitor
from tests.support.browsers import find_browser
from tests.support.server import ROOT, Server

#: The stages of one step, without the 50 steps that follow them.
FRAMES = range(STAGE_OF_BLOCK["new0"] + 1)


def main() -> None:
    pictures = []
    with Server() as server, sync_playwright() as playwright:
        user = Visitor(playwright.chromium.launch(executable_path=find_browser()), server.url)
        user.page.goto("/model")
        user.at_rest()
        for frame in FRAMES:
            user.page.get_by_role("slider", name="Frame").fill(str(frame))
            user.page.wait_for_timeout(1500)
            pictures.append(Image.open(io.BytesIO(user.page.screenshot())).convert("RGB"))
        user.leave()
    # A viewer that does not animate shows the first picture, so the loop starts where there is most to see.
    full = STAGE_OF_BLOCK["dw0"]
    first, *rest = (each.quantize(dither=Image.Dither.NONE) for each in pictures[full:] + pictures[:full])
    durations = [3000, *[1200] * len(rest)]
    first.save(ROOT / "docs" / "model.gif", save_all=True, append_images=rest, duration=durations, loop=0)


if __name__ == "__main__":
    main()
