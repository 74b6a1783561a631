import io
import re
from itertools import combinations

import numpy as np
import pytest
from PIL import Image, ImageColor
from playwright.sync_api import expect
from scipy import ndimage

from gcn_core import Graph
from gcn_core.figures import theme
from gcn_core.state.packing import pack_drawing
from tests.files.readers.samples import FILES
from tests.support.server import Server

PLACES = "(frame) => Object.values(frame.network.getPositions()).map((p) => frame.network.canvasToDOM(p))"


@pytest.mark.journey
def test_drawing_the_four_node_graph(visit):
    user = visit("/graph")
    places = user.draw_four_nodes()
    user.until("adjacency", "traces[0].z.join(' ') === '0,1,1,1 1,0,0,0 1,0,0,1 1,0,1,0'")
    user.page.mouse.move(*places[1])
    user.page.mouse.down()
    user.page.mouse.move(places[1][0], places[1][1] + 90, steps=5)
    user.page.mouse.up()
    before = user.page.locator(".gcn-canvas").evaluate(PLACES)
    assert abs(before[1]["y"] - 260) < 25
    user.go("matrices")
    assert user.until("a-hat", "traces[0].text[0]") == ["1/4", "1/√8", "1/√12", "1/√12"]
    user.go("graph")
    user.until("adjacency", "true")
    assert user.page.locator(".gcn-canvas").evaluate(PLACES) == before


def test_a_canvas_that_was_left_before_its_library_came_is_drawn_on_return(visit):
    user, held = visit("/deck"), []
    user.page.route("**/vis-network.min.js", lambda route: held.append(route))
    user.go("graph")
    user.waits_for(lambda: held)
    user.go("deck")
    expect(user.page.locator(".gcn-canvas")).to_have_count(0)
    held[0].continue_()
    user.page.wait_for_function("window.vis")
    user.go("graph")
    user.until("adjacency", "true")
    across = [place["x"] for place in user.page.locator(".gcn-canvas").evaluate(PLACES)]
    width = user.page.locator(".gcn-surface").bounding_box()["width"]
    assert 0 < min(across) < max(across) - 100 < width - 100


