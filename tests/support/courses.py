"""Small courses, and what an exported one holds."""

import base64
import gzip
import json
import re

from gcn_core.export.course.page import MAX_WORK, build_course_page
from gcn_core.lessons.catalogue import Settings
from gcn_core.state.scenes import Scene


def task_scene(task, own=None, settings=None, **fields):
    chosen = {"graph": "four-node" if own is None else "own", "features": "number"} | (settings or {})
    return Scene(settings=Settings().with_changes(chosen), own=own, **fields).with_task(task)


def course_html(deck, name="", max_work=MAX_WORK):
    export = build_course_page(deck, name, max_work)
    try:
        while True:
            next(export)
    except StopIteration as end:
        return end.value.html


def outline_of(html):
    return json.loads(re.search(rb"\nstartCourse\((.*)\);", html)[1])


class PreparedStep:
    """One step of an exported course, read as the page reads it."""

    def __init__(self, html, index):
        texts = re.findall(rb'data-step="%d">([\w+/=]+)<' % index, html)
        packs = [json.loads(gzip.decompress(base64.b64decode(text))) for text in texts]
        self.content = packs[0]["content"]
        self.pieces = [piece for pack in packs for piece in pack["pieces"]]
        self.questions = [(moved, self.pieces[n]) for pack in packs for moved, _, n in pack["questions"]]
        self._packs = packs

    def views(self, stage):
        """Return each view's moved switches, its click, and the view with whole figures."""
        entries = [entry for pack in self._packs for entry in pack["views"].get(stage, [])]
        return [(moved, click, self._view(number)) for moved, click, number in entries]

    def _view(self, number):
        view = self.pieces[number]
        charts = {}
        for chart in [self.pieces[n] for row in view["rows"] for n in row]:
            parts = {name: [self.pieces[n] for n in chart[name]] for name in ("data", "frames")}
            charts[chart["name"]] = chart | parts | {"layout": self.pieces[chart["layout"]]}
        latex = [self.pieces[n]["latex"] for n in view["equations"]]
        return {"charts": charts, "latex": latex, "remarks": view["remarks"]}
