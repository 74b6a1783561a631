"""What a user waits for, in a real browser, against a bare Streamlit page with a toggle and a heatmap.

    python -m benchmarks.interface

A repaint lasts from the click until the browser has shown the new matrix. Each round of ours has another
seed, so that the figure is built anew and not taken from the cache. Each page has stood for 1.5 seconds
before the click, in which our browser fetches the neighbouring views. One row refuses it those, as a busy
server does.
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
_START_ROUNDS = 5
_REPAINT_ROUNDS = 9
_WARM_UP_ROUNDS = 2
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
_WATCH_LOADING = """window.shownAt = {};
(function watch() {
    const firsts = { text: "a[data-testid=stTopNavLink]", picture: ".gcn-plot .trace, .gcn-plot .hm" };
    for (const [name, selector] of Object.entries(firsts)) {
        if (document.querySelector(selector)) shownAt[name] ??= performance.now();
    }
    requestAnimationFrame(watch);
})();"""
_FIRST_CELL = """([selector, name]) => {
    const plot = document.querySelector(selector), box = plot.getBoundingClientRect();
    const { x0, y0 } = plot.data.find((trace) => trace.name === name), { xaxis, yaxis } = plot._fullLayout;
    return [box.x + xaxis.l2p(x0), box.y + yaxis.l2p(y0)];
}"""


def time_first_picture(browser: Browser, command: list[str]) -> float:
    """Return the seconds from starting a server until its first picture."""
    page = browser.new_page(viewport=_WINDOW)
    start = time.perf_counter()
    with Server(command) as server:
        page.goto(server.url)
        page.locator(".js-plotly-plot .trace, .js-plotly-plot .hm").first.wait_for(state="attached")
        seconds = time.perf_counter() - start
        page.close()
    return seconds


def time_repaint(page: Page, address: str, selector: str, typed_into: str = "") -> float:
    """Return the milliseconds from a change until the figure at ``selector`` shows it.

    The change is a click on the toggle for self-loops, or a number typed into the matrix ``typed_into``.
    """
    page.goto(address)
    page.locator(f"{selector} .hm").first.wait_for(state="attached")
    page.wait_for_timeout(1500)
    typed_text = ""
    if typed_into:
        x, y = page.evaluate(_FIRST_CELL, [selector, typed_into])
        page.mouse.click(x, y, delay=100)
        page.wait_for_timeout(1500)
        typed_text = "7"
    return page.evaluate(_REPAINT, [selector, typed_text])


def time_unprepared_repaint(page: Page, address: str, selector: str) -> float:
    """Return the milliseconds of a toggle's repaint when no view has been sent ahead."""
    page.route("**/neighbour/*", lambda route: route.fulfill(status=204))
    milliseconds = time_repaint(page, address, selector)
    page.unroute("**/neighbour/*")
    return milliseconds


def time_first_train_visit(browser: Browser) -> float:
    """Return the seconds from a click on the Train page's link to its picture, after ten seconds on Home."""
    with Server() as server:
        page = browser.new_page(viewport=_WINDOW)
        page.goto(server.url)
        page.locator(".gcn-plot .trace").first.wait_for(state="attached")
        page.wait_for_timeout(10_000)
        page.get_by_text("Train and compare").filter(visible=True).click()
        start = time.perf_counter()
        page.locator("a[data-testid^=stTopNav][href$='/train']").filter(visible=True).first.click()
        page.get_by_role("button", name="Step").wait_for()
        page.locator("figure:not([data-name=learning]) .trace").first.wait_for(state="attached")
        seconds = time.perf_counter() - start
        page.close()
    return seconds


def time_home_start(browser: Browser) -> float:
    """Return the median seconds from Home's first text until its GCN is seen to learn, on a cold server."""
    times = []
    for _round in range(_START_ROUNDS):
        with Server() as server:
            page = browser.new_page(viewport=_WINDOW)
            page.goto(server.url)
            page.get_by_role("link", name="Home").wait_for()
            start = time.perf_counter()
            page.locator(".gcn-plot .trace").first.wait_for(state="attached")
            page.get_by_role("button", name="Pause").wait_for()
            times.append(time.perf_counter() - start)
            page.close()
    return median(times)


