"""No page starts a large training until Train is pressed."""

import pytest

from gcn_core.runtime import memory
from tests.ui.test_pages import labelled, opened, shown

VIEWS_THAT_TRAIN = [("train", {"view": view}) for view in ("live", "results", "nodes", "links", "molecules")]
VIEWS_THAT_TRAIN.append(("depth", {"source": "trained"}))


@pytest.mark.parametrize(("page", "settings"), VIEWS_THAT_TRAIN)
def test_a_large_model_waits_for_the_button_even_in_a_talk(page, settings, monkeypatch):
    monkeypatch.setattr(memory, "_MAX_SMALL_WORK_BYTES", 1000)
    app = opened(page, **settings)
    runs = app.session_state["session"].runs
    runs.autoplay = True
    assert "only when you press Train" in shown(app)
    [job] = runs.trainings.values()
    assert job.awaits_start and not job.latest
    labelled(app.button, "Train").click().run()
    assert "only when you press Train" not in shown(app) and job.result is not None
