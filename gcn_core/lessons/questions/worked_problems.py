"""The course's questions at full length, for paper. Each has a whole result and a worked solution."""

import numpy as np

from gcn_core.errors import ExplorerError
from gcn_core.graphs.graph import NO_LABEL, Array
from gcn_core.graphs.structure import components
from gcn_core.lessons.common.formulas import matrix_symbols, node_symbol, operator_formula
from gcn_core.lessons.home.findings import Mixing
from gcn_core.lessons.model.worked_model import WorkedModel
from gcn_core.lessons.questions.common import (
    describe_conventions,
    entry_divisors,
    mistaken_operators,
    node_options,
)
from gcn_core.lessons.questions.latex import (
    format_factor,
    format_list,
    format_matrix,
    format_number,
    format_rows,
)
from gcn_core.lessons.questions.question import AnswerKey, Mistake, Question, QuestionContext, SolutionStep
from gcn_core.lessons.questions.replies import encode_node_set
from gcn_core.maths.message_passing import LayerRule, small_weights
from gcn_core.maths.operators import NORMALISATIONS
from gcn_core.text.notation import format_decimal
from gcn_core.text.translation import _, join_sentences, join_with_and, join_with_commas, ngettext

#: All rows of a matrix are asked for on a graph of up to this many nodes.
_MAX_NODES_FOR_ALL_ROWS = 6
#: On a larger graph, only this many rows are asked for.
_ROWS_ASKED_OTHERWISE = 4
_MAX_FEATURES = 3


def ask_a_hat(context: QuestionContext) -> Question:
    """Ask for the whole matrix Â."""
    context.require_small_graph()
    operator = context.after.operator
    a_hat = operator.matrix.toarray()
    rows, rows_sentence = _rows_to_ask(context)
    idea = _(NORMALISATIONS[operator.norm].idea)

    adjacency_symbol, degree_symbol = matrix_symbols(operator.self_loops, latex=True)
    adjacency = f"{adjacency_symbol} = {format_matrix(operator.adjacency.toarray())}"
    degrees = rf"{degree_symbol} = \mathrm{{diag}}({format_list(operator.degrees)})"
    steps = [
        SolutionStep(
            _("Write down the adjacency matrix. Its row sums are the degrees."),
            rf"{adjacency} \qquad {degrees}",
        ),
        SolutionStep(join_sentences(idea, _("For example:")), _example_entry(context)),
        SolutionStep(
            _("Doing the same for every entry gives the answer."),
            format_rows(context.graph, r"\hat A", a_hat, rows),
        ),
    ]
    key = AnswerKey(
        answers=[a_hat[rows]],
        explanation=idea,
        hint=_("Find every node's degree first. A self-loop counts as 1."),
        mistakes=[Mistake(matrix[rows], hint) for matrix, hint in mistaken_operators(context)],
        steps=steps,
    )
    prompt = join_sentences(
        _("Compute the normalised adjacency matrix Â of this graph."),
        _describe_layout(context),
        rows_sentence,
    )
    return Question("matrix", prompt, lambda: key, _row_names(context, rows), given=_definition(context))


def _example_entry(context: QuestionContext) -> str:
    """Work out one entry of Â in LaTeX. It is the first that is off the diagonal, if there is one."""
    operator = context.after.operator
    entries = operator.matrix.tocoo()
    positions = zip(entries.row.tolist(), entries.col.tolist(), strict=True)
    i, j = min(positions, key=lambda position: (position[0] == position[1], position[0]))

    factors = []
    for divisor in entry_divisors(operator, i, j):
        degree = format_number(divisor.degree)
        factors.append(rf"\sqrt{{{degree}}}" if divisor.is_root else degree)
    numerator = format_number(operator.adjacency[i, j])
    denominator = r" \cdot ".join(factors) or "1"
    subscript = f"{node_symbol(context.graph.ids, i)},{node_symbol(context.graph.ids, j)}"
    value = format_number(operator.matrix[i, j])
    return rf"\hat A_{{{subscript}}} = \frac{{{numerator}}}{{{denominator}}} = {value}"


