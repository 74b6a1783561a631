"""The titles of figures, for the export menu and for a slide's alternative text.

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
}


def figure_title(name: str) -> str:
    """Return the translated title of the chart with this name."""
    if name.endswith("-table"):
        return _("The table")
    return _(_TITLES.get(name, N_("The chart")))