def test_ten_rapid_clicks_give_ten_nodes(visit):
    user = visit("/graph")
    user.press("Clear")
    user.sees("The graph is empty")
    corner = user.canvas(0, 0)
    for place in [user.canvas(50 + 90 * (i % 5), 80 + 120 * (i // 5)) for i in range(10)]:
        user.page.mouse.click(*place)
    user.sees("10 nodes")
    user.sees("No two nodes are neighbours")
    assert user.canvas(0, 0) == pytest.approx(corner, abs=1), "a longer answer does not move the canvas"
    user.page.keyboard.press("Control+z")
    user.sees("9 nodes")
    user.press("Redo")
    user.sees("10 nodes")


def test_renaming_weighing_labelling_and_deleting(visit):
    user = visit("/graph")
    places, page = user.draw_four_nodes(), user.page
    page.mouse.click(*places[0])
    page.get_by_label("Name", exact=True).fill("hub")
    page.get_by_label("Class").fill("x")
    page.get_by_label("Training").check()
    user.sees("1 class")
    expect(page.locator(".gcn-key span")).to_have_text(["x", "Training node"])
    user.until("adjacency", "traces[0].customdata[0][0] === 'hub → hub'")
    page.mouse.click(*user.canvas(130, 170))
    page.get_by_label("Weight").fill("2.5")
    page.keyboard.press("Enter")
    user.until("adjacency", "traces[0].z[0][1] === 2.5")
    page.mouse.click(*places[3])
    page.keyboard.press("Delete")
    user.sees("3 nodes · 2 edges")


def test_no_name_or_weight_on_the_canvas_covers_another_or_a_node(visit):
    """Three long names stand close in a row, and an edge passes under them with its middle at the second."""
    names = ["Alexandria", "Constantinople", "Thessaloniki", "West", "East"]
    points = np.array([(-60, 0), (0, 0), (60, 0), (-250, 32), (250, 32)], dtype=float)
    graph = Graph.from_edges([("West", "East", 2.5)], nodes=names)
    user = visit(f"/graph?graph=own&drawing={pack_drawing(graph, points)}")
    frame = user.page.locator(".gcn-canvas")
    user.waits_for(lambda: frame.evaluate("(frame) => frame.labels?.length"))
    labels = frame.evaluate("(frame) => frame.labels")
    assert [label["text"][:4] for label in labels] == ["Alex", "Cons", "Thes", "West", "East", "2.5"]
    centres = frame.evaluate("(frame) => Object.values(frame.network.getPositions())")
    nodes = [centre | {"width": 30, "height": 30} for centre in centres]
    for one, other in combinations(labels + nodes, 2):
        gap_across = abs(one["x"] - other["x"]) - (one["width"] + other["width"]) / 2
        gap_down = abs(one["y"] - other["y"]) - (one["height"] + other["height"]) / 2
        assert max(gap_across, gap_down) >= 0, (one, other)


def test_an_error_goes_when_the_next_action_succeeds_or_the_page_changes(visit):
    def type_weight(text):
        user.page.get_by_label("Weight").fill(text)
        user.page.keyboard.press("Enter")

    user = visit("/graph?graph=four-node&norm=unknown")
    errors = user.page.locator(".gcn-persistent")
    user.at_rest()
    expect(errors).to_contain_text("Part of the link was ignored")
    places = user.draw_four_nodes()
    expect(errors).to_have_count(0)
    user.page.mouse.click(*np.mean(places[:2], axis=0))
    type_weight("-1")
    expect(errors).to_have_count(1)
    type_weight("2")
    user.until("adjacency", "traces[0].z[0][1] === 2")
    expect(errors).to_have_count(0)
    type_weight("-1")
    expect(errors).to_have_count(1)
    user.go("deck")
    user.sees("Present a lecture")
    expect(errors).to_have_count(0)


def test_editing_the_tables_from_the_keyboard(visit):
    user = visit("/graph?graph=four-node&view=tables")
    user.until("adjacency", "true")
    user.page.locator(".stDataFrame").nth(1).click(position={"x": 350, "y": 48})
    user.page.keyboard.press("Enter")
    user.page.locator("#portal input").fill("7")
    user.page.keyboard.press("Enter")
    user.until("adjacency", "traces[0].z[0][1] === 7")
    user.page.keyboard.press("Enter")
    user.page.locator("#portal input").fill("8")
    user.page.get_by_role("link", name="Teach").click(force=True)  # with the cell still open
    user.until("adjacency", "traces[0].z[0].join() === '0,7,8,1'")


def test_a_file_that_is_chosen_just_as_the_page_runs_again_arrives(visit):
    """The two requests must meet within milliseconds, so the last rerun is sent again with each file."""
    user = visit("/graph?view=load")
    user.page.evaluate("""() => {
        const send = WebSocket.prototype.send;
        let reruns = [];
        WebSocket.prototype.send = function (bytes) {
            const text = new TextDecoder().decode(bytes);
            if (text.includes("graph-file")) reruns = [bytes.slice(), bytes.slice()];
            else if (text.includes(".csv")) reruns.forEach((each) => send.call(this, each));
            send.call(this, bytes);
        };
    }""")
    for k in range(8):
        file = {"name": f"{k}.csv", "mimeType": "", "buffer": b"a,b\nb,c%d\n" % k}
        user.page.locator("input[type=file]").first.set_input_files(file)
        user.sees(f"Nodes: a, b, c{k}")


@pytest.mark.journey
def test_uploading_and_saving(visit):
    user = visit("/graph?view=load")
    user.page.locator("input[type=file]").first.set_input_files(
        {"name": "a.xlsx", "mimeType": "", "buffer": FILES["a.xlsx"]}
    )
    user.sees("Nodes: Ann, Bob, Cy, 007")
    user.page.get_by_label("Direction").click()
    user.page.get_by_role("option", name="Directed", exact=True).click()
    user.sees("Turn every arrow round")
    user.page.locator("input[type=file]").last.set_input_files(
        {"name": "n.csv", "mimeType": "", "buffer": b"id,class\nAnn,<b>x\nBob,y\nCy,y\n007,y"}
    )
    user.sees("<b>x")
    user.press("Use this graph")
    user.until("adjacency", "traces[0].z[1][0] === 2.5")
    user.press("Save")
    assert b"\nDirected,Cy,007,3" in user.download(lambda: user.press("Edge table (CSV)"))


def test_drawing_and_deck_outlive_a_refresh_and_a_restart(visit):
    with Server() as first:
        user = visit("/graph", first)
        user.draw_four_nodes()
        user.press("Share")
        user.press("Add to my deck")
        user.sees("as scene 1")
        user.page.goto("/matrices?graph=own&norm=row")
        user.until("a-hat", "traces[0].text[0].join() === '1/4,1/4,1/4,1/4'")
    expect(user.page.get_by_role("radio", name="col")).to_be_disabled()
    user.page.evaluate("history.replaceState(history.state, '', '/matrices')")
    with Server(port=first.port):
        user.page.wait_for_url(re.compile("drawing="))  # the new server has written the address again
        user.until("a-hat", "traces[0].text[0].join() === '1/4,1/4,1/4,1/4'")
        user.press("col", "radio")
        user.until("a-hat", "traces[0].text[0].join() === '1/4,1/2,1/3,1/3'")
        user.go("deck")
        expect(user.page.get_by_label("Title of scene 1")).to_have_value(
            re.compile("^Which nodes are neighbours")
        )
        expect(user.page.locator(".gcn-card")).to_have_count(1)


def test_the_canvas_is_exported_as_it_stands(visit):
    def nodes_and_halos():
        picture = np.array(Image.open(io.BytesIO(user.export("network", "PNG"))).convert("RGB"))
        patches = (picture == ImageColor.getrgb(colour) for colour in (theme.NODE, theme.HIGHLIGHT))
        return tuple(ndimage.label(ndimage.binary_fill_holes(each.all(axis=2)))[1] for each in patches)

    user = visit("/graph?graph=path")
    user.until("adjacency", "true")
    expect(user.page.get_by_role("button", name="Tidy")).to_be_enabled()
    assert nodes_and_halos() == (6, 0)
    place = user.canvas(*user.page.locator(".gcn-canvas").evaluate(PLACES)[2].values())
    user.page.mouse.click(*place)
    while user.page.locator(".gcn-canvas").evaluate("(frame) => frame.network.getScale()") < 3:
        user.page.mouse.wheel(0, -100)
    box = user.page.locator(".gcn-surface").bounding_box()
    places = user.page.locator(".gcn-canvas").evaluate(PLACES)
    in_sight = sum(0 < each["x"] < box["width"] and 0 < each["y"] < box["height"] for each in places)
    assert 0 < in_sight < 6 and nodes_and_halos() == (in_sight, 1)
