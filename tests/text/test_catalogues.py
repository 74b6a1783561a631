"""Every catalogue says all that the source says, and a language belongs to whoever is being served."""

import copy
from concurrent.futures import ThreadPoolExecutor
from functools import cache

import pytest
from babel.messages import Catalog

from gcn_core import load_graph
from gcn_core.graphs.node_data import with_labels
from gcn_core.lessons.catalogue import PAGES, Settings, cached_view
from gcn_core.lessons.common.context import ViewContext
from gcn_core.runtime.jobs import Job
from gcn_core.state.lectures import COURSE_NAME, load_lecture
from gcn_core.state.links import link_query
from gcn_core.text.languages import LOCALES_FOLDER, language_codes, load_language, use_language
from gcn_core.text.translation import _
from scripts.catalogues import extract_messages, find_faults, read_catalogue
from tests.support.server import PATIENCE
from tests.support.tabs import Tab

source_messages = cache(extract_messages)


@pytest.mark.parametrize("code", language_codes()[1:])
def test_no_entry_is_untranslated_or_stale_or_has_other_placeholders(code):
    assert list(find_faults(read_catalogue(LOCALES_FOLDER / f"{code}.po"), source_messages())) == [], (
        "run: python -m scripts.catalogues"
    )


@pytest.mark.parametrize(
    ("damage", "fault"),
    [
        ({"string": ""}, "untranslated"),
        ({"flags": {"fuzzy"}}, "guessed (translate it, then delete its line '#, fuzzy')"),
        ({"string": "第 {layer} 层"}, "other placeholders"),
        ({"string": "第 {k:,} 层"}, "other placeholders"),
        ({"string": "第 {k} 层 {"}, "other placeholders"),
        ({"string": "层"}, "other placeholders"),
    ],
)
def test_the_check_finds_each_kind_of_fault(damage, fault):
    catalogue = copy.copy(source_messages())
    catalogue._messages = {"Layer {k}": copy.copy(source_messages()["Layer {k}"])}
    source, entry = copy.deepcopy(catalogue), catalogue["Layer {k}"]
    entry.string = "第 {k} 层"
    assert list(find_faults(catalogue, source)) == []
    vars(entry).update(damage)
    catalogue.add("Gone", "没了")
    assert [line.split(":")[0] for line in find_faults(catalogue, source)] == [fault, "stale"]


@pytest.mark.parametrize(
    ("old_file", "new_file", "faults"),
    [("a.py", "b.py", []), ("a.js", "b.js", []), ("a.py", "b.js", ["not sent to the browser: 'Play'"])],
)
def test_a_string_may_move_to_another_file_unless_the_browser_would_lack_it(old_file, new_file, faults):
    catalogue = Catalog()
    catalogue.add("Play", "播放", [(old_file, 0)])
    source = Catalog()
    source.add("Play", locations=[(new_file, 0)])
    assert list(find_faults(catalogue, source)) == faults


@pytest.mark.parametrize(
    ("english", "chinese"),
    [
        ("adjacency matrix", "邻接矩阵"),
        ("degree matrix", "度矩阵"),
        ("self-loop", "自环"),
        ("normalisation", "归一化"),
        ("message passing", "消息传递"),
        ("aggregat", "聚合"),
        ("embedding", "嵌入"),
        ("over-smoothing", "过度平滑"),
        ("residual connection", "残差连接"),
    ],
)
def test_chinese_keeps_to_the_tutorials_terms(english, chinese):
    catalogue = read_catalogue(LOCALES_FOLDER / "zh.po")
    assert any(chinese in str(entry.string) for entry in catalogue)
    for entry in catalogue:
        is_placeholder = "{" + english in str(entry.id)
        if english in str(entry.id).lower() and not is_placeholder:
            assert chinese in str(entry.string), entry.id


def test_two_users_get_their_own_language_whatever_the_other_has_cached():
    def captions(code):
        with use_language(code):
            views = (cached_view(page, ViewContext.of(Settings())) for page in PAGES if page != "train")
            return [chart.caption + chart.json for view in views for chart in view.charts]

    with ThreadPoolExecutor(2) as pool:
        english, chinese, again, _once_more = pool.map(captions, ["en", "zh"] * 2)
    assert english == again and "节点" in "".join(chinese) and '"name":"Group 1"' not in "".join(chinese)
    assert max("".join(english)) < "\u2e80"


def test_a_job_speaks_the_language_of_whoever_started_it():
    def work():
        yield _("Play")

    with use_language("zh"):
        chinese = Job(work())
    english = Job(work())
    for job in (chinese, english):
        job.play()
        job.wait(PATIENCE)
    assert (chinese.latest, english.latest) == ("播放", "Play")


def test_users_text_and_ids_stay_as_they_are():
    ours = load_graph("karate")
    theirs = with_labels(ours, ["Group 1"] * ours.n_nodes)
    links = [link_query(scene) for scene in load_lecture("lecture-1").scenes]
    with use_language("zh"):
        assert theirs.class_titles == ("Group 1",) == ours.classes[:1] != ours.class_titles[:1]
        assert [link_query(scene) for scene in load_lecture("lecture-1").scenes] == links
        assert (
            load_language("zh").script_messages["Play"] == "播放"
            and "Karate club" not in load_language("zh").script_messages
        )


@pytest.mark.parametrize("name", [COURSE_NAME, "worksheet-3"])
def test_a_change_of_language_keeps_the_step_its_verdict_and_the_progress(name):
    tab = Tab(store := {}, f"present={name}")
    course = tab.tab_state.talk
    course.answer("C")
    course.jump(1)
    course.reveal()
    marks, said = course.progress.marks(course.deck), course.verdict().feedback
    tab.sync()
    with use_language("zh"):
        tab.tab_state.retranslate()
        assert not course.scene.title.isascii() and course.verdict().feedback not in ("", said)
        later = Tab(store, f"present={name}").tab_state.talk
        assert later.index == 1 and later.progress.marks(later.deck) == marks != [None] * len(marks)


def test_a_kept_copy_of_our_graph_opens_with_plain_names():
    tab = Tab(store := {})
    tab.editor.apply_stroke({"do": "add-node", "node": "new", "x": 0, "y": 0})
    tab.sync()
    with use_language("zh"):
        graph = Tab(store, "graph=own").editor.context().graph
        assert graph.n_nodes == 35 and graph.class_titles == graph.classes == load_graph("karate").classes