def ask_layer(context: QuestionContext) -> Question:
    """Ask for the output of a whole layer, ReLU(ÂXW)."""
    x = _small_features(context)
    settings = context.after.settings
    if settings.activation != "relu":
        raise ExplorerError(_("This question needs a linear update with ReLU."))
    rows, rows_sentence = _rows_to_ask(context)
    rule = LayerRule(seed=settings.seed, typed_weight=settings.weights("w0"))
    w = small_weights(rule, x.shape[1])["W"]
    a_hat = context.after.operator.matrix.toarray()
    ax = a_hat @ x
    z = ax @ w
    h = np.maximum(z, 0)

    mistakes = [Mistake(z[rows], _("That is the result before ReLU, which turns negative numbers into 0."))]
    if w.shape[0] == w.shape[1]:
        transposed_hint = _("You have used the rows of W, but the product needs its columns.")
        mistakes.append(Mistake(np.maximum(ax @ w.T, 0)[rows], transposed_hint))
    for matrix, hint in mistaken_operators(context):
        mistakes.append(Mistake(np.maximum(matrix @ x @ w, 0)[rows], hint))

    def side_by_side(matrices: dict[str, Array]) -> str:
        parts = [format_rows(context.graph, name, values, rows) for name, values in matrices.items()]
        return r"\qquad ".join(parts)

    steps = [
        SolutionStep(
            join_sentences(_(NORMALISATIONS[settings.norm].idea), _("Start with the aggregation, ÂX.")),
            side_by_side({r"\hat A": a_hat, r"\hat A X": ax}),
        ),
        SolutionStep(
            _("Multiply by W, and then apply ReLU, which turns negative numbers into 0."),
            side_by_side({r"\hat A X W": z, "H'": h}),
        ),
    ]
    key = AnswerKey(
        answers=[h[rows]],
        explanation=_("Â mixes the rows of X, W mixes the columns, and ReLU turns negative numbers into 0."),
        hint=_("Aggregate first, which gives ÂX. Then multiply by W, and apply ReLU last."),
        mistakes=mistakes,
        steps=steps,
    )
    prompt = join_sentences(
        _("Apply one GCN layer: compute H′ = ReLU(ÂXW)."), _describe_layout(context), rows_sentence
    )
    given = rf"X = {format_matrix(x)} \qquad W = {format_matrix(w)} \qquad {_definition(context)}"
    return Question("matrix", prompt, lambda: key, _row_names(context, rows), given=given)


def ask_receptive_field(context: QuestionContext) -> Question:
    """Ask for all the nodes in a node's receptive field."""
    context.require_small_graph()
    view = context.after
    graph = context.graph
    layers = view.settings.hop
    node = view.node_or_default(view.settings.node)

    # fields[k] lists the nodes in the receptive field after k layers.
    fields = [[node]]
    receives_from = view.operator.matrix.toarray().astype(bool)
    for _layer in range(layers):
        fields.append(np.flatnonzero(receives_from[fields[-1]].any(axis=0)).tolist())

    def as_reply(members: list[int]) -> str:
        return encode_node_set(graph.ids[member] for member in members)

    def describe_field(k: int) -> str:
        names = [context.node_name(member) for member in fields[k]]
        return ngettext(
            "After {n} layer, the receptive field of node {name} contains {names}.",
            "After {n} layers, the receptive field of node {name} contains {names}.",
            k,
            name=context.node_name(node),
            names=join_with_and(names or [_("no nodes")]),
        )

    without_itself = [member for member in fields[-1] if member != node]
    mistakes = [Mistake(as_reply(without_itself), _("Have you counted the node itself?"))]
    too_few_layers_hint = _(
        "That is the receptive field of fewer layers. The nodes that send messages to those count too."
    )
    mistakes += [Mistake(as_reply(field), too_few_layers_hint) for field in fields[1:-1]]
    hint = _("Each layer adds every node that sends a message to one that you have found so far.")
    layer_by_layer = [describe_field(k) for k in range(1, layers + 1)]
    key = AnswerKey(
        answers=[as_reply(fields[-1])],
        explanation=describe_field(layers),
        hint=hint,
        mistakes=mistakes,
        steps=[SolutionStep(join_sentences(hint, *layer_by_layer), latex="")],
    )

    question = ngettext(
        "Which nodes' features can affect the embedding of node {name} after {n} layer?",
        "Which nodes' features can affect the embedding of node {name} after {n} layers?",
        layers,
        name=context.node_name(node),
    )
    loops = _("Every node has a self-loop.") if view.settings.loops else ""
    arrows = _("Messages travel in the direction of the arrows.") if graph.directed else ""
    prompt = join_sentences(question, _("These nodes form its receptive field."), loops, arrows)
    return Question("nodes", prompt, lambda: key, node_options(graph), focus={"node": graph.ids[node]})


