"""Questions about Â, and about what layers do to the nodes' numbers."""

import numpy as np

from gcn_core.errors import ExplorerError
from gcn_core.figures.network import MAX_NODES_WITH_VALUES
from gcn_core.graphs.graph import Array
from gcn_core.graphs.projection import printable_features
from gcn_core.lessons.depth.study import DepthStudy
from gcn_core.lessons.home.findings import Mixing
from gcn_core.lessons.home.sentences import describe_mixing
from gcn_core.lessons.home.settings import ROUNDS
from gcn_core.lessons.matrices.findings import GROWTH_LAYERS, Growth
from gcn_core.lessons.matrices.sentences import describe_growth
from gcn_core.lessons.matrices.settings import MAX_LAYER_FEATURES
from gcn_core.lessons.message_passing.settings import MAX_MESSAGE_FEATURES
from gcn_core.lessons.questions.common import (
    Divisor,
    best_node_key,
    describe_conventions,
    entry_divisors,
    mistaken_operators,
    node_options,
)
from gcn_core.lessons.questions.question import AnswerKey, Mistake, Question, QuestionContext
from gcn_core.maths.message_passing import pass_messages
from gcn_core.maths.operators import NORMALISATIONS
from gcn_core.text.notation import (
    format_decimal,
    format_decimal_factor,
    format_exact,
    format_percent,
    format_vector,
)
from gcn_core.text.translation import _, join_sentences, join_with_semicolons

#: The numbers that a student calculates with are written with this many digits.
_GIVEN_DIGITS = 6
#: A receiver with this many neighbours makes a sum that is neither trivial nor long.
_IDEAL_NEIGHBOURS = 3


def ask_entry(context: QuestionContext) -> Question:
    """Ask for one entry of Â."""
    context.require_small_graph()
    operator = context.after.operator
    i, j = _choose_edge(context)
    value = float(operator.matrix[i, j])
    names = {"row": context.node_name(i), "column": context.node_name(j)}

    divisors = entry_divisors(operator, i, j)
    degree_sentences = [
        _(
            "Node {name} has degree {degree}.",
            name=context.node_name(divisor.node),
            degree=format_decimal(divisor.degree, _GIVEN_DIGITS),
        )
        for divisor in divisors
    ]
    calculation = _format_quotient(operator.adjacency[i, j], divisors)
    if calculation != format_exact(value):
        calculation = f"{calculation} = {format_exact(value)}"
    key = AnswerKey(
        answers=[value],
        explanation=join_sentences(*degree_sentences, _("The entry is {working}.", working=calculation)),
        hint=_("Find the degrees of {row} and {column} first. A self-loop counts as 1.", **names),
        mistakes=[Mistake(float(matrix[i, j]), hint) for matrix, hint in mistaken_operators(context)],
    )
    prompt = join_sentences(
        describe_conventions(context), _("What is the entry of Â in row {row}, column {column}?", **names)
    )
    focus = {"node": context.graph.ids[i], "sender": context.graph.ids[j]}
    return Question("number", prompt, lambda: key, focus=focus)


def ask_gathered_value(context: QuestionContext) -> Question:
    """Ask for the number that one node gathers, which is an entry of Âx."""
    context.require_small_graph()
    i, _sender = _choose_edge(context)
    name = context.node_name(i)
    x = _first_feature(context)
    a_hat = context.after.operator.matrix
    value = float((a_hat @ x)[i])

    row = a_hat[[i]]
    terms = []
    for j, weight in zip(row.indices, row.data, strict=True):
        if weight == 1:
            terms.append(format_decimal_factor(x[j], _GIVEN_DIGITS))
        else:
            terms.append(f"{format_exact(weight)} · {format_decimal_factor(x[j], _GIVEN_DIGITS)}")
    key = AnswerKey(
        answers=[value],
        explanation=_(
            "Node {name} gets {working} = {value}.",
            name=name,
            working=" + ".join(terms) or "0",
            value=format_exact(value),
        ),
        hint=join_sentences(
            _("List the nodes that send a message to node {name}.", name=name),
            _(NORMALISATIONS[context.after.settings.norm].idea),
        ),
        mistakes=[Mistake(float((matrix @ x)[i]), hint) for matrix, hint in mistaken_operators(context)],
    )
    prompt = join_sentences(
        describe_conventions(context),
        _describe_values(context, x),
        _("What number does node {name} get?", name=name),
    )
    focus = {"node": context.graph.ids[i], "sender": "", "column": 0}
    return Question("number", prompt, lambda: key, focus=focus)


