"""A slow page says what it is computing, and can be cancelled."""

import re
import sys

import pytest
from playwright.sync_api import expect

from tests.support.server import APP, Server

#: The app, in which a view with the normalisation `row` is not built until a file exists.
GATED_APP = """
import os, sys, time
from streamlit.web.cli import main
from gcn_core.lessons import catalogue

build_view = catalogue.build_view

def gated(page, context):
    while context.settings.norm == "row" and not os.path.exists({gate!r}):
        time.sleep(0.02)
    return build_view(page, context)

catalogue.build_view = gated
main(sys.argv[1:], prog_name="streamlit")
"""


@pytest.mark.slow
def test_a_slow_view_is_named_and_can_be_cancelled_left_and_started_again(visit, tmp_path):
    gate = tmp_path / "gate"
    with Server([sys.executable, "-c", GATED_APP.format(gate=str(gate)), *APP[3:]]) as server:
        try:
            user = visit("/matrices?graph=star&norm=row", at=server)
            panel = user.page.locator(".st-key-progress")
            expect(panel).to_contain_text(re.compile(r"Computing “.+” \(\d+ s\)"))
            user.press("Cancel")
            user.sees("You cancelled this computation.")
            expect(panel).to_be_hidden()

            user.press("sum", "radio")
            user.at_rest()
            user.press("row", "radio")
            user.press("Cancel")
            user.press("Start it again")
            expect(panel).to_be_visible()
        finally:
            gate.touch()
        user.sees("Every row sums to 1")
        expect(panel).to_have_text("")
