"""The browser's Back and Forward in a course and in a talk."""

import re

from gcn_core.state.lectures import COURSE_NAME


def is_at_scene(user, page, number, deck=COURSE_NAME):
    user.page.wait_for_url(f"**/{page}?present={deck}&scene={number}")
    user.at_rest(number)


def test_back_goes_through_the_steps_and_out_of_the_course_and_forward_returns(visit):
    user = visit("/depth?graph=star")
    user.at_rest()
    user.go("home")
    user.page.wait_for_url(re.compile(r"\d/\?.*view=learn"))
    home = user.page.url
    user.press("Start here")
    steps = list(enumerate(["matrices", "graph", "matrices", "matrices"], 1))
    for number, page in steps:
        if number > 1:
            user.press("Next")
        is_at_scene(user, page, number)
    user.press("Show the answer")
    user.sees("Node E gets")

    for number, page in reversed(steps[:-1]):
        user.page.go_back()
        is_at_scene(user, page, number)
    user.page.go_back()
    user.at_rest()
    assert user.page.url == home
    for number, page in steps:
        user.page.go_forward()
        is_at_scene(user, page, number)

    user.press("End")
    user.page.wait_for_url(home)
    user.page.go_back()
    is_at_scene(user, "matrices", 4)
    user.press("End")
    user.page.wait_for_url(home)
    user.go("depth")
    user.page.wait_for_url("**/depth?graph=star")


def test_going_back_and_forth_between_pages_of_a_talk_leaves_the_history_as_it_is(visit):
    """Streamlit's own request for the page often overtakes our message, but not every time."""
    user = visit("/")
    user.press("Start here")
    is_at_scene(user, "matrices", 1)
    user.press("Next")
    is_at_scene(user, "graph", 2)
    for _round in range(6):
        user.page.go_back()
        is_at_scene(user, "matrices", 1)
        user.page.go_back()
        user.at_rest()
        for number, page in enumerate(["matrices", "graph"], 1):
            user.page.go_forward()
            is_at_scene(user, page, number)


def test_back_leaves_a_talk_that_a_link_opened_also_when_pressed_quickly_after_a_reload(visit):
    user = visit("/depth?graph=star")
    user.at_rest()
    user.page.goto("/?present=lecture-1&scene=1")
    for number, page in enumerate(["graph", "matrices", "matrices"], 1):
        if number > 1:
            user.press("Next")
        is_at_scene(user, page, number, "lecture-1")
    user.page.reload()
    user.at_rest(3)
    user.page.go_back()
    user.page.go_back()
    is_at_scene(user, "graph", 1, "lecture-1")
    user.page.go_back()
    user.at_rest()
    user.page.wait_for_url("**/depth?graph=star")
