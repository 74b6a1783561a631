"""A scene is what was on screen, a question keeps its answer, and the arrows go on working."""

import json

import pytest
from playwright.sync_api import expect

from gcn_core.lessons.catalogue import Settings
from gcn_core.state.deck_files import write_deck
from gcn_core.state.scenes import Deck, Scene
from tests.browser.deck_editor import open_deck

pytestmark = pytest.mark.slow

RUNS = """traces.filter((trace) => trace.showlegend)
    .map((trace) => [trace.name, trace.line.color, trace.visible !== "legendonly"])"""


def add_to_deck(user):
    user.press("Share")
    user.press("Add to my deck")
    user.sees("Added to")
    user.page.keyboard.press("Escape")


def click_legend(user, chart, name):
    user.figure(chart).locator(".legend .traces", has_text=name).locator(".legendtoggle").click()


def drag_zoom(user, chart, subplot="xy"):
    box = user.figure(chart).locator(f".nsewdrag[data-subplot={subplot}]").bounding_box()
    user.page.mouse.move(box["x"] + 0.2 * box["width"], box["y"] + 0.2 * box["height"])
    user.page.mouse.down()
    user.page.mouse.move(box["x"] + 0.7 * box["width"], box["y"] + 0.8 * box["height"], steps=3)
    user.page.mouse.up()
    user.page.wait_for_url("**zoom**")
    return user.until(chart, "plot.layout.meta.unzoomed && plot.layout.xaxis.range")


def choose(user, menu, option):
    user.page.get_by_role("combobox", name=menu).click()
    user.page.get_by_role("option", name=option, exact=True).click()
    expect(user.page.get_by_role("listbox")).to_have_count(0)


def test_two_runs_with_a_legends_choice_and_a_zoom_reach_another_users_talk(visit):
    user = visit("/train?graph=karate&steps=20&pace=full")
    user.press("Train")
    user.sees("The test accuracy of “GCN")
    choose(user, "Model", "MLP")
    user.sees("Press Train to find out")
    user.press("Train")
    user.sees("The test accuracy of “MLP")
    user.at_rest()
    click_legend(user, "training", "GCN")
    user.page.wait_for_url("**hidden**")
    zoom = drag_zoom(user, "training")
    runs = user.until("training", RUNS)
    assert [(name, is_drawn) for name, _colour, is_drawn in runs] == [
        ("GCN, steps 20", False),
        ("MLP, steps 20", True),
    ]
    add_to_deck(user)
    user.go("deck")
    deck_file = user.download(lambda: user.press("Save"))

    colleague = open_deck(visit, deck_file.decode())
    colleague.press("Present")
    colleague.sees("Test accuracy by run")
    colleague.until("training", f"JSON.stringify({RUNS}) === {json.dumps(json.dumps(runs, separators=',:'))}")
    assert colleague.until("training", "plot.layout.xaxis.range") == zoom
    colleague.figure("training").locator(".nsewdrag[data-subplot=xy]").dblclick(force=True)
    colleague.until("training", "plot.layout.xaxis.range.join() === '0,20' && !plot.layout.meta.unzoomed")
    click_legend(colleague, "training", "GCN")
    colleague.until("training", "traces.every((trace) => trace.visible !== 'legendonly')")


def test_a_zoom_ends_when_a_setting_changes_the_range_of_its_axis(visit):
    user = visit("/depth?view=measure&overlay=none&depth=16")
    user.at_rest()
    drag_zoom(user, "measures")
    user.page.get_by_role("radio", name="sum", exact=True).click()
    user.page.wait_for_url(lambda url: "norm=sum" in url and "zoom" not in url)
    user.until("measures", "plot.layout.xaxis.range.join() === '0,16'")


