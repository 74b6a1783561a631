"""Questions about Â, and about what layers do to the nodes' numbers."""

import numpy as np

from gcn_core.errors import ExplorerError
from gcn_core.figures.network import MAX_NODES_WITH_VALUES
from gcn_core.graphs.graph import Array
from gcn_core.graphs.projection import printable_features
from gcn_core.lessons.depth.study import DepthStudy
from gcn_core.lessons.home import sentences as mixing
from gcn_core.lessons.home.findings import Mixing
from gcn_core.lessons.home.settings import ROUNDS
from gcn_core.lessons.matrices import sentences
from gcn_core.lessons.matrices.findings import GROWTH_LAYERS, Growth
from gcn_core.lessons.questions.question import AnswerKey, Question, QuestionContext
from gcn_core.maths.message_passing import pass_messages
from gcn_core.maths.operators import NORMALISATIONS
from gcn_core.text.notation import format_decimal, format_exact, format_percent, format_vector
from gcn_core.text.translation import N_, _, join_sentences, join_with_semicolons

#: A normalisation that was applied by mistake → what it does.
_INSTEAD = {
    "sum": N_("That divides by no degree at all."),
    "row": N_("That divides by the whole degree of the receiver, the row's node, and by nothing else."),
    "col": N_("That divides by the whole degree of the sender, the column's node, and by nothing else."),
    "both": N_("That divides by both degrees, without a square root."),
    "sym": N_("That divides by the square roots of both degrees."),
}


def entry(case: QuestionContext) -> Question:
    case.by_hand()
    built, (i, j) = case.after.operator, _edge(case)
    kind, value = NORMALISATIONS[built.norm], float(built.matrix[i, j])
    names = {"row": case.name(i), "column": case.name(j)}
    ends = [(kind.receiver_power, built.degrees[i], i), (kind.sender_power, built.sender_degrees[j], j)]
    under = " · ".join(
        "√" * (power < 1) + format_decimal(degree, 6) for power, degree, _node in ends if power
    )
    weight = format_decimal(built.adjacency[i, j], 6)
    worked = [
        f"{weight}/({under})" if "·" in under else f"{weight}/{under}" if under else weight,
        format_exact(value),
    ]
    key = AnswerKey(
        [value],
        join_sentences(
            *(
                _("Node {name} has degree {degree}.", name=case.name(node), degree=format_decimal(degree, 6))
                for power, degree, node in ends
                if power
            ),
            _("The entry is {working}.", working=" = ".join(dict.fromkeys(worked))),
        ),
        _("Find the degrees of {row} and {column} first. A self-loop counts as 1.", **names),
        [(float(matrix[i, j]), hint) for matrix, hint in mistaken(case)],
    )
    asked = _("What is the entry of Â in row {row}, column {column}?", **names)
    prompt = join_sentences(conventions(case), asked)
    return Question(
        "number", prompt, lambda: key, focus={"node": case.graph.ids[i], "sender": case.graph.ids[j]}
    )


def gather(case: QuestionContext) -> Question:
    case.by_hand()
    (i, _j), x, matrix = _edge(case), _numbers(case), case.after.operator.matrix
    row, value = matrix[[i]], float((matrix @ x)[i])
    terms = [
        _factor(x[j]) if weight == 1 else f"{format_exact(weight)} · {_factor(x[j])}"
        for j, weight in zip(row.indices, row.data, strict=True)
    ]
    key = AnswerKey(
        [value],
        _(
            "Node {name} gets {working} = {value}.",
            name=case.name(i),
            working=" + ".join(terms) or "0",
            value=format_exact(value),
        ),
        join_sentences(
            _("List the nodes that send to node {name}.", name=case.name(i)),
            _(NORMALISATIONS[case.after.settings.norm].idea),
        ),
        [(float((other @ x)[i]), hint) for other, hint in mistaken(case)],
    )
    prompt = join_sentences(
        conventions(case), _holdings(case, x), _("What number does node {name} get?", name=case.name(i))
    )
    return Question(
        "number", prompt, lambda: key, focus={"node": case.graph.ids[i], "sender": "", "column": 0}
    )


