"""Tabs of one browser, without the browser: a dictionary stands for its cookies."""

import json
from urllib.parse import parse_qsl

from gcn_core.state.library import Library
from gcn_core.state.tab_state import TabState
from gcn_core.storage import identity


class Tab:
    """It hears of other tabs only at `sync`, so that they can come between."""

    def __init__(self, cookies, query="", page="graph"):
        self.cookies = cookies
        cookies.setdefault(identity.GUEST_COOKIE, identity.new_secret())
        self.tab_state = TabState(Library.of_browser(cookies))
        self.tab_state.open_address(page, dict(parse_qsl(query)))
        self.tab_state.recognise_link()

    @property
    def editor(self):
        return self.tab_state.editor

    @property
    def library(self):
        return self.tab_state.library

    def sync(self):
        """As each run of a page does."""
        self.tab_state.settle()
        self.tab_state.refresh()
        self.tab_state.settle()
        return self

    def restart(self):
        """The server has forgotten the tab."""
        self.tab_state.settle()
        memory = json.loads(json.dumps(self.tab_state.memory()))
        self.tab_state = TabState(Library.of_browser(self.cookies))
        self.tab_state.recall(memory)
        self.tab_state.settle()


def owner_cookies():
    return dict([identity.owner_cookie()])


def draw(tab, name):
    tab.editor.stroke({"do": "add-node", "node": name, "x": 0, "y": 0})


def graphs(tab):
    """The nodes of each of its graphs, by the graph's name."""
    return {name: tab.editor.graphs.get(entry).graph.ids for entry, name in tab.editor.graphs.names().items()}
