"""What a check of a layer has found, in words."""

import re
from typing import TYPE_CHECKING

from gcn_core.figures.layer_example import format_output
from gcn_core.graphs.graph import Array
from gcn_core.learning.layer_check.findings import Cause, Example, Mistake, Note, Remark, Verdict
from gcn_core.learning.layer_check.graphs import SmallGraph
from gcn_core.maths.operators import NORMALISATIONS
from gcn_core.text.notation import display_width, format_decimal, format_decimal_factor, format_exact
from gcn_core.text.translation import N_, _, join_sentences, join_with_and, ngettext

if TYPE_CHECKING:
    from gcn_core.learning.user_models.user_errors import SourceLine

_MISTAKES = {
    Cause.SUMS: N_(
        "The layer adds up its messages without normalising them, so a node with many neighbours gets large "
        "values. Divide the message from j to i by √(d̃ᵢ d̃ⱼ), where d̃ is the degree with the self-loop. "
        "If you do that already, print your degrees: degree[receivers] += 1 counts each node only once."
    ),
    Cause.OTHER_NORMALISATION: N_(
        "The layer uses the normalisation “{norm}”, and not the symmetric one of a GCN. {idea} Divide the "
        "message from j to i by √(d̃ᵢ d̃ⱼ) instead, where d̃ is the degree with the self-loop."
    ),
    Cause.OTHER_POWERS: N_(
        "The layer multiplies each message by the receiver's degree to the power {receiver}, and by the "
        "sender's to the power {sender}. In a GCN both powers are −0.5."
    ),
    Cause.NO_LOOPS: N_(
        "The layer has no self-loops, so a node's own features are missing from its output. Use Ã = A + I, "
        "both for the messages and for the degrees."
    ),
    Cause.DEGREES_WITHOUT_LOOPS: N_(
        "The layer adds self-loops, but its degrees do not count them. Add the loops first, and then count "
        "the degrees."
    ),
    Cause.LOOPS_AFTER_NORMALISING: N_(
        "The layer adds a node's own features after normalising, so the degrees do not count the self-loops. "
        "Add the loops first, and then normalise them like any other edge."
    ),
    Cause.LOOPS_NOT_NORMALISED: N_(
        "The layer adds a node's own features at their full size. In a GCN the self-loop is normalised like "
        "any other edge, and so has the weight 1/d̃ᵢ."
    ),
    Cause.LOOPS_TWICE: N_("The layer counts each self-loop twice, as in A + 2I. Add the loops only once."),
    Cause.LOOPS_TWICE_IN_DEGREES: N_(
        "The layer's degrees count each self-loop twice. Do not add 1 to degrees that include the loops."
    ),
    Cause.EDGES_TWICE: N_(
        "The layer counts each edge twice. An undirected graph already has both directions of every edge, so "
        "do not add the reversed ones."
    ),
    Cause.REVERSED_EDGES: N_(
        "The layer sends its messages against the arrows, which shows only on a directed graph. "
        "edge_index[0] has the senders and edge_index[1] the receivers. In a matrix that multiplies X from "
        "the left, an edge belongs at [receiver, sender]."
    ),
    Cause.KEEPS_ONE_MESSAGE: N_(
        "Each node keeps the message of only one neighbour, because they overwrite each other. That happens "
        "in out[receivers] += messages, which writes once to a repeated index. Use "
        "out.index_add(0, receivers, messages)."
    ),
    Cause.KEEPS_OWN_MESSAGE: N_(
        "Each node keeps only its own message, and loses those of its neighbours. That happens in "
        "out[receivers] += messages, which writes once to a repeated index: use "
        "out.index_add(0, receivers, messages). It also happens if diagonal matrices are multiplied with * "
        "in place of @."
    ),
    Cause.ACTIVATION_FIRST: N_(
        "The layer applies its activation before it combines the neighbours. In σ(ÂXW) the activation comes "
        "last."
    ),
    Cause.ACTIVATION_BEFORE_WEIGHTS: N_(
        "The layer applies an activation, or another step that is not linear, before it multiplies by W, as "
        "in σ(ÂX)W. In σ(ÂXW) the activation comes last."
    ),
    Cause.CONSTANT_FACTOR: N_(
        "The layer multiplies its output by the constant {factor}. Training can make up for that, but look "
        "for a stray factor, for messages that are counted more than once, or for d**-1/2 in place of "
        "d**-0.5."
    ),
    Cause.WRONG_BIAS: N_(
        "The bias “{name}” reaches some nodes more often than others. Add it once to each node, after the "
        "messages have been summed."
    ),
    Cause.WRONG_EDGE_WEIGHTS: N_(
        "The layer is right without edge weights, but not with them. A weight scales its edge's message, a "
        "degree is the sum of the weights, and a self-loop has the weight 1."
    ),
    Cause.EDGES_IGNORED: N_(
        "The layer's output is the same whatever the edges are, so it is no graph layer. Each node must add "
        "up its neighbours' messages. Check that the result of that step is what you return."
    ),
    Cause.NEIGHBOURS_IGNORED: N_(
        "A node's output does not depend on the features of its neighbours. A message must carry those of "
        "its sender: x[senders], or x_j in MessagePassing."
    ),
    Cause.FEATURES_IGNORED: N_(
        "The layer's output is the same whatever the features are. Check that you keep the result of each "
        "step: index_add and scatter_add return a new tensor, and leave the old one as it was."
    ),
    Cause.NOT_FINITE: N_(
        "The layer's output has NaN or infinite values, even on a connected graph. Look for a division by 0. "
        "A power of the whole matrix D has one in each entry off the diagonal, so take the power of the "
        "vector of degrees."
    ),
    Cause.ISOLATED_NOT_FINITE: N_(
        "The layer gives NaN or infinite values on a graph with an isolated node, whose degree is 0 unless "
        "it counts a self-loop. Count the self-loop, or take the inverse of a degree of 0 as 0."
    ),
    Cause.ISOLATED_WRONG: N_(
        "The layer goes wrong on a graph with an isolated node, which should keep its own features through "
        "its self-loop. Take the number of nodes from x, and not from the edges."
    ),
    Cause.NODE_ORDER: N_(
        "The layer's result depends on how the nodes are numbered. In a GCN, renumbering the nodes only "
        "reorders the rows of the output. Check which index each lookup uses, and along which axis."
    ),
    Cause.EDGE_ORDER: N_(
        "The layer's result depends on the order of the edges in edge_index, which can be any. Do not rely "
        "on their being sorted, and keep each edge together with its own weight."
    ),
    Cause.NO_PARAMETERS: N_(
        "The layer's output depends on no weight matrix that can be trained. Make W in __init__, as an "
        "nn.Linear or an nn.Parameter, and multiply by it in forward."
    ),
    Cause.NOT_A_PARAMETER: N_(
        "The output depends on weights that parameters() lacks, so an optimiser would never change them: "
        "{names}. Store a tensor as an nn.Parameter, and a list of layers as an nn.ModuleList."
    ),
    Cause.DETACHED: N_(
        "The output depends on weights that get no gradient, so they would never be trained: {names}. Look "
        "for detach(), .data, torch.no_grad(), requires_grad=False, or a detour through NumPy."
    ),
    Cause.INPUT_DETACHED: N_(
        "No gradient flows back to x, so a layer before this one would never be trained. Look for detach(), "
        ".data, torch.no_grad(), or a detour through NumPy."
    ),
    Cause.WEIGHTS_MADE_ANEW: N_(
        "The layer makes new weights in every call, so it keeps nothing that it learns. Make and initialise "
        "them once, in __init__."
    ),
    Cause.UNINITIALISED: N_(
        "Some weights start as whatever was in memory, which can be NaN: {names}. torch.empty and "
        "torch.Tensor do not fill their tensors, so call a function such as nn.init.xavier_uniform_."
    ),
    Cause.RANDOM_IN_EVAL: N_(
        "The layer's output is random even in evaluation mode, which can hide other mistakes. If you call "
        "F.dropout, give it training=self.training."
    ),
    Cause.SECOND_CALL_DIFFERS: N_(
        "A second call with the same tensors gives another result. The layer changes its input in place, as "
        "adj += I does, or carries something over from one call to the next."
    ),
    Cause.WRONG_SHAPE: N_(
        "With {n_nodes} nodes, {n_in} input features and {n_out} output features, the layer must return a "
        "tensor of the shape ({n_nodes}, {n_out}), but it returned {found}."
    ),
    Cause.RAISES: N_(
        "With {n_nodes} nodes, {n_in} input features and {n_out} output features, the layer raised {error}"
    ),
    Cause.RAISES_WHEN_BUILT: N_(
        "Building the layer with {n_in} input features and {n_out} output features raised {error}"
    ),
    Cause.RAISES_IN_BACKWARD: N_("The layer cannot be trained, because its backward pass raised {error}"),
    Cause.RAISES_ON_ISOLATED: N_(
        "The layer fails on a graph of {n_nodes} nodes of which one is isolated. Take the number of nodes "
        "from x, and allow for a node without neighbours. It raised {error}"
    ),
    Cause.UNKNOWN: N_(
        "The layer's output is not σ(ÂXW), and the difference is none of the mistakes that this check can "
        "name. Follow your code step by step on a small graph."
    ),
}

