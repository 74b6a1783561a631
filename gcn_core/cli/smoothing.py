"""The subcommand that measures over-smoothing."""

from argparse import Namespace

import numpy as np

from gcn_core.cli.common import Output, open_graph, tell
from gcn_core.maths.operators import build_operator


def smooth(arguments: Namespace) -> Output:
    from gcn_core.maths.smoothing import PROJECTED_WIDTH, energy_curve
    from gcn_core.maths.spectrum import find_limit

    graph = open_graph(arguments)[0]
    operator = build_operator(graph, arguments.norm, self_loops=arguments.self_loops)
    limit = find_limit(graph, arguments.norm, arguments.self_loops)
    curve, exact = energy_curve(graph, operator, limit, arguments.layers)
    if not exact:
        tell(f"X is too large to propagate whole, so it was projected to {PROJECTED_WIDTH} random columns.")
    if graph.directed:
        tell("The theory is for undirected graphs: there is no rate, and the energy ignores the arrows.")
    energies = [float(value) if np.isfinite(value) else None for value in curve]
    lines = [f"{k:>5}  {'undefined' if e is None else f'{e:.6g}'}" for k, e in enumerate(energies)]
    rate = "unknown" if limit.rate is None else f"{limit.rate:.6g}"
    return {"rate": limit.rate, "energy": energies}, "\n".join([f"rate {rate}", "layer  energy", *lines])
