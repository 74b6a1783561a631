"""Writing Markdown, a formula and an image into a scene, and seeing them in the talk and on the slide."""

import json

import pytest
from playwright.sync_api import expect

from tests.browser.deck_editor import open_deck
from tests.export.test_scene_text import OLD_TEXT, RED, WRITTEN, exported, old_deck
from tests.support.files import written

pytestmark = pytest.mark.slow

ARE_DRAWN = "images => images.length && images.every((image) => image.complete && image.naturalWidth)"


def test_writing_on_a_slide(visit):
    user = open_deck(visit, old_deck(2)[0])
    page = user.page
    field = page.get_by_role("textbox", name="Text beside the picture")
    field.fill(r"**Mean:** $\frca{1}{d}$")
    field.blur()
    user.sees(r"\frca is not an allowed command. Did you mean \frac?")
    expect(field).to_have_value(r"**Mean:** $\frca{1}{d}$")
    field.fill(r"**Mean:** $\frac{1}{d}$")
    field.blur()
    expect(page.get_by_text("not an allowed command")).to_have_count(0)
    user.press("Preview")
    expect(page.locator(".st-key-text-preview .gcn-math")).to_have_attribute("alt", r"\frac{1}{d}")
    page.keyboard.press("Escape")

    user.press("Add an image")
    upload = page.locator(".st-key-image-menu input[type=file]")
    upload.set_input_files({"name": "a.png", "mimeType": "image/png", "buffer": b"no image"})
    user.sees("This image is damaged")
    upload.set_input_files({"name": "b.png", "mimeType": "image/png", "buffer": RED.content})
    expect(page.get_by_role("button", name="Image").first).to_be_visible()
    user.waits_for(lambda: not page.get_by_text("Add an image").count())
    page.keyboard.press("Escape")
    [scene] = json.loads(user.download(lambda: user.press("Save")))["scenes"]
    assert (scene["text"], scene["picture"]["data"]) == (r"**Mean:** $\frac{1}{d}$", RED.base64)

    user.press("Present from here")
    expect(page.locator(".st-key-step strong")).to_have_text("Mean:")
    expect(page.locator(".st-key-step img")).to_have_count(2)
    user.waits_for(lambda: page.locator(".st-key-step img").evaluate_all(ARE_DRAWN))
    assert page.locator(".st-key-question .gcn-prose").inner_text() == OLD_TEXT


def test_an_html_slide_has_its_text_in_the_room_that_was_measured(visit, tmp_path):
    path = written(exported("html", WRITTEN), tmp_path) / "slides.html"
    user = visit(path.as_uri())
    box = user.page.locator(".box.text")
    expect(box.locator("strong")).to_have_text("every")
    expect(box).to_contain_text("<b>raw</b>")
    expect(user.page.locator("img")).to_have_count(5)
    user.waits_for(lambda: user.page.locator("img").evaluate_all(ARE_DRAWN))
    assert box.locator(".gcn-prose").bounding_box() == pytest.approx(box.bounding_box(), abs=4)
