"""Graphs and decks that were stored with characters that cannot be saved still open."""

import json

from gcn_core.state.codecs import GRAPH
from gcn_core.state.deck_files import read_deck, write_deck
from gcn_core.state.packing import deflate
from tests.support.characters import saved_with


def test_a_graph_in_the_library():
    fields = {
        "ids": ["a\x01", "b\ud800"],
        "adjacency": {"data": [1, 1], "indices": [1, 0], "indptr": [0, 1, 2], "shape": [2, 2]},
        "features": None,
        "feature_names": [],
        "labels": [0, -1],
        "classes": ["c\ufffe"],
        "colours": {"c\ufffe": 3},
        "attributes": {"k\0": ["v\x1b", "w"]},
        "name": "g\x01",
        "positions": None,
    }
    graph = GRAPH.decode(deflate(json.dumps(fields)).encode(), 1).graph
    assert (graph.ids, graph.name, graph.n_edges) == ((r"a\u0001", r"b\ud800"), r"g\u0001", 1)
    assert (graph.classes, graph.colours) == ((r"c\ufffe",), {r"c\ufffe": 3})
    assert graph.attributes == {r"k\u0000": (r"v\u001b", "w")}


def test_a_deck_keeps_its_words_and_its_chosen_node_and_can_be_saved_again():
    scene = {
        "page": "matrices",
        "own": "1",
        "notes": "bell\x07 half\ud800",
        "settings": {"graph": "own", "node": "c\x01z"},
        "reveal": {"node": "b\x01z"},
    }
    document = {"format": "gcn-explorer-deck", "version": 1, "title": "\ud800", "scenes": [scene]}
    opened = read_deck(json.dumps(document | {"graphs": {"1": saved_with("\x01")}}).encode())
    deck = read_deck(write_deck(opened).encode())
    [scene] = deck.scenes
    assert (deck.title, scene.notes) == (r"\ud800", "bell\x07 half\\ud800")
    assert (scene.settings.node, scene.with_reveal_applied().settings.node) == (
        scene.own.ids[2],
        scene.own.ids[1],
    )
