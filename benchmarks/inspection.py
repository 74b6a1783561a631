"""``inspect``, against one forward and backward pass of the same model.

    python -m benchmarks.inspection

Each graph is measured in a process of its own. "With charts" includes building what a notebook shows.
"""

import torch
from torch_geometric.data import Data
from torch_geometric.nn import GAT, GCN
from torch_geometric.utils import to_undirected

import gcn_core as gcn
from benchmarks.measuring import best_seconds, print_table, run_in_fresh_process

_MODELS = {"GCN": GCN, "GAT": GAT}


def make_data(name: str) -> Data:
    """Return Cora, or a random graph of 200,000 nodes and a million edges."""
    if name == "Cora":
        return gcn.to_pyg(gcn.load_graph("cora"))
    n = 200_000
    edge_index = to_undirected(torch.randint(n, (2, 5 * n)))
    return Data(torch.randn(n, 64), edge_index, y=torch.randint(7, (n,)))


def time_case(graph: str, kind: str, layers: int, what: str) -> float:
    """Return the seconds of a "pass", of "inspect", or of inspect and its "charts"."""
    torch.manual_seed(0)
    data = make_data(graph)
    model = _MODELS[kind](data.num_features, 64, layers, out_channels=7)
    work = {
        "pass": lambda: torch.nn.functional.cross_entropy(model(data.x, data.edge_index), data.y).backward(),
        "inspect": lambda: gcn.inspect(model, data),
        "charts": lambda: gcn.inspect(model, data)._repr_html_(),
    }
    return best_seconds(work[what], repeats=7 if graph == "Cora" else 1)


def main() -> None:
    """Print the table."""
    rows = []
    for case in (("Cora", "GCN", 16), ("Cora", "GCN", 64), ("Cora", "GAT", 16), ("Large", "GCN", 8)):
        one_pass, pass_peak = run_in_fresh_process(time_case, *case, "pass")
        inspected, _peak = run_in_fresh_process(time_case, *case, "inspect")
        shown, peak = run_in_fresh_process(time_case, *case, "charts")
        ratios = [f"{inspected / one_pass:.1f}×", f"{shown / one_pass:.1f}×"]
        rows.append([*map(str, case), f"{inspected:.2f} s", *ratios, f"{peak} against {pass_peak}"])
    print_table(["Graph", "Model", "Layers", "Time", "Against a pass", "With charts", "Peak memory"], rows)


if __name__ == "__main__":
    main()
