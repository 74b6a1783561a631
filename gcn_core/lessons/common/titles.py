"""The titles of figures, for the export menu, the deck editor and a slide's alternative text.

A figure need not be listed here: it is then called "The chart".
"""

from gcn_core.text.translation import N_, _

_TITLES = {
    "network": N_("The graph"),
    "learning": N_("The club and its embeddings"),
    "adjacency": "A",
    "degrees": N_("Degree histogram"),
    "features": "X",
    "a-hat": "Â",
    "sparsity": N_("Non-zero entries"),
    "ingredients": N_("Adjacency and degree matrices"),
    "product": N_("The matrix product"),
    "aggregate": N_("Aggregation"),
    "transform": N_("Feature transformation"),
    "measurements": N_("Effect of the normalisation"),
    "five-operators": N_("The five normalisations"),
    "power": N_("The power of Â"),
    "spectrum": N_("Eigenvalues"),
    "filtering": N_("The filtered signal"),
    "waves": N_("Frequency components"),
    "fitting": N_("From a spectral filter to Â"),
    "unshuffled": N_("Before the permutation"),
    "shuffled": N_("After the permutation"),
    "refinement": N_("The two graphs"),
    "influence": N_("Influence"),
    "molecule": N_("The molecule"),
    "steps": N_("Message, aggregation and update"),
    "inputs": N_("X and W"),
    "receptive-field": N_("Receptive field"),
    "tree": N_("Computation tree"),
    "rate": N_("Distance to the limit"),
    "limit": N_("Predicted limit"),
    "confusion": N_("Confusion matrix"),
    "by-degree": N_("Accuracy by node degree"),
    "gradients": N_("Gradient size"),
    "t-sne": N_("Node embeddings"),
    "depth-causes": N_("Why a deep GCN fails"),
    "prediction": N_("Prediction"),
    "class-matrix": N_("Classes of the neighbours"),
    "class-matrices": N_("Classes of the neighbours"),
    "growth": N_("Size of a neighbourhood"),
    "sampled-tree": N_("Sampled computation tree"),
    "estimates": N_("Estimates of many draws"),
    "model": N_("The whole model"),
    "forward": N_("The forward pass"),
    "layers": N_("The embeddings, layer by layer"),
    "strip": N_("Layers side by side"),
    "training": N_("Training curves and predictions"),
    "neighbourhood": N_("Neighbourhood"),
    "effects": N_("Effects"),
    "attention": N_("Attention"),
    "attention-shares": N_("Attention by class"),
    "new-node": N_("The graph with the new node"),
    "old-nodes": N_("Predictions that change"),
}


def figure_title(name: str) -> str:
    """Return the translated title of the chart with this name."""
    if name.endswith("-table"):
        return _("The table")
    if name.endswith("-times"):
        return _("Training times")
    return _(_TITLES.get(name, N_("The chart")))
