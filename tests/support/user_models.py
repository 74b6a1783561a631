"""A user's model in a file, as ``--model FILE.py:NAME`` takes it."""

from gcn_core.learning.user_models import model_files

NET = """\
import torch
from torch_geometric.nn import GCNConv


class Net(torch.nn.Module):
    def __init__(self, n_features, n_classes, hidden=8):
        super().__init__()
        self.conv1 = GCNConv(n_features, hidden)
        self.conv2 = GCNConv(hidden, hidden)
        self.out = torch.nn.Linear(hidden, n_classes)

    def forward(self, x, edge_index):
        h = self.conv1(x, edge_index).relu()
        h = self.conv2(h, edge_index).relu()
        return self.out(h)


if __name__ == "__main__":
    raise SystemExit("run as a script")
"""
BROKEN_LINE = "h = self.conv2(x, edge_index).relu()"
#: The same with a mistake in line 14.
BROKEN_NET = NET.replace("h = self.conv2(h, edge_index).relu()", BROKEN_LINE)


def write_model(folder, source=NET, name="net.py"):
    path = folder / name
    path.parent.mkdir(exist_ok=True)
    path.write_text(source, encoding="utf-8")
    return path


def offer_model(folder, source=NET, attribute="Net"):
    """Write the file, and add it as the command line would. Use the fixture ``model_files`` with this."""
    path = write_model(folder, source)
    model_files.add_model_file(f"{path}:{attribute}")
    return path
