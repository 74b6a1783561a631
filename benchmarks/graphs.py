"""The graphs that a benchmark's command line can name."""

from gcn_core.graphs.datasets import load_built_in
from gcn_core.graphs.datasets.generators import GeneratorOptions, block_model
from gcn_core.graphs.graph import Graph


def named_graph(name: str) -> Graph:
    """Return the built-in graph of this name, or a block model of this size."""
    return block_model(GeneratorOptions(int(name))) if name.isdigit() else load_built_in(name)
