"""The subcommand that explains one prediction."""

import sys
from argparse import Namespace
from contextlib import redirect_stdout

import numpy as np

from gcn_core.cli.common import Output, open_graph
from gcn_core.cli.training import chosen_setup, train_with_progress
from gcn_core.errors import ExplorerError
from gcn_core.graphs.graph import Array
from gcn_core.learning.explanation.effects import Effects, Predictor, measure_effects
from gcn_core.learning.explanation.lookup import Lookup
from gcn_core.learning.tasks.task import as_task, requested_rule
from gcn_core.runtime.console_progress import console_progress, print_notice


def explain(arguments: Namespace) -> Output:
    """Train a model, and give the effects of edges and features on one node's prediction."""
    from gcn_core.lessons.train.why.findings import WhatIf
    from gcn_core.lessons.train.why.names import feature_name
    from gcn_core.lessons.train.why.report import text_report

    setup = chosen_setup(arguments)
    if setup.reuse_problem:
        raise ExplorerError(setup.reuse_problem)
    graph = open_graph(arguments).graph
    task = as_task(graph, requested_rule(graph, arguments.split))
    lookup = Lookup(graph)
    node = lookup.node(arguments.node)
    change = lookup.change(arguments.without_edge, arguments.without_feature)

    for notice in setup.notices:
        print_notice(notice)
    [run] = train_with_progress(task, setup, [arguments.seed], arguments.device)

    # These import torch, for which a mistyped name should not wait.
    from gcn_core.learning.explanation.runs import with_predictor
    from gcn_core.learning.prediction import check_can_run_again

    def measure(predictor: Predictor) -> tuple[Effects, Array]:
        return measure_effects(predictor, arguments.max_edges), predictor.probabilities(change)

    check_can_run_again(run)
    with console_progress(f"Explaining node {graph.ids[node]}", in_logs=True), redirect_stdout(sys.stderr):
        effects, after = with_predictor(task, run, node, measure)

    edges = zip(effects.senders, effects.receivers, effects.edge_effects.tolist(), strict=True)
    data = {
        "node": graph.ids[node],
        "classes": graph.classes,
        "predicted": graph.classes[effects.predicted],
        "probabilities": effects.probabilities.tolist(),
        "edges": [
            {"source": graph.ids[sender], "target": graph.ids[receiver], "effect": effect}
            for sender, receiver, effect in [*edges, *((*ends, None) for ends in effects.fatal_edges)]
        ],
        "edges_in_reach": effects.n_edges_in_reach,
        "features": [
            {"index": i, "name": feature_name(graph, i), "effect": float(effects.contributions[i])}
            for i in effects.features.tolist()
        ],
        "what_if": after.tolist() if change and np.isfinite(after).all() else None,
    }
    return Output(data, text_report(graph, effects, WhatIf.of(effects, change, after) if change else None))
