"""Write the lectures to assets/lectures. Run it after editing them here.

Notes and questions state no results: the figures compute them.
"""

from dataclasses import replace
from itertools import pairwise
from typing import Any

import numpy as np

from gcn_core.graphs.datasets import load_built_in
from gcn_core.graphs.editing import blank_drawing
from gcn_core.graphs.graph import Array, Graph
from gcn_core.graphs.node_data import with_labels
from gcn_core.lessons.catalogue import Settings
from gcn_core.lessons.depth.views import KIPF_KARATE
from gcn_core.lessons.matrices.settings import PASSES
from gcn_core.lessons.model.stages import STAGE_OF_BLOCK
from gcn_core.paths import ASSETS
from gcn_core.state.deck_files import write_deck
from gcn_core.state.lectures import LECTURES
from gcn_core.state.scenes import Deck, Scene


def scene(
    title: str,
    where: str,
    notes: str,
    question: str = "",
    reveal: dict[str, Any] | None = None,
    own: Graph | None = None,
    positions: Array | None = None,
    show: str = "",
    **settings: Any,
) -> Scene:
    page, view = where.split("/")
    chosen = (
        Settings()
        .with_changes({"graph": "own"} if own else {})
        .with_changes(settings | {"view": view, "figures": show.split()})
    )
    return Scene(page, chosen, own, positions, title, notes, question, reveal or {})


FOUR: dict[str, Any] = {
    "graph": "four-node",
    "features": "number",
    "norm": "sum",
    "loops": False,
    "activation": "none",
}
STAR: dict[str, Any] = {"graph": "star", "size": 5, "loops": False}
SIX: dict[str, Any] = {"graph": "six-node", "features": "number", "node": "A"}
DEEP: dict[str, Any] = {"graph": "cora", "recipe": "deep", "layers": 16, "steps": 120, "pace": "full"}
BLOCKS: dict[str, Any] = {"graph": "blocks", "size": 600, "noise": 0.6, "baselines": True, "pace": "full"}
LONELY = replace(Graph.from_edges([(1, 2), (2, 3), (1, 3)], nodes=[1, 2, 3, 4]), name="isolated")
ONE_LABEL = replace(with_labels(load_built_in("worked"), ["", "0", "", ""]), name="one label")
WORKED_WEIGHTS: dict[str, Any] = Settings(graph="worked").typed_weights()

