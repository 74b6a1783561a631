"""What a user waits for, in a real browser, against a bare Streamlit page with a toggle and a heatmap.

    python -m benchmarks.interface

A repaint lasts from the click until the browser has shown the new matrix. Each round of ours has another
seed, so that the figure is built anew and not taken from the cache.
"""

import sys
import time
from pathlib import Path
from statistics import median

from playwright.sync_api import Browser, Page, ViewportSize, sync_playwright

from benchmarks.measuring import print_table
from tests.support.browsers import find_browser
from tests.support.server import APP, Server

BARE = [sys.executable, "-m", "streamlit", "run", str(Path(__file__).with_name("bare_page.py"))]
_WINDOW: ViewportSize = {"width": 1280, "height": 720}
_ROUNDS = 5
_REPAINT = """async ([selector, typed]) => {
    const values = () => JSON.stringify(document.querySelector(selector)?.data?.map((trace) => trace.z));
    const frame = () => new Promise(requestAnimationFrame);
    const [before, start] = [values(), performance.now()];
    if (typed) Object.assign(document.querySelector(".gcn-cell-editor"), { value: typed }).blur();
    else document.querySelector("input[aria-label=Self-loops]").click();
    while ([before, undefined].includes(values())) await frame();
    await frame();
    await frame();
    return performance.now() - start;
}"""
_FIRST_CELL = """([selector, name]) => {
    const plot = document.querySelector(selector), box = plot.getBoundingClientRect();
    const { x0, y0 } = plot.data.find((trace) => trace.name === name), { xaxis, yaxis } = plot._fullLayout;
    return [box.x + xaxis.l2p(x0), box.y + yaxis.l2p(y0)];
}"""


def first_picture(browser: Browser, command: list[str]) -> float:
    """Seconds from starting the server."""
    page, start = browser.new_page(viewport=_WINDOW), time.perf_counter()
    with Server(command) as server:
        page.goto(server.url)
        page.locator(".js-plotly-plot .trace, .js-plotly-plot .hm").first.wait_for(state="attached")
        seconds = time.perf_counter() - start
        page.close()
    return seconds


def repaint(page: Page, address: str, selector: str, typed_into: str = "") -> float:
    """After the toggle for self-loops, or after a number has been typed into a matrix of this name."""
    page.goto(address)
    page.locator(f"{selector} .hm").first.wait_for(state="attached")
    page.wait_for_timeout(1500)
    if typed_into:
        page.mouse.click(*page.evaluate(_FIRST_CELL, [selector, typed_into]), delay=100)
        page.wait_for_timeout(1500)
    return page.evaluate(_REPAINT, [selector, typed_into and "7"])


def first_train(browser: Browser) -> float:
    """Seconds from the click on the Train page's link to its picture, after ten seconds on Home."""
    with Server() as server:
        page = browser.new_page(viewport=_WINDOW)
        page.goto(server.url)
        page.locator(".gcn-plot .trace").first.wait_for(state="attached")
        page.wait_for_timeout(10_000)
        start = time.perf_counter()
        page.get_by_test_id("stHeader").get_by_role("link", name="Train").click()
        page.get_by_text("Step 0 of").wait_for()
        seconds = time.perf_counter() - start
        page.close()
    return seconds


def main() -> None:
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=find_browser())
        starts = [[first_picture(browser, command) for command in (APP, BARE)] for _ in range(_ROUNDS)]
        ours, bare = map(median, zip(*starts, strict=True))
        rows = [["Cold start to the first picture", f"{ours:.2f} s", f"{bare:.2f} s", f"{ours / bare:.1f}×"]]
        rows.append(["First visit to Train", f"{first_train(browser):.2f} s", "", ""])
        with Server() as app, Server(BARE) as plain:
            page, matrix = browser.new_page(viewport=_WINDOW), "[data-name=a-hat] .gcn-plot"
            rounds = [
                [
                    repaint(page, plain.url, ".js-plotly-plot"),
                    *(
                        repaint(page, f"{app.url}/matrices?graph={g}&seed={i}", matrix)
                        for g in ("karate", "cora")
                    ),
                    *(
                        repaint(
                            page,
                            f"{app.url}/model?graph=worked&norm=row&rate={0.5 + i / 100}",
                            ".gcn-plot",
                            name,
                        )
                        for name in ("W⁰", "X")
                    ),
                ]
                for i in range(2 * _ROUNDS + 1)
            ]
        bare, *times = map(median, zip(*rounds[2:], strict=True))
        waits = (
            "Toggle to repaint, karate",
            "Toggle to repaint, Cora",
            "Model, a weight typed",
            "Model, a feature typed",
        )
        for wait, ours in zip(waits, times, strict=True):
            rows.append([wait, f"{ours:.0f} ms", f"{bare:.0f} ms", f"{ours / bare:.1f}×"])
    print_table(["Wait", "Ours", "Bare page", "Ratio"], rows)


if __name__ == "__main__":
    main()
