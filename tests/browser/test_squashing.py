"""Trying a shortcut on the Limits page."""

from playwright.sync_api import expect


def test_a_shortcut_is_drawn_by_clicks_by_the_button_and_from_the_keyboard(visit):
    user = visit("/limits?view=squash&graph=barbell&size=10")
    user.sees("The edge 4–5 is a bottleneck")
    user.click_point("influence", "traces[0].x[1]", "traces[0].y[1]")
    user.sees("Choose a second node")
    user.click_point("influence", "traces[0].x[8]", "traces[0].y[8]")
    user.sees("The shortcut 1–8 raises")

    user.at_rest()
    user.unfold("Settings")
    field = user.page.get_by_role("combobox", name="Shortcut to")
    expect(field).to_have_value("8")
    # The field is below the fold, and a menu closes when the sidebar scrolls.
    user.waits_for(
        lambda: user.page.evaluate("!document.querySelector('details[open]').getAnimations().length")
    )
    field.scroll_into_view_if_needed()
    user.at_rest()
    field.click()
    field.fill("7")
    expect(user.page.get_by_role("listbox").get_by_role("option")).to_have_text(["7"])
    user.page.keyboard.press("ArrowDown")
    user.page.keyboard.press("Enter")
    user.sees("The shortcut 1–7 raises")

    user.press("Best shortcut")
    user.sees("No new edge lowers the total effective resistance")
    user.press("Remove shortcut")
    user.sees("The edge 4–5 is a bottleneck")
