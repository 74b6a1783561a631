"""Home, the course, and what a newcomer sees on each view."""

import re
from itertools import pairwise
from urllib.parse import parse_qs, urlsplit

import pytest
from playwright.sync_api import expect

from gcn_core import Graph
from gcn_core.graphs.editing import Drawing
from gcn_core.lessons.catalogue import PAGES
from gcn_core.state.lectures import COURSE_NAME, load_lecture
from gcn_core.state.worksheets import worksheet_name
from gcn_core.text.languages import language_codes, load_language

#: The ways to other pages and views are not counted. A player or a row of choices is one control.
CONTROLS = """() => {
    const kinds = "Selectbox MultiSelect Checkbox Slider NumberInput TextInput TextArea FileUploader"
        + " ButtonGroup Button Popover Expander DataFrame";
    const others = ".stPageLink, .gcn-export, .gcn-player, .gcn-tools button";
    const selector = [...kinds.split(" ").map((kind) => `.st${kind}`), others].join();
    const shows = (each) => each.checkVisibility() && !each.closest(".st-key-views, .st-key-header");
    return [...document.querySelectorAll(selector)].filter(shows).map((each) => each.innerText);
}"""


@pytest.mark.journey
def test_home_mixes_at_a_press_and_the_course_goes_on_where_it_was_left(visit):
    user = visit("/?graph=circles")
    user.sees("Neighbours differ by 5.1")
    assert not user.page.locator(".katex").count()
    user.press("Mix")
    user.until("mixing", "traces[0].text[1] === '7.5'")
    user.press("Start here")
    user.at_rest(1)
    user.click_point("network", "traces[0].x[0]", "traces[0].y[0]")
    user.sees("Not yet. Node A has 3 neighbours.")
    user.click_point("network", "traces[0].x[2]", "traces[0].y[2]")
    user.sees("Right. Node C has 4 neighbours.")
    user.press("Next step")
    user.sees("row 2, column 3")
    user.press("Next")
    user.sees("What number does node B get?")
    expect(user.page.get_by_role("button", name="Check")).to_be_enabled()  # Enter is that button's
    for reply, said in (("6", "You have counted the node itself"), ("8/2", "Node B gets 1 + 3 = 4")):
        user.page.get_by_label("Your answer").fill(reply)
        user.page.keyboard.press("Enter")
        user.sees(said)
    user.until("aggregate", "true")
    later = user.another_tab("/")
    later.press(f"Go on at step 3 of {len(load_lecture(COURSE_NAME).scenes)}")
    expect(later.page.locator(".gcn-progress .found")).to_have_count(2)


def test_every_step_of_the_course_fits_the_window_before_and_after_its_answer(visit):
    user = visit(f"/?present={COURSE_NAME}")
    for number, scene in enumerate(load_lecture(COURSE_NAME).scenes, 1):
        user.at_rest(number)
        user.is_legible(13)
        if scene.settings.layers is None and "layers" not in scene.reveal:  # deep models take long to train
            user.page.keyboard.press("PageDown")
            expect(user.page.locator("[class*=st-key-verdict]")).to_be_visible()
            user.at_rest(number)
            user.is_legible(13)
        if number < len(load_lecture(COURSE_NAME).scenes):
            user.press("Next")


@pytest.mark.parametrize("code", language_codes())
def test_no_view_has_more_than_ten_controls_or_a_label_over_another(visit, code):
    user, _ = visit("/", locale=code), load_language(code).catalogue.gettext
    for name, page in PAGES.items():
        user.go(name)
        first = next(iter(page.views))
        user.page.wait_for_url(re.compile(rf"\d/{name.removeprefix('home')}(\?|$)"))
        views = {"learn": page.views["learn"]} if name == "home" else page.views  # Home has no row of views
        for view, tab in views.items():
            if len(views) > 1:
                user.press(_(tab.title), "radio")
                user.waits_for(
                    lambda view=view, first=first: (
                        parse_qs(urlsplit(user.page.url).query).get("view", [first]) == [view]
                    )
                )
            if view == "load":
                expect(user.page.locator(".st-key-pasted")).to_be_visible()
            else:
                user.at_rest()
            user.is_legible()
            assert len(controls := user.page.evaluate(CONTROLS)) <= 10, (name, view, controls)


@pytest.mark.parametrize("page", ["depth?", "depth?shown_as=strip&", "model?"])
def test_a_long_legend_wraps_with_its_title(visit, page):
    user = visit(f"/{page}graph=cora")
    user.at_rest()
    user.sees("Probabilistic Methods")
    assert user.illegible() == []


def test_a_click_that_another_request_follows_at_once_is_not_lost(visit):
    """The two must meet within milliseconds, so the page has something to say right after each click."""
    user = visit(f"/?present={COURSE_NAME}")
    user.at_rest(1)
    user.page.evaluate("""async () => {
        const loaded = performance.getEntriesByType("resource").map((each) => each.name);
        const { send } = await import(loaded.find((name) => name.endsWith("/bridge.js")));
        addEventListener("click", () => [0, 1, 2].forEach((wait) => setTimeout(send, wait, "received")));
    }""")
    for name, step in [("Next", 2), ("Back", 1)] * 6:
        user.press(name)
        user.at_rest(step)


def test_progress_is_cleared_from_the_reset_menu_and_undo_brings_it_back(visit):
    user = visit(f"/?present={COURSE_NAME}&scene=6")
    solved = user.page.locator(".gcn-progress .found")
    user.press("At least ten times as large")
    expect(solved).to_have_count(1)
    user.press("Reset")
    user.sees("Starting over clears your 1 completed step")
    user.press("Clear my progress and start over")
    user.at_rest(1)
    expect(solved).to_have_count(0)
    expect(user.page.get_by_text("Try this step again")).to_be_hidden()
    user.is_legible(13)
    user.press("Undo")
    user.at_rest(6)
    expect(solved).to_have_count(1)


def test_each_name_in_the_fourth_problem_of_a_worksheet_stands_whole_inside_its_node(visit):
    names = ["Mohammed", "Isabella", "Benjamin", "Margaret", "Jonathan", "Caroline"]
    sheet = worksheet_name(1, Drawing(Graph.from_edges(pairwise([*names, names[0]])), None))
    user = visit(f"/?present={sheet}&scene=4")
    user.at_rest(4)
    user.is_legible(13)
    circles = user.figure("mixing").locator(".points .point").all()
    for name, circle in zip(names, circles, strict=True):
        text = user.figure("mixing").locator(".textpoint", has_text=name).bounding_box()
        node = circle.bounding_box()
        for start, size in (("x", "width"), ("y", "height")):
            assert node[start] <= text[start] <= text[start] + text[size] <= node[start] + node[size], name
