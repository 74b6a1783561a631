"""Write the lectures to assets/lectures. Run this script after editing them here.

Notes and questions state no results, because the figures compute them. Nor does the title of a scene that
asks a question, since the audience reads it first.
"""

from dataclasses import replace
from itertools import pairwise
from typing import Any

import numpy as np

from gcn_core.graphs.datasets import load_built_in
from gcn_core.graphs.editing import blank_drawing
from gcn_core.graphs.graph import Array, Graph
from gcn_core.graphs.node_data import with_labels
from gcn_core.learning.explanation.lookup import Lookup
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


def node_numbers(graph_name: str, *names: str) -> list[int]:
    """Return the indices of a built-in graph's nodes, which is how settings hold several of them."""
    return [load_built_in(graph_name).ids.index(name) for name in names]


def edge_number(graph_name: str, sender: str, receiver: str) -> int:
    """Return the position of an edge in a built-in graph's edge list."""
    [number] = Lookup(load_built_in(graph_name)).change([(sender, receiver)], features=[]).edges
    return number


FOUR_NODES: dict[str, Any] = {
    "graph": "four-node",
    "features": "number",
    "norm": "sum",
    "loops": False,
    "activation": "none",
}
STAR: dict[str, Any] = {"graph": "star", "size": 5, "loops": False}
SIX_NODES: dict[str, Any] = {"graph": "six-node", "features": "number", "node": "A"}
WHY_NORMALISE: dict[str, Any] = {"operator_lens": "derivation"}
DEEP_GCN: dict[str, Any] = {"graph": "cora", "recipe": "deep", "layers": 16, "steps": 120, "pace": "full"}
FOUR_BLOCKS: dict[str, Any] = {"graph": "blocks", "size": 600, "noise": 0.6}
BLOCKS: dict[str, Any] = FOUR_BLOCKS | {"baselines": True, "pace": "full"}
#: This paper's three neighbours disagree about its class.
ONE_PAPER: dict[str, Any] = {"graph": "cora", "node": "189620"}
NEW_PAPER: dict[str, Any] = {"graph": "cora", "node": "1035", "node_lens": "new"}
BARBELL: dict[str, Any] = {"graph": "barbell", "size": 10}
WITH_ISOLATED_NODE = replace(Graph.from_edges([(1, 2), (2, 3), (1, 3)], nodes=[1, 2, 3, 4]), name="isolated")
ONE_LABEL = replace(with_labels(load_built_in("worked"), ["", "0", "", ""]), name="one label")
PATH = replace(Graph.from_edges(pairwise(range(1, 13))), name="path")
PATH_POSITIONS = np.array([[60.0 * k, 0] for k in range(PATH.n_nodes)])
WORKED_WEIGHTS: dict[str, Any] = Settings(graph="worked").typed_weights()

