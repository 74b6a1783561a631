"""The field's terms, each with its meaning. Pages show them, and ``docs/glossary.md`` is made from them."""

import re
from collections.abc import Iterable
from typing import NamedTuple

from gcn_core.text.translation import N_, _


class Term(NamedTuple):
    """A term as it is written within a sentence, and its explanation. Both are marked with ``N_``."""

    name: str
    meaning: str

    @property
    def title(self) -> str:
        """The translated name, with a capital unless it is an abbreviation such as t-SNE."""
        name = _(self.name)
        return name[0].upper() + name[1:] if name.split()[0].islower() else name


#: The terms by the ids that views use, in the order in which a course meets them.
GLOSSARY = {
    "graph": Term(
        N_("graph"),
        N_(
            "A set of nodes, with edges that join some pairs of them. Two nodes that an edge joins are "
            "neighbours."
        ),
    ),
    "adjacency": Term(
        N_("adjacency matrix"),
        N_(
            "The table A with a row and a column for each node. Row i has the weight of each edge into node "
            "i, usually 1, and 0 where there is no edge."
        ),
    ),
    "degree": Term(
        N_("degree"),
        N_(
            "The number of a node's neighbours or, if edges have weights, the sum of those weights. The "
            "matrix D has the degrees on its diagonal."
        ),
    ),
    "neighbourhood": Term(
        N_("neighbourhood"),
        N_(
            "The nodes that can be reached from a node within a given number of hops. A hop is one step "
            "along an edge."
        ),
    ),
    "features": Term(
        N_("node features"),
        N_(
            "The numbers that describe each node, such as the words in a paper. The matrix X has a row of "
            "them for each node."
        ),
    ),
    "label": Term(
        N_("label"),
        N_(
            "A node's true class. A model learns from some of the labels, and is asked to predict the others."
        ),
    ),
    "edge-list": Term(
        N_("edge list"),
        N_("A way to write a graph down, with one line for each edge that names its two ends."),
    ),
    "gcn": Term(
        N_("graph convolutional network"),
        N_(
            "A GCN. Each of its layers mixes every node's features with its neighbours', multiplies them by "
            "learned weights, and applies an activation: H′ = σ(ÂHW)."
        ),
    ),
    "convolution": Term(
        N_("graph convolution"),
        N_("One layer of a GCN: Â mixes the rows of neighbouring nodes, and the weights W mix the columns."),
    ),
    "self-loop": Term(
        N_("self-loop"),
        N_(
            "An edge from a node to itself. Adding one to every node, as A + I does, lets a node keep its "
            "own features in each layer."
        ),
    ),
    "normalisation": Term(
        N_("normalisation"),
        N_(
            "Dividing each edge's weight by the degrees at its ends, so that well-connected nodes do not "
            "collect ever larger numbers. The result is the matrix Â."
        ),
    ),
    "message-passing": Term(
        N_("message passing"),
        N_(
            "A layer seen from one node: each neighbour sends it a message, it aggregates the messages, and "
            "it updates its own embedding."
        ),
    ),
    "aggregation": Term(
        N_("aggregation"),
        N_(
            "Combining the messages from a node's neighbours into one vector, by their sum, mean, maximum "
            "or a weighted sum."
        ),
    ),
    "attention": Term(
        N_("attention"),
        N_(
            "Aggregation in which the weight of each neighbour is computed from the features of both nodes, "
            "as in a GAT."
        ),
    ),
    "explanation": Term(
        N_("explainability"),
        N_(
            "Finding out which edges and features a prediction rests on. An edge's effect is how much the "
            "predicted probability falls when that edge is removed."
        ),
    ),
    "activation": Term(
        N_("activation"),
        N_(
            "The function σ that a layer applies to each number at its end. ReLU, the usual one, turns "
            "negative numbers into 0."
        ),
    ),
    "embedding": Term(
        N_("embedding"),
        N_("The vector of numbers that a layer computes for a node. It is that node's row of the matrix H."),
    ),
    "receptive-field": Term(
        N_("receptive field"),
        N_("The nodes whose features can affect a node's embedding. Each layer widens it by one hop."),
    ),
    "neighbour-sampling": Term(
        N_("neighbour sampling"),
        N_(
            "Using only a few randomly chosen neighbours of each node, so that the cost of one node's "
            "embedding does not grow with the graph."
        ),
    ),
    "fan-out": Term(
        N_("fan-out"),
        N_("The most neighbours that a node samples. Each hop, and so each layer, has its own fan-out."),
    ),
    "mini-batch": Term(
        N_("mini-batch"),
        N_("A small group of training nodes, whose loss alone decides one update of the weights."),
    ),
    "sparse": Term(
        N_("sparse matrix"),
        N_(
            "A matrix that stores only its entries that are not 0. For a graph, its cost grows with the "
            "edges, and not with all pairs of nodes."
        ),
    ),
    "low-pass": Term(
        N_("low-pass filter"),
        N_(
            "An operation that keeps the parts of a signal that vary slowly across the edges, and weakens "
            "those that differ sharply between neighbours."
        ),
    ),
    "fourier": Term(
        N_("graph Fourier transform"),
        N_(
            "Writing a signal, which is one number for each node, as a sum of the Laplacian's eigenvectors. "
            "Their eigenvalues play the part of frequencies."
        ),
    ),
    "laplacian": Term(
        N_("Laplacian"),
        N_(
            "The matrix I − Â, or D − A without normalisation. It measures how each node's value differs "
            "from its neighbours' values."
        ),
    ),
    "eigenvalue": Term(
        N_("eigenvalue"),
        N_(
            "The factor by which a matrix stretches one of its eigenvectors, which are the vectors whose "
            "direction it leaves unchanged."
        ),
    ),
    "chebyshev": Term(
        N_("Chebyshev filter"),
        N_(
            "A filter that is a polynomial of degree K in the Laplacian, and so reaches K hops. The GCN's "
            "layer is a simplified one with K = 1."
        ),
    ),
    "softmax": Term(
        N_("softmax"),
        N_("The function that turns a node's scores for the classes into probabilities that add up to 1."),
    ),
    "loss": Term(
        N_("loss"),
        N_(
            "One number for how wrong the model is on the training examples. For classes it is the "
            "cross-entropy: the mean of −ln of the probability of the true class."
        ),
    ),
    "gradient": Term(
        N_("gradient"),
        N_(
            "How fast the loss changes with each weight. Gradient descent moves each weight a small step "
            "the other way, and the learning rate sets the size of that step."
        ),
    ),
    "backpropagation": Term(
        N_("backpropagation"),
        N_(
            "Computing the gradient of the loss by the chain rule, from the last layer back to the first. "
            "In a GCN it travels back along the edges."
        ),
    ),
    "vanishing": Term(
        N_("vanishing gradients"),
        N_(
            "The gradient shrinks in each layer on its way back, until the first layers of a deep model "
            "hardly learn."
        ),
    ),
    "over-smoothing": Term(
        N_("over-smoothing"),
        N_(
            "Each layer averages over neighbours, so after many layers the embeddings of connected nodes "
            "become so alike that they cannot be told apart."
        ),
    ),
    "energy": Term(
        N_("Dirichlet energy"),
        N_("A measure of how much the embeddings of neighbours differ. Over-smoothing drives it towards 0."),
    ),
    "residual": Term(
        N_("residual connection"),
        N_(
            "Adding a layer's input to its output, so that features and gradients can pass the layer "
            "unchanged."
        ),
    ),
    "equivariance": Term(
        N_("permutation equivariance"),
        N_(
            "If the nodes are put in another order, the rows of the output are reordered in the same way, "
            "and nothing else changes."
        ),
    ),
    "wl": Term(
        N_("Weisfeiler–Leman test"),
        N_(
            "A test that recolours each node by its own colour and its neighbours' colours, round after "
            "round. If it cannot tell two graphs apart, neither can any message-passing network."
        ),
    ),
    "over-squashing": Term(
        N_("over-squashing"),
        N_(
            "A distant node has almost no effect on an embedding, even within the receptive field, because "
            "its signal shares a few edges with the signals of many other nodes."
        ),
    ),
    "resistance": Term(
        N_("effective resistance"),
        N_(
            "The electrical resistance between two nodes if every edge is a resistor. It is low if many "
            "short paths join them, and high across a bottleneck."
        ),
    ),
    "node-classification": Term(
        N_("node classification"),
        N_(
            "Predicting each node's class. It is called semi-supervised when the whole graph is known but "
            "only a few nodes have labels."
        ),
    ),
    "inductive": Term(
        N_("inductive learning"),
        N_(
            "Learning a model that also works on nodes and graphs that it never saw. A model that can only "
            "predict for the nodes it was trained with is called transductive."
        ),
    ),
    "link-prediction": Term(
        N_("link prediction"),
        N_("Predicting which pairs of nodes are joined by an edge that the model was not shown."),
    ),
    "auto-encoder": Term(
        N_("graph auto-encoder"),
        N_(
            "A GCN that is trained to reproduce the edges. It scores a pair of nodes by the dot product of "
            "their embeddings."
        ),
    ),
    "graph-classification": Term(
        N_("graph classification"),
        N_("Predicting one class for a whole graph, such as whether a molecule causes mutations."),
    ),
    "pooling": Term(
        N_("pooling"),
        N_(
            "Combining the embeddings of all the nodes of a graph into one vector, usually by their sum or "
            "mean. It is also called the readout."
        ),
    ),
    "homophily": Term(
        N_("homophily"),
        N_(
            "The tendency of edges to join nodes of the same class. It is measured as the share of edges "
            "that do."
        ),
    ),
    "heterophily": Term(
        N_("heterophily"),
        N_(
            "The tendency of edges to join nodes of different classes. Averaging over neighbours can then "
            "do harm."
        ),
    ),
    "mlp": Term(
        N_("MLP"),
        N_(
            "A multi-layer perceptron: an ordinary neural network, which sees each node's features and "
            "ignores the edges."
        ),
    ),
    "label-propagation": Term(
        N_("label propagation"),
        N_(
            "A baseline that spreads the known labels along the edges, and gives each node the class of "
            "which most has arrived. It uses no features."
        ),
    ),
    "node2vec": Term(
        N_("Node2Vec"),
        N_(
            "A baseline that learns each node's embedding from random walks on the graph, as word2vec does "
            "from sentences. It uses no features."
        ),
    ),
    "sgc": Term(
        N_("SGC"),
        N_(
            "Simplified graph convolution: a GCN without activations. It multiplies the features by Â a few "
            "times, and trains a linear classifier on the result."
        ),
    ),
    "split": Term(
        N_("validation"),
        N_(
            "Labels are split three ways. The model learns from the training labels, settings are chosen on "
            "the validation labels, and the test labels give the final score."
        ),
    ),
    "confusion": Term(
        N_("confusion matrix"),
        N_(
            "A table that counts, for each true class, how many nodes were given each predicted class. "
            "Right answers are on its diagonal."
        ),
    ),
    "auc": Term(
        N_("AUC"),
        N_(
            "The chance that a true edge gets a higher score than a pair that is no edge. Guessing gives 50%."
        ),
    ),
    "t-sne": Term(
        N_("t-SNE"),
        N_(
            "A way to draw long vectors in two dimensions so that similar ones lie close together. "
            "Distances between its clusters mean little."
        ),
    ),
    "seed": Term(
        N_("seed"),
        N_(
            "The number that decides all random choices, such as the first weights. The same seed gives the "
            "same run."
        ),
    ),
}


def terms_in(text: str, first: Iterable[str] = ()) -> list[Term]:
    """Return the terms whose ids are in ``first``, and then the others that the translated text uses.

    >>> [term.title for term in terms_in("Self-loops change the degrees.", first=["normalisation"])]
    ['Normalisation', 'Degree', 'Self-loop']
    """
    lower_case = text.lower()
    used = [key for key, term in GLOSSARY.items() if _is_used(_(term.name).lower(), lower_case)]
    return [GLOSSARY[key] for key in dict.fromkeys([*first, *used])]


def _is_used(name: str, text: str) -> bool:
    if len(name) == 1:  # A single Chinese character is part of too many other words.
        return False
    # The first test rules out most terms, and is far quicker than the second.
    return name in text and bool(re.search(f"(?<![a-z]){re.escape(name)}s?(?![a-z])", text))
