"""A switch changes the view before Python has answered, and never to a stale one."""

import pytest
from playwright.sync_api import expect

from tests.browser.visitor import Visitor
from tests.support.server import Server

#: Node 1 has three neighbours, and node 2 has only node 1.
ADDRESS = "/matrices?graph=four-node&node=1&sender=2"
NEIGHBOURS = 5 * 2 - 1
#: Records each answer that the heading gives from now on.
RECORD_ANSWERS = """() => {
    const answer = document.querySelector(".gcn-answer");
    window.answers = [answer.textContent];
    const record = () => answers.at(-1) === answer.textContent || answers.push(answer.textContent);
    new MutationObserver(record).observe(answer, { childList: true });
}"""


class SlowLine:
    """Stands between the page and Streamlit's server, and can hold back what the server sends."""

    def __init__(self, context):
        self.held = None
        context.route_web_socket("**/_stcore/stream", self._connect)

    def _connect(self, page_end):
        self._page_end = page_end
        page_end.connect_to_server().on_message(self._receive)

    def _receive(self, message):
        if self.held is None:
            self._page_end.send(message)
        else:
            self.held.append(message)

    def hold(self):
        self.held = []

    def has_reply(self):
        return any(b"main_row_count" in message for message in self.held)

    def release(self, count=None):
        """Pass on the first messages that were held, or else all of them and all that follow."""
        messages, self.held = self.held[:count], None if count is None else self.held[count:]
        for message in messages:
            self._page_end.send(message)


@pytest.fixture(scope="module")
def idle_server():
    """On the shared server, another test's training may still be running, and would go first."""
    with Server() as server:
        yield server


@pytest.fixture
def user(browser, idle_server):
    """A visitor whose browser has all the neighbours of its view."""
    visitor = Visitor(browser, idle_server.url)
    visitor.line = SlowLine(visitor.context)
    fetched = set()

    def note(request):
        if "/neighbour/" in request.url and request.response().status == 200:
            fetched.add(request.url)

    visitor.page.on("requestfinished", note)
    visitor.page.goto(ADDRESS)
    visitor.waits_for(lambda: len(fetched) == NEIGHBOURS)
    visitor.at_rest()
    visitor.sees("has the weight 1/√8.")
    yield visitor
    visitor.leave()


def shows_weight(user, fraction, value):
    """Wait until the caption, the formula and the matrix all give this weight from node 2 to node 1."""
    user.sees(f"has the weight {fraction}.")
    expect(user.page.locator(".gcn-equations")).to_contain_text(f"{value:.4g}")
    user.until("a-hat", f"Math.abs(traces[0].z[0][1] - {value}) < 1e-3")


def test_a_switch_changes_the_whole_view_before_python_answers(user):
    user.line.hold()
    user.press("row", "radio")
    shows_weight(user, "1/4", 1 / 4)
    user.page.get_by_text("Self-loops", exact=True).click()
    shows_weight(user, "1/3", 1 / 3)
    user.sees("It has 8 non-zero entries")

    user.page.evaluate(RECORD_ANSWERS)
    user.line.release()
    user.waits_for(lambda: "loops=" in user.page.url)
    user.at_rest()
    shows_weight(user, "1/3", 1 / 3)
    assert len(user.page.evaluate("answers")) == 1


def test_a_late_reply_does_not_bring_its_view_back(user):
    user.line.hold()
    user.press("row", "radio")
    user.waits_for(user.line.has_reply)
    first_reply = len(user.line.held)
    user.press("sum", "radio")
    user.sees("has the weight 1.")

    user.page.evaluate(RECORD_ANSWERS)
    user.line.release(first_reply)
    user.waits_for(lambda: "norm=row" in user.page.url)
    user.line.release()
    user.waits_for(lambda: "norm=sum" in user.page.url)
    user.at_rest()
    assert len(user.page.evaluate("answers")) == 1


@pytest.mark.parametrize("other_input", ["control", "figure"])
def test_a_switch_waits_for_python_if_other_input_is_under_way(user, other_input):
    user.line.hold()
    if other_input == "control":
        user.press("One layer", "radio")
    else:
        user.click_point("a-hat", "traces[0].x0 + 2 * traces[0].dx", "traces[0].y0")
    user.page.evaluate(RECORD_ANSWERS)
    user.press("row", "radio")
    expect(user.page.get_by_role("radio", name="row")).to_be_checked()
    assert len(user.page.evaluate("answers")) == 1

    user.line.release()
    if other_input == "control":
        user.sees("What does one GCN layer compute?")
    else:
        user.sees("The message from node 3 to node 1 has the weight 1/4.")


def test_the_formula_is_set_with_the_style_sheet_of_its_own_version_of_katex(user):
    sizes = user.page.locator(".gcn-equations .katex-html").evaluate(
        """(formula) => [formula, formula.querySelector(".msupsub .mord")]
            .map((part) => parseFloat(getComputedStyle(part).fontSize))"""
    )
    assert sizes[1] == pytest.approx(0.7 * sizes[0], abs=0.1)
    root_sign = user.page.locator(".gcn-equations .sqrt path").first
    assert root_sign.evaluate("(path) => path.getBBox().height") > 0


def test_after_a_reload_a_switch_keeps_the_layer_that_the_user_had_moved_to(visit):
    user = visit("/depth?graph=karate")
    slider = user.page.get_by_role("slider", name="Frame").first
    slider.fill("6")
    user.waits_for(lambda: "layer=6" in user.page.url)
    user.page.reload()
    user.at_rest()
    user.press("row", "radio")
    user.waits_for(lambda: "norm=row" in user.page.url)
    user.at_rest()
    assert slider.input_value() == "6"