LECTURE_1 = (
    scene(
        "A graph and its adjacency matrix",
        page="graph",
        view="network",
        notes=(
            "Click to add four nodes, then join 1–2, 1–3, 1–4 and 3–4. The adjacency matrix A and the degree "
            "matrix D update as you draw."
        ),
        own=blank_drawing().graph,
    ),
    scene(
        "Aggregation is a matrix product",
        page="matrices",
        view="layer",
        notes=(
            "Multiplying A by X sums the features of each node's neighbours. Click an entry of the product "
            "to show its terms and highlight its edges."
        ),
        figures=("formula", "network", "aggregate"),
        settings={"node": "1", "column": 0, **FOUR_NODES},
    ),
    scene(
        "Self-loops",
        page="matrices",
        view="layer",
        notes="Without a self-loop, a node's own feature is lost after one layer.",
        question="How will self-loops change this product?",
        reveal={"loops": True},
        figures=("formula", "network", "aggregate"),
        settings={"node": "1", "column": 0, **FOUR_NODES},
    ),
    scene(
        "Without normalisation, hubs dominate",
        page="matrices",
        view="operator",
        notes="Compare how much the hub and a leaf receive, and how H grows from layer to layer.",
        settings={"norm": "sum", **STAR, **WHY_NORMALISE},
    ),
    scene(
        "Row normalisation: take the mean",
        page="matrices",
        view="operator",
        notes="Each row sums to 1, but the hub's message still counts as much as a leaf's.",
        settings={"norm": "row", **STAR, **WHY_NORMALISE},
    ),
    scene(
        "Column normalisation: split each message",
        page="matrices",
        view="operator",
        notes="Each column sums to 1, but the hub still receives a large total.",
        settings={"norm": "col", **STAR, **WHY_NORMALISE},
    ),
    scene(
        "Dividing by both degrees",
        page="matrices",
        view="operator",
        notes="Dividing by both degrees goes too far. This motivates the square roots in the next scene.",
        question="If we divide by both degrees, what happens to H as we add layers?",
        reveal={"norm": "both"},
        settings={"norm": "col", **STAR, **WHY_NORMALISE},
    ),
    scene(
        "Symmetric normalisation",
        page="matrices",
        view="operator",
        notes=(
            "Dividing by the square roots of the degrees keeps the largest eigenvalue at 1. It does not "
            "preserve the variance of the features."
        ),
        settings={**STAR, **WHY_NORMALISE},
    ),
    scene(
        "The GCN's normalised adjacency matrix",
        page="matrices",
        view="operator",
        notes=(
            "With self-loops, this is the matrix that Kipf and Welling use. Click an entry to see how it is "
            "computed."
        ),
        figures=("formula", "network", "a-hat"),
        settings={"graph": "star", "size": 5, "node": "0", "sender": "1"},
    ),
    scene(
        "Five choices of Â compared",
        page="matrices",
        view="operator",
        notes="All five matrices use the same colour scale.",
        question="On a ring, which of these matrices will be equal?",
        reveal={"graph": "ring", "size": 4},
        figures=("five-operators", "network"),
        settings={"graph": "star", "size": 4, "five": True, **WHY_NORMALISE},
    ),
    scene(
        "Special case: an isolated node",
        page="matrices",
        view="operator",
        notes=(
            "Without a self-loop its degree is 0. By convention, the inverse of a zero degree is taken to be "
            "0."
        ),
        question="What does node 4 receive if we remove the self-loops?",
        reveal={"loops": False},
        own=WITH_ISOLATED_NODE,
        figures=("formula", "network", "a-hat"),
    ),
    scene(
        "Special case: a bipartite graph",
        page="depth",
        view="watch",
        notes=(
            "Step through the layers: the values keep swapping between the two sides. Then switch on "
            "Controls and add self-loops."
        ),
        settings={"graph": "bipartite", "loops": False, "depth": 12, "layer": 0},
    ),
    scene(
        "Message passing, step by step",
        page="message-passing",
        view="steps",
        notes=(
            "Each click is one step: message, aggregate, update. Hub C counts less than leaf D, because its "
            "degree is higher."
        ),
        figures=("formula", "steps"),
        settings=SIX_NODES,
    ),
    scene(
        "Aggregation by the maximum",
        page="message-passing",
        view="steps",
        notes="Switch on Controls to try the sum and the mean as well.",
        figures=("formula", "steps"),
        settings={"aggregate": "max", "stage": 3, **SIX_NODES},
    ),
    scene(
        "Aggregation by attention",
        page="message-passing",
        view="steps",
        notes=(
            "Each neighbour's weight now depends on the features instead of the degrees, as in a graph "
            "attention network (GAT)."
        ),
        figures=("formula", "steps"),
        settings={"aggregate": "attention", "stage": 3, **SIX_NODES},
    ),
    scene(
        "The receptive field of two layers",
        page="message-passing",
        view="reach",
        notes="Unlike a layer of an MLP, each GCN layer reaches one hop further into the graph.",
        question="Which nodes can affect node A after two layers?",
        reveal={"hop": 2, "hops": 2},
        settings={"hops": 1, **SIX_NODES},
    ),
    scene(
        "A loop or a matrix product?",
        page="message-passing",
        view="race",
        notes=(
            "The same layer is computed in three ways and timed on this machine. Switch on Controls to see "
            "the code that ran."
        ),
    ),
    scene(
        "Embeddings before any training",
        page="depth",
        view="watch",
        notes=(
            "Three layers with random weights already group the members of the karate club. This seed was "
            "chosen because it gives a clear picture, so switch on Controls and try others."
        ),
        settings=KIPF_KARATE,
    ),
    scene(
        "Node classification from four labels",
        page="train",
        view="live",
        notes=(
            "Only the four ringed nodes have a label, so this is semi-supervised learning. After the talk, "
            "Share gives the audience a link to this view."
        ),
        question="Are four labels enough to separate the four groups?",
        settings={"recipe": "karate"},
    ),
    scene(
        "Forward pass and backpropagation",
        page="model",
        view="step",
        notes=(
            "Each click is one stage. Click an entry to see how it is computed, or type a new value into X "
            "or a weight matrix."
        ),
        settings={"graph": "worked", "norm": "row", "phase": 0},
    ),
    scene(
        "Which nodes receive a gradient?",
        page="model",
        view="step",
        notes=(
            "Node 1 has no label, but it receives a gradient because it sends a message to node 2. Then "
            "continue to the weight update, and run more steps."
        ),
        question="Now only node 2 has a label. Which nodes will receive a gradient?",
        reveal={"phase": STAGE_OF_BLOCK["dh"]},
        own=ONE_LABEL,
        settings={"norm": "row", **WORKED_WEIGHTS},
    ),
)
LECTURE_2 = (
    scene(
        "Cora: degrees vary widely",
        page="graph",
        view="network",
        notes=(
            "The nodes are papers and the edges are citations. Without normalisation, the hubs would "
            "dominate the other papers."
        ),
        settings={"graph": "cora"},
    ),
    scene(
        "Facebook: degrees vary even more",
        page="graph",
        view="network",
        notes=(
            "The nodes are Facebook pages, and an edge joins two that like each other. Download the data "
            "before the talk with: gcn-explorer download facebook"
        ),
        settings={"graph": "facebook"},
    ),
    scene(
        "MLP, sum-GNN and GCN",
        page="train",
        view="live",
        notes="The MLP ignores the edges. The sum-GNN uses them, but without normalisation.",
        question="How will the three models rank by accuracy?",
        settings={"graph": "cora", "baselines": True, "pace": "slow"},
    ),
    scene(
        "Comparing models over many seeds",
        page="experiments",
        view="models",
        notes=(
            "A single run proves little. This is a stored result: switch on Controls to run the experiment "
            "here and watch the table fill in."
        ),
    ),
    scene(
        "Over-smoothing in 64 layers",
        page="depth",
        view="watch",
        notes="Step through the layers. In the end, the embeddings of all nodes point in the same direction.",
        settings={"layer": 0},
    ),
    scene(
        "Eigenvalues predict over-smoothing",
        page="depth",
        view="measure",
        notes=(
            "The eigenvalue with the second-largest magnitude sets the speed of over-smoothing, and the "
            "degrees set its limit."
        ),
        settings={"overlay": "theory"},
    ),
    scene(
        "Over-smoothing in a disconnected graph",
        page="depth",
        view="watch",
        notes="Each connected component converges to its own limit.",
        question="What do the embeddings converge to if we remove the edge between the two halves?",
        reveal={"bridge": False},
        settings={"graph": "barbell", "size": 8, "layer": 64},
    ),
    scene(
        "Rescaling the weights",
        page="depth",
        view="measure",
        notes=(
            "Halving the weights only rescales the embeddings, even through ReLU, so nothing becomes "
            "smoother. Only the unnormalised Dirichlet energy suggests otherwise."
        ),
        question="If all weights are halved, which measures of over-smoothing will fall?",
        reveal={"scale": 0.5},
        settings={"source": "untrained", "depth": 16, "overlay": "none"},
    ),
    scene(
        "How depth affects accuracy",
        page="experiments",
        view="depth",
        notes=(
            "Over-smoothing does not explain the failure: an MLP does well on features that were smoothed "
            "as often. Each other curve changes one thing about the plain GCN's training."
        ),
    ),
    scene(
        "Remedies for over-smoothing",
        page="depth",
        view="measure",
        notes="Switch on Controls and choose a remedy to see its formula.",
        settings={"source": "untrained", "overlay": "remedies"},
    ),
    scene(
        "A GCN with sixteen layers",
        page="train",
        view="live",
        notes=(
            "This GCN has sixteen layers. Switch on Controls to try an initial residual connection or GCNII "
            "as well."
        ),
        question="Will jumping knowledge restore its accuracy?",
        reveal={"train_remedy": "jumping"},
        settings=DEEP_GCN,
    ),
    scene(
        "A misclassified paper",
        page="train",
        view="nodes",
        notes="Crosses mark wrong predictions. Click one and look at the classes of its neighbours.",
        settings={"graph": "cora"},
    ),
    scene(
        "Homophily and heterophily",
        page="train",
        view="live",
        notes="Homophily is the share of edges that join nodes of the same class. Here it starts at 0.9.",
        question="Which model is best when the homophily drops to 0.2?",
        reveal={"homophily": 0.2},
        settings=BLOCKS,
    ),
    scene(
        "From homophily to heterophily",
        page="experiments",
        view="homophily",
        notes="GraphSAGE keeps a node's own features separate from its neighbours' features.",
    ),
    scene(
        "Results, and how to export them",
        page="train",
        view="results",
        notes=(
            "Switch on Controls and use Export to save any figure, a matrix as LaTeX, or a PyG script. A "
            "whole lecture can be exported as slides too."
        ),
        figures=("confusion", "by-degree"),
        settings={"graph": "cora"},
    ),
)
LECTURE_3 = (
    scene(
        "The graph Fourier transform",
        page="matrices",
        view="filters",
        notes=(
            "On a path, the Laplacian's eigenvectors are cosines, as in a Fourier series. Click nodes to "
            "change the signal."
        ),
        own=PATH,
        positions=PATH_POSITIONS,
        settings={"lens": "waves", "norm": "row"},
    ),
    scene(
        "Eigenvectors of the Laplacian",
        page="matrices",
        view="filters",
        notes="The Laplacian is I − Â. Its low-frequency eigenvectors change sign across only a few edges.",
        settings={"lens": "waves", "graph": "karate"},
    ),
    scene(
        "Â is a low-pass filter",
        page="matrices",
        view="filters",
        notes=(
            "Each layer multiplies the component of frequency λ by 1 − λ. Step through the layers: the noise "
            "fades first, and then the signal itself."
        ),
        own=PATH,
        positions=PATH_POSITIONS,
        settings={"signal_noise": 1, "passes": 0, "norm": "row"},
    ),
    scene(
        "A frequency that never fades",
        page="matrices",
        view="filters",
        notes=(
            "A ring of even length is bipartite, so without self-loops its Laplacian has the eigenvalue 2. "
            "Each layer only flips the sign of that component."
        ),
        question="After eight layers, this signal still oscillates. What will happen to it with self-loops?",
        reveal={"loops": True},
        settings={"graph": "ring", "size": 8, "loops": False, "signal": "spike", "passes": PASSES.index(8)},
    ),
    scene(
        "From Chebyshev filters to the GCN",
        page="matrices",
        view="filters",
        notes=(
            "Each click simplifies the filter further. The accuracies correspond to the rows of Table 3 in "
            "Kipf and Welling's paper."
        ),
        settings={"lens": "fit", "graph": "karate"},
    ),
    scene(
        "Do simpler filters lose accuracy?",
        page="experiments",
        view="propagation",
        notes=(
            "Here each propagation rule is trained separately. Compare the differences between rules with "
            "the variation between seeds."
        ),
    ),
    scene(
        "Reordering the nodes",
        page="limits",
        view="shuffle",
        notes=(
            "A model of a graph must not depend on how the nodes are numbered. P is the permutation matrix "
            "that reorders them. Click a node to follow its row."
        ),
        question="Reordering the nodes changes A. What happens to H?",
        reveal={"figures": []},
        figures=("network", "unshuffled"),
        settings=SIX_NODES,
    ),
    scene(
        "The Weisfeiler–Leman test",
        page="limits",
        view="apart",
        notes=(
            "Each click is one round of colour refinement, which corresponds to one layer. Point out the "
            "round in which the colour counts first differ."
        ),
        settings={"pair": "trees", "round": 0},
    ),
    scene(
        "A hexagon and two triangles",
        page="limits",
        view="apart",
        notes=(
            "In both graphs every node has two neighbours, so all nodes keep the same colour. Click two "
            "nodes to add an edge and break the symmetry."
        ),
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
        "Aggregators: twice the neighbours",
        page="limits",
        view="apart",
        notes=(
            "The mean keeps the proportions of the neighbours' features. The maximum keeps only which "
            "features occur."
        ),
        question=(
            "Node c has neighbours {a, b} on the left and {a, a, b, b} on the right. Which aggregators can "
            "tell?"
        ),
        reveal={"round": 1},
        settings={"pair": "mean", "round": 0},
    ),
    scene(
        "Aggregators: one more neighbour",
        page="limits",
        view="apart",
        notes=(
            "The sum keeps how often each feature occurs. That is why the graph isomorphism network (GIN) "
            "uses it."
        ),
        question="Now the neighbours are {a, b} and {a, b, b}. Which aggregators can tell them apart?",
        reveal={"round": 1},
        settings={"pair": "max", "round": 0},
    ),
    scene(
        "Link prediction on Cora",
        page="train",
        view="links",
        notes=(
            "The graph auto-encoder sees the hidden edges neither in Â nor in its loss. After training, "
            "click two papers to see their score."
        ),
        question="Can the model find citations that were hidden from it?",
        settings={"graph": "cora"},
    ),
    scene(
        "Auto-encoder or common neighbours?",
        page="experiments",
        view="links",
        notes="The baseline counts common neighbours, and does not use the node features.",
    ),
    scene(
        "Graph classification of molecules",
        page="train",
        view="molecules",
        notes="Each point is the embedding of one molecule after pooling. The model is a GIN.",
        question="Can atoms and bonds alone predict which molecules cause mutations?",
    ),
    scene(
        "One molecule, layer by layer",
        page="train",
        view="molecules",
        notes=(
            "The clicks step through the layers, then the pooling, and then the prediction. Switch on "
            "Controls to try mean pooling."
        ),
        settings={"molecule": 1, "pace": "full"},
    ),
    scene(
        "Sum pooling or mean pooling?",
        page="experiments",
        view="molecules",
        notes=(
            "Sum pooling keeps a molecule's size, and mean pooling does not. The published accuracies are "
            "optimistic, because their training step was chosen on the folds that they report. A more "
            "expressive model also need not learn better from little data."
        ),
    ),
)

