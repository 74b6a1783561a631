import io
import re

import pytest
from PIL import Image
from playwright.sync_api import expect

from gcn_core.lessons.catalogue import Settings
from gcn_core.state.lectures import LECTURES, load_lecture
from gcn_core.state.links import link_query
from gcn_core.state.scenes import Scene
from tests.support.graphs import AWKWARD, NASTY

ODD = AWKWARD["odd labels"]


TRAINED = re.compile(
    "test accuracy of|is right on|nearest embedding|hidden edges,|hydrogen is|spread the labels"
)


@pytest.mark.parametrize("name", LECTURES)
def test_a_whole_lecture_by_clicker_is_fit_for_the_back_row(visit, name):
    """Each scene before and after its reveal, and where its animation ends."""
    user, scenes = visit("/"), load_lecture(name).scenes
    frame = user.page.get_by_role("slider", name="Frame")

    def is_fit(number, trains):
        user.at_rest(number)
        if trains and scenes[number - 1].settings.view != "why":  # That view has no figure until then.
            user.sees(TRAINED)
            user.at_rest(number)
        user.is_legible(16)
        assert not user.page.locator(".stException, .katex-error, .gcn-persistent").count()
        expect(user.page.locator(".gcn-export, .gcn-footnotes").filter(visible=True)).to_have_count(0)

    user.page.get_by_role("button", name=LECTURES[name]).press("Enter")
    for number, scene in enumerate(scenes, 1):
        # The script that hears the keys writes this address, and the figures say which scene they are of.
        user.page.wait_for_url(f"**/{scene.page}?present={name}&scene={number}")
        is_fit(number, scene.page == "train" and not scene.question)
        if scene.question:
            user.page.keyboard.press("ArrowRight")
            expect(user.page.get_by_role("button", name="Next")).to_be_visible()
            is_fit(number, scene.page == "train")
        if scene.settings.graph == "facebook":
            user.sees("Facebook is not downloaded, so Cora is shown")
        if frame.count() and frame.input_value() != frame.get_attribute("max"):
            frame.fill(frame.get_attribute("max"))
            is_fit(number, False)
        user.page.keyboard.press("PageDown")
    user.press("End")
    user.sees("Can a few labels sort")


def test_a_clicker_goes_through_an_animation_first_and_the_notes_follow_in_their_window(visit):
    user = visit("/?present=lecture-1&scene=13")
    user.at_rest(13)
    user.press("Notes")
    with user.page.expect_popup() as opened:
        user.press("Open the notes in a second window")
    notes, stage = opened.value, user.page.locator(".gcn-player output")
    expect(notes.locator("body")).to_contain_text("Hub C counts less")
    expect(user.page.get_by_text("Hub C counts less")).to_be_hidden()
    for key, shown in (
        ("Down", "Message"),
        ("Up", "Start"),
        ("Down", "Message"),
        ("Down", "Aggregate"),
        ("Down", "Update"),
    ):
        user.page.keyboard.press(f"Page{key}")
        expect(stage).to_have_text(shown)
        expect(user.page.locator(".gcn-primary")).to_have_text("Play")
    assert user.page.url.endswith("scene=13")
    notes.keyboard.press("PageDown")
    expect(notes.locator("h2")).to_contain_text("14 / ")


