"""A node's computation tree, which unfolds what its value is computed from, one level for each layer."""

from collections import defaultdict
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import scipy.sparse as sp

from gcn_core.figures import theme
from gcn_core.figures.builder import (
    HIDDEN_AXIS,
    FigureBuilder,
    Panel,
    PlotlyDict,
    TextRole,
    escape_label,
    to_json_list,
)
from gcn_core.files.tables import Table
from gcn_core.graphs.graph import Array, Graph
from gcn_core.lessons.message_passing.figures import HEIGHT
from gcn_core.text.notation import shorten, width_in_ems
from gcn_core.text.translation import _

#: The tree gets the first of these limits on a branch's children that leaves it few enough leaves.
_CHILD_LIMITS = (12, 8, 6, 5, 4, 3, 2)
MAX_LEAVES = 32
NO_PARENT = -1
_OMITTED_COLOUR = "#e6e6e6"
#: These are diameters in pixels. A node no larger than the last shows only a name of up to two characters.
NODE_SIZE = 34
_CROWDED_NODE_SIZE = 26
_MAX_SIZE_WITHOUT_NAME = 22


class Branch(NamedTuple):
    """One occurrence of a node in the tree."""

    #: The node's index in the graph, or −k for a stand-in for k nodes that are left out.
    node: int
    level: int
    #: The number of the branch that it sends to.
    parent: int


@dataclass(frozen=True)
class ComputationTree:
    """The branches of a computation tree, level by level from the root."""

    graph: Graph
    depth: int
    branches: list[Branch]

    @classmethod
    def of(cls, graph: Graph, matrix: sp.csr_array, root: int, depth: int) -> "ComputationTree":
        """Unfold the senders in the matrix's rows, leaving out as few as a legible picture allows."""
        for max_children in _CHILD_LIMITS:
            branches = _unfold(matrix, root, depth, max_children)
            if sum(branch.level == depth for branch in branches) <= MAX_LEAVES:
                break
        return cls(graph, depth, branches)

    @property
    def is_pruned(self) -> bool:
        """Whether some senders are left out."""
        return any(branch.node < 0 for branch in self.branches)

    @property
    def names(self) -> list[str]:
        """The id of each branch's node, or +k for a stand-in."""
        return [self._name(branch.node) for branch in self.branches]

    def table(self) -> Table:
        """Return the branches for export."""
        rows = []
        for number, branch in enumerate(self.branches):
            parent = "" if branch.parent == NO_PARENT else branch.parent
            rows.append([number, branch.level, self._name(branch.node), parent])
        return Table(["branch", "hops", "node", "parent"], rows)

    def _name(self, node: int) -> str:
        return self.graph.ids[node] if node >= 0 else f"+{-node}"


def _unfold(matrix: sp.csr_array, root: int, depth: int, max_children: int) -> list[Branch]:
    branches = [Branch(root, level=0, parent=NO_PARENT)]
    # The list grows while it is walked, which makes this a breadth-first search.
    for number, branch in enumerate(branches):
        if branch.level == depth or branch.node < 0:
            continue
        children = matrix.indices[matrix.indptr[branch.node] : matrix.indptr[branch.node + 1]].tolist()
        if len(children) > max_children:
            n_kept = max_children - 1
            n_omitted = len(children) - n_kept
            children = [*children[:n_kept], -n_omitted]
        branches += [Branch(child, branch.level + 1, parent=number) for child in children]
    return branches


def tree_figure(tree: ComputationTree) -> PlotlyDict:
    """Draw the tree with its root at the top."""
    xs, n_leaves = horizontal_positions(tree.branches)
    nodes, levels, _parents = np.array(tree.branches).T
    yaxis = {
        "showline": False,
        "fixedrange": True,
        "tickfont": {"size": 15},
        "tickvals": list(range(tree.depth + 1)),
        "ticktext": [f"H<sup>({layer})</sup>" for layer in range(tree.depth, -1, -1)],
    }
    builder = FigureBuilder(share=0.54, height=HEIGHT, margin=(46, 8, 30, 8))
    panel = builder.add_panel(title=_("Computation tree"), xaxis=HIDDEN_AXIS, yaxis=yaxis)
    panel.set_ranges((0.3, n_leaves + 0.7), (tree.depth + 0.3, -0.3))

    draw_connections(panel, tree, xs)

    leaf_size = min(NODE_SIZE, 0.95 * panel.width / (n_leaves + 0.4))
    inner_size = NODE_SIZE if n_leaves < 16 else _CROWDED_NODE_SIZE
    sizes = np.where(levels == tree.depth, leaf_size, inner_size)
    draw_branches(panel, tree, xs, sizes, np.where(nodes >= 0, theme.NODE, _OMITTED_COLOUR).tolist())
    return builder.figure()


def horizontal_positions(branches: list[Branch]) -> tuple[Array, int]:
    """Return each branch's x, and the number of leaves. Leaves are at 1, 2, …, and a parent is centred."""
    children = defaultdict(list)
    for number, branch in enumerate(branches):
        children[branch.parent].append(number)
    xs = np.zeros(len(branches))
    n_leaves = 0

    def place(number: int) -> None:
        nonlocal n_leaves
        if children[number]:
            for child in children[number]:
                place(child)
            xs[number] = xs[children[number]].mean()
        else:
            n_leaves += 1
            xs[number] = n_leaves

    place(0)
    return xs, n_leaves


def draw_connections(panel: Panel, tree: ComputationTree, xs: Array, width: float = 1.3) -> None:
    """Draw a line from each branch to its parent."""
    _nodes, levels, parents = np.array(tree.branches).T

    def lines_to_parents(coordinates: Array) -> list[float | None]:
        breaks = np.full(len(coordinates) - 1, np.nan)
        return to_json_list(np.column_stack([coordinates[1:], coordinates[parents[1:]], breaks]).ravel())

    line = {"color": theme.EDGE, "width": width}
    panel.add(x=lines_to_parents(xs), y=lines_to_parents(levels), mode="lines", line=line)


def draw_branches(
    panel: Panel,
    tree: ComputationTree,
    xs: Array,
    sizes: Array,
    colours: list[str],
    min_font_size: float = 0,
) -> int:
    """Draw each branch as a circle with its name, and return the trace's number.

    The sizes are in pixels. A name that would be smaller than ``min_font_size`` shows only on hover.
    """
    _nodes, levels, _parents = np.array(tree.branches).T
    names = tree.names

    def label(name: str, size: float, font_size: float) -> str:
        if font_size < min_font_size or (len(name) > 2 and size <= _MAX_SIZE_WITHOUT_NAME):
            return ""
        max_length = 4 if name.isascii() else 6
        return escape_label(shorten(name, max_length, among=names))

    are_names_narrow = max(map(width_in_ems, names)) < 1.8
    font_sizes = np.clip(sizes * (0.5 if are_names_narrow else 0.36), 9, 17)
    outline = {"color": theme.INK, "width": 0.8}
    return panel.add(
        name="tree",
        x=to_json_list(xs),
        y=levels.tolist(),
        mode="markers+text",
        text_role=TextRole.NODE_NAMES.value,
        hoverinfo="text",
        hovertext=list(map(escape_label, names)),
        marker={"size": to_json_list(sizes), "color": colours, "opacity": 1, "line": outline},
        text=list(map(label, names, sizes, font_sizes)),
        textfont={"size": to_json_list(font_sizes), "color": theme.text_colours_on(colours)},
    )
