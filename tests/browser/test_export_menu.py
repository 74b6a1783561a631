"""The Export menu of a view."""

from playwright.sync_api import expect


def test_the_menu_works_from_the_keyboard(visit):
    user = visit("/matrices")
    menu = user.page.locator(".gcn-export")
    menu.locator("summary").press("Enter")
    expect(menu).to_have_attribute("open", "")
    user.page.keyboard.press("Tab")
    expect(menu.get_by_label("Figure")).to_be_focused()
    user.page.keyboard.press("Escape")
    expect(menu).not_to_have_attribute("open", "")
