"""Each model's layer as code in PyG: the plainest layer that computes the same on the graph in hand.

A model's ``pyg_equivalent`` turns a `PygCase` into a `PygLayer`. For the example in ``models.py`` it is::

    def max_layer(case):
        return PygLayer(case.construct("GraphConv", 'aggr="max"'), edges=Edges.WITH_LOOPS)

The export imports the names that the code uses. Any that it does not know come from ``torch_geometric.nn``.
"""

import math
from dataclasses import dataclass
from enum import Enum, auto

from gcn_core.maths.remedies import INITIAL_SHARE

#: The number of attention heads in a hidden layer of GAT, if its width allows so many.
GAT_HEADS = 8
#: The λ in GCNII's β = log(λ / k + 1).
GCNII_LAMBDA = 0.5


class Edges(Enum):
    """What a layer is told about the graph."""

    NONE = auto()
    #: The graph's ``edge_index`` alone.
    UNWEIGHTED = auto()
    #: That, and its ``edge_weight`` if it has weights.
    AS_GIVEN = auto()
    #: The same, with self-loops added if the setup has them.
    WITH_LOOPS = auto()
    #: The entries of Â, as ``edge_index`` and ``edge_weight``.
    A_HAT = auto()


@dataclass(frozen=True, kw_only=True)
class PygCase:
    """The settings and the facts about the graph that decide which layer computes the same as ours."""

    norm: str
    self_loops: bool
    remedy: str
    bias: bool
    layers: int
    hidden: int
    dropout: float
    directed: bool
    weighted: bool
    #: Whether the graph has self-loops of its own.
    has_loops: bool
    #: Whether its edge weights can be normalised in single precision, as PyG's layers do.
    fits_float32: bool

    def construct(self, name: str, *options: str, size_out: str = "{size_out}") -> str:
        """Return the code that makes a layer of this class, with a bias if the setup has one."""
        bias = "" if self.bias else "bias=False"
        return _call(name, "{size_in}", size_out, *options, bias)


@dataclass(frozen=True)
class PygLayer:
    """One layer as code.

    Attributes
    ----------
    constructor
        Makes layer ``{k}``, counted from 1, from the width ``{size_in}`` to the width ``{size_out}``.
    last_constructor
        Makes the last layer, if that differs.
    edges
        What the layer is told about the graph.
    call
        Applies the layer ``{conv}`` to the features ``{x}``. ``{edges}`` stands for the graph's arguments.
    starts_like_linear
        Whether PyG initialises it as ``nn.Linear``, and not by Glorot's rule.
    main_part
        The attribute that holds W, if the layer has further matrices that a remedy must not scale.
    helpers
        The macros of ``templates/pyg_helpers.py.jinja`` that define what the code needs besides PyG.
    """

    constructor: str
    last_constructor: str = ""
    edges: Edges = Edges.A_HAT
    call: str = "{conv}({x}, {edges})"
    starts_like_linear: bool = False
    main_part: str = ""
    helpers: tuple[str, ...] = ()


_CALL_WITH_FIRST_EMBEDDING = "{conv}({x}, x_0, {edges})"


def mlp(case: PygCase) -> PygLayer:
    """Return a dense layer."""
    return PygLayer(case.construct("Linear"), edges=Edges.NONE, call="{conv}({x})", starts_like_linear=True)


def gcn(case: PygCase) -> PygLayer:
    """Return ``GCNConv``. With the initial residual it is ``GCN2Conv``, unless there is a bias."""
    if case.remedy == "initial":
        return _with_initial_residual(case) if case.bias else _gcn2_conv(case)
    edges, options = _gcn_propagation(case)
    return PygLayer(case.construct("GCNConv", *options), edges=edges)


def sgc(case: PygCase) -> PygLayer:
    """Return ``SGConv``, which stands for all the layers. It has only the symmetric normalisation."""
    hops = f"K={case.layers}"
    if case.norm == "sym" and case.fits_float32:
        constructor = case.construct("SGConv", hops, "cached=True", _loops_option(case))
        return PygLayer(constructor, edges=Edges.AS_GIVEN, starts_like_linear=True)
    return PygLayer(case.construct("PowerConv", hops), starts_like_linear=True, helpers=("power_conv",))


def gcnii(case: PygCase) -> PygLayer:
    """Return ``GCN2Conv``."""
    return _gcn2_conv(case, f"theta={GCNII_LAMBDA}", "layer={k}")