def ask_largest_change(context: QuestionContext) -> Question:
    """Ask for the node whose number one layer changes most."""
    context.require_small_graph()
    graph = context.graph
    x = _first_feature(context)
    new_x = context.after.operator.matrix @ x
    best = _indices_of_largest(abs(new_x - x))

    def describe(node: int) -> str:
        return _(
            "Node {name} goes from {old} to {new}.",
            name=context.node_name(node),
            old=format_decimal(x[node]),
            new=format_decimal(new_x[node]),
        )

    key = best_node_key(
        graph, best, describe, if_right=_("No node changes more."), if_wrong=_("Another node changes more.")
    )
    prompt = join_sentences(
        describe_conventions(context),
        _describe_values(context, x),
        _("Click the node whose number changes most."),
    )
    focus = {"node": graph.ids[best[0]], "sender": "", "column": 0}
    return Question("node", prompt, lambda: key, node_options(graph), focus=focus)


def ask_heaviest_neighbour(context: QuestionContext) -> Question:
    """Ask for the neighbour whose message has the largest weight in a node's row of Â."""
    context.require_small_graph()
    graph = context.graph
    i, _sender = _choose_edge(context)
    weights = context.after.operator.matrix[[i]].toarray()[0]
    is_neighbour = graph.adjacency[[i]].toarray()[0] > 0
    is_neighbour[i] = False
    # A neighbour's weight can be 0, and it must still beat the nodes that are no neighbours.
    best = _indices_of_largest(np.where(is_neighbour, weights, -1))

    def describe(j: int) -> str:
        name = context.node_name(j)
        if not is_neighbour[j]:
            return _("Node {name} is not a neighbour of {node}.", name=name, node=context.node_name(i))
        return _(
            "The message from node {name} is multiplied by {weight}, which is {value}.",
            name=name,
            weight=format_exact(weights[j]),
            value=format_decimal(weights[j], digits=2),
        )

    key = best_node_key(
        graph, best, describe, if_right=_("No neighbour counts more."), if_wrong=_("Try another node.")
    )
    prompt = _("Click the neighbour whose message counts most for node {name}.", name=context.node_name(i))
    focus = {"node": graph.ids[i], "sender": ""}
    return Question("node", prompt, lambda: key, node_options(graph), focus=focus)


def ask_output_entry(context: QuestionContext) -> Question:
    """Ask for one entry of ReLU(a·W), given the row a that a node has gathered."""
    context.require_small_graph()
    view = context.after
    rule = view.settings.rule()
    if rule.update != "linear" or rule.activation != "relu":
        raise ExplorerError(_("This question needs a linear update with ReLU."))
    i = view.node_or_default(view.settings.node)
    x = printable_features(context.graph.inputs, MAX_MESSAGE_FEATURES)
    layer = pass_messages(view.operator, x, rule, np.array([i]))
    gathered = layer.aggregate[i].round(2)
    w = layer.weights["W"]
    z = gathered @ w
    # A negative entry is the best to ask for, because ReLU then has something to do.
    column = int(z.argmin() if z.min() < 0 else z.argmax())
    before_relu = float(z[column])
    after_relu = max(before_relu, 0)

    terms = [
        f"{format_decimal_factor(value, _GIVEN_DIGITS)} · {format_decimal_factor(weight, _GIVEN_DIGITS)}"
        for value, weight in zip(gathered, w[:, column], strict=True)
    ]
    calculation = f"{' + '.join(terms)} = {format_decimal(before_relu, digits=4)}"
    mistakes = [
        Mistake(before_relu, _("That is the result before ReLU, which turns negative numbers into 0."))
    ]
    if w.shape[0] == w.shape[1]:
        with_row = max(float(gathered @ w[column]), 0)
        mistakes.append(Mistake(with_row, _("You have used a row of W, but the product needs a column.")))
    key = AnswerKey(
        # The student may start from the rounded row in the prompt, or from the exact one.
        answers=[after_relu, float(layer.output[i, column])],
        explanation=_(
            "{working}, and ReLU of that is {value}.",
            working=calculation,
            value=format_decimal(after_relu, digits=4),
        ),
        hint=_(
            "Multiply each entry of a by the matching entry in column {column} of W, and add up the "
            "products.",
            column=column + 1,
        ),
        mistakes=mistakes,
    )
    prompt = _(
        "Aggregation gives node {name} the row a = {total}. What is entry {column} of ReLU(a·W)?",
        name=context.node_name(i),
        total=format_vector(gathered),
        column=column + 1,
    )
    return Question("number", prompt, lambda: key, focus={"node": context.graph.ids[i]})


def ask_growth(context: QuestionContext) -> Question:
    """Ask whether the numbers grow, stay or shrink when Â is applied many times."""

    def solve() -> AnswerKey:
        growth = Growth.of(context.after.operator)
        size = growth.sizes[-1]
        if size >= 10 or np.isnan(size):
            answer = "grows"
        elif size <= 0.1 or growth.most_shrink:
            answer = "shrinks"
        else:
            answer = "stays"
        return AnswerKey([answer], describe_growth(growth))

    options = {
        "grows": _("At least ten times as large"),
        "stays": _("About the same size"),
        "shrinks": _("A tenth as large, or less"),
    }
    prompt = _("Every node starts with 1. How large are the numbers after {n} layers?", n=GROWTH_LAYERS)
    return Question("prediction", prompt, solve, options)


