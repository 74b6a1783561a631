"""What `Run.predict` does."""

from dataclasses import replace
from typing import Any

from gcn_core.api.graphs import as_graph
from gcn_core.errors import ExplorerError
from gcn_core.graphs.graph import Array, Graph
from gcn_core.learning.run import RUN_METHODS, Run
from gcn_core.learning.user_setup import UserSetup
from gcn_core.text.translation import _


def predict(run: Run, given: Any) -> Array:
    """Return a run's probabilities for the nodes of a graph of any public kind."""
    from gcn_core.learning import prediction

    return prediction.predict(*fit_together(run, given))


def fit_together(run: Run, given: Any) -> tuple[Run, Graph]:
    """Return the run and the graph, ready for the one to be run on the other, or say why it cannot be.

    The graph's features are put in the run's order. A user's module gets a PyG graph as it is.
    """
    from gcn_core.learning.prediction import check_can_run_again, with_data

    check_can_run_again(run)
    data = None
    if isinstance(run.setup, UserSetup) and hasattr(given, "edge_index"):
        from gcn_core.graphs.pyg import check_is_one_graph
        from gcn_core.learning.user_models.inputs import without_other_attributes

        check_is_one_graph(given)
        data, given = given, without_other_attributes(given)
    graph = as_graph(given)
    if not graph.n_nodes:
        raise ExplorerError(_("This graph has no nodes to classify."))
    if run.inputs is not None and run.inputs != run.inputs.of(graph):
        names = () if run.inputs.is_one_hot else run.inputs.names
        graph = replace(graph, features=run.inputs.features_of(graph), feature_names=names)
        if data is not None and run.inputs.is_one_hot:
            data = None  # Its own X = I would have too few columns.
    return with_data(run, data), graph


RUN_METHODS["predict"] = predict
