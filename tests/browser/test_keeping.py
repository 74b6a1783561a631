"""No accident in a real browser costs the user their work."""

import json
import re

import pytest
from playwright.sync_api import expect

from gcn_core.lessons.catalogue import Settings, view_title
from gcn_core.state.lectures import load_lecture
from gcn_core.state.packing import pack_drawing
from tests.browser.test_drawing import PLACES
from tests.support.graphs import AWKWARD
from tests.support.server import ROOT, Server

SLOTS = json.loads((ROOT / "tests" / "saved" / "storage-1.json").read_bytes())


def listed(user):
    user.page.get_by_role("combobox", name="Graph").click()
    user.sees("Six nodes")
    names = user.page.get_by_role("option").all_inner_texts()
    user.page.keyboard.press("Escape")
    return [name for name in names if name.startswith("★")]


def add_scene(user, number):
    user.press("Share")
    user.press("Add to my deck")
    user.sees(f"as scene {number}")
    user.page.keyboard.press("Escape")


@pytest.mark.journey
def test_what_the_first_release_kept_is_there_and_a_link_does_not_replace_it(visit):
    user = visit("/_stcore/health")
    for slot, text in SLOTS.items():
        user.page.evaluate("([key, text]) => localStorage.setItem(key, text)", [f"gcn-explorer:{slot}", text])
    user.page.goto("/graph?graph=own")
    user.sees("11 nodes")
    user.page.goto(f"/graph?graph=own&drawing={pack_drawing(AWKWARD['no labels'], None)}")
    user.add_node(20, 20)
    user.sees("8 nodes")
    other = user.another_tab("/deck")
    expect(other.page.get_by_label("Title of scene 1")).to_have_value("贾 <b>")
    other.go("graph")
    assert listed(other) == ["★ My graph", "★ graph, edited"]


def test_two_tabs_add_to_one_deck_and_a_double_click_deletes_one_scene(visit):
    matrices, depth = (view_title(page, Settings()) for page in ("matrices", "depth"))
    first = visit("/matrices")
    second = first.another_tab("/deck")
    second.sees("A deck is a list")
    add_scene(first, 1)
    add_scene(first, 2)
    second.sees(f"2 · {matrices}")
    second.go("depth")
    second.until("layers", "true")
    add_scene(second, 3)
    first.go("deck")
    first.sees(f"3 · {depth}")
    delete = first.page.get_by_role("button", name="Delete", exact=True)
    first.page.get_by_text(f"2 · {matrices}").click()
    first.sees("Title of scene 2")
    delete.click()
    first.sees(f"2 · {depth}")
    first.page.mouse.down(click_count=2)  # the second half of a slow double click
    first.page.mouse.up(click_count=2)
    for number in range(2):
        first.page.get_by_label("Title of the deck").fill(f"Week {number}")
        first.page.get_by_label("Speaker's notes").click()
        expect(first.page.get_by_role("combobox", name="My decks")).to_have_value(f"Week {number}")
        first.page.keyboard.type(f"note {number} ")
        saved = json.loads(first.download(lambda: first.press("Save")))
        assert f"note {number} " in saved["scenes"][1]["notes"] and saved["title"] == f"Week {number}"
    first.press("Open")
    first.press("A copy of “What one layer does”")
    twelfth_card = f"12 · {load_lecture('lecture-1').scenes[11].title}"
    first.sees(twelfth_card)
    first.page.keyboard.press("Escape")
    first.press("Delete deck")
    expect(first.page.locator(".gcn-card")).to_have_count(2)
    first.press("Undo delete")
    first.sees(twelfth_card)


def test_a_reload_keeps_the_undo_steps_the_runs_and_a_training_under_way(visit):
    user = visit("/graph")
    user.add_node(20, 20)
    user.add_node(20, 90)
    user.sees("36 nodes")
    user.page.reload()
    user.press("Undo")
    user.sees("35 nodes")
    user.go("train")
    user.sees("Step 0 of")
    user.press("Train")
    user.sees(re.compile(r"Step [1-9]\d* of"))
    user.page.reload()
    user.sees("was trained for 101 steps")
    other = user.another_tab("/train?graph=own")
    other.unfold("All runs")
    other.sees("finished at step 101")


