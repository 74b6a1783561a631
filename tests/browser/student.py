"""A student who takes an exported course, with a mouse or with a finger."""

import re

from playwright.sync_api import expect

from gcn_core.lessons.questions.replies import read_nodes
from tests.browser.visitor import Visitor
from tests.lessons.test_marking import format_in_full

LAPTOP = {}
UPRIGHT_TABLET = {"viewport": {"width": 768, "height": 1024}, "has_touch": True, "is_mobile": True}
TABLET_ON_ITS_SIDE = UPRIGHT_TABLET | {"viewport": {"width": 1024, "height": 768}}

_PLACE_OF_POINT = """([name, row, column]) => {
    const plot = document.querySelector(".gcn-view").querySelectorAll(".gcn-plot").values()
        .find((plot) => plot.data?.some((trace) => trace.name === name && trace.meta?.rows));
    plot.scrollIntoView({ block: "nearest" });
    const trace = plot._fullData.find((trace) => trace.name === name && trace.meta?.rows);
    const index = trace.meta.rows.indexOf(row);
    const at = (values, start, step, i) => values?.[i] ?? start + step * i;
    const x = at(trace.x, trace.x0, trace.dx, column === null ? index : trace.meta.columns.indexOf(column));
    const y = at(trace.y, trace.y0, trace.dy, index);
    const box = plot.getBoundingClientRect(), zoom = box.width / plot._fullLayout.width;
    const along = (id, value) => {
        const axis = plot._fullLayout[id[0] + "axis" + id.slice(1)];
        return zoom * (axis._offset + axis.l2p(value));
    };
    return [box.x + along(trace.xaxis, x), box.y + along(trace.yaxis, y)];
}"""


class Student(Visitor):
    """Any request but that for the page itself is a fault."""

    def __init__(self, browser, address, **options):
        self.address = address
        super().__init__(browser, address, **options)
        self.has_touch = options.get("has_touch", False)

    def _check(self, address):
        if not address.startswith(("data:", "blob:", self.address.rpartition("/")[0])):
            self.faults.append(f"outside request: {address}")

    def open(self, step=1, address=None):
        self.page.goto(address or self.address)
        return self.is_at(step)

    def is_at(self, step):
        """Waits until that step is drawn."""
        expect(self.page.locator("main")).to_have_attribute("data-step", str(step))
        self.step = step
        return self

    def jump(self, step):
        self.page.locator("nav select").select_option(index=step - 1)
        self.is_at(step)

    def push(self, name, within="body"):
        button = self.page.locator(within).get_by_role("button", name=name, exact=True).first
        button.tap() if self.has_touch else button.click()

    def reset(self, choice):
        self.page.locator(".gcn-reset summary").click()
        self.push(choice)

    def type_answer(self, text):
        self.page.locator("form :is(input, textarea)").fill(text)
        if self.has_touch or self.page.locator("form textarea").count():
            self.page.locator("form .gcn-main").click()
        else:
            self.page.keyboard.press("Enter")

    def place_of(self, row, column=None, trace="nodes"):
        return self.is_at(self.step).page.evaluate(_PLACE_OF_POINT, [trace, row, column])

    def touch(self, row, column=None, trace="nodes"):
        """Clicks or taps a node, or a cell of the matrix whose trace has that name."""
        place = self.place_of(row, column, trace)
        if self.has_touch:
            self.page.touchscreen.tap(*place)
        else:
            self.page.mouse.click(*place)

    def is_told(self, style, words=""):
        verdict = self.page.locator(".gcn-verdict")
        expect(verdict).to_have_attribute("data-style", style)
        expect(verdict).to_contain_text(words)
        self.is_at(self.step)

    def sees_equation(self, latex):
        expect(self.page.locator(".gcn-view .gcn-equations img").last).to_have_attribute(
            "alt", re.compile(re.escape(latex))
        )

    def marks(self):
        return self.page.locator(".gcn-progress i").evaluate_all(
            "(marks) => marks.map((mark) => mark.className.replace('here', '').trim())"
        )

    def fits_the_width(self):
        width = self.page.viewport_size["width"]
        return self.page.evaluate("document.documentElement.scrollWidth") <= width

    def solve(self, question):
        """Gives a wrong reply where another try is possible, and then the right one."""
        key = question.solve()
        answer = key.answers[0]
        if question.kind == "prediction":
            self.push(question.options[answer], ".gcn-options")
        elif question.kind == "edit":
            ends = [question.stroke["source"], question.stroke["target"]]
            others = self.page.locator(".gcn-nodes button").all_inner_texts()
            self.push(next(name for name in others if name not in ends), ".gcn-nodes")
            self.push(ends[0], ".gcn-nodes")
            self.is_told("wrong")
            self.touch(ends[0])
            expect(self.page.locator(".gcn-nodes [aria-pressed=true]")).to_have_text([ends[0]])
            self.touch(ends[1])
        elif question.kind == "node":
            wrong = next(mistake for mistake in key.mistakes if mistake.answer not in key.answers)
            self.touch(wrong.answer)
            self.is_told("wrong", wrong.hint)
            self.touch(answer)
        elif question.kind == "nodes":
            self.page.locator("form .gcn-main").click()
            self.is_told("wrong")
            for name in read_nodes(answer, question.options):
                self.push(name, ".gcn-nodes")
            self.page.locator("form .gcn-main").click()
        else:
            self.type_answer(format_in_full(answer + 1000))
            self.is_told("wrong", key.hint)
            self.type_answer(format_in_full(answer))
        self.is_told("right", key.explanation)
