import io
import json
import re

import pytest
from PIL import Image
from playwright.sync_api import expect

from gcn_core.export.decks import view_of
from gcn_core.lessons.catalogue import Settings
from gcn_core.state.lectures import LECTURES, lecture
from gcn_core.state.scenes import Deck, Scene, link_query, write_deck
from tests.support.graphs import AWKWARD, NASTY

ODD = AWKWARD["odd labels"]


@pytest.mark.parametrize("name", LECTURES)
def test_a_whole_lecture_by_keyboard(visit, name):
    user = visit("/")
    user.page.get_by_role("button", name=LECTURES[name]).press("Enter")
    for number, scene in enumerate(lecture(name).scenes, 1):
        user.sees(f"{number} / {len(lecture(name).scenes)}")
        if scene.question:
            user.sees("Reveal")
            user.page.keyboard.press("ArrowRight")
            user.sees("Next")
        if scene.page == "train":
            user.sees(
                "Test accuracy" if scene.settings.view == "live" else re.compile("is right on|taken for")
            )
        else:
            first = view_of(Scene(scene.page, scene.settings.changed(scene.reveal), scene.own))[0].charts[0]
            expect(user.figure(first.name).locator(".main-svg, canvas").first).to_be_visible()
        if scene.settings.graph == "facebook":
            user.sees("Facebook is not downloaded, so Cora is shown")
        assert not user.page.locator(".stException, .katex-error, .gcn-lasting").count()
        user.page.keyboard.press("PageDown" if number % 2 else "ArrowRight")
    user.page.keyboard.press("PageUp")
    user.page.wait_for_url(re.compile(f"present={name}"))
    user.press("End")
    user.sees("See how a graph convolutional network works")


def test_a_shared_link_gives_the_same_matrix_and_nothing_else_is_shared(visit):
    lecturer = visit("/graph?norm=col")
    lecturer.draw_four_nodes()
    lecturer.go("Matrices")
    matrix = lecturer.until("a-hat", "traces[0].z")
    lecturer.press("Share")
    link = lecturer.page.locator("code", has_text="drawing=").inner_text()
    assert visit(link).until("a-hat", "traces[0].z") == matrix
    visit("/matrices?graph=own").sees("is not in this browser")


def test_building_saving_and_opening_a_deck(visit):
    user, scenes = visit("/deck"), (Scene("depth", title="One"), Scene("matrices", title="*Two* <b>"))

    def upload(text):
        user.press("Open")
        user.page.locator("input[type=file]").set_input_files(
            {"name": "d.json", "mimeType": "", "buffer": text.encode()}
        )

    upload(write_deck(Deck("Mine", scenes)))
    expect(user.page.get_by_label("Title of scene 2").first).to_have_value("*Two* <b>")
    user.page.keyboard.press("Escape")
    upload("{")
    user.sees("This is not a deck")
    user.page.keyboard.press("Escape")
    user.press("Down")
    expect(user.page.get_by_label("Title of scene 2").first).to_have_value("One")
    saved = json.loads(user.download(lambda: user.press("Save")))
    assert [scene["page"] for scene in saved["scenes"]] == ["matrices", "depth"]
    user.press("Present")
    user.sees("*Two* <b>")
    user.until("a-hat", "true")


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
    user.sees("The weight from 50% to $x_1$ is")
    for label in NASTY[:7]:
        expect(user.figure("network").get_by_text(label, exact=True)).to_be_visible()
    assert not user.page.locator(".katex-error, .gcn-view a").count()
    (tmp_path / "pyvis.html").write_bytes(user.export("network", "pyvis"))
    user.page.goto(address("message-passing", node=NASTY[0]))
    user.sees("Node </script> hears from")
    (tmp_path / "steps.html").write_bytes(user.export("steps", "HTML"))

    user.page.goto((tmp_path / "pyvis.html").as_uri())
    assert user.page.evaluate("nodes.get().map((node) => node.label)") == list(ODD.ids)
    user.page.goto((tmp_path / "steps.html").as_uri())
    user.sees("</script>")
    user.page.locator(".updatemenu-button").click()
    user.page.wait_for_function("document.querySelector('.js-plotly-plot').data.at(-1).opacity === 1")


def test_an_answer_is_on_screen_without_scrolling(visit):
    user = visit("/?present=lecture-1&scene=11")
    user.until("a-hat", "true")
    user.page.keyboard.press("PageDown")
    expect(user.page.get_by_text("Node 4: nothing arrives")).to_be_in_viewport(ratio=1)
