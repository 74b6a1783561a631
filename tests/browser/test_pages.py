import csv
import re
import sys
from pathlib import Path

import psutil
import pytest
from playwright.sync_api import expect

from gcn_core import load_graph, train
from tests.support.server import APP, PATIENCE, ROOT, Server

GROWN = "traces.find((trace) => trace.name === 'GCN').y.length"


@pytest.mark.journey
def test_the_main_job_on_a_cold_server(visit):
    with Server() as cold:
        user = visit("/matrices?graph=four-node&norm=row", cold)
        assert user.until("a-hat", "traces[0].text[1]") == ["1/2", "1/2", "0", "0"]
        user.press("sym", "radio")
        user.until("a-hat", "traces[0].text[1][0] === '1/√8'")
        user.page.get_by_text("Self-loops", exact=True).click()
        user.page.get_by_role("combobox", name="Graph").click()
        user.page.get_by_role("option", name="Cora").click()
        user.go("train")
        user.sees("Step 0 of 101")
        expect(user.page).to_have_url(re.compile(r"/train\?graph=cora&loops=false$"))
        user.page.get_by_text("Self-loops", exact=True).click()
        user.until("training", GROWN)
        user.unfold("Settings")
        user.press("Slow", "radio")
        user.page.evaluate("""() => {
            const plot = document.querySelector(".gcn-plot");
            window.blanks = 0;
            const isBlank = () => !plot.isConnected || !plot.querySelector(".point");
            window.watch = setInterval(() => (blanks += isBlank()), 10);
        }""")
        user.press("Train")
        early = user.until("training", f"{GROWN} > 2 && {GROWN}")
        user.until("training", f"{GROWN} > {early}")
        assert early < 101 and user.page.evaluate("clearInterval(watch) ?? blanks") == 0
        user.press("Pause")
        user.go("depth")
        user.until("layers", "true")
        user.go("train")
        user.until("training", f"{GROWN} > {early}")
        user.unfold("Settings")
        user.press("Fastest", "radio")
        user.press("Resume")
        user.sees(re.compile(r"test accuracy of “GCN” is (79|80|81)\.\d%"))
        cloud = "traces.find((trace) => trace.name === 'nodes')"
        last = user.until("training", f"{cloud}.x")
        user.page.get_by_role("slider", name="Frame").fill("0")
        user.until("training", f"{cloud}.x[0] !== {last[0]}")


@pytest.mark.journey
def test_clicking_a_cell_and_a_node(visit):
    user = visit("/matrices?graph=four-node", viewport={"width": 1600, "height": 900}, color_scheme="dark")
    assert user.until("a-hat", "plot.layout.paper_bgcolor") == "#11161f"
    expect(user.page.get_by_test_id("stHeader")).to_have_css("border-bottom-color", "rgb(54, 64, 81)")
    user.click_point("a-hat", "traces[0].x0 + 2 * traces[0].dx", "traces[0].y0")
    user.sees("The message from node 3 to node 1 has the weight 1/√12.")
    expect(user.page.locator(".gcn-equations")).to_contain_text("0.2887")
    user.click_point("network", "traces[0].x[1]", "traces[0].y[1]")
    user.sees("carry messages to node 2")
    user.until("a-hat", "plot.layout.shapes.length === 2")


def test_stepping_through_a_layer(visit):
    user = visit("/message-passing?graph=six-node&features=number&node=A&norm=row")
    user.sees("aggregates them into the single vector [2.5], and updates its embedding to [1, 0]")
    user.sees("lead to node A from 4 senders")
    for text in (
        "Each sender's message",
        "Aggregation combines the messages",
        "The update turns the aggregate",
    ):
        user.press("›")
        user.sees(text)
        expect(user.figure("steps").locator(".gcn-primary")).to_have_text("Play")


def test_scrubbing_layers_needs_no_server(visit):
    spread = "(Math.max(...traces[1].x) - Math.min(...traces[1].x))"
    with Server() as own:
        user = visit("/depth", own)
        before = user.until("layers", spread)
        user.page.get_by_role("slider", name="Frame").fill("20")
        expect(user.page).to_have_url(re.compile("layer=20"))
    user.page.get_by_role("slider", name="Frame").evaluate("(s) => { s.value = 64; s.oninput(); }")
    user.until("layers", f"{spread} < {before / 100}")


def test_nothing_is_wider_than_a_tablet(visit):
    user = visit("/matrices", viewport={"width": 820, "height": 1100})
    user.until("a-hat", "true")
    assert user.page.get_by_test_id("stMain").evaluate("(main) => main.scrollWidth <= main.clientWidth")


def test_ctrl_c_in_the_middle_of_training(visit, capfd):
    server = Server([Path(sys.executable).with_name("gcn-explorer")])
    user = visit("/train?graph=cora&steps=5000&layers=8&pace=full", server)
    user.sees("Step 0 of")
    user.press("Train")
    user.sees(re.compile(r"Step [1-9]\d* of"))
    assert server.interrupt() == 0 and "Traceback" not in capfd.readouterr().err


