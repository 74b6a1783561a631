"""A user at a 1280×720 browser."""

import copy
import time
from contextlib import suppress
from pathlib import Path

from playwright.sync_api import expect

from gcn_ui.shell import NAVIGATION
from tests.support.server import PATIENCE

_LEGIBILITY = Path(__file__).with_name("legibility.js").read_text(encoding="utf-8").split("\n", 1)[1]


class Visitor:
    def __init__(self, browser, url, **options):
        self.faults = []
        #: A request to any other address is a fault.
        self.servers = [url]
        self.context = browser.new_context(
            base_url=url, **{"viewport": {"width": 1280, "height": 720}, "reduced_motion": "reduce"} | options
        )
        self.context.on("request", lambda request: self._check(request.url))
        self.context.set_default_timeout(1000 * PATIENCE)
        self._open_tab()

    def _open_tab(self):
        self.page = self.context.new_page()
        self.page.on("pageerror", lambda error: self.faults.append(str(error)))

    def another_tab(self, address):
        other = copy.copy(self)
        other._open_tab()
        other.page.goto(address)
        return other

    def _check(self, address):
        if address.startswith("http") and not address.startswith(tuple(self.servers)):
            self.faults.append(f"outside request: {address}")

    def leave(self):
        tracebacks = [] if self.page.is_closed() else self.page.locator(".stException").all_inner_texts()
        self.context.close()
        assert not self.faults + tracebacks, self.faults + tracebacks

    def press(self, name, role="button"):
        label = self.page.get_by_text(name, exact=True)
        self.page.get_by_role(role, name=name).filter(has=label).first.click()

    def go(self, page):
        """Follows the navigation to the page with this id, through its group's menu if it is in one."""
        group = next(number for number, pages in enumerate(NAVIGATION.values()) if page in pages)
        if group:
            self.page.get_by_test_id("stTopNavSection").filter(visible=True).nth(group - 1).click()
        path = "" if page == "home" else page
        links = self.page.locator(f"a[data-testid^=stTopNav][href$='/{path}']")
        links.filter(visible=True).first.click()

    def sees(self, text):
        expect(self.page.get_by_text(text).filter(visible=True).first).to_be_visible()

    def waits_for(self, condition):
        """For state that the page does not show. Playwright's events are handled meanwhile."""
        deadline = time.monotonic() + PATIENCE
        while not condition():
            assert time.monotonic() < deadline
            self.page.wait_for_timeout(20)

    def figure(self, name):
        return self.page.locator(f"figure[data-name='{name}']")

    def until(self, name, test):
        """Waits until a JavaScript expression of a figure's named ``traces`` is truthy, and returns it."""
        script = f"""() => {{
            const plot = document.querySelector("figure[data-name='{name}'] .gcn-plot");
            const traces = plot?.data?.filter((trace) => trace.name);
            try {{ return traces?.length && ({test}); }} catch {{ return false; }}
        }}"""
        return self.page.wait_for_function(script).json_value()

    def click_point(self, name, x, y, on="{}"):
        """JavaScript expressions: ``x`` and ``y`` on the axes of the trace ``on``."""
        place = self.until(
            name,
            f"""(() => {{
            const {{ width }} = plot._fullLayout, box = plot.getBoundingClientRect();
            const number = ({on}).xaxis?.slice(1) ?? "";
            const [xaxis, yaxis] = ["xaxis", "yaxis"].map((axis) => plot._fullLayout[axis + number]);
            const zoom = box.width / width;
            const along = (axis, value) => zoom * (axis._offset + axis.l2p(value));
            return [box.x + along(xaxis, {x}), box.y + along(yaxis, {y})];
        }})()""",
        )
        self.page.mouse.move(0, 0)
        self.until(name, "Plotly.Fx.unhover(plot) ?? true")  # or the click could count for the last point
        self.page.mouse.move(*place)
        self.until(name, "plot._hoverdata?.length")
        expect(self.figure(name).locator(".gcn-clickable")).to_be_visible()
        self.page.mouse.click(*place)

    def download(self, click):
        with self.page.expect_download() as event:
            click()
        return Path(event.value.path()).read_bytes()

    def export(self, name, label):
        """Without a figure's name, the whole view as a slide."""
        menu = self.page.locator(".gcn-export")
        expect(self.figure(name) if name else menu).to_be_visible()
        menu.get_by_text("Export").click()
        menu.get_by_label("Figure").select_option(name, force=True)
        return self.download(menu.get_by_role("button", name=label).first.click)

    def at_rest(self, scene=0):
        """Waits until the page has run, and every figure of that scene which is in sight has been drawn."""
        self.page.wait_for_function(
            """(scene) => {
            const view = document.querySelector(`.gcn-view[data-scene='${scene}']`);
            const plots = [...(view?.querySelectorAll("figure") ?? [])]
                .filter((figure) => figure.getBoundingClientRect().top < innerHeight - 40);
            return document.querySelector("[data-test-script-state=notRunning]") && plots.length
                && plots.every((figure) => figure.querySelector(".main-svg, canvas"));
        }""",
            arg=str(scene),
        )
        self.page.evaluate("document.fonts.ready.then(() => new Promise(requestAnimationFrame))")

    def illegible(self, smallest=0):
        """With a smallest size in pixels, all text must be within the window too."""
        return self.page.evaluate(_LEGIBILITY, smallest)

    def is_legible(self, smallest=0):
        """A figure may still be fitting itself to the window."""
        with suppress(AssertionError):
            self.waits_for(lambda: not self.illegible(smallest))
        assert self.illegible(smallest) == [], self.page.url

    def unfold(self, title):
        self.page.locator("details:not([open]) > summary", has_text=title).click()

    def canvas(self, x, y):
        box = self.page.locator(".gcn-surface canvas").bounding_box()
        return box["x"] + x, box["y"] + y

    def add_node(self, x, y):
        expect(self.page.get_by_role("button", name="Tidy")).to_be_enabled()
        self.page.mouse.click(*self.canvas(x, y))

    def draw_four_nodes(self):
        self.press("Clear")
        self.sees("0 nodes")
        places = [self.canvas(*place) for place in ((200, 170), (60, 170), (380, 70), (380, 270))]
        for node in (0, 1, 2, 3, 0, 1, 0, 2, 0, 3, 2, 3):
            self.page.mouse.click(*places[node])
        self.sees("4 nodes · 4 edges")
        return places
