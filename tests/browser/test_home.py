"""The first ten seconds, and the heading that every view has."""

from playwright.sync_api import expect


def test_home_learns_by_itself_and_again_after_a_click(visit):
    user = visit("/", reduced_motion="no-preference")
    step = user.page.locator(".gcn-player output")
    user.page.get_by_role("button", name="Pause").wait_for()
    expect(step).to_have_text("Step 100")
    user.sees("From 4 labels")
    assert "?" not in user.page.url, "playing by itself changes no setting"
    user.is_legible(12)

    user.click_point("learning", "traces[0].x[31]", "traces[0].y[31]")
    user.page.get_by_role("button", name="Pause").wait_for()
    user.sees("It cannot learn Group 4 without a label.")
    user.press("Back to four labels")
    user.sees("From 4 labels")


def test_home_opens_on_the_club_whatever_graph_was_chosen(visit):
    user = visit("/matrices?graph=star")
    user.at_rest()
    user.go("home")
    user.sees("From 4 labels")
    user.go("depth")
    user.page.wait_for_url("**/depth?graph=star")


def test_the_term_beside_a_heading_opens_its_meaning(visit):
    user = visit("/depth")
    meaning = user.page.get_by_text("Each layer averages over neighbours")
    expect(user.page.get_by_role("heading", level=1)).to_contain_text("?")
    expect(meaning).to_be_hidden()
    user.page.locator(".gcn-terms summary", has_text="Over-smoothing").click()
    expect(meaning).to_be_visible()
    user.page.keyboard.press("Escape")
    expect(meaning).to_be_hidden()