def changes(case: QuestionContext) -> Question:
    case.by_hand()
    x, ids = _numbers(case), case.graph.ids
    after = case.after.operator.matrix @ x
    best = _highest(abs(after - x))

    def goes(node: int) -> str:
        return _(
            "Node {name} goes from {old} to {new}.",
            name=case.name(node),
            old=format_decimal(x[node]),
            new=format_decimal(after[node]),
        )

    key = AnswerKey(
        [ids[node] for node in best],
        join_sentences(*map(goes, best[:3]), _("No node changes more.")),
        mistakes=[
            (name, join_sentences(goes(node), _("Another changes more."))) for node, name in enumerate(ids)
        ],
    )
    prompt = join_sentences(
        conventions(case), _holdings(case, x), _("Click the node whose number changes most.")
    )
    focus = {"node": ids[best[0]], "sender": "", "column": 0}
    return Question("node", prompt, lambda: key, dict(zip(ids, ids, strict=True)), focus=focus)


def loudest(case: QuestionContext) -> Question:
    case.by_hand()
    (i, _j), ids = _edge(case), case.graph.ids
    weights = np.where(np.arange(len(ids)) == i, -1, case.after.operator.matrix[[i]].toarray()[0])
    best, joined = _highest(weights), case.graph.adjacency[[i]].indices

    def counts(j: int) -> str:
        if j == i or j not in joined:
            return _("Node {name} is no neighbour of {node}.", name=case.name(j), node=case.name(i))
        return _(
            "Node {name} counts with {weight}, which is {value}.",
            name=case.name(j),
            weight=format_exact(weights[j]),
            value=format_decimal(weights[j], 2),
        )

    key = AnswerKey(
        [ids[j] for j in best],
        join_sentences(*map(counts, best[:3]), _("No neighbour counts more.")),
        mistakes=[(name, join_sentences(counts(j), _("Try another."))) for j, name in enumerate(ids)],
    )
    prompt = _("Click the neighbour of node {name} whose message counts most for it.", name=case.name(i))
    return Question(
        "node", prompt, lambda: key, dict(zip(ids, ids, strict=True)), focus={"node": ids[i], "sender": ""}
    )


def output(case: QuestionContext) -> Question:
    case.by_hand()
    context, rule = case.after, case.after.settings.rule()
    if (rule.update, rule.activation) != ("linear", "relu"):
        raise ExplorerError(_("This question needs a linear update with ReLU."))
    i = context.node_or_default(context.settings.node)
    passing = pass_messages(context.operator, printable_features(case.graph.inputs, 3), rule, np.array([i]))
    total, weights = passing.aggregate[i].round(2), passing.weights["W"]
    products = total @ weights
    column = int(products.argmin() if products.min() < 0 else products.argmax())
    value, terms = float(products[column]), zip(total, weights[:, column], strict=True)
    working = f"{' + '.join(f'{_factor(a)} · {_factor(w)}' for a, w in terms)} = {format_decimal(value, 4)}"
    key = AnswerKey(
        [max(value, 0), float(passing.output[i, column])],
        _("{working}, and ReLU makes that {value}.", working=working, value=format_decimal(max(value, 0), 4)),
        _("Multiply the gathered numbers by column {column} of W, and add up.", column=column + 1),
        [
            (value, _("That is before ReLU, which turns a negative number into 0.")),
            *[
                (
                    max(float(total @ weights[column]), 0),
                    _("That uses a row of W. The product takes a column."),
                )
                for _square in range(weights.shape[0] == weights.shape[1])
            ],
        ],
    )
    prompt = _(
        "Node {name} has gathered a = {total}. What is entry {column} of ReLU(a·W)?",
        name=case.name(i),
        total=format_vector(total),
        column=column + 1,
    )
    return Question("number", prompt, lambda: key, focus={"node": case.graph.ids[i]})


def growth(case: QuestionContext) -> Question:
    def solve() -> AnswerKey:
        found = Growth.of(case.after.operator)
        size = found.sizes[-1]
        shrinks = size <= 0.1 or found.most_shrink
        return AnswerKey(
            ["grows" if not size < 10 else "shrinks" if shrinks else "stays"],
            sentences.describe_growth(found),
        )

    options = {
        "grows": _("Ten times as large, or more"),
        "stays": _("Of much the same size"),
        "shrinks": _("A tenth, or less"),
    }
    prompt = _("Every node starts with 1. What are the numbers like after {n} layers?", n=GROWTH_LAYERS)
    return Question("prediction", prompt, solve, options)