def ask_mixing_limit(context: QuestionContext) -> Question:
    """Ask for the number that a node approaches when every node takes the mean again and again."""
    context.require_small_graph()
    graph = context.graph
    view = context.after
    if graph.directed:
        raise ExplorerError(_("This question needs an undirected graph."))
    node = view.node_or_default(view.settings.node)
    mean_operator = view.operator_for("row", loops=True)
    x = Mixing.after_rounds((0,), graph, mean_operator)[0].values

    # The limit is the mean over the node's component, weighted by the degrees with self-loops.
    component_of = components(graph.adjacency)
    in_component = component_of == component_of[node]
    values = x[in_component]
    degrees = mean_operator.degrees[in_component]
    limit = float(degrees @ values / degrees.sum())
    component_note = ""
    if not in_component.all():
        component_note = _(
            "Only the nodes that can be reached from node {name} count.", name=context.node_name(node)
        )

    loopless_degrees = graph.degrees[in_component]
    without_loops = float(loopless_degrees @ values / (loopless_degrees.sum() or 1))
    over_whole_graph = float(mean_operator.degrees @ x / mean_operator.degrees.sum())
    plain_mean_hint = _(
        "That is the unweighted mean. A node with more neighbours has more influence on the limit."
    )
    explanation = _(
        "The limit is the mean of the starting numbers, weighted by degree: {value}.",
        value=format_number(limit, latex=False),
    )
    key = AnswerKey(
        answers=[limit],
        explanation=join_sentences(explanation, component_note),
        hint=_(
            "Look for a weighted sum of the numbers that stays the same in every layer. The weights are the "
            "degrees."
        ),
        mistakes=[
            Mistake(float(values.mean()), plain_mean_hint),
            Mistake(without_loops, _("Each degree must count the self-loop too.")),
            Mistake(over_whole_graph, component_note),
        ],
        steps=_mixing_limit_solution(degrees, values, limit, component_note),
    )

    question = _(
        "Each node starts with its entry of x. In every layer, each node takes the mean of its own number "
        "and its neighbours' numbers. What value does node {name} converge to?",
        name=context.node_name(node),
    )
    weights = _("The mean is weighted by the edge weights.") if graph.weighted else ""
    prompt = join_sentences(question, weights, _describe_layout(context))
    given = rf"x = ({format_list(x)}) \qquad x' = \tilde D^{{-1}}\, \tilde A\, x"
    return Question("number", prompt, lambda: key, given=given)


