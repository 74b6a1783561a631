"""Record the README's animation from the real app: python -m scripts.record_readme"""

import io

from PIL import Image
from playwright.sync_api import sync_playwright

from tests.browser.visitor import Visitor
from tests.support.browsers import find_browser
from tests.support.server import ROOT, Server

LAYERS = (0, 1, 2, 3, 4, 5, 6, 8, 10, 12, 14, 17, 20, 24, 28, 34, 42, 52, 64)


def main() -> None:
    pictures = []
    with Server() as server, sync_playwright() as playwright:
        user = Visitor(playwright.chromium.launch(executable_path=find_browser()), server.url)
        user.page.goto("/depth")
        user.until("layers", "true")
        for layer in LAYERS:
            user.page.get_by_role("slider", name="Frame").fill(str(layer))
            user.page.wait_for_timeout(1500)
            pictures.append(Image.open(io.BytesIO(user.page.screenshot())).convert("RGB"))
        user.leave()
    # A viewer that does not animate shows the first picture, so the loop starts where there is most to see.
    order = [*range(2, len(LAYERS)), 0, 1]
    milliseconds = [{0: 900, 2: 1200, LAYERS[-1]: 1600}.get(LAYERS[i], 300) for i in order]
    first, *rest = (pictures[i].quantize(dither=Image.Dither.NONE) for i in order)
    first.save(ROOT / "docs" / "depth.gif", save_all=True, append_images=rest, duration=milliseconds, loop=0)


if __name__ == "__main__":
    main()