FIRST = (
    scene(
        "Draw a graph",
        "graph/network",
        "Click four nodes, then join 1–2, 1–3, 1–4 and 3–4. A and D follow each stroke.",
        own=blank_drawing().graph,
    ),
    scene(
        "Give each node a number",
        "matrices/layer",
        "A times X sums each node's neighbours. Click a result: its terms appear and its edges light up.",
        node="1",
        column=0,
        show="formula network aggregate",
        **FOUR,
    ),
    scene(
        "Self-loops",
        "matrices/layer",
        "Without a loop, a node's own number is lost after one layer.",
        "What will self-loops change in this product?",
        {"loops": True},
        node="1",
        column=0,
        show="formula network aggregate",
        **FOUR,
    ),
    scene(
        "Sum: the hub dominates",
        "matrices/derive",
        "Compare what the hub and a leaf collect, and how H grows.",
        norm="sum",
        **STAR,
    ),
    scene(
        "Row: take the mean",
        "matrices/derive",
        "Rows sum to 1. But the hub's message counts as much as a leaf's.",
        norm="row",
        **STAR,
    ),
    scene(
        "Col: share what you send",
        "matrices/derive",
        "Columns sum to 1. But the hub still collects a large sum.",
        norm="col",
        **STAR,
    ),
    scene(
        "Divide at both ends",
        "matrices/derive",
        "Dividing by both degrees is too much.",
        "If we divide by both degrees, what happens to H with depth?",
        {"norm": "both"},
        norm="col",
        **STAR,
    ),
    scene(
        "Sym: half the power at each end",
        "matrices/derive",
        "Square roots keep the spectral radius at 1. They do not keep the variance.",
        **STAR,
    ),
    scene(
        "The GCN's operator",
        "matrices/operator",
        "With self-loops this is the matrix of Kipf and Welling. Click a cell for its arithmetic.",
        graph="star",
        size=5,
        node="0",
        sender="1",
        show="formula network a-hat",
    ),
    scene(
        "All five",
        "matrices/derive",
        "One colour scale for all.",
        "On a ring, which of these will coincide?",
        {"graph": "ring", "size": 4},
        graph="star",
        size=4,
        five=True,
        show="five-operators network",
    ),
    scene(
        "Break it: an isolated node",
        "matrices/operator",
        "Its degree is 0, and the inverse of 0 is taken as 0.",
        "What is left of node 4 without self-loops?",
        {"loops": False},
        own=LONELY,
        show="formula network a-hat",
    ),
    scene(
        "Break it: a bipartite graph",
        "depth/watch",
        "Step on: values swap sides for ever. Then switch self-loops on under Controls.",
        graph="bipartite",
        loops=False,
        depth=12,
        layer=0,
    ),
    scene(
        "Message, aggregate, update",
        "message-passing/steps",
        "Each click is one step. Hub C counts less than leaf D.",
        show="formula steps",
        **SIX,
    ),
    scene(
        "Other aggregators: max",
        "message-passing/steps",
        "Under Controls, try sum and mean too.",
        aggregate="max",
        stage=3,
        show="formula steps",
        **SIX,
    ),
    scene(
        "Other aggregators: attention",
        "message-passing/steps",
        "The weights now depend on the features, not on the degrees.",
        aggregate="attention",
        stage=3,
        show="formula steps",
        **SIX,
    ),
    scene(
        "Two layers, two hops",
        "message-passing/reach",
        "A layer is one hop of neighbours, not a layer of an MLP.",
        "Whom does A hear from after two layers?",
        {"hop": 2, "hops": 2},
        hops=1,
        **SIX,
    ),
    scene(
        "Loop against matrix",
        "message-passing/race",
        "The same layer three ways, timed on this machine. Under Controls is the code that ran.",
    ),
    scene(
        "No training yet",
        "depth/watch",
        "Three layers of random weights already group the club. "
        "This seed was picked for a clear picture: try others under Controls.",
        **KIPF_KARATE,
    ),
    scene(
        "Train on four labels",
        "train/live",
        "Only the four ringed nodes have a label. Afterwards: End, then Share hands the room a link.",
        "Are four labels enough to part the four groups?",
        recipe="karate",
    ),
    scene(
        "How it learns: the whole model",
        "model/step",
        "Each click is one stage. Click a cell for its arithmetic, or type over X or a weight.",
        graph="worked",
        norm="row",
        phase=0,
    ),
    scene(
        "Who receives a gradient?",
        "model/step",
        "Node 1 has no label, yet it receives gradient, since it sends to node 2. Then step on to Update "
        "and Run.",
        "Now only node 2 has a label. Which nodes will receive some gradient?",
        {"phase": STAGE_OF_BLOCK["dh"]},
        own=ONE_LABEL,
        norm="row",
        **WORKED_WEIGHTS,
    ),
)
SECOND = (
    scene(
        "Cora: degrees are uneven",
        "graph/network",
        "Papers and their citations. A plain sum would let the hubs drown the rest.",
        graph="cora",
    ),
    scene(
        "Facebook: more so",
        "graph/network",
        "Pages that like each other. Download it beforehand with: gcn-explorer download facebook",
        graph="facebook",
    ),
    scene(
        "MLP, sum-GNN and GCN",
        "train/live",
        "The MLP sees no edges. The sum-GNN sees them without normalising.",
        "In which order will the three finish?",
        graph="cora",
        baselines=True,
        pace="slow",
    ),
    scene(
        "One run proves little",
        "experiments/models",
        "This opens on a stored result. Under Controls, run it here to watch the table fill in.",
    ),
    scene("Sixty-four layers", "depth/watch", "Step on. The nodes end with one direction.", layer=0),
    scene(
        "The spectrum predicted it",
        "depth/predict",
        "The eigenvalue that is second in magnitude sets the rate, and the degrees set the limit.",
    ),
    scene(
        "Cut the bridge",
        "depth/watch",
        "Each component has a limit of its own.",
        "Where do the nodes end if the bridge is cut?",
        {"bridge": False},
        graph="barbell",
        size=8,
        layer=64,
    ),
    scene(
        "A measure that misleads",
        "depth/measure",
        "ReLU commutes with scaling, so nothing gets smoother. Only the plain energy says otherwise.",
        "If all weights are halved, which measures fall?",
        {"scale": 0.5},
        source="untrained",
        depth=16,
        overlay="none",
    ),
    scene(
        "Accuracy against depth",
        "experiments/depth",
        "Training accuracy falls too, so the deep GCN is not overfitting. Nor is energy the whole story.",
    ),
    scene(
        "Remedies",
        "depth/measure",
        "Choose one under Controls to see its formula.",
        source="untrained",
        overlay="remedies",
    ),
    scene(
        "Rescue a deep GCN",
        "train/live",
        "Sixteen layers. Under Controls, try the initial residual or the recipe gcnii too.",
        "Will jumping knowledge rescue it?",
        {"train_remedy": "jumping"},
        **DEEP,
    ),
    scene(
        "A misclassified paper",
        "train/nodes",
        "Crosses are mistakes. Click one and look at its neighbours.",
        graph="cora",
    ),
    scene(
        "When neighbours mislead",
        "train/live",
        "Homophily is the share of edges inside a class. Here it starts at 0.9.",
        "Who wins when homophily drops to 0.2?",
        {"homophily": 0.2},
        **BLOCKS,
    ),
    scene(
        "Homophily, high to low",
        "experiments/homophily",
        "GraphSAGE keeps a node's own features apart from its neighbours'.",
    ),
    scene(
        "Take it home",
        "train/results",
        "Under Controls, Export saves any figure, with LaTeX for matrices, and "
        "Settings has a PyG script. The Deck page exports a whole lecture.",
        show="confusion by-degree",
        graph="cora",
    ),
)
PATH: dict[str, Any] = {
    "own": replace(Graph.from_edges(pairwise(range(1, 13))), name="path"),
    "positions": np.array([[60.0 * k, 0] for k in range(12)]),
    "norm": "row",
}
THIRD = (
    scene(
        "A signal is a sum of waves",
        "matrices/filters",
        "On a path the waves are cosines, as in a Fourier series. Click nodes of the signal to paint it.",
        lens="waves",
        **PATH,
    ),
    scene(
        "Every graph has its waves",
        "matrices/filters",
        "They are the eigenvectors of I − Â. The slow ones change sign along few edges.",
        lens="waves",
        graph="karate",
    ),
    scene(
        "Â is a low-pass filter",
        "matrices/filters",
        "Each layer multiplies a wave by 1 − λ. Step on: at first the noise goes, and then the signal.",
        signal_noise=1,
        passes=0,
        **PATH,
    ),
    scene(
        "A wave that never fades",
        "matrices/filters",
        "A ring of even length is bipartite, so without self-loops it has a wave of frequency 2.",
        "After eight layers, this spike still jumps from side to side. Where will it end with self-loops?",
        {"loops": True},
        graph="ring",
        size=8,
        loops=False,
        signal="spike",
        passes=PASSES.index(8),
    ),
    scene(
        "From any filter to Â",
        "matrices/filters",
        "Each click gives up some freedom. The accuracies are the rows of Kipf and Welling's Table 3.",
        lens="fit",
        graph="karate",
    ),
    scene(
        "What the simpler filters cost",
        "experiments/propagation",
        "Each rule learns its own numbers here. Compare the gaps with the spread between seeds.",
    ),
    scene(
        "Shuffle the nodes",
        "limits/shuffle",
        "A function of a graph must not depend on how its nodes are numbered. Click a node to follow it.",
        "Another order gives another A. What becomes of H?",
        {"figures": []},
        show="network unshuffled",
        **SIX,
    ),
    scene(
        "Colour refinement",
        "limits/apart",
        "Each click is one round, and one layer. Look at the round in which the counts first differ.",
        pair="trees",
        round=0,
    ),
    scene(
        "Two graphs that look alike",
        "limits/apart",
        "Every node has two neighbours, which have two neighbours. Click two nodes to break the tie.",
        "Can any GCN tell a hexagon from two triangles?",
        {"round": None},
        round=0,
    ),
    scene(
        "Decalin and bicyclopentyl",
        "limits/apart",
        "These are the carbon skeletons of two different molecules.",
        pair="decalin",
        round=0,
    ),
    scene(
        "What a mean loses",
        "limits/apart",
        "A mean keeps the shares of the neighbours, and a maximum only their kinds.",
        "Each c hears {a, b} on the left, and {a, a, b, b} on the right. Which aggregators notice?",
        {"round": 1},
        pair="mean",
        round=0,
    ),
    scene(
        "What a maximum loses",
        "limits/apart",
        "A sum keeps the counts. That is why GIN sums.",
        "Now it is {a, b} against {a, b, b}. Which aggregators notice?",
        {"round": 1},
        pair="max",
        round=0,
    ),
    scene(
        "Missing citations",
        "train/links",
        "The hidden edges are in neither Â nor the loss. Afterwards, click two papers for their score.",
        "Will hidden citations come back?",
        graph="cora",
    ),
    scene("Against common neighbours", "experiments/links", "The baseline sees no features."),
    scene(
        "A class for each molecule",
        "train/molecules",
        "Each point is one molecule, after pooling. The layers are GIN's.",
        "Can the atoms and bonds alone say which molecules cause mutations?",
    ),
    scene(
        "Follow one molecule",
        "train/molecules",
        "Each click is one layer, then the pooling, then the class. Under Controls, try mean pooling.",
        molecule=1,
        pace="full",
    ),
    scene(
        "Sum or mean?",
        "experiments/molecules",
        "A sum keeps a molecule's size, and a mean does not. The published figures choose their step on the "
        "folds that they report. And a model that can tell more graphs apart need not learn better from few.",
    ),
)


def main() -> None:
    for (name, title), scenes in zip(LECTURES.items(), (FIRST, SECOND, THIRD), strict=True):
        (ASSETS / "lectures" / f"{name}.json").write_text(write_deck(Deck(title, scenes)), encoding="utf-8")


if __name__ == "__main__":
    main()
