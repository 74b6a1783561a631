"""Slides and talks of decks that nobody has tuned, measured in the browser."""

from dataclasses import replace

import pytest
from playwright.sync_api import expect

from gcn_core.export.slides import web
from gcn_core.export.tasks import iter_progress
from gcn_core.lessons.catalogue import Settings
from gcn_core.state.deck_files import write_deck
from gcn_core.state.scenes import Deck, Scene
from tests.browser.deck_editor import open_deck
from tests.browser.visitor import Visitor
from tests.export.test_slides import notices_in, slides_of
from tests.support.random_decks import five_scene_deck, random_deck

SMALLEST = 15
_GO_TO_FRAME = """(slider, share) => {
    slider.value = Math.round(share * slider.max);
    slider.dispatchEvent(new Event("input"));
}"""


@pytest.fixture
def faults_and_warnings(browser, tmp_path):
    """Exports scenes as HTML. Returns the faults of each slide that has any, and the slides warned about."""
    user = Visitor(browser, "http://127.0.0.1")

    def measure(scenes):
        slides = [
            replace(slide, title=f"{i}. {slide.title}") for i, slide in enumerate(slides_of(*scenes), 1)
        ]
        progress = list(iter_progress(web.write("", slides)))
        path = tmp_path / "slides.html"
        path.write_bytes(progress[-1].files["slides.html"])
        user.page.goto(path.as_uri())
        faults = {}
        for number in range(1, len(slides) + 1):
            user.page.evaluate("(number) => { location.hash = number; }", number)
            expect(user.page.locator("nav span")).to_have_text(f"{number} / {len(slides)}")
            found = user.illegible(SMALLEST)
            for slider in user.page.get_by_role("slider").all():
                for share in (0.5, 1):
                    slider.evaluate(_GO_TO_FRAME, share)
                    found += user.illegible(SMALLEST)
            if found:
                faults[number] = found
        return faults, {int(notice[1:].partition(".")[0]) for notice in notices_in(progress)}

    yield measure
    user.leave()


def test_the_five_opening_views_are_legible_whichever_has_the_text(faults_and_warnings):
    plain = five_scene_deck(with_text="").scenes
    with_text = [five_scene_deck(scene.page).scenes[index] for index, scene in enumerate(plain)]
    assert faults_and_warnings([*plain, *with_text]) == ({}, set())


@pytest.mark.parametrize("seed", range(3))
def test_a_random_deck_is_legible_or_was_warned_about(faults_and_warnings, seed):
    faults, warned = faults_and_warnings(random_deck(seed, n_scenes=10).scenes)
    assert {number: found for number, found in faults.items() if number not in warned} == {}
    assert len(warned) <= 1


def test_a_warning_is_about_a_fault_that_the_browser_finds(faults_and_warnings):
    scene = five_scene_deck().scenes[3]
    faults, warned = faults_and_warnings([scene, replace(scene, text="Far too many words. " * 150)])
    assert set(faults) == warned == {2}


def test_long_names_and_titles_have_room(faults_and_warnings):
    graph = next(scene.own for scene in random_deck(0, 30).scenes if scene.own and len(scene.own.ids[0]) > 5)
    views = [
        ("matrices", {}),
        ("limits", {"view": "squash"}),
        ("train", {"view": "live", "model": "node2vec", "steps": 2}),
    ]
    scenes = [Scene(page, Settings(graph="own").with_changes(more), graph) for page, more in views]
    assert faults_and_warnings(scenes) == ({}, set())


def open_scenes(visit, scenes):
    return open_deck(visit, write_deck(Deck("Mine", tuple(scenes))))


def test_the_editor_warns_on_the_scene_until_it_is_mended(visit):
    first, *_others, model, _depth = five_scene_deck().scenes
    user = open_scenes(visit, [first, replace(model, text="Far too many words. " * 150)])
    cards = user.page.locator(".gcn-card")
    expect(cards.last).to_contain_text("⚠")
    expect(cards.first).not_to_contain_text("⚠")
    cards.first.click()
    user.sees("Scene 2 will be hard to read as a slide")
    cards.last.click()
    user.sees("The scene's words take the room")
    field = user.page.get_by_role("textbox", name="Text beside")
    expect(field).to_contain_text("Far too many")
    field.fill("A few words.")
    field.blur()
    expect(user.page.locator(".gcn-review")).to_be_empty()
    expect(cards.last).not_to_contain_text("⚠")


def test_a_talk_is_legible_beside_its_text(visit):
    pages = ("graph", "message-passing", "matrices", "model", "depth")
    scenes = [five_scene_deck(page).scenes[index] for index, page in enumerate(pages)]
    user = open_scenes(visit, scenes)
    user.page.locator(".gcn-card").first.click()
    user.sees("Title of scene 1")
    user.press("Present from here")
    for number in range(1, len(scenes) + 1):
        user.at_rest(number)
        user.is_legible(SMALLEST)
        if number < len(scenes):
            user.press("Next")


def test_a_live_training_is_legible_beside_its_text(visit):
    scene = Scene("train", Settings(graph="karate", steps=3), text="Each node averages its neighbours. " * 8)
    user = open_scenes(visit, [scene])
    user.press("Present")
    user.sees("was trained for 3 steps")
    user.at_rest(1)
    user.is_legible(SMALLEST)