def cold_start_row(browser: Browser) -> list[str]:
    """Return the table's row for the median time to the first picture."""
    our_times = []
    bare_times = []
    for _round in range(_START_ROUNDS):
        our_times.append(time_first_picture(browser, APP))
        bare_times.append(time_first_picture(browser, BARE))
    ours = median(our_times)
    bare = median(bare_times)
    return ["Cold start to the first picture", f"{ours:.2f} s", f"{bare:.2f} s", f"{ours / bare:.1f}×"]


def warm_start_rows(browser: Browser) -> list[list[str]]:
    """Return the rows for a new browser's first picture on a warm server, against the page's first text."""
    rows = []
    with Server() as server:
        for title, path in {"Home": "/", "Matrices": "/matrices"}.items():
            rounds = [
                time_page_load(browser, server.url + path)
                for _round in range(_WARM_UP_ROUNDS + _START_ROUNDS)
            ]
            text, picture = map(median, zip(*rounds[_WARM_UP_ROUNDS:], strict=True))
            name = f"First picture of {title} on a warm server, against its first text"
            rows.append([name, f"{picture:.0f} ms", f"{text:.0f} ms", f"{picture / text:.2f}×"])
    return rows


def time_page_load(browser: Browser, address: str) -> tuple[float, float]:
    """Return the milliseconds until a page's first text and its first picture, with nothing in the cache."""
    page = browser.new_page(viewport=_WINDOW)
    page.add_init_script(_WATCH_LOADING)
    page.goto(address)
    page.wait_for_function("window.shownAt.picture")
    page.wait_for_timeout(3000)  # The server ends what this visit has started.
    times = page.evaluate("window.shownAt")
    page.close()
    return times["text"], times["picture"]


def time_our_repaints(page: Page, app: Server, number: int) -> dict[str, float]:
    """Return the milliseconds of each of our repaints, by title, in the round with this number."""
    matrix = "[data-name=a-hat] .gcn-plot"
    matrices_page = f"{app.url}/matrices?seed={number}"
    model_page = f"{app.url}/model?graph=worked&norm=row&rate={0.5 + number / 100}"
    return {
        "Toggle to repaint, karate": time_repaint(page, f"{matrices_page}&graph=karate", matrix),
        "Toggle to repaint, Cora": time_repaint(page, f"{matrices_page}&graph=cora", matrix),
        "Toggle to repaint, karate, not sent ahead": time_unprepared_repaint(
            page, f"{app.url}/matrices?seed={100 + number}&graph=karate", matrix
        ),
        "Model, a weight typed": time_repaint(page, model_page, ".gcn-plot", typed_into="W⁰"),
        "Model, a feature typed": time_repaint(page, model_page, ".gcn-plot", typed_into="X"),
    }


def repaint_rows(browser: Browser) -> list[list[str]]:
    """Return the table's rows for the median repaints."""
    bare_times = []
    our_rounds = []
    with Server() as app, Server(BARE) as bare_server:
        page = browser.new_page(viewport=_WINDOW)
        for number in range(_WARM_UP_ROUNDS + _REPAINT_ROUNDS):
            bare_times.append(time_repaint(page, bare_server.url, ".js-plotly-plot"))
            our_rounds.append(time_our_repaints(page, app, number))

    bare = median(bare_times[_WARM_UP_ROUNDS:])
    rows = []
    for title in our_rounds[0]:
        ours = median(times[title] for times in our_rounds[_WARM_UP_ROUNDS:])
        rows.append([title, f"{ours:.0f} ms", f"{bare:.0f} ms", f"{ours / bare:.2f}×"])
    return rows


def main() -> None:
    """Print every wait beside that of the bare page."""
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=find_browser())
        rows = [
            cold_start_row(browser),
            ["Home starts to learn, after its first text", f"{time_home_start(browser):.2f} s", "", ""],
            ["First visit to Train", f"{time_first_train_visit(browser):.2f} s", "", ""],
            *warm_start_rows(browser),
            *repaint_rows(browser),
        ]
    print_table(["Wait", "Ours", "Baseline", "Ratio"], rows)


if __name__ == "__main__":
    main()
