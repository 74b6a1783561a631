"""Going from one pair to another on the Limits page."""

import re

from playwright.sync_api import expect


def test_undo_brings_back_my_own_pair_after_a_classic_one_was_edited(visit):
    user = visit("/limits?view=apart&pair=triangles&left=1-2-3&right=7-8")
    # While the page runs again, the new field stands above the old one.
    left = user.page.get_by_label("Left graph", exact=True).first
    user.sees("however deep or well trained")
    left.fill("1-2-3-1, 4-5-6-4")
    user.page.keyboard.press("Control+Enter")
    user.sees("These two are the same graph")
    user.page.reload()
    user.sees("These two are the same graph")

    user.press("Undo")
    user.sees("however deep or well trained")
    user.page.get_by_role("combobox", name="Pair").click()
    user.page.get_by_role("option", name="My own pair").click()
    expect(left).to_have_value("1-2-3")
    expect(user.page.get_by_label("Right graph", exact=True).first).to_have_value("7-8")

    user.press("Redo")
    expect(left).to_have_value("1-2-3-1, 4-5-6-4")


def test_another_pair_opens_on_its_last_round(visit):
    user = visit("/limits?view=apart&pair=trees")
    frame = user.page.get_by_role("slider", name="Frame")
    user.sees("so the test stops")
    frame.fill("0")
    user.page.wait_for_url(re.compile("round=0"))
    user.page.get_by_role("combobox", name="Pair").click()
    user.page.get_by_role("option", name="Decalin and bicyclopentyl").click()
    user.sees("however deep or well trained")
    user.sees("so the test stops")