def ask_mixing_outcome(context: QuestionContext) -> Question:
    """Ask whether the nodes' numbers are alike after many rounds of taking the mean."""

    def solve() -> AnswerKey:
        mean_operator = context.after.operator_for("row", loops=True)
        first, last = Mixing.after_rounds((0, ROUNDS[-1]), context.graph, mean_operator)
        answer = "alike" if last.is_nearly_uniform(first) else "apart"
        span = _(
            "The numbers range from {low} to {high}.",
            low=format_decimal(last.values.min()),
            high=format_decimal(last.values.max()),
        )
        return AnswerKey([answer], join_sentences(describe_mixing(last, first), span))

    options = {"apart": _("Some are still clearly higher than others"), "alike": _("All are nearly the same")}
    prompt = _("How do the nodes' numbers compare after {n} rounds?", n=ROUNDS[-1])
    return Question("prediction", prompt, solve, options)


def ask_smoothing_layer(context: QuestionContext) -> Question:
    """Ask for the first layer at which the measure of smoothing is below a tenth of its first value."""
    study = DepthStudy(context.after)
    curve = np.zeros(1)
    if study.profile.rows:
        curve = np.nan_to_num(study.profile.curves[study.headline])
    layers_below = np.flatnonzero(curve < 0.1 * curve[0])
    if not len(layers_below):
        raise ExplorerError(
            _("On this graph the differences never fall to a tenth, so this question cannot be asked.")
        )
    layer = int(layers_below[0])
    key = AnswerKey(
        answers=[layer],
        explanation=_(
            "The differences are {more} of their starting size at layer {before}, and only {less} at layer "
            "{k}.",
            before=layer - 1,
            more=format_percent(curve[layer - 1] / curve[0]),
            k=layer,
            less=format_percent(curve[layer] / curve[0]),
        ),
        hint=_("Step through the layers with ›, and read how much of the difference is left at each."),
    )
    if study.headline == "energy":
        prompt = _("At which layer do neighbours first differ less than 10% as much as at the start?")
    else:
        prompt = _("At which layer do the embeddings first differ less than 10% as much as at the start?")
    return Question("number", prompt, lambda: key, focus={"layer": layer})


def _choose_edge(context: QuestionContext) -> tuple[int, int]:
    """Return the indices of the receiver and the sender that a question is about.

    They are the step's own where this graph has them. Otherwise they are an edge between unequal degrees.
    """
    view = context.after
    step_receiver = view.node_index(view.settings.node)
    step_sender = view.node_index(view.settings.sender)
    entries = context.graph.adjacency.tocoo()
    degrees = np.diff(context.graph.adjacency.indptr)

    def preference(edge: tuple[int, int]) -> tuple[object, ...]:
        i, j = edge
        return (
            i != j,
            i == step_receiver,
            j == step_sender,
            degrees[i] != degrees[j],
            -abs(degrees[i] - _IDEAL_NEIGHBOURS),
        )

    return max(zip(entries.row.tolist(), entries.col.tolist(), strict=True), key=preference)


def _first_feature(context: QuestionContext) -> Array:
    """Return the first column of H as the Matrices page shows it, with shape (nodes,)."""
    return printable_features(context.graph.inputs, MAX_LAYER_FEATURES)[:, 0]


def _describe_values(context: QuestionContext, x: Array) -> str:
    """List the nodes' numbers, unless the picture shows exactly those."""
    if len(x) <= MAX_NODES_WITH_VALUES and context.graph.inputs.shape[1] == 1:
        return ""
    values = [
        f"{context.node_name(node)}: {format_decimal(value, _GIVEN_DIGITS)}" for node, value in enumerate(x)
    ]
    return _("The nodes hold these numbers: {numbers}.", numbers=join_with_semicolons(values))


def _indices_of_largest(values: Array) -> Array:
    """Return the indices of all values that equal the largest, apart from rounding errors."""
    return np.flatnonzero(np.isclose(values, values.max(), rtol=1e-9, atol=0))


def _format_quotient(weight: float, divisors: list[Divisor]) -> str:
    """Write an edge's weight over its divisors, such as 1/(√4 · √2)."""
    numerator = format_decimal(weight, _GIVEN_DIGITS)
    if not divisors:
        return numerator
    factors = []
    for divisor in divisors:
        degree = format_decimal(divisor.degree, _GIVEN_DIGITS)
        factors.append(f"√{degree}" if divisor.is_root else degree)
    denominator = " · ".join(factors)
    if "·" in denominator:
        return f"{numerator}/({denominator})"
    return f"{numerator}/{denominator}"