def sage(case: PygCase) -> PygLayer:
    """Return ``SAGEConv``, unless the graph has weights, which that does not take."""
    if case.weighted or case.remedy == "initial":
        return first_order(case)
    return PygLayer(case.construct("SAGEConv"), edges=Edges.UNWEIGHTED, starts_like_linear=True)


def first_order(case: PygCase) -> PygLayer:
    """Return ``GraphConv``, which has one matrix for the node and one for its neighbours."""
    if case.remedy == "initial":
        return _with_initial_residual(case, "initial_residual_conv_with_root")
    return PygLayer(case.construct("GraphConv"), starts_like_linear=True)


def single_parameter(case: PygCase) -> PygLayer:
    """Return ``GCNConv``, whose matrix is applied to the node itself too."""
    if case.remedy == "initial":
        return _with_initial_residual(case, "initial_residual_conv_with_self")
    edges, options = _gcn_propagation(case)
    call = "{conv}({x}, {edges}) + {conv}.lin({x})"
    return PygLayer(case.construct("GCNConv", *options), edges=edges, call=call)


def gat(case: PygCase) -> PygLayer:
    """Return ``GATConv``. GAT's authors apply dropout to H W too, for which it needs a helper."""
    heads = math.gcd(GAT_HEADS, case.hidden)
    options = [f"dropout={case.dropout}" if case.dropout else "", _loops_option(case)]
    hidden = last = case.construct("GATConv", *options)
    if heads > 1:
        hidden = case.construct("GATConv", f"heads={heads}", *options, size_out=f"{{size_out}} // {heads}")
    if not case.dropout:
        return PygLayer(hidden, last, Edges.UNWEIGHTED)
    return PygLayer(
        _call("drop_messages", hidden),
        _call("drop_messages", last),
        Edges.UNWEIGHTED,
        helpers=("drop_messages",),
    )


def gin(case: PygCase) -> PygLayer:
    """Return ``GINConv`` around two dense layers."""
    second = case.construct("Linear").replace("{size_in}", "{size_out}")
    lines = "".join(f"    {part},\n" for part in (case.construct("Linear"), "ReLU()", second))
    constructor = f"GINConv(Sequential(\n{lines}))"
    return PygLayer(constructor, edges=Edges.UNWEIGHTED, starts_like_linear=True, main_part=".nn[0]")


def chebyshev(case: PygCase, order: int) -> PygLayer:
    """Return ``ChebConv`` where it has our Laplacian: it drops self-loops, and divides by out-degrees."""
    terms = f"K={order + 1}"
    if case.directed or case.has_loops or not case.fits_float32:
        constructor = case.construct("ChebyshevConv", terms)
        return PygLayer(constructor, helpers=("lambda_max", "chebyshev_conv"), starts_like_linear=True)
    return PygLayer(
        case.construct("ChebConv", terms),
        edges=Edges.AS_GIVEN,
        call="{conv}({x}, {edges}, lambda_max=LAMBDA_MAX)",
        helpers=("lambda_max",),
    )


def _gcn_propagation(case: PygCase) -> tuple[Edges, list[str]]:
    """Return the edges and the options with which ``GCNConv`` and ``GCN2Conv`` multiply by our Â."""
    if case.fits_float32 and case.norm == "sym":
        return Edges.AS_GIVEN, [_loops_option(case)]
    if case.fits_float32 and case.norm == "sum":
        return Edges.WITH_LOOPS, ["normalize=False"]
    if not case.weighted and case.norm == "row":
        return Edges.WITH_LOOPS, ["normalize=False", 'aggr="mean"']
    return Edges.A_HAT, ["normalize=False"]


def _gcn2_conv(case: PygCase, *identity_options: str) -> PygLayer:
    edges, options = _gcn_propagation(case)
    constructor = _call("GCN2Conv", "{size_in}", f"alpha={INITIAL_SHARE}", *identity_options, *options)
    return PygLayer(constructor, edges=edges, call=_CALL_WITH_FIRST_EMBEDDING)


def _with_initial_residual(case: PygCase, helper: str = "initial_residual_conv") -> PygLayer:
    return PygLayer(
        case.construct("InitialResidualConv"),
        call=_CALL_WITH_FIRST_EMBEDDING,
        starts_like_linear=True,
        helpers=(helper,),
    )


def _loops_option(case: PygCase) -> str:
    return "" if case.self_loops else "add_self_loops=False"


def _call(function: str, *arguments: str) -> str:
    """Return a call as code, without the arguments that are empty."""
    return f"{function}({', '.join(filter(None, arguments))})"
