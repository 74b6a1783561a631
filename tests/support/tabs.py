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
        self.tab_state = TabState(Library.from_cookies(cookies))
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
        self.tab_state.save_results()
        self.tab_state.refresh()
        self.tab_state.save_results()
        return self

    def restart(self):
        """The server has forgotten the tab."""
        self.tab_state.save_results()
        memory = json.loads(json.dumps(self.tab_state.snapshot()))
        self.tab_state = TabState(Library.from_cookies(self.cookies))
        self.tab_state.restore_snapshot(memory)
        self.tab_state.save_results()


def owner_cookies():
    return dict([identity.owner_cookie()])


def draw(tab, name):
    tab.editor.apply_stroke({"do": "add-node", "node": name, "x": 0, "y": 0})


def graphs(tab):
    """The nodes of each of its graphs, by the graph's name."""
    return {name: tab.editor.graphs.get(entry).graph.ids for entry, name in tab.editor.graphs.names().items()}
