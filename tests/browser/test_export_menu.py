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


def test_a_trainings_files_are_in_the_menu(visit):
    user = visit("/train?graph=karate&steps=3&pace=full")
    user.sees("Press Train to find out")
    menu = user.page.locator(".gcn-export")
    menu.locator("summary").click()
    history = menu.get_by_role("button", name="History (CSV)")
    expect(history).to_be_disabled()
    assert user.download(menu.get_by_role("button", name="PyG script").click).startswith(b"PK")

    user.press("Train")
    user.sees("The test accuracy of")
    menu.locator("summary").click()
    assert len(user.download(history.click).splitlines()) == 1 + 4
