"""The views that are sent ahead are those that the page would show, and they give way to other work."""

import asyncio
import json
from collections import deque
from urllib.parse import urlencode

import pytest
from starlette.requests import Request

from gcn_core.lessons.catalogue import Settings, view_needs
from gcn_core.runtime.scheduler import worker_slot
from gcn_ui import activity, neighbours
from tests.support.server import PATIENCE
from tests.support.sizes import slow_except
from tests.ui.test_pages import EVERY_VIEW, labelled, opened


def uses_switches(page, view):
    needs = view_needs(page, Settings(view=view))
    return needs.operator and needs.graph and needs.training is None


SWITCHED_VIEWS = [f"{page}/{view}" for page, view in EVERY_VIEW if uses_switches(page, view)]


def view_data(app):
    components = [element.proto for element in app.get("bidi_component")]
    [view] = [component for component in components if component.component_name == "gcn_view"]
    return json.loads(view.bytes)


def ask(secret, **position):
    scope = {"type": "http", "path_params": {"secret": secret}, "query_string": urlencode(position).encode()}
    return asyncio.run(neighbours.handle_request(Request(scope)))


@pytest.fixture(autouse=True)
def _outwait_earlier_tests(monkeypatch):
    monkeypatch.setattr(neighbours, "_HOLD_SECONDS", PATIENCE)
    monkeypatch.setattr(activity, "_start_times", deque(maxlen=activity._BUSY_RUNS))


@pytest.mark.parametrize("address", slow_except(SWITCHED_VIEWS, ["matrices/operator"]))
def test_a_view_sent_ahead_is_the_one_that_the_page_then_shows(address):
    page, view = address.split("/")
    app = opened(page, view=view, graph="four-node")
    first = view_data(app)
    ahead = json.loads(ask(first["offer"]["secret"], norm="sym", loops="false").body)

    labelled(app.toggle, "Self-loops").set_value(False).run()
    second = view_data(app)
    assert second["offer"]["secret"] == first["offer"]["secret"]
    assert first | ahead | {"offer": None} == second | {"offer": None}
    assert second | {"offer": None} != first | {"offer": None}


def test_an_offer_ends_with_any_other_change():
    app = opened("matrices", graph="four-node")
    secret = view_data(app)["offer"]["secret"]
    opened("matrices", app=app, graph="six-node")
    assert view_data(app)["offer"]["secret"] != secret
    assert ask(secret, norm="row").status_code == 204


def test_a_request_can_move_only_the_switches():
    secret = view_data(opened("matrices", graph="four-node"))["offer"]["secret"]
    assert ask(secret, norm="row", view="layer").body == ask(secret, norm="row").body
    assert ask(secret, norm="no such norm").body == b"null"


def test_a_slow_view_of_a_large_graph_is_not_built_ahead():
    assert view_data(opened("limits", view="squash", graph="cora"))["offer"] is None


def test_nothing_is_built_ahead_while_a_page_runs_or_a_job_works_or_a_class_clicks(monkeypatch):
    monkeypatch.setattr(neighbours, "_HOLD_SECONDS", 0.1)
    app = opened("matrices", graph="four-node")
    secret = view_data(app)["offer"]["secret"]
    for other_work in (activity.page_run, worker_slot):
        with other_work():
            assert ask(secret, norm="row").status_code == 202

    monkeypatch.setattr(neighbours, "_HOLD_SECONDS", PATIENCE)
    assert ask(secret, norm="row").status_code == 200
    monkeypatch.setattr(activity, "_BUSY_SECONDS", 600)
    for _click in range(activity._BUSY_RUNS):
        with activity.page_run():
            pass
    assert ask(secret, norm="row").status_code == 202