def _mixing_limit_solution(
    degrees: Array, values: Array, limit: float, component_note: str
) -> list[SolutionStep]:
    """Return the worked solution, from the degrees and the numbers of the nodes in one component."""
    invariant = _(
        "Repeated averaging brings all connected nodes to the same value z, and the self-loops prevent "
        "oscillation. Because Ã is symmetric, the sum of the numbers weighted by degree stays the same in "
        "every layer."
    )
    numerator = " + ".join(
        rf"{format_number(degree)} \cdot {format_factor(value)}"
        for degree, value in zip(degrees, values, strict=True)
    )
    denominator = " + ".join(format_number(degree) for degree in degrees)
    return [
        SolutionStep(
            join_sentences(invariant, component_note),
            r"\sum_i \tilde d_i\, x_i' = \sum_i \sum_j \tilde A_{ij}\, x_j = \sum_j \tilde d_j\, x_j",
        ),
        SolutionStep(
            _("In the limit, that sum equals z times the sum of the degrees."),
            rf"z = \frac{{{numerator}}}{{{denominator}}} = {format_number(limit)}",
        ),
    ]


def ask_gradient_step(context: QuestionContext) -> Question:
    """Ask for both weight matrices of a two-layer GCN after one step of gradient descent.

    The answer is one matrix, with W⁰ above W¹.
    """
    x = _small_features(context)
    settings = context.after.settings
    model = WorkedModel(context.after)
    labelled = np.flatnonzero(model.targets != NO_LABEL)
    if len(labelled) != 1 or settings.taken not in model.steps or len(model.graph.classes) != 2:
        raise ExplorerError(
            _("This question needs a graph in which exactly one node has a label to train with.")
        )
    step = model.current_step
    if step.w0.shape[1] != 2:
        raise ExplorerError(_("This question needs a model with two hidden units."))
    node = int(labelled[0])
    rate = settings.rate
    ax = model.a_hat.toarray() @ x

    weights = np.vstack([step.w0, step.w1])
    gradient = np.vstack([step.dw0, step.dw1])
    gradient_ignoring_relu = np.vstack([ax.T @ step.dh, step.dw1])
    new_weights = weights - rate * gradient
    key = AnswerKey(
        answers=[new_weights],
        explanation=_(
            "The loss was {loss}. Gradient descent subtracts η times its gradient from each weight.",
            loss=format_decimal(step.loss),
        ),
        hint=_(
            "Compute the forward pass up to P, then backpropagate from P − Y. Only the labelled node and "
            "its neighbours matter."
        ),
        mistakes=[
            Mistake(
                weights + rate * gradient,
                _("You have added the gradient, but gradient descent subtracts it."),
            ),
            Mistake(gradient, _("Those are the gradients. Now use them to update the weights.")),
            Mistake(weights - gradient, _("You have left out the learning rate η.")),
            Mistake(
                weights - rate * gradient_ignoring_relu,
                _("No gradient passes through ReLU where its output was 0."),
            ),
        ],
        steps=_gradient_step_solution(context, model, node, ax, new_weights),
    )

    question = _(
        "A GCN has H = ReLU(Z⁰) with Z⁰ = ÂXW⁰, and P = softmax(ÂHW¹). Only node {name} has a label, "
        "with Y = ({y}), and the loss L is its cross-entropy. Take one step of gradient descent. Give "
        "the new W⁰ and, under it, the new W¹.",
        name=context.node_name(node),
        y=format_list(np.eye(2)[model.targets[node]]),
    )
    prompt = join_sentences(question, _describe_layout(context))
    given = (
        rf"X = {format_matrix(x)} \qquad W^0 = {format_matrix(step.w0)} \qquad W^1 = {format_matrix(step.w1)}"
        rf"\qquad \eta = {format_number(rate)} \qquad {_definition(context)}"
    )
    row_names = _weight_row_names("W⁰", step.w0) | _weight_row_names("W¹", step.w1)
    block_starts = {"W⁰": 0, "W¹": len(step.w0)}
    return Question("matrix", prompt, lambda: key, row_names, given=given, block_starts=block_starts)