def test_closing_the_tab_stops_its_training(visit):
    impatient = """
import gcn_ui.session, streamlit.web.cli
gcn_ui.session.DISCONNECT_GRACE_SECONDS = 0.5
streamlit.web.cli.main()"""
    with Server([sys.executable, "-c", impatient, *APP[-2:]], cwd=ROOT) as server:
        user = visit("/train?graph=cora&steps=5000&layers=32&pace=full", server)
        user.sees("Step 0 of")
        user.press("Train")
        user.sees(re.compile(r"Step [1-9]\d* of"))
        process = psutil.Process(server.process.pid)
        assert any(process.cpu_percent(1) > 5 for _ in range(PATIENCE))
        user.page.close()
        assert any(process.cpu_percent(1) < 5 for _ in range(PATIENCE))


def test_a_figure_keeps_no_room_for_the_legend_of_the_one_before(visit):
    user = visit("/graph?graph=cora")
    expect(user.figure("network").locator(".legend")).to_be_visible()
    user.go("home")
    assert user.until("learning", "[plot._fullLayout._size.b]") == [2]


def test_clicks_paint_a_signal_edit_a_pair_score_a_link_and_open_a_molecule(visit):
    def click_node(figure, node):
        user.click_point(figure, f"{nodes}.x[{node}]", f"{nodes}.y[{node}]", nodes)

    nodes = "traces.find((trace) => trace.meta?.row)"
    user = visit("/matrices?view=filters&graph=four-node&signal=blank")
    user.sees("The signal is 0 everywhere")
    click_node("filtering", 1)
    assert user.until("filtering", f"{nodes}.marker.color[1] && {nodes}.marker.color") == [0, 1, 0, 0]

    user = visit("/limits?view=apart")
    user.sees("however deep or well trained")
    click_node("refinement", 0)
    user.page.wait_for_url(re.compile("held="))
    user.at_rest()
    click_node("refinement", 3)
    user.sees("Told apart by the sum")
    expect(user.page.get_by_label("Left graph", exact=True).first).to_have_value(re.compile("1-4"))
    user.page.get_by_label("Right graph", exact=True).fill("1-2-3-1, 4-5-6-4, 1-4")
    user.page.keyboard.press("Control+Enter")
    user.sees("however deep or well trained")

    user = visit("/train?view=links&graph=karate&pace=full&steps=20")
    user.press("Train")
    user.sees("hidden edges,")
    for node, said in ((0, "Click a second node"), (33, "Their score is")):
        user.at_rest()
        click_node("training", node)
        user.sees(said)

    user = visit("/train?view=molecules&pace=full&steps=5")
    user.press("Train")
    user.sees("test molecules")
    user.at_rest()
    click_node("training", f"{nodes}.x.indexOf(1)")
    user.sees("hydrogen is left out")


GROWN = "traces.find((trace) => trace.legendgroup).y.length"


@pytest.fixture
def in_training(visit):
    user = visit("/train?graph=karate&pace=slow&steps=2000")
    user.sees("Step 0 of")
    user.press("Train")
    return user


def test_a_live_training_goes_on_from_its_step_in_another_theme(in_training):
    user = in_training
    before = user.until("training", f"{GROWN} > 10 && {GROWN}")
    user.page.emulate_media(color_scheme="dark")
    assert user.until("training", f"plot.layout.paper_bgcolor === '#11161f' && {GROWN}") >= before
    user.until("training", f"{GROWN} > {before + 10}")
    user.press("Pause")


def test_an_export_during_a_training_holds_the_steps_that_were_on_screen(in_training):
    user = in_training
    shown = user.until("training", f"{GROWN} > 5 && {GROWN}")
    rows = csv.DictReader(user.export("training", "CSV").decode("utf-8-sig").splitlines())
    user.press("Pause")
    losses = [
        float(row["y"]) for row in rows if row["panel"] == "Loss" and row["series"].endswith("training")
    ]
    [run] = train(load_graph("karate"), steps=len(losses), device="cpu")
    assert shown <= len(losses) < 2000 and losses == pytest.approx(run.history["train_loss"][:-1], rel=1e-4)


def test_a_gif_can_be_cancelled_and_a_click_during_an_export_does_not_lose_the_file(visit):
    user = visit("/depth?depth=64")
    user.at_rest()
    user.page.get_by_text("Export", exact=True).click()
    user.press("GIF")
    user.go("matrices")
    user.until("a-hat", "true")
    user.press("Cancel")
    expect(user.page.get_by_role("progressbar")).to_have_count(0)

    def export_and_click():
        user.page.get_by_text("Export", exact=True).click()
        user.press("PDF")
        user.page.wait_for_selector("[data-test-script-state=running]")
        user.page.get_by_text("Self-loops", exact=True).click()

    assert user.download(export_and_click).startswith(b"%PDF")


def test_a_gif_arrives_on_whichever_page_is_open(visit):
    user = visit("/depth?depth=2")
    user.at_rest()

    def export_and_leave():
        user.page.get_by_text("Export", exact=True).click()
        user.press("GIF")
        user.go("home")

    assert user.download(export_and_leave).startswith(b"GIF")
