"""The Deck page, slides in a browser, and a worksheet's problems."""

import io
import json
import re
import zipfile

import pytest
from PIL import Image
from playwright.sync_api import expect

from gcn_core.export.decks import export_deck
from gcn_core.export.tasks import run_export
from gcn_core.state.deck_files import write_deck
from gcn_core.state.scenes import Deck, Scene
from gcn_core.state.worksheets import build_worksheet
from tests.browser.deck_editor import upload_deck
from tests.export.test_slides import DECK, TYPED
from tests.export.test_worksheets import typed


@pytest.mark.journey
def test_writing_a_deck_and_taking_it_away(visit):
    user, scenes = visit("/deck"), (Scene("home", title="One"), Scene("matrices", title="*Two* <b>"))
    cards = user.page.locator(".gcn-card")

    upload_deck(user, "{")
    user.sees("This is not a deck")
    user.page.keyboard.press("Escape")
    upload_deck(user, write_deck(Deck("Mine", scenes)))
    expect(cards.last.locator("div")).to_have_css("background-image", re.compile("data:image/png"))
    expect(user.page.get_by_text("This is not a deck")).to_have_count(0)
    user.page.keyboard.press("Escape")
    cards.last.drag_to(cards.first)
    expect(user.page.get_by_label("Title of scene 1").first).to_have_value("*Two* <b>")
    user.page.get_by_label("Question for the audience").first.fill("And the mean?")
    user.press("Add a reveal")
    user.sees("Set up the picture that answers scene 1")
    user.press("row", "radio")
    user.page.wait_for_url(re.compile("norm=row"))
    user.press("Save to the deck")
    user.sees("Answer of 1")
    user.press("Add text")
    user.sees("Title of scene 2")
    user.page.get_by_role("textbox", name="Text", exact=True).fill("**So** far")
    saved = json.loads(user.download(lambda: user.press("Save")))["scenes"]
    assert [each["page"] for each in saved] == ["matrices", "deck", "home"] and saved[1][
        "text"
    ] == "**So** far"
    assert (saved[0]["question"], saved[0]["reveal"]) == ("And the mean?", {"norm": "row"})

    user.press("Export")
    assert b"And the mean?" in user.download(lambda: user.press("Web page"))
    user.page.keyboard.press("Escape")
    user.press("Worksheet")
    sheets = zipfile.ZipFile(io.BytesIO(user.download(lambda: user.press("LaTeX"))))
    assert (
        user.page.url.removesuffix("deck") + "?present=worksheet-0" in sheets.read("worksheet-0.tex").decode()
    )
    user.page.keyboard.press("Escape")

    user.press("Present")
    user.at_rest(1)
    user.press("Reveal")
    user.press("Next")
    expect(user.page.locator(".st-key-text-alone strong")).to_have_text("So")
    user.press("Next")
    user.at_rest(3)


def test_a_view_as_a_slide_and_on_the_clipboard(visit):
    user = visit("/matrices", permissions=["clipboard-read", "clipboard-write"])
    user.at_rest()
    slide = Image.open(io.BytesIO(user.export("", "PNG"))).convert("L")
    bands = [slide.crop((0, top, 2560, top + 100)).getextrema()[0] for top in (50, 200, 500, 1100)]
    assert slide.size == (2560, 1440) and max(bands) < 100, "title, formula and both rows of figures"
    user.page.locator(".gcn-export summary").click()
    user.press("Copy")
    user.sees("is on the clipboard")
    copied = """async () => {
        const [item] = await navigator.clipboard.read();
        return (await createImageBitmap(await item.getType("image/png"))).width;
    }"""
    assert user.page.evaluate(copied) == 2560


def test_exported_slides_work_offline_by_keyboard(visit, tmp_path):
    (tmp_path / "slides.html").write_bytes(run_export(export_deck(DECK, "html"))["week-1.html"])
    user = visit((tmp_path / "slides.html").as_uri())
    key, stage = user.page.keyboard.press, user.page.locator("output")
    user.sees("Week 1")
    key("ArrowRight")
    user.sees("What changes?")
    expect(user.page.get_by_text("The diagonal fills.")).to_have_count(0)
    key("n")
    user.sees("Ask first.")
    key("n")
    key("PageDown")
    user.sees("The diagonal fills.")
    user.page.locator(".figure").last.hover()
    expect(user.page.locator(".hoverlayer").last).to_contain_text("→")
    key("PageDown")
    for name in ("Message", "Aggregate", "Update"):
        key("PageDown")
        expect(stage).to_have_text(name)
        expect(user.page.locator(".gcn-primary")).to_have_text("Play")
    user.sees("updates its embedding to")
    key("PageDown")
    expect(user.page.locator("h1")).to_have_text(TYPED)
    assert user.page.url.endswith("#5")


def test_a_worksheets_link_marks_the_answers(visit):
    user, scenes = visit("/?present=worksheet-7&scene=2"), build_worksheet("worksheet-7").scenes
    answer, right = user.page.get_by_label("Your answer"), scenes[1].task_question().solve().answers[0]
    user.at_rest(2)
    for matrix, said in ((right + 9, "12 of the 12 entries are wrong"), (right, "Right.")):
        answer.fill(typed(matrix))
        user.press("Check")
        user.sees(said)
    user.unfold("Worked solution")
    user.sees("Start with the aggregation")
    assert not user.page.locator(".katex-error").count()
    user.press("Next step")
    user.at_rest(3)
    for name in json.loads(scenes[2].task_question().solve().answers[0]):
        answer.fill(name)
        user.page.get_by_role("option", name=name, exact=True).click()
    user.page.get_by_text("Which nodes' features").click()
    user.press("Check")
    user.sees("Right.")