_REMARKS = {
    Remark.NEEDS_NORMALISED_MATRIX: N_(
        "The layer multiplies by the matrix that it is given, as the one in Kipf's pygcn does. It adds no "
        "self-loops and does not normalise, so it is a GCN only if you pass it Â, and it was checked that "
        "way. If the exercise is to start from A, check it with raw_adjacency=True."
    ),
    Remark.BIAS_BEFORE_AGGREGATION: N_(
        "The bias “{name}” is added before the neighbours are combined, so the layer computes Â(XW + b). "
        "Many courses accept that. PyG's GCNConv computes ÂXW + b, which differs because the rows of Â do "
        "not sum to 1."
    ),
    Remark.SEVERAL_MATRICES: N_(
        "The output depends on several weight matrices: {names}. A GCN layer has only one, W. With an "
        "activation between them the layer is more than σ(ÂXW), and that was not checked."
    ),
    Remark.UNUSED_PARAMETER: N_("Some parameters play no part in the output: {names}."),
    Remark.IGNORES_DIRECTION: N_(
        "On a directed graph the layer sends messages both ways. That is a choice: the formula is stated for "
        "undirected graphs."
    ),
    Remark.UNDIRECTED_ONLY: N_("The layer does not run on a directed graph, so that was not checked."),
    Remark.TRANSPOSES_MATRIX: N_(
        "The layer reads entry [i, j] of its matrix as an edge from i to j. That matters only on a directed "
        "graph, where GCN Explorer's matrices have that edge at [j, i]."
    ),
    Remark.IGNORES_EDGE_WEIGHTS: N_("The layer is given the weights of the edges, but does not use them."),
    Remark.CALL_GUESSED: N_(
        "The names of the parameters of forward do not tell how to call the layer, and no call that was "
        "tried works. Name them x and edge_index, or x and adj, or say how to call it, as in "
        "forward=lambda layer, data: layer(data.x, data.edge_index)."
    ),
}