def test_a_lecturer_chooses_the_figures_of_a_scene_and_of_its_answer(visit):
    scene = Scene("matrices", Settings(graph="four-node"), question="Which degrees?")
    user = open_deck(visit, write_deck(Deck("Figures", (scene,))))
    user.press("Figures")

    def box(title, column):
        return user.page.get_by_test_id("stCheckbox").filter(has_text=title).nth(column)

    def switch(title, column, to):
        box(title, column).locator("label").click()
        expect(box(title, column).get_by_role("checkbox")).to_be_checked(checked=to)

    switch("The matrix product", 0, to=False)
    expect(box("The matrix product", 1).get_by_role("checkbox")).not_to_be_checked()
    switch("Adjacency and degree", 0, to=False)
    expect(box("Adjacency and degree", 1).get_by_role("checkbox")).not_to_be_checked()
    switch("Adjacency and degree", 1, to=True)
    user.sees("Same as the scene")
    switch("The formula", 0, to=False)
    expect(box("The formula", 1).get_by_role("checkbox")).to_be_checked()
    user.page.keyboard.press("Escape")
    user.press("Undo")
    user.press("Present")

    def shows(*names):
        expect(user.page.locator(".gcn-view figure")).to_have_count(len(names))
        for name in names:
            expect(user.figure(name)).to_be_visible()
        expect(user.page.locator(".gcn-equations .katex")).to_be_visible()

    shows("network", "a-hat")
    user.page.keyboard.press("PageDown")
    shows("network", "a-hat", "ingredients")


def test_a_question_without_a_reveal_keeps_its_answer_in_a_talk(visit):
    scene = Scene("depth", Settings(depth=32), question="What happens after many layers?")
    user = open_deck(visit, write_deck(Deck("Depth", (scene,))))
    user.press("Present")
    user.at_rest(1)
    view = user.page.locator(".gcn-view")
    give_aways = ("In the limit", "sets in", "neighbours differ")
    for _with_controls in (False, True):
        assert not any(text in view.inner_text() for text in give_aways)
        user.page.get_by_text("Controls").click()
        user.at_rest(1)
    user.press("Reveal")
    for text in give_aways:
        expect(view).to_contain_text(text)


def test_the_arrows_move_a_talk_after_a_choice_but_stay_with_a_control_in_use(visit):
    scenes = tuple(Scene("depth", Settings(view="measure", depth=4, overlay="none")) for _ in range(9))
    user = open_deck(visit, write_deck(Deck("Keys", scenes)))
    user.press("Present")
    user.at_rest(1)
    page = user.page
    page.get_by_text("Controls").click()
    sidebar = page.get_by_test_id("stSidebar")
    user.unfold("Settings")
    slider = sidebar.get_by_role("slider").first
    choices = [
        lambda: choose(user, "Graph", "Ring"),
        sidebar.get_by_role("radio", name="row", exact=True).click,
        sidebar.get_by_text("Self-loops", exact=True).click,
        lambda: sidebar.locator(".stSlider").first.click(position={"x": 60, "y": 45}),
    ]
    for number, make_choice in enumerate(choices, 1):
        make_choice()
        user.at_rest(number)
        page.keyboard.press("ArrowRight")
        page.wait_for_url(f"**scene={number + 1}")
        user.at_rest(number + 1)

    page.keyboard.press("Tab")
    slider.focus()
    page.keyboard.press("ArrowRight")
    user.until("measures", "plot.layout.xaxis.range[1] === 5")
    sidebar.get_by_role("radio", name="sym", exact=True).focus()
    page.keyboard.press("ArrowLeft")
    expect(sidebar.get_by_role("radio", name="both", exact=True)).to_be_focused()

    seed = sidebar.get_by_role("spinbutton", name="Seed")
    seed.click()
    seed.fill("")
    for key in ("1", "3", "ArrowLeft", "2"):
        page.keyboard.press(key)
    expect(seed).to_have_value("123")
    assert page.url.endswith("scene=5")
    page.keyboard.press("Enter")
    page.keyboard.press("ArrowRight")
    page.wait_for_url("**scene=6")
