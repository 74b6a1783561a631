"""Every selector that depends on the structure of Streamlit's page still matches something."""

import re
from contextlib import suppress
from pathlib import Path

import pytest
import streamlit
from playwright.sync_api import TimeoutError as PlaywrightTimeout
from playwright.sync_api import expect

from gcn_ui.components import SCRIPTS_FOLDER, streamlit_style_sections
from gcn_ui.streamlit_internals import MAIN_SCRIPT_SELECTOR

#: The containers with these keys appear only in states that the test does not visit. A selector that names
#: one is tried with any key in its place. `tests/ui/test_streamlit_internals.py` checks the keys themselves.
UNVISITED_KEYS = (
    "afterword", "backup-menu", "class-address", "class-menu", "concern-id", "concern-label", "concern-rows",
    "concern-scale", "exporting", "image-menu", "model-error", "once-fix", "problem", "problem-in-text",
    "progress", "question", "revision", "runs", "scene", "shared", "step", "task", "text-alone", "unsaved",
    "verdict-right", "verdict-wrong",
)  # fmt: skip

#: Streamlit shows the elements with these test ids only after a delay, so its scripts are searched instead.
DELAYED_TEST_IDS = ("stStatusWidget",)

#: Some states last only for a moment, so the page is searched after every change.
WATCH_SELECTORS = """(selectors) => {
    window.unmatched = selectors;
    const search = () => {
        window.unmatched = window.unmatched.filter((selector) => !document.querySelector(selector));
    };
    new MutationObserver(search).observe(document, { subtree: true, childList: true, attributes: true });
    search();
}"""


def split_selector_list(text):
    """Split a list of selectors at the commas that are not in brackets."""
    return [selector.strip() for selector in re.split(r",(?![^()]*\))", text)]


def expand_alternatives(selector):
    """Return one selector for each alternative in `:is(a, b)` or `:has(a, b)`, so that none hides another."""
    alternatives = re.search(r"(?<=\()[^()]*,[^()]*(?=\))", selector)
    if alternatives is None:
        return [selector]
    before = selector[: alternatives.start()]
    after = selector[alternatives.end() :]
    expanded = []
    for alternative in split_selector_list(alternatives[0]):
        expanded += expand_alternatives(before + alternative + after)
    return expanded


def style_sheet_selector_lists():
    css = " ".join(streamlit_style_sections().values())
    preludes = [prelude.strip() for prelude in re.findall(r"([^{}]+)\{", css)]
    return [prelude for prelude in preludes if not prelude.startswith("@") and prelude != "to"]


def as_query(selector):
    """Return what to search the page for, in order to check this selector."""
    any_key = '[class*="st-key-"]'
    for key in UNVISITED_KEYS:
        selector = re.sub(rf'\.st-key-{key}(?![\w-])|\[class\*="st-key-{key}"\]', any_key, selector)
    # These are our own, in a scene with a formula or an image. `test_scene_text.py` shows those.
    selector = re.sub(r"\.gcn-(math|picture)", "*", selector)
    for test_id in DELAYED_TEST_IDS:
        selector = selector.replace(f'[data-testid="{test_id}"]', "*")
    return selector.removesuffix("::after")


@pytest.mark.parametrize("test_id", DELAYED_TEST_IDS)
def test_streamlit_still_has_the_element_that_shows_after_a_delay(test_id):
    scripts = (Path(streamlit.__file__).parent / "static").rglob("*.js")
    assert any(test_id.encode() in script.read_bytes() for script in scripts)


def test_every_selector_matches_something(visit):
    user = visit("/")
    user.sees("Start here")
    script = f"/gcn/{SCRIPTS_FOLDER}/streamlit.js"
    script_selectors = user.page.evaluate(
        "async (url) => Object.values((await import(url)).SELECTORS)", script
    )
    queries = {}
    for selector_list in [*style_sheet_selector_lists(), *script_selectors, MAIN_SCRIPT_SELECTOR]:
        for selector in split_selector_list(selector_list):
            queries |= {variant: as_query(variant) for variant in expand_alternatives(selector)}
    expect(user.page.locator(".gcn-plot .main-svg").first).to_be_visible()
    user.page.evaluate(WATCH_SELECTORS, list(queries.values()))

    tour_the_app(user)

    unmatched_queries = user.page.evaluate("window.unmatched")
    unmatched = [selector for selector, query in queries.items() if query in unmatched_queries]
    assert not unmatched, "These selectors match nothing:\n" + "\n".join(unmatched)


def try_to_open_a_cell(page):
    """Return whether a cell's editor is open. The table is a canvas, and ignores clicks until it is drawn."""
    editor = page.locator("#portal input")
    if not editor.count():
        page.locator(".stDataFrame").nth(1).click(position={"x": 350, "y": 52})
        page.keyboard.press("Enter")
        with suppress(PlaywrightTimeout):
            editor.wait_for(timeout=3000)
    return editor.count() > 0


def tour_the_app(user):
    """Show each kind of element that the selectors name, without loading the page again."""
    page = user.page
    page.emulate_media(color_scheme="dark")

    user.press("Start here")
    user.at_rest(1)
    page.get_by_label("Your answer").fill("A")
    user.sees("Press Enter")
    user.press("Show the answer")
    expect(page.get_by_label("Your answer")).to_be_hidden()
    user.press("End")

    page.get_by_role("button", name="Lecture 1").click()
    user.press("Notes")
    user.sees("Open the notes in a second window")
    page.keyboard.press("Escape")
    user.press("End")

    user.go("graph")
    page.get_by_text("Edit as tables").click()
    expect(page.locator(".stDataFrame")).to_have_count(2)
    user.until("adjacency", "true")
    user.waits_for(lambda: try_to_open_a_cell(page))
    page.locator("#portal input").press("Escape")
    user.press("Load a file", "radio")
    page.get_by_label("Or paste it").fill("Ann - Bob")
    user.sees("Enter to apply")
    page.keyboard.press("Control+Enter")
    user.sees("Use this graph")

    user.go("depth")
    expect(page.locator(".gcn-player")).to_be_visible()
    user.go("message-passing")
    user.press("Loop against matrix", "radio")
    user.until("race", "true")
    expect(page.locator(".stColumn .stCode code").first).to_be_visible()

    user.go("experiments")
    # This experiment takes minutes, so it is still running when Cancel is pressed.
    user.press("Depth", "radio")
    user.sees("gcn-explorer experiment depth")
    user.at_rest()
    page.get_by_role("spinbutton", name="Seeds").fill("7")
    user.sees("Enter to apply")
    user.press("Run it here")
    expect(page.get_by_role("progressbar")).to_be_visible()
    user.press("Cancel")
