"""The Deck page, as the tests of scenes and slides reach it."""

import json

from playwright.sync_api import expect


def upload_deck(user, text):
    """Give the editor's Open menu a file with this text. The menu stays open."""
    user.press("Open")
    file = {"name": "deck.json", "mimeType": "application/json", "buffer": text.encode()}
    user.page.locator("input[type=file]").first.set_input_files(file)


def open_deck(visit, text):
    """Return a new visitor who has opened a deck file with this text in the editor."""
    user = visit("/deck")
    upload_deck(user, text)
    user.sees("Title of scene 1")
    expect(user.page.locator(".gcn-card")).to_have_count(len(json.loads(text)["scenes"]))
    user.page.keyboard.press("Escape")
    return user
