"""Tabs of one browser, without the browser: a dictionary stands for its store."""

import json
from urllib.parse import parse_qsl

from gcn_core.state.desk import Desk


class Tab:
    """Does what assets/js/storage.js does. Writing and hearing are apart, so other tabs can come between."""

    def __init__(self, store, query="", page="graph", slots=None):
        self.store, self.full = store, False
        self._begin(Desk())
        self.desk.take_in(slots or {})
        self.desk.open_address(page, dict(parse_qsl(query)))
        self.desk.recognise_link()

    @property
    def bench(self):
        return self.desk.bench

    def _begin(self, desk):
        self.desk, self.told, self.applied, self.reports = desk, set(), set(), []
        self.sync()

    def write(self):
        self.desk.settle()
        done, failed = [], []
        for change in json.loads(json.dumps(self.desk.library.changes())):
            if (ticket := change["ticket"]) in self.applied:
                continue
            self.applied.add(ticket)
            (failed if self.full else done).append(ticket)
            if not self.full:
                self.store |= {ticket: change["put"]} if change["put"] else {}
                self.told.add(ticket)
                for version in change["replaces"]:
                    self.store.pop(version, None)
        records = [record for version, record in self.store.items() if version not in self.told]
        self.told = set(self.store)
        self.reports.append(
            {"versions": list(self.store), "records": records, "done": done, "failed": failed}
        )

    def hear(self):
        while self.reports:
            self.desk.hear(self.reports.pop(0))
        self.desk.settle()

    def sync(self):
        self.write()
        self.hear()
        return self

    def reload(self):
        """The server still has the desk. What was on its way to or from the page is lost."""
        self._begin(self.desk)

    def restart(self):
        """The server has forgotten the tab."""
        self.write()
        memory = json.loads(json.dumps(self.desk.memory()))
        self._begin(Desk())
        self.desk.recall(memory)
