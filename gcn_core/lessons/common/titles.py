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
    "sparsity": N_("Where the entries lie"),
    "ingredients": N_("A and the degrees"),
    "product": N_("The product"),
    "aggregate": N_("Gathering"),
    "transform": N_("Weighing"),
    "measurements": N_("The measurements"),
    "five-operators": N_("All five"),
    "power": N_("The power of Â"),
    "spectrum": N_("Eigenvalues"),
    "filtering": N_("The signal, filtered"),
    "waves": N_("The waves"),
    "fitting": N_("From a filter to Â"),
    "unshuffled": N_("Before the shuffle"),
    "shuffled": N_("After the shuffle"),
    "refinement": N_("The two graphs"),
    "molecule": N_("The molecule"),
    "steps": N_("The three steps"),
    "inputs": N_("X and W"),
    "receptive-field": N_("Receptive field"),
    "tree": N_("Computation tree"),
    "rate": N_("Distance to the limit"),
    "limit": N_("Predicted limit"),
    "confusion": N_("Confusion matrix"),
    "by-degree": N_("Accuracy by neighbours"),
    "gradients": N_("Gradient size"),
    "t-sne": N_("The embedding"),
    "prediction": N_("Prediction"),
}


def figure_title(name: str) -> str:
    """Return the translated title of the chart with this name."""
    if name.endswith("-table"):
        return _("The table")
    return _(_TITLES.get(name, N_("The chart")))
