"""A user's own module on the Train and Depth pages, and in links, decks and the library."""

from urllib.parse import parse_qsl

import numpy as np
import pytest
import torch

import gcn_core as gcn
from gcn_core.learning.user_models.model_files import code_of
from gcn_core.lessons.catalogue import Settings
from gcn_core.lessons.common.context import ViewContext
from gcn_core.lessons.depth.study import DepthStudy
from gcn_core.lessons.train.run_log import run_name
from gcn_core.runtime import memory
from gcn_core.state.deck_files import read_deck, write_deck
from gcn_core.state.links import link_query, read_link
from gcn_core.state.scenes import Deck, Scene
from tests.support.server import PATIENCE
from tests.support.tabs import Tab, owner_cookies
from tests.support.user_models import BROKEN_LINE, BROKEN_NET, NET, offer_model, write_model
from tests.support.views import view, view_of, words
from tests.ui.test_pages import labelled, opened, shown
from tests.ui.test_training import offered

pytestmark = pytest.mark.usefixtures("model_files")
MODEL = "custom:Net"


def labels(app):
    widgets = [*app.selectbox, *app.slider, *app.number_input, *app.toggle, *app.button]
    return {widget.label for widget in widgets}


def texts(app):
    shown(app)
    return " ".join(text.value for text in app.text)


def test_train_offers_only_what_applies_and_draws_it_beside_our_models(tmp_path):
    offer_model(tmp_path)
    app = opened("train", view="live", layers=5)
    assert labelled(app.selectbox, "Model").options[0] == "Net (custom)"
    assert {"Layers", "Dropout", "Self-loops"} <= labels(app) and "PyG script" in offered(app)
    app = opened("train", app=app, view="live", model=MODEL, layers=5)
    assert not {"Layers", "Dropout", "Self-loops", "Remedy"} & labels(app)
    assert list(offered(app)) == ["Weights (.npz)", "History (CSV)"]
    assert labelled(app.number_input, "Hidden width").value == 8

    app = opened("train", app=app, view="live", model=MODEL, layers=5, hidden=6, baselines=True, pace="full")
    labelled(app.button, "Train").click().run()
    text = shown(app)
    assert all(f"({name}, steps 3)" in text for name in ("Net (custom), hidden=6", "GCN, width 6"))
    assert not app.session_state["session"].view.formula and "5 layers" not in text


@pytest.mark.parametrize("name", ["results", "nodes"])
def test_the_other_views_of_a_run(name, tmp_path, quick_tsne):
    offer_model(tmp_path)
    assert len(view("train", view=name, model=MODEL).charts) == 3


def test_depth_shows_the_modules_own_layers(tmp_path):
    offer_model(tmp_path)
    settings = Settings(source="trained", model=MODEL, steps=3, view="predict")
    built, context = view_of(Scene("depth", settings))
    assert "conv1 (1), conv2 (2), out (3)." in words(built) and not built.formula
    assert "Â is not known" in words(built) and "does not apply" not in words(built)

    model = code_of(MODEL).factory(34, 4)
    model.load_state_dict({name: torch.tensor(value) for name, value in context.runs[0].weights.items()})
    data = gcn.to_pyg(context.graph)
    study = DepthStudy(context)
    expected = model.conv1(torch.eye(34), data.edge_index).detach()
    np.testing.assert_allclose(study.profile.rows[1], expected[study.drawn_nodes], atol=1e-6)

    app = opened("depth", source="trained", view="measure", model=MODEL)
    assert labelled(app.selectbox, "Model").value == MODEL and "Self-loops" not in labels(app)
    assert labelled(app.selectbox, "Compare").options == ["With the theory", "Nothing"]


def test_an_error_is_shown_and_a_fixed_file_is_picked_up(tmp_path):
    offer_model(tmp_path, BROKEN_NET)
    app = opened("train", view="results", model=MODEL)
    assert f"net.py, line 14:\n    {BROKEN_LINE}" in texts(app)
    write_model(tmp_path)
    labelled(app.button, "Try again").click().run()
    before = shown(app)
    assert "“Net (custom), steps 3” is right on" in before and "failed" not in texts(app)

    write_model(tmp_path, NET.replace("self.out(h)", "-self.out(h)"))
    app.run()
    assert shown(app) != before
    session = app.session_state["session"]
    old, new = (run_name(entry.run) for entry in session.runs.entries(session.editor.context()))
    assert "earlier code" in old and "earlier code" not in new


def test_a_module_that_turns_out_large_waits_for_the_button(tmp_path, monkeypatch):
    monkeypatch.setattr(memory, "_MAX_SMALL_WORK_BYTES", 2**26)
    offer_model(tmp_path)
    app = opened("train", view="results", model=MODEL)
    assert "is right on" in shown(app)
    app = opened("train", app=app, view="results", model=MODEL, hidden=1500)
    assert "only when you press Train" in shown(app)
    labelled(app.button, "Train").click().run()
    assert "is right on" in shown(app)


def test_links_and_decks_hold_only_the_name_and_survive_a_server_without_it(tmp_path, model_files):
    offer_model(tmp_path)
    scene = Scene("train", Settings(model=MODEL, hidden=5))
    query = link_query(scene)
    deck = write_deck(Deck("Mine", (scene,)))
    assert "net.py" not in query and "net.py" not in deck
    model_files.clear()
    linked, problems = read_link("train", dict(parse_qsl(query)))
    assert not problems and linked.settings == read_deck(deck.encode()).scenes[0].settings == scene.settings
    for page in ("train", "depth"):
        app = opened(page, model=MODEL, source="trained")
        assert "started without it" in texts(app)
        assert labelled(app.selectbox, "Model").value == MODEL


@pytest.mark.parametrize("form", ["{path}:Net", "custom:{path}:Net", "custom:<b>x</b>", "custom:os.system"])
def test_a_link_cannot_name_a_file(form, tmp_path, capfd):
    path = write_model(tmp_path, "print('imported')")
    scene, problems = read_link("train", {"model": form.format(path=path)})
    assert problems and scene.settings.model is None and not capfd.readouterr().out


def test_the_tasks_that_take_no_user_model_say_so(tmp_path):
    offer_model(tmp_path)
    _scene, [problem] = read_link("train", {"model": MODEL, "view": "links"})
    assert "Net (custom) is offered only for node classification." in problem


def test_a_stored_run_stays_listed_without_its_model(tmp_path, model_files, home):
    offer_model(tmp_path)
    cookies = owner_cookies()
    tab = Tab(cookies, f"graph=karate&model={MODEL}&steps=3&hidden=5", page="train")
    job = tab.tab_state.runs.training(tab.editor.context())
    job.play()
    job.wait(PATIENCE)
    tab.sync()

    model_files.clear()
    [entry] = Tab(cookies, page="train").tab_state.runs.entries(ViewContext.of(Settings()))
    assert entry.run.setup == job.result.setup and entry.run.test_accuracy == job.result.test_accuracy
    assert run_name(entry.run) == "Net (custom), hidden=5, steps 3"
    assert "started without this model" in entry.settings_text and "dropout" not in entry.settings_text
