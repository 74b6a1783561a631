"""The subcommand that measures over-smoothing."""

from argparse import Namespace

from gcn_core.cli.common import Output, open_graph
from gcn_core.maths.operators import build_operator
from gcn_core.maths.smoothing import finite_or_none
from gcn_core.runtime.console_progress import console_progress, print_notice


def smooth(arguments: Namespace) -> Output:
    """Measure the over-smoothing of ÂᵏX layer by layer, and give the rate that theory predicts."""
    from gcn_core.maths.measures import HEADLINE_MEASURES
    from gcn_core.maths.smoothing import headline_curve
    from gcn_core.maths.spectrum import find_limit

    graph = open_graph(arguments).graph
    with console_progress(f"Measuring {arguments.layers:,} layers", in_logs=True):
        operator = build_operator(graph, arguments.norm, self_loops=arguments.self_loops)
        limit = find_limit(graph, arguments.norm, arguments.self_loops)
        measure, curve, projected_width = headline_curve(graph, operator, limit, arguments.layers)
    if projected_width:
        print_notice(
            f"X is too large to propagate whole, so it was projected to {projected_width} random columns."
        )
    if graph.directed:
        print_notice("The theory is for undirected graphs, so there is no rate.")
    elif limit.bipartite.any():
        print_notice(
            "A bipartite component without loops swaps its values at every layer, so there is no limit."
        )
    if measure != "energy":
        headline = HEADLINE_MEASURES[measure]
        print_notice(f"The Dirichlet energy cannot show collapse here. {headline.title}: {headline.meaning}")

    values = [finite_or_none(value) for value in curve]
    rate = "unknown" if limit.rate is None else f"{limit.rate:.6g}"
    lines = [f"rate {rate}", f"layer  {measure}"]
    for layer, value in enumerate(values):
        text = "undefined" if value is None else f"{value:.6g}"
        lines.append(f"{layer:>5}  {text}")
    # The series has the key "energy" whichever measure it is.
    return Output({"rate": limit.rate, "measure": measure, "energy": values}, "\n".join(lines))
