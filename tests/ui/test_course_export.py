"""The Teach page exports the shipped course as one file."""

from dataclasses import replace

import pytest

from gcn_core.export.tasks import run_export
from gcn_core.state.lectures import COURSE_NAME, load_lecture
from tests.support.courses import course_html, outline_of
from tests.ui.test_pages import labelled, opened


@pytest.mark.slow
def test_the_file_has_the_progress_of_the_one_from_the_command_line(monkeypatch):
    course = load_lecture(COURSE_NAME)
    one_step = replace(course, scenes=course.scenes[1:2])
    exports = []
    monkeypatch.setattr("gcn_ui.panels.teaching.load_lecture", lambda name: one_step)
    monkeypatch.setattr("gcn_ui.bridge.start_export", lambda session, task, name: exports.append(task))
    labelled(opened("deck").button, "The course as one file").click().run()
    [export] = exports
    assert outline_of(run_export(export)["start-here.html"]) == outline_of(course_html(one_step, COURSE_NAME))