#: The names of the files in which Jupyter and IPython keep the code of a cell.
_NOTEBOOK_CELL = re.compile(r"^\d{5,}\.py$|ipython-input-\d+")


def describe_verdict(verdict: Verdict) -> str:
    """Return the sentence that a report begins with."""
    if verdict.mistakes:
        return ngettext("Found {n} mistake.", "Found {n} mistakes.", len(verdict.mistakes))
    if any(note.remark is Remark.NEEDS_NORMALISED_MATRIX for note in verdict.notes):
        return _("No mistake found, provided that the layer is given Â and not A.")
    if any(note.remark is Remark.SEVERAL_MATRICES for note in verdict.notes):
        return _("No mistake found in how the layer combines the neighbours.")
    return _("No mistake found: the layer computes σ(ÂXW) on the graphs that were tried.")


def describe_call(verdict: Verdict) -> str:
    """Say how the layer was called, if it was."""
    return _("It was called as {call}.", call=verdict.call) if verdict.call else ""


def describe_mistake(mistake: Mistake) -> str:
    """Say what is wrong and what to do, followed by the user's own line if it raised an exception."""
    details = {
        name: format_decimal(value) if isinstance(value, float | int) else value
        for name, value in mistake.details.items()
    }
    if mistake.cause is Cause.OTHER_NORMALISATION:
        details["idea"] = _(NORMALISATIONS[str(details["norm"])].idea)
    sentence = _(_MISTAKES[mistake.cause], **details)
    if mistake.line is None:
        return sentence
    return f"{sentence}\n{_describe_line(mistake.line)}"