def test_a_reload_that_an_edit_overtakes_shows_the_edit_and_an_older_link_does_not(visit):
    user = visit("/graph")
    user.add_node(20, 20)
    user.waits_for(lambda: "drawing=" in user.page.url)
    earlier = user.page.url
    user.add_node(20, 90)
    user.waits_for(lambda: user.page.url != earlier)
    user.page.evaluate("(address) => history.replaceState(history.state, '', address)", earlier)
    user.page.reload()
    expect(user.page.get_by_role("button", name="Undo")).to_be_enabled()
    user.sees("36 nodes")
    user.page.goto(earlier)
    user.sees("This is the link's graph.")
    user.sees("35 nodes")


def test_a_talk_keeps_its_place_through_the_browsers_back_and_a_reload(visit):
    user = visit("/depth?graph=star")
    user.until("layers", "true")
    user.go("home")
    user.page.get_by_role("button", name="Lecture 1").click()
    user.add_node(100, 100)
    user.sees("1 node")
    user.until("adjacency", "true")
    assert abs(user.page.locator(".gcn-canvas").evaluate(PLACES)[0]["x"] - 100) < 60
    for number in (2, 3):
        user.press("Next")
        user.sees(f"{number} / ")
        user.page.wait_for_url(f"**&scene={number}")
    user.page.go_back()
    user.sees("2 / ")
    user.page.go_forward()
    user.sees("3 / ")
    user.press("Reveal")
    user.sees("Next")
    user.page.wait_for_url("**/matrices?present=lecture-1&scene=3")
    user.page.reload()
    for shown in ("Next", "Reveal", "2 / "):
        user.sees(shown)
        user.press("Back")
    user.sees("1 node")
    user.page.get_by_text("Controls").click()
    user.press("Reset")
    user.sees("0 nodes")
    user.press("End")
    user.sees("Can a few labels sort")
    user.go("depth")
    user.page.wait_for_url("**/depth?graph=star")
    assert listed(user) == ["★ My graph"]


def test_a_dropped_connection_stops_no_work_and_the_canvas_says_that_it_waits(visit):
    user, line = visit("about:blank"), {"up": True}

    def relay(page_side):
        if line["up"]:
            line["ends"] = page_side, page_side.connect_to_server()
        else:
            page_side.close()

    def drop():
        line["up"] = False
        for end in line["ends"]:
            end.close()

    user.page.route_web_socket("**/stream", relay)
    user.page.goto("/experiments?view=homophily&seeds=1")
    user.page.get_by_role("button", name="Run it here").dblclick(delay=150)
    user.sees("Cancel")
    user.go("train")
    user.sees("Step 0 of")
    user.press("Train")
    user.sees(re.compile(r"Step [1-9]\d* of"))
    user.go("graph")
    user.until("adjacency", "true")
    drop()
    user.sees("Drawing is paused")
    line["up"] = True
    expect(user.page.get_by_text("Drawing is paused")).to_be_hidden()
    user.go("train")
    user.sees("was trained for 101 steps")
    user.go("experiments")
    user.sees("Computed here")


def test_a_stroke_that_a_dying_server_never_heard_is_applied_by_the_next(visit):
    line = {"up": True}

    def relay(page_side):
        server_side = page_side.connect_to_server()
        page_side.on_message(lambda data: line["up"] and server_side.send(data))

    with Server() as first:
        user = visit("about:blank", first)
        user.page.route_web_socket("**/stream", relay)
        user.page.goto("/graph?graph=four-node")
        user.add_node(20, 20)
        user.sees("5 nodes")
        line["up"] = False
        user.add_node(20, 90)
    line["up"] = True
    with Server(port=first.port):
        user.sees("6 nodes")
        assert listed(user) == ["★ Four nodes, edited"]


def test_giving_classes_in_turn_joins_nothing_and_a_refused_name_selects_no_other(visit):
    user = visit("/graph?graph=path")
    user.add_node(20, 20)
    user.sees("7 nodes · 5 edges")
    places = [user.canvas(*each.values()) for each in user.page.locator(".gcn-canvas").evaluate(PLACES)]
    for node, label in ((0, "a"), (2, "b"), (4, "c")):
        user.page.mouse.click(*places[node])
        user.page.get_by_label("Class").fill(label)
    user.page.get_by_label("Name", exact=True).fill("1")
    user.page.keyboard.press("Enter")
    user.sees("a name of its own")
    user.sees(re.compile("7 nodes · 5 edges.*3 classes"))
    expect(user.page.get_by_label("Name", exact=True)).to_have_value("4")
    user.page.locator(".gcn-inspector").get_by_role("button", name="Delete").click()
    user.sees(re.compile("6 nodes · 3 edges.*2 classes"))