def limit(case: QuestionContext) -> Question:
    def solve() -> AnswerKey:
        first, last = Mixing.after_rounds((0, ROUNDS[-1]), case.graph, case.after.operator_for("row", True))
        span = _(
            "The numbers run from {low} to {high}.",
            low=format_decimal(last.values.min()),
            high=format_decimal(last.values.max()),
        )
        return AnswerKey(
            ["alike" if last.is_nearly_uniform(first) else "apart"],
            join_sentences(mixing.describe_mixing(last, first), span),
        )

    options = {"apart": _("Some are still clearly higher than others"), "alike": _("All are nearly the same")}
    return Question(
        "prediction", _("What are the numbers like after {n} rounds?", n=ROUNDS[-1]), solve, options
    )


def energy(case: QuestionContext) -> Question:
    study = DepthStudy(case.after)
    curve = np.nan_to_num(study.profile.curves[study.headline]) if study.profile.rows else np.zeros(1)
    if not len(below := np.flatnonzero(curve < 0.1 * curve[0])):
        raise ExplorerError(
            _("On this graph the differences never fall to a tenth, so this question cannot be asked.")
        )
    k = int(below[0])
    key = AnswerKey(
        [k],
        _(
            "At layer {before} the differences are {more} of what they were, and at layer {k} only {less}.",
            before=k - 1,
            more=format_percent(curve[k - 1] / curve[0]),
            k=k,
            less=format_percent(curve[k] / curve[0]),
        ),
        _("Step through the layers with ›, and read the share under the picture."),
    )
    if study.headline == "energy":
        prompt = _("At which layer do neighbours first differ less than 10% as much as at the start?")
    else:
        prompt = _("At which layer do the rows first differ less than 10% as much as at the start?")
    return Question("number", prompt, lambda: key, focus={"layer": k})


def _edge(case: QuestionContext) -> tuple[int, int]:
    """The step's own receiver and sender, where this graph has them. Else an edge between unlike degrees."""
    context, entries = case.after, case.graph.adjacency.tocoo()
    node, sender = (context.node_index(name) for name in (context.settings.node, context.settings.sender))
    counts = np.diff(case.graph.adjacency.indptr)

    def fitness(edge: tuple[int, int]) -> tuple[object, ...]:
        i, j = edge
        return i != j, i == node, j == sender, counts[i] != counts[j], -abs(counts[i] - 3)

    return max(zip(entries.row.tolist(), entries.col.tolist(), strict=True), key=fitness)


def mistaken(case: QuestionContext) -> list[tuple[Array, str]]:
    """The matrices that usual mistakes lead to, each with its hint."""
    context, norm, loops = case.after, case.after.settings.norm, case.after.settings.loops
    if not loops:
        of_loops = _("You have counted the node itself. Without self-loops, only its neighbours count.")
    elif norm == "sum":
        of_loops = _("You have left out the self-loop: a node sends to itself too.")
    else:
        of_loops = _(
            "You have left out the self-loops: a node sends to itself too, which adds 1 to its degree."
        )
    turned = _("You have swapped row and column. The row is the node that receives, and the column sends.")
    here = _("What is wanted: {rule}", rule=_(NORMALISATIONS[norm].idea))
    others = [
        (context.operator_for(other, loops).matrix, join_sentences(_(hint), here))
        for other, hint in _INSTEAD.items()
        if norm not in (other, "sum")
    ]
    wrong = [
        (context.operator_for(norm, not loops).matrix, of_loops),
        (context.operator.matrix.T, turned),
        *others,
    ]
    return [(matrix.toarray(), hint) for matrix, hint in wrong]


def conventions(case: QuestionContext) -> str:
    """What a course's text leaves unsaid, about arrows and weights."""
    weighs = _("An edge's number stands in A in place of 1.") if case.graph.weighted else ""
    return join_sentences(weighs, *sentences.describe_conventions(case.graph, case.after.operator))


def _numbers(case: QuestionContext) -> Array:
    """The first column of H, as the Matrices page shows it."""
    return printable_features(case.graph.inputs, 6)[:, 0]


def _holdings(case: QuestionContext, x: Array) -> str:
    """The nodes' numbers, where the picture has no room for them or shows more."""
    if len(x) <= MAX_NODES_WITH_VALUES and case.graph.inputs.shape[1] == 1:
        return ""
    held = join_with_semicolons(
        f"{case.name(node)}: {format_decimal(value, 6)}" for node, value in enumerate(x)
    )
    return _("The nodes hold these numbers: {numbers}.", numbers=held)


def _highest(values: Array) -> Array:
    return np.flatnonzero(np.isclose(values, values.max(), rtol=1e-9, atol=0))


def _factor(value: float) -> str:
    return f"({format_decimal(value, 6)})" if value < 0 else format_decimal(value, 6)