def describe_note(note: Note) -> str:
    """Say what is worth knowing."""
    return _(_REMARKS[note.remark], **note.details)


def describe_example(example: Example) -> str:
    """Say what the graph and the weights are, and how the first wrong node's value comes about."""
    if example.bias:
        setting = _("The features x are 0, and the bias is 1.")
    elif example.weight != 1:
        setting = _(
            "Each node has one feature x, the weight is {weight}, and there is no bias. The expected value "
            "is your layer's own activation of Âx times that weight.",
            weight=format_decimal(example.weight),
        )
    elif example.is_plain:
        setting = _("Each node has one feature x, the weight is 1, and there is no bias.")
    else:
        setting = _(
            "Each node has one feature x, and there is no bias. The expected value is Âx after your layer's "
            "own weight and activation."
        )
    working = "" if example.bias else _describe_working(example)
    return join_sentences(_describe_graph(example.graph), setting, working)


def example_table(example: Example) -> str:
    """Return the example's numbers as lines of text, with a row for each node."""
    nodes = [str(node) for node in range(example.graph.n_nodes)]
    columns = [[_("Node"), *nodes]]
    for title, values in example_columns(example).items():
        columns.append([title, *map(format_output, values)])
    widths = [max(map(display_width, column)) for column in columns]
    lines = []
    for row in zip(*columns, strict=True):
        cells = [" " * (width - display_width(cell)) + cell for cell, width in zip(row, widths, strict=True)]
        lines.append("   ".join(cells))
    return "\n".join(lines)


def example_columns(example: Example) -> dict[str, Array]:
    """Return each node's numbers by their titles, which end with those of the expected and the actual."""
    columns = {"x": example.features}
    if not example.is_plain:
        columns["Âx"] = example.propagated
    return columns | {_("Expected"): example.expected, _("Your layer"): example.actual}


def _describe_line(line: "SourceLine") -> str:
    if _NOTEBOOK_CELL.search(line.file):
        return _("In line {number} of its cell: {code}", number=line.number, code=line.code)
    if not line.code:
        return _("In line {number} of {file}.", number=line.number, file=line.file)
    return _("In line {number} of {file}: {code}", number=line.number, file=line.file, code=line.code)


def _describe_graph(graph: SmallGraph) -> str:
    if not graph.edges:
        return _("The smallest graph that shows it is a single node.")
    # Where the order of the edges is not the usual one, it is what the example is about.
    lists_each_direction = graph.directed or list(graph.edges) != sorted(graph.edges)
    edges = []
    for position, (sender, receiver) in enumerate(graph.edges):
        if not lists_each_direction and sender > receiver:
            continue
        edge = f"{sender}→{receiver}" if lists_each_direction else f"{sender}–{receiver}"
        if graph.weights:
            edge = _("{edge} of weight {weight}", edge=edge, weight=format_decimal(graph.weights[position]))
        edges.append(edge)
    return ngettext(
        "The smallest graph that shows it has {n_nodes} nodes and the edge {edges}.",
        "The smallest graph that shows it has {n_nodes} nodes and the edges {edges}.",
        len(edges),
        n_nodes=graph.n_nodes,
        edges=join_with_and(edges),
    )


def _describe_working(example: Example) -> str:
    node = int(example.wrong_nodes[0])
    terms = []
    for entry, feature in zip(example.graph.a_hat[node], example.features, strict=True):
        if entry:
            terms.append(f"{format_exact(entry)} × {format_decimal_factor(feature)}")
    return _(
        "At node {node}, Âx is {terms} = {value}.",
        node=node,
        terms=" + ".join(terms),
        value=format_output(example.propagated[node]),
    )