def _gradient_step_solution(
    context: QuestionContext, model: WorkedModel, node: int, ax: Array, new_weights: Array
) -> list[SolutionStep]:
    """Return the forward and the backward pass, with only those rows that the labelled node depends on."""
    step = model.current_step
    a_hat = model.a_hat.toarray()
    node_row = np.array([node])
    sender_rows = np.flatnonzero(a_hat[node])
    new_w0, new_w1 = np.split(new_weights, [len(step.w0)])

    def side_by_side(matrices: dict[str, Array], rows: Array) -> str:
        parts = [format_rows(context.graph, name, values, rows) for name, values in matrices.items()]
        return r" \qquad ".join(parts)

    return [
        SolutionStep(
            _(
                "The loss depends only on the prediction for node {name}, so the first layer needs only the "
                "rows of {names}.",
                name=context.node_name(node),
                names=join_with_and(context.node_name(sender) for sender in sender_rows.tolist()),
            ),
            side_by_side({r"\hat A X": ax, "Z^0": step.z0, "H": step.h}, sender_rows),
        ),
        SolutionStep(
            _("Compute the second layer, Z¹ = ÂHW¹, and then the softmax."),
            side_by_side({r"\hat A": a_hat, r"\hat A H": step.ah, "Z^1": step.z1, "P": step.p}, node_row),
        ),
        SolutionStep(
            _(
                "Write ∂M for the gradient of L with respect to M. The labelled node's row of ∂Z¹ is P − Y, "
                "and the other rows are 0."
            ),
            side_by_side({r"\partial Z^1": step.dz1}, node_row)
            + rf"\qquad \partial W^1 = (\hat A H)^\top \partial Z^1 = {format_matrix(step.dw1)}",
        ),
        SolutionStep(
            _(
                "Backpropagate along the edges: ∂H = Âᵀ ∂Z¹ (W¹)ᵀ. The gradient passes through ReLU only "
                "where Z⁰ is positive."
            ),
            side_by_side({r"\partial H": step.dh, r"\partial Z^0": step.dz0}, sender_rows)
            + rf"\qquad \partial W^0 = (\hat A X)^\top \partial Z^0 = {format_matrix(step.dw0)}",
        ),
        SolutionStep(
            _("Subtract η times each gradient from its weights."),
            rf"W^0 \leftarrow {format_matrix(new_w0)} \qquad W^1 \leftarrow {format_matrix(new_w1)}",
        ),
    ]


def _weight_row_names(matrix_name: str, weights: Array) -> dict[str, str]:
    names = [_("{row} of {matrix}", row=row + 1, matrix=matrix_name) for row in range(len(weights))]
    return {name: name for name in names}


def _small_features(context: QuestionContext) -> Array:
    """Return the dense X, or raise `ExplorerError` if it is too large to work with by hand."""
    context.require_small_graph()
    if context.graph.inputs.shape[1] > _MAX_FEATURES:
        raise ExplorerError(
            _("This question needs a graph with at most {most} features.", most=_MAX_FEATURES)
        )
    return context.graph.inputs.toarray()


def _rows_to_ask(context: QuestionContext) -> tuple[Array, str]:
    """Return the rows that the answer must have, and a sentence that names them unless they are all."""
    if context.graph.n_nodes <= _MAX_NODES_FOR_ALL_ROWS:
        return np.arange(context.graph.n_nodes), ""
    names = join_with_and(context.node_name(row) for row in range(_ROWS_ASKED_OTHERWISE))
    return np.arange(_ROWS_ASKED_OTHERWISE), _("Give only the rows of {names}.", names=names)


def _row_names(context: QuestionContext, rows: Array) -> dict[str, str]:
    return {context.graph.ids[row]: context.node_name(row) for row in rows}


def _describe_layout(context: QuestionContext) -> str:
    """Say how the graph becomes a matrix: the conventions for arrows and weights, and the nodes' order."""
    names = join_with_commas(context.node_name(node) for node in range(context.graph.n_nodes))
    order = _("The nodes are in the order {names}.", names=names)
    return join_sentences(describe_conventions(context), order)


def _definition(context: QuestionContext) -> str:
    """Return the formula of Â as LaTeX."""
    return operator_formula(context.after.operator, context.graph)