LECTURE_4 = (
    scene(
        "Labels alone: label propagation",
        page="train",
        view="live",
        notes=(
            "Before any GNN, try what is simpler. Label propagation passes the training labels along the "
            "edges. It has no weights, and never looks at the features."
        ),
        question="How far can four labels and the friendships alone get?",
        settings={"graph": "karate", "model": "label-propagation"},
    ),
    scene(
        "Edges alone: Node2Vec",
        page="train",
        view="live",
        notes=(
            "Nodes that meet on random walks get similar embeddings, and a linear classifier then reads "
            "those. Switch on Controls to change p and q."
        ),
        settings={"graph": "cora", "model": "node2vec", "pace": "full"},
    ),
    scene(
        "What is a GCN better than?",
        page="experiments",
        view="baselines",
        notes=(
            "Ask what each row uses. The largest class uses nothing, the MLP the features, label propagation "
            "and Node2Vec the edges, and SGC and the GCN both."
        ),
        figures=("baselines-table",),
    ),
    scene(
        "Do the edges say anything?",
        page="graph",
        view="data",
        notes=(
            "Look at this matrix before training. Edges can help where its rows differ. With four classes, "
            "chance gives a homophily of a quarter."
        ),
        question="What does the matrix look like at a homophily of 0.2?",
        reveal={"homophily": 0.2},
        figures=("network", "class-matrix"),
        settings=FOUR_BLOCKS,
    ),
    scene(
        "Training at a low homophily",
        page="train",
        view="live",
        notes=(
            "This is the same graph. The diagnosis compares the GCN with a small MLP on the validation "
            "nodes. gcn.inspect does the same for a student's own model."
        ),
        question="Will the GCN beat a model that ignores the edges?",
        settings={"homophily": 0.2, "pace": "full", **FOUR_BLOCKS},
    ),
    scene(
        "Why this prediction?",
        page="train",
        view="why",
        notes=(
            "An edge's effect is what the predicted class loses when the edge is removed and the model runs "
            "again. Let the room vote before the reveal."
        ),
        question="Which edge matters most to the marked paper's prediction?",
        reveal={"show_effects": True, "figures": ["neighbourhood", "effects"]},
        figures=("neighbourhood", "prediction"),
        settings={"show_effects": False, **ONE_PAPER},
    ),
    scene(
        "What if that edge were gone?",
        page="train",
        view="why",
        notes=(
            "Nothing is retrained. Click other edges to remove them too, and note that effects do not add up."
        ),
        question="Does the prediction survive without its strongest edge?",
        reveal={"without_edges": [edge_number("cora", "189620", "1133417")]},
        figures=("neighbourhood", "prediction"),
        settings=ONE_PAPER,
    ),
    scene(
        "Attention on Cora",
        page="train",
        view="why",
        notes=(
            "This GAT has the settings of its paper, and takes several seconds to train. Compare its "
            "coefficients with a GCN's fixed weights. Each dot is one head."
        ),
        question="Does a trained GAT single out some neighbours?",
        reveal={"node_lens": "attention", "figures": ["neighbourhood", "attention"]},
        figures=("neighbourhood",),
        settings={"recipe": "gat", "show_effects": False, **ONE_PAPER},
    ),
    scene(
        "Attention among noisy neighbours",
        page="train",
        view="why",
        notes=(
            "The nodes without a label are decoys, and one feature marks them. A GCN must average over them, "
            "but attention can read that mark."
        ),
        question="Where will attention go here?",
        reveal={"node_lens": "attention", "figures": ["attention", "attention-shares"]},
        figures=("neighbourhood",),
        settings={"graph": "noisy-neighbours", "model": "gat", "show_effects": False},
    ),
    scene(
        "A node that the model has never seen",
        page="train",
        view="why",
        notes=(
            "The new paper has another paper's words, and at first no citations. The weights belong to the "
            "words, so they apply to it too. Click a node to join the two."
        ),
        question="What changes once the new paper cites two others?",
        reveal={"new_edges": node_numbers("cora", "1110515", "1107062")},
        figures=("new-node", "prediction"),
        settings={"new_edges": [], **NEW_PAPER},
    ),
    scene(
        "A GCN can do this, and Node2Vec cannot",
        page="train",
        view="why",
        notes=(
            "Ask which weights Node2Vec would use for the new paper. It has an embedding for each old node, "
            "and so does a GCN with one-hot features. Only a model that passes messages also updates the old "
            "predictions."
        ),
        figures=("new-node", "old-nodes"),
        settings=NEW_PAPER,
    ),
    scene(
        "The size of a neighbourhood",
        page="message-passing",
        view="reach",
        notes=(
            "Each layer multiplies the nodes that one prediction needs. A mini-batch of a few nodes "
            "therefore "
            "soon needs most of the graph."
        ),
        question="How many nodes lie within three hops of a typical node?",
        reveal={"reach_mode": "growth", "figures": ["growth"]},
        figures=("receptive-field",),
        settings={"graph": "facebook", "hops": 3, "hop": 1},
    ),
    scene(
        "Sampling the neighbours",
        page="message-passing",
        view="reach",
        notes=(
            "Each node takes only a few random neighbours, and scales their sum up. The estimate is right on "
            "average. Switch on Controls to draw again, or to raise the fan-out."
        ),
        settings={"graph": "facebook", "reach_mode": "sample"},
    ),
    scene(
        "Training on samples",
        page="train",
        view="live",
        notes=(
            "Each step now sees one mini-batch with its sampled trees. The test still uses the whole graph."
        ),
        question="Will GraphSAGE learn from ten sampled neighbours a hop?",
        settings={"graph": "cora", "model": "sage", "fan_out": "10,10", "pace": "full"},
    ),
    scene(
        "Or aggregate only once: SGC",
        page="train",
        view="live",
        notes=(
            "Without activations the layers merge into one. Â²X is computed once, and training is then "
            "logistic regression on rows that no longer need the graph."
        ),
        settings={"graph": "cora", "model": "sgc", "pace": "full"},
    ),
    scene(
        "A signal through a bottleneck",
        page="limits",
        view="squash",
        notes=(
            "A node's influence is its entry of Âᵏ. All that passes between the two cliques must cross one "
            "edge. This is over-squashing, the second way in which depth fails."
        ),
        figures=("influence",),
        settings=BARBELL,
    ),
    scene(
        "Adding a shortcut",
        page="limits",
        view="squash",
        notes=(
            "The same edge that lets a far signal through also lets the whole graph mix. Click two nodes to "
            "try another shortcut."
        ),
        question="We join nodes 1 and 8. What happens to the signal, and to over-smoothing?",
        reveal={"shortcut_from": "1", "shortcut_to": "8"},
        settings=BARBELL,
    ),
)
SCENES_BY_LECTURE = {
    "lecture-1": LECTURE_1,
    "lecture-2": LECTURE_2,
    "lecture-3": LECTURE_3,
    "lecture-4": LECTURE_4,
}


def main() -> None:
    """Write each lecture's deck file."""
    for name, title in LECTURES.items():
        text = write_deck(Deck(title, SCENES_BY_LECTURE[name]))
        (ASSETS / "lectures" / f"{name}.json").write_text(text, encoding="utf-8")


if __name__ == "__main__":
    main()
