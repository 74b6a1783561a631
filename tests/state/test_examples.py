"""A page opens on its example until the user has a graph of their own choice."""

from tests.support.tabs import Tab


def graphs_on_the_way(tab, *pages):
    """Open the pages in turn, and return the graph that each shows."""
    graphs = []
    for page in pages:
        tab.editor.open_page(page)
        graphs.append(tab.editor.settings.graph)
    return graphs


def test_each_page_has_its_example_and_takes_along_only_what_the_user_set():
    tab = Tab({}, page="home")
    assert (tab.editor.settings.graph, tab.tab_state.query()) == ("karate", "")
    assert graphs_on_the_way(tab, "model") == ["worked"]
    assert tab.editor.settings.norm == "row"
    tab.editor.change({"loops": False})
    assert graphs_on_the_way(tab, "depth", "train", "graph") == ["karate", "cora", "cora"]
    assert tab.tab_state.query() == "graph=cora&loops=false"


def test_a_graph_holds_once_it_is_chosen_linked_or_typed_into():
    chosen = Tab({}, "", "matrices")
    linked = Tab({}, "norm=row", "matrices")
    typed = Tab({}, "", "matrices")
    chosen.editor.choose("star")
    typed.editor.edit_cell({"what": "rate", "row": 0, "column": 0, "text": "1"})
    for tab, graph in ((chosen, "star"), (linked, "karate"), (typed, "worked")):
        assert graphs_on_the_way(tab, "train", "home") == [graph] * 2


def test_after_a_talk_the_examples_go_on():
    tab = Tab({}, page="home")
    tab.tab_state.present("lecture-2")
    tab.tab_state.end_talk()
    assert tab.tab_state.query() == ""
    assert graphs_on_the_way(tab, "train") == ["cora"]