def test_a_late_word_from_the_page_before_does_not_turn_the_talk_back(visit):
    user, held, passed = visit("about:blank"), [], []

    def relay(page_side):
        def forward(data):
            passed.append(data)
            held.append((page_side, data)) if held else page_side.send(data)

        page_side.connect_to_server().on_message(forward)

    def until_held(text):
        user.waits_for(lambda: any(text in data for _, data in held[1:]))

    user.page.route_web_socket("**/stream", relay)
    user.page.goto("/?present=lecture-1&scene=12")
    user.page.get_by_role("slider", name="Frame").fill("12")
    user.waits_for(lambda: any(b"layer=12" in data for data in passed))
    heard = max(int(number) for data in passed for number in re.findall(rb'"acknowledged": (\d+)', data))
    held.append(None)  # from here on the browser hears nothing, and believes itself on the Depth page
    user.page.keyboard.press("PageDown")
    until_held(b"The orange edges lead to")
    user.page.get_by_role("slider", name="Frame").fill("3")
    until_held(b'"acknowledged": %d' % (heard + 2))
    late, held[:] = held[1:], []
    for page_side, data in late:
        page_side.send(data)
    user.page.wait_for_url("**/message-passing?present=lecture-1&scene=13")
    user.press("Notes")
    user.sees("Each click is one step")
    user.until("steps", "true")
    assert "/message-passing" in user.page.url


@pytest.mark.journey
def test_a_shared_link_gives_the_same_matrix_and_nothing_else_is_shared(visit):
    lecturer = visit("/graph?norm=col")
    lecturer.draw_four_nodes()
    lecturer.go("matrices")
    matrix = lecturer.until("a-hat", "traces[0].z")
    lecturer.press("Share")
    link = lecturer.page.locator("code", has_text="drawing=").inner_text()
    assert visit(link).until("a-hat", "traces[0].z") == matrix
    visit("/matrices?graph=own").sees("is not in your library")


def test_pictures_are_made_in_the_browser_on_white(visit):
    user = visit("/depth", color_scheme="dark")
    user.page.get_by_role("slider", name="Frame").fill("7")
    picture = Image.open(io.BytesIO(user.export("layers", "PNG"))).convert("RGB")
    assert picture.size == (2560, 1440) and picture.getpixel((5, 5)) == (255, 255, 255)
    drawing = user.export("layers", "SVG").decode()
    assert "Layer 7" in drawing and "<image" not in drawing


def test_exported_pages_work_offline_and_labels_stay_text(visit, tmp_path):
    def address(page, **settings):
        return f"/{page}?{link_query(Scene(page, Settings(graph='own', **settings), ODD))}"

    user = visit(address("matrices", node=NASTY[3], sender=NASTY[4]))
    user.sees("The message from node 50% to node $x_1$ has the weight")
    for label in NASTY[:7]:
        expect(user.figure("a-hat").get_by_text(f"{label} (")).to_be_visible()
    expect(user.figure("network").get_by_text(NASTY[0], exact=True)).to_be_visible()
    assert not user.page.locator(".katex-error, .gcn-view a").count()
    (tmp_path / "pyvis.html").write_bytes(user.export("network", "pyvis"))
    user.page.goto(address("message-passing", node=NASTY[0]))
    user.sees("Node </script> receives")
    (tmp_path / "steps.html").write_bytes(user.export("steps", "HTML"))

    user.page.goto((tmp_path / "pyvis.html").as_uri())
    assert user.page.evaluate("nodes.get().map((node) => node.label)") == list(ODD.ids)
    user.page.goto((tmp_path / "steps.html").as_uri())
    user.sees("</script>")
    user.page.evaluate("window.drawn = document.querySelector('.scatterlayer .point')")
    user.press("Play")
    user.press("Pause")
    expect(user.page.get_by_role("button", name="Play")).to_be_visible()
    user.press("Play")
    user.page.wait_for_function("document.querySelector('.js-plotly-plot').data.at(-1).opacity === 1")
    assert user.page.evaluate("drawn.isConnected"), "a figure that is drawn anew at each frame blinks"
    user.sees("The update gives 0 here")
    buttons = user.page.locator(".modebar-btn").evaluate_all("all => all.map((each) => each.dataset.title)")
    assert buttons and not any("Share" in title for title in buttons), "no button uploads the figure"


def test_an_answer_is_on_screen_without_scrolling(visit):
    user = visit("/?present=lecture-1&scene=11")
    user.until("a-hat", "true")
    user.page.keyboard.press("PageDown")
    expect(user.page.get_by_text("Node 4 receives no messages")).to_be_in_viewport(ratio=1)
