"""A class keeps its colour."""

import numpy as np
import pytest

from gcn_core import load_graph
from gcn_core.figures.classes import class_colours
from gcn_core.files.graph_files import WRITERS
from gcn_core.graphs.editing import Drawing, apply_stroke
from gcn_core.graphs.node_data import with_saved_classes
from gcn_core.graphs.structure import neighbourhood
from gcn_core.state.packing import pack_drawing, unpack_drawing

CORA = load_graph("cora")
PART = CORA.subgraph(neighbourhood(CORA, centre=2, hops=2, most=60).nodes)


def colours_by_node(graph):
    return dict(zip(graph.ids, class_colours(graph, np.arange(graph.n_nodes)), strict=True))


def test_through_edits_that_add_and_remove_classes():
    drawing = Drawing(PART)
    before = colours_by_node(PART)
    assert 1 < len(set(before.values())) < len(CORA.classes)
    first_class_nodes = [
        name for name, label in zip(PART.ids, PART.labels, strict=True) if label == PART.labels.min()
    ]
    strokes = [{"do": "add-node", "node": "new", "x": 0, "y": 0}]
    strokes += [{"do": "set", "node": "new", "values": {"class": "AAA"}}]
    for stroke in strokes + [{"do": "delete", "node": name} for name in first_class_nodes]:
        drawing = apply_stroke(drawing, stroke)
        now = colours_by_node(drawing.graph)
        assert now.pop("new") not in now.values() and now.items() <= before.items()


@pytest.mark.parametrize("ending", [".json", ".graphml", "-edges.csv"])
def test_through_a_file_and_a_link(tmp_path, ending):
    for name, (_, write) in WRITERS.items():
        (tmp_path / f"part{name}").write_bytes(write(PART))
    nodes = tmp_path / "part-nodes.csv" if ending == "-edges.csv" else None
    from_file = load_graph(tmp_path / f"part{ending}", nodes=nodes)
    from_link = unpack_drawing(pack_drawing(PART, None))[0]
    for back in (from_file, from_link):
        assert colours_by_node(back) == colours_by_node(PART) and back == with_saved_classes(PART)
