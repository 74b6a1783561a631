"""Write the lectures to assets/lectures. Run this script after editing them here.

Notes and questions state no results, because the figures compute them.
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
from gcn_core.lessons.common.settings import OWN
from gcn_core.lessons.depth.views import KIPF_KARATE
from gcn_core.lessons.matrices.settings import PASSES
from gcn_core.lessons.model.stages import STAGE_OF_BLOCK
from gcn_core.paths import ASSETS
from gcn_core.state.deck_files import write_deck
from gcn_core.state.lectures import LECTURES
from gcn_core.state.scenes import Deck, Scene


def scene(
    title: str,
    *,
    page: str,
    view: str,
    notes: str,
    question: str = "",
    reveal: dict[str, Any] | None = None,
    own: Graph | None = None,
    positions: Array | None = None,
    figures: tuple[str, ...] = (),
    settings: dict[str, Any] | None = None,
) -> Scene:
    """Return a scene of a lecture.

    ``settings`` holds those that differ from their defaults. ``figures`` names what the talk shows of the
    view. The other parameters are the fields of `Scene`.
    """
    start = Settings() if own is None else Settings(graph=OWN)
    changes = (settings or {}) | {"view": view, "figures": figures}
    return Scene(page, start.with_changes(changes), own, positions, title, notes, question, reveal or {})


FOUR_NODES: dict[str, Any] = {
    "graph": "four-node",
    "features": "number",
    "norm": "sum",
    "loops": False,
    "activation": "none",
}
STAR: dict[str, Any] = {"graph": "star", "size": 5, "loops": False}
SIX_NODES: dict[str, Any] = {"graph": "six-node", "features": "number", "node": "A"}
DEEP_GCN: dict[str, Any] = {"graph": "cora", "recipe": "deep", "layers": 16, "steps": 120, "pace": "full"}
BLOCKS: dict[str, Any] = {"graph": "blocks", "size": 600, "noise": 0.6, "baselines": True, "pace": "full"}
WITH_ISOLATED_NODE = replace(Graph.from_edges([(1, 2), (2, 3), (1, 3)], nodes=[1, 2, 3, 4]), name="isolated")
ONE_LABEL = replace(with_labels(load_built_in("worked"), ["", "0", "", ""]), name="one label")
PATH = replace(Graph.from_edges(pairwise(range(1, 13))), name="path")
PATH_POSITIONS = np.array([[60.0 * k, 0] for k in range(PATH.n_nodes)])
WORKED_WEIGHTS: dict[str, Any] = Settings(graph="worked").typed_weights()

LECTURE_1 = (
    scene(
        "Draw a graph",
        page="graph",
        view="network",
        notes="Click four nodes, then join 1–2, 1–3, 1–4 and 3–4. A and D follow each stroke.",
        own=blank_drawing().graph,
    ),
    scene(
        "Give each node a number",
        page="matrices",
        view="layer",
        notes=(
            "A times X sums each node's neighbours. Click a result: its terms appear and its edges light up."
        ),
        figures=("formula", "network", "aggregate"),
        settings={"node": "1", "column": 0, **FOUR_NODES},
    ),
    scene(
        "Self-loops",
        page="matrices",
        view="layer",
        notes="Without a loop, a node's own number is lost after one layer.",
        question="What will self-loops change in this product?",
        reveal={"loops": True},
        figures=("formula", "network", "aggregate"),
        settings={"node": "1", "column": 0, **FOUR_NODES},
    ),
    scene(
        "Sum: the hub dominates",
        page="matrices",
        view="derive",
        notes="Compare what the hub and a leaf collect, and how H grows.",
        settings={"norm": "sum", **STAR},
    ),
    scene(
        "Row: take the mean",
        page="matrices",
        view="derive",
        notes="Rows sum to 1. But the hub's message counts as much as a leaf's.",
        settings={"norm": "row", **STAR},
    ),
    scene(
        "Col: share what you send",
        page="matrices",
        view="derive",
        notes="Columns sum to 1. But the hub still collects a large sum.",
        settings={"norm": "col", **STAR},
    ),
    scene(
        "Divide at both ends",
        page="matrices",
        view="derive",
        notes="Dividing by both degrees is too much.",
        question="If we divide by both degrees, what happens to H with depth?",
        reveal={"norm": "both"},
        settings={"norm": "col", **STAR},
    ),
    scene(
        "Sym: half the power at each end",
        page="matrices",
        view="derive",
        notes="Square roots keep the spectral radius at 1. They do not keep the variance.",
        settings=STAR,
    ),
    scene(
        "The GCN's operator",
        page="matrices",
        view="operator",
        notes="With self-loops this is the matrix of Kipf and Welling. Click a cell for its arithmetic.",
        figures=("formula", "network", "a-hat"),
        settings={"graph": "star", "size": 5, "node": "0", "sender": "1"},
    ),
    scene(
        "All five",
        page="matrices",
        view="derive",
        notes="One colour scale for all.",
        question="On a ring, which of these will coincide?",
        reveal={"graph": "ring", "size": 4},
        figures=("five-operators", "network"),
        settings={"graph": "star", "size": 4, "five": True},
    ),
    scene(
        "Break it: an isolated node",
        page="matrices",
        view="operator",
        notes="Its degree is 0, and the inverse of 0 is taken as 0.",
        question="What is left of node 4 without self-loops?",
        reveal={"loops": False},
        own=WITH_ISOLATED_NODE,
        figures=("formula", "network", "a-hat"),
    ),
    scene(
        "Break it: a bipartite graph",
        page="depth",
        view="watch",
        notes="Step on: values swap sides for ever. Then switch self-loops on under Controls.",
        settings={"graph": "bipartite", "loops": False, "depth": 12, "layer": 0},
    ),
    scene(
        "Message, aggregate, update",
        page="message-passing",
        view="steps",
        notes="Each click is one step. Hub C counts less than leaf D.",
        figures=("formula", "steps"),
        settings=SIX_NODES,
    ),
    scene(
        "Other aggregators: max",
        page="message-passing",
        view="steps",
        notes="Under Controls, try sum and mean too.",
        figures=("formula", "steps"),
        settings={"aggregate": "max", "stage": 3, **SIX_NODES},
    ),
    scene(
        "Other aggregators: attention",
        page="message-passing",
        view="steps",
        notes="The weights now depend on the features, not on the degrees.",
        figures=("formula", "steps"),
        settings={"aggregate": "attention", "stage": 3, **SIX_NODES},
    ),
    scene(
        "Two layers, two hops",
        page="message-passing",
        view="reach",
        notes="A layer is one hop of neighbours, not a layer of an MLP.",
        question="Whom does A hear from after two layers?",
        reveal={"hop": 2, "hops": 2},
        settings={"hops": 1, **SIX_NODES},
    ),
    scene(
        "Loop against matrix",
        page="message-passing",
        view="race",
        notes="The same layer three ways, timed on this machine. Under Controls is the code that ran.",
    ),
    scene(
        "No training yet",
        page="depth",
        view="watch",
        notes=(
            "Three layers of random weights already group the club. This seed was picked for a clear "
            "picture: try others under Controls."
        ),
        settings=KIPF_KARATE,
    ),
    scene(
        "Train on four labels",
        page="train",
        view="live",
        notes="Only the four ringed nodes have a label. Afterwards: End, then Share hands the room a link.",
        question="Are four labels enough to part the four groups?",
        settings={"recipe": "karate"},
    ),
    scene(
        "How it learns: the whole model",
        page="model",
        view="step",
        notes="Each click is one stage. Click a cell for its arithmetic, or type over X or a weight.",
        settings={"graph": "worked", "norm": "row", "phase": 0},
    ),
    scene(
        "Who receives a gradient?",
        page="model",
        view="step",
        notes=(
            "Node 1 has no label, yet it receives gradient, since it sends to node 2. Then step on to Update "
            "and Run."
        ),
        question="Now only node 2 has a label. Which nodes will receive some gradient?",
        reveal={"phase": STAGE_OF_BLOCK["dh"]},
        own=ONE_LABEL,
        settings={"norm": "row", **WORKED_WEIGHTS},
    ),
)
LECTURE_2 = (
    scene(
        "Cora: degrees are uneven",
        page="graph",
        view="network",
        notes="Papers and their citations. A plain sum would let the hubs drown the rest.",
        settings={"graph": "cora"},
    ),
    scene(
        "Facebook: more so",
        page="graph",
        view="network",
        notes="Pages that like each other. Download it beforehand with: gcn-explorer download facebook",
        settings={"graph": "facebook"},
    ),
    scene(
        "MLP, sum-GNN and GCN",
        page="train",
        view="live",
        notes="The MLP sees no edges. The sum-GNN sees them without normalising.",
        question="In which order will the three finish?",
        settings={"graph": "cora", "baselines": True, "pace": "slow"},
    ),
    scene(
        "One run proves little",
        page="experiments",
        view="models",
        notes="This opens on a stored result. Under Controls, run it here to watch the table fill in.",
    ),
    scene(
        "Sixty-four layers",
        page="depth",
        view="watch",
        notes="Step on. The nodes end with one direction.",
        settings={"layer": 0},
    ),
    scene(
        "The spectrum predicted it",
        page="depth",
        view="predict",
        notes="The eigenvalue that is second in magnitude sets the rate, and the degrees set the limit.",
    ),
    scene(
        "Cut the bridge",
        page="depth",
        view="watch",
        notes="Each component has a limit of its own.",
        question="Where do the nodes end if the bridge is cut?",
        reveal={"bridge": False},
        settings={"graph": "barbell", "size": 8, "layer": 64},
    ),
    scene(
        "A measure that misleads",
        page="depth",
        view="measure",
        notes="ReLU commutes with scaling, so nothing gets smoother. Only the plain energy says otherwise.",
        question="If all weights are halved, which measures fall?",
        reveal={"scale": 0.5},
        settings={"source": "untrained", "depth": 16, "overlay": "none"},
    ),
    scene(
        "Accuracy against depth",
        page="experiments",
        view="depth",
        notes=(
            "Training accuracy falls too, so the deep GCN is not overfitting. Nor is energy the whole story."
        ),
    ),
    scene(
        "Remedies",
        page="depth",
        view="measure",
        notes="Choose one under Controls to see its formula.",
        settings={"source": "untrained", "overlay": "remedies"},
    ),
    scene(
        "Rescue a deep GCN",
        page="train",
        view="live",
        notes="Sixteen layers. Under Controls, try the initial residual or the recipe gcnii too.",
        question="Will jumping knowledge rescue it?",
        reveal={"train_remedy": "jumping"},
        settings=DEEP_GCN,
    ),
    scene(
        "A misclassified paper",
        page="train",
        view="nodes",
        notes="Crosses are mistakes. Click one and look at its neighbours.",
        settings={"graph": "cora"},
    ),
    scene(
        "When neighbours mislead",
        page="train",
        view="live",
        notes="Homophily is the share of edges inside a class. Here it starts at 0.9.",
        question="Who wins when homophily drops to 0.2?",
        reveal={"homophily": 0.2},
        settings=BLOCKS,
    ),
    scene(
        "Homophily, high to low",
        page="experiments",
        view="homophily",
        notes="GraphSAGE keeps a node's own features apart from its neighbours'.",
    ),
    scene(
        "Take it home",
        page="train",
        view="results",
        notes=(
            "Under Controls, Export saves any figure, with LaTeX for matrices, and Settings has a PyG "
            "script. The Deck page exports a whole lecture."
        ),
        figures=("confusion", "by-degree"),
        settings={"graph": "cora"},
    ),
)
LECTURE_3 = (
    scene(
        "A signal is a sum of waves",
        page="matrices",
        view="filters",
        notes=(
            "On a path the waves are cosines, as in a Fourier series. Click nodes of the signal to paint it."
        ),
        own=PATH,
        positions=PATH_POSITIONS,
        settings={"lens": "waves", "norm": "row"},
    ),
    scene(
        "Every graph has its waves",
        page="matrices",
        view="filters",
        notes="They are the eigenvectors of I − Â. The slow ones change sign along few edges.",
        settings={"lens": "waves", "graph": "karate"},
    ),
    scene(
        "Â is a low-pass filter",
        page="matrices",
        view="filters",
        notes="Each layer multiplies a wave by 1 − λ. Step on: at first the noise goes, and then the signal.",
        own=PATH,
        positions=PATH_POSITIONS,
        settings={"signal_noise": 1, "passes": 0, "norm": "row"},
    ),
    scene(
        "A wave that never fades",
        page="matrices",
        view="filters",
        notes="A ring of even length is bipartite, so without self-loops it has a wave of frequency 2.",
        question=(
            "After eight layers, this spike still jumps from side to side. Where will it end with self-loops?"
        ),
        reveal={"loops": True},
        settings={"graph": "ring", "size": 8, "loops": False, "signal": "spike", "passes": PASSES.index(8)},
    ),
    scene(
        "From any filter to Â",
        page="matrices",
        view="filters",
        notes="Each click gives up some freedom. The accuracies are the rows of Kipf and Welling's Table 3.",
        settings={"lens": "fit", "graph": "karate"},
    ),
    scene(
        "What the simpler filters cost",
        page="experiments",
        view="propagation",
        notes="Each rule learns its own numbers here. Compare the gaps with the spread between seeds.",
    ),
    scene(
        "Shuffle the nodes",
        page="limits",
        view="shuffle",
        notes=(
            "A function of a graph must not depend on how its nodes are numbered. Click a node to follow it."
        ),
        question="Another order gives another A. What becomes of H?",
        reveal={"figures": []},
        figures=("network", "unshuffled"),
        settings=SIX_NODES,
    ),
    scene(
        "Colour refinement",
        page="limits",
        view="apart",
        notes="Each click is one round, and one layer. Look at the round in which the counts first differ.",
        settings={"pair": "trees", "round": 0},
    ),
    scene(
        "Two graphs that look alike",
        page="limits",
        view="apart",
        notes="Every node has two neighbours, which have two neighbours. Click two nodes to break the tie.",
        question="Can any GCN tell a hexagon from two triangles?",
        reveal={"round": None},
        settings={"round": 0},
    ),
    scene(
        "Decalin and bicyclopentyl",
        page="limits",
        view="apart",
        notes="These are the carbon skeletons of two different molecules.",
        settings={"pair": "decalin", "round": 0},
    ),
    scene(
        "What a mean loses",
        page="limits",
        view="apart",
        notes="A mean keeps the shares of the neighbours, and a maximum only their kinds.",
        question="Each c hears {a, b} on the left, and {a, a, b, b} on the right. Which aggregators notice?",
        reveal={"round": 1},
        settings={"pair": "mean", "round": 0},
    ),
    scene(
        "What a maximum loses",
        page="limits",
        view="apart",
        notes="A sum keeps the counts. That is why GIN sums.",
        question="Now it is {a, b} against {a, b, b}. Which aggregators notice?",
        reveal={"round": 1},
        settings={"pair": "max", "round": 0},
    ),
    scene(
        "Missing citations",
        page="train",
        view="links",
        notes="The hidden edges are in neither Â nor the loss. Afterwards, click two papers for their score.",
        question="Will hidden citations come back?",
        settings={"graph": "cora"},
    ),
    scene(
        "Against common neighbours",
        page="experiments",
        view="links",
        notes="The baseline sees no features.",
    ),
    scene(
        "A class for each molecule",
        page="train",
        view="molecules",
        notes="Each point is one molecule, after pooling. The layers are GIN's.",
        question="Can the atoms and bonds alone say which molecules cause mutations?",
    ),
    scene(
        "Follow one molecule",
        page="train",
        view="molecules",
        notes="Each click is one layer, then the pooling, then the class. Under Controls, try mean pooling.",
        settings={"molecule": 1, "pace": "full"},
    ),
    scene(
        "Sum or mean?",
        page="experiments",
        view="molecules",
        notes=(
            "A sum keeps a molecule's size, and a mean does not. The published figures choose their step on "
            "the folds that they report. And a model that can tell more graphs apart need not learn better "
            "from few."
        ),
    ),
)
SCENES_BY_LECTURE = {"lecture-1": LECTURE_1, "lecture-2": LECTURE_2, "lecture-3": LECTURE_3}


def main() -> None:
    """Write each lecture's deck file."""
    for name, title in LECTURES.items():
        text = write_deck(Deck(title, SCENES_BY_LECTURE[name]))
        (ASSETS / "lectures" / f"{name}.json").write_text(text, encoding="utf-8")


if __name__ == "__main__":
    main()
