"""Tabs of one browser, without the browser: a dictionary stands for its cookies."""

import json
from urllib.parse import parse_qsl

from gcn_core.state.desk import Desk
from gcn_core.state.library import Library
from gcn_core.storage import identity


class Tab:
    """It hears of other tabs only at `sync`, so that they can come between."""

    def __init__(self, cookies, query="", page="graph"):
        self.cookies = cookies
        cookies.setdefault(identity.GUEST_COOKIE, identity.new_secret())
        self.desk = Desk(Library.of_browser(cookies))
        self.desk.open_address(page, dict(parse_qsl(query)))
        self.desk.recognise_link()

    @property
    def bench(self):
        return self.desk.bench

    @property
    def library(self):
        return self.desk.library

    def sync(self):
        """As each run of a page does."""
        self.desk.settle()
        self.desk.refresh()
        self.desk.settle()
        return self

    def restart(self):
        """The server has forgotten the tab."""
        self.desk.settle()
        memory = json.loads(json.dumps(self.desk.memory()))
        self.desk = Desk(Library.of_browser(self.cookies))
        self.desk.recall(memory)
        self.desk.settle()


def owner_cookies():
    return dict([identity.owner_cookie()])


def draw(tab, name):
    tab.bench.stroke({"do": "add-node", "node": name, "x": 0, "y": 0})


def graphs(tab):
    """The nodes of each of its graphs, by the graph's name."""
    return {name: tab.bench.graphs.get(entry).graph.ids for entry, name in tab.bench.graphs.names().items()}
