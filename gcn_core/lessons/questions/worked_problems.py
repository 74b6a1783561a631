"""The course's questions at full length, for paper: the answer is whole, and has a worked solution."""

from fractions import Fraction

import numpy as np

from gcn_core.errors import ExplorerError
from gcn_core.graphs.graph import NO_LABEL, Array, short_name
from gcn_core.graphs.structure import components
from gcn_core.lessons.common.formulas import latex_words, matrix_symbols, node_symbol, operator_formula
from gcn_core.lessons.home.findings import Mixing
from gcn_core.lessons.model.worked_model import WorkedModel
from gcn_core.lessons.questions.layers import conventions, mistaken
from gcn_core.lessons.questions.question import AnswerKey, Question, QuestionContext
from gcn_core.lessons.questions.replies import encode_node_set
from gcn_core.maths.message_passing import LayerRule, small_weights
from gcn_core.maths.operators import NORMALISATIONS
from gcn_core.text.notation import format_decimal, format_exact
from gcn_core.text.translation import _, join_sentences, join_with_and, join_with_commas, ngettext

#: Of a graph with more nodes than the first number, only so many rows are asked for.
_ALL_ROWS, _SOME_ROWS = 6, 4
_MOST_FEATURES = 3


def a_hat(case: QuestionContext) -> Question:
    case.by_hand()
    built, (rows, which) = case.after.operator, _rows(case)
    adjacency, degree = matrix_symbols(built.self_loops, latex=True)
    matrix, entries = built.matrix.toarray(), built.matrix.tocoo()
    i, j = max(
        zip(entries.row.tolist(), entries.col.tolist(), strict=True), key=lambda at: (at[0] != at[1], -at[0])
    )
    kind = NORMALISATIONS[built.norm]
    ends = (kind.receiver_power, built.degrees[i]), (kind.sender_power, built.sender_degrees[j])
    under = r" \cdot ".join(
        rf"\sqrt{{{_number(d)}}}" if power < 1 else _number(d) for power, d in ends if power
    )
    example = rf"\hat A_{{{_symbol(case, i)},{_symbol(case, j)}}} = \frac{{{_number(built.adjacency[i, j])}}}"
    degrees = rf"{degree} = \mathrm{{diag}}({', '.join(map(_number, built.degrees))})"
    key = AnswerKey(
        [matrix[rows]],
        _(kind.idea),
        _("Find every node's degree first. A self-loop counts as 1."),
        [(other[rows], hint) for other, hint in mistaken(case)],
        [
            (
                _("Write down who sends to whom. The row sums are the degrees."),
                rf"{adjacency} = {_matrix(built.adjacency.toarray())} \qquad {degrees}",
            ),
            (
                join_sentences(_(kind.idea), _("For example:")),
                f"{example}{{{under or 1}}} = {_number(matrix[i, j])}",
            ),
            (_("The same for every entry gives the answer."), _named(case, r"\hat A", matrix, rows)),
        ],
    )
    prompt = join_sentences(_("Build the matrix Â of this graph."), conventions(case), _order(case), which)
    return Question("matrix", prompt, lambda: key, _row_names(case, rows), given=_definition(case))


def layer(case: QuestionContext) -> Question:
    x, settings, (rows, which) = _features(case), case.after.settings, _rows(case)
    if settings.activation != "relu":
        raise ExplorerError(_("This question needs a linear update with ReLU."))
    w = small_weights(LayerRule(seed=settings.seed, typed_weight=settings.weights("w0")), x.shape[1])["W"]
    matrix = case.after.operator.matrix.toarray()
    z = matrix @ x @ w
    turned = _("That uses the rows of W. The product takes its columns.")
    key = AnswerKey(
        [np.maximum(z, 0)[rows]],
        _("Â mixes the rows of X, W mixes the columns, and ReLU turns what is negative into 0."),
        _("Gather first, which gives ÂX. Then multiply by W, and apply ReLU last."),
        [
            (z[rows], _("That is before ReLU, which turns a negative number into 0.")),
            *([(np.maximum(matrix @ x @ w.T, 0)[rows], turned)] if w.shape[0] == w.shape[1] else []),
            *((np.maximum(other @ x @ w, 0)[rows], hint) for other, hint in mistaken(case)),
        ],
        [
            (
                join_sentences(_(NORMALISATIONS[settings.norm].idea), _("So first gather.")),
                _named(case, r"\hat A", matrix, rows)
                + r"\qquad "
                + _named(case, r"\hat A X", matrix @ x, rows),
            ),
            (
                _("Multiply by W. Then ReLU turns what is negative into 0."),
                _named(case, r"\hat A X W", z, rows)
                + r"\qquad "
                + _named(case, "H'", np.maximum(z, 0), rows),
            ),
        ],
    )
    prompt = join_sentences(
        _("Apply one layer: find H′ = ReLU(ÂXW)."), conventions(case), _order(case), which
    )
    given = rf"X = {_matrix(x)} \qquad W = {_matrix(w)} \qquad {_definition(case)}"
    return Question("matrix", prompt, lambda: key, _row_names(case, rows), given=given)


def field(case: QuestionContext) -> Question:
    case.by_hand()
    context, ids, layers = case.after, case.graph.ids, case.after.settings.hop
    node = context.node_or_default(context.settings.node)
    heard = [np.arange(len(ids)) == node]
    for _layer in range(layers):
        heard.append(heard[-1] @ context.operator.matrix.toarray().astype(bool))
    found = [np.flatnonzero(each).tolist() for each in heard]

    def after(k: int) -> str:
        return ngettext(
            "After {n} layer, node {name} has heard from {names}.",
            "After {n} layers, node {name} has heard from {names}.",
            k,
            name=case.name(node),
            names=join_with_and([case.name(each) for each in found[k]] or [_("nobody")]),
        )

    hint = _("Each layer adds every node that sends to one that you have so far.")
    key = AnswerKey(
        [encode_node_set(ids[each] for each in found[-1])],
        after(layers),
        hint,
        [
            (
                encode_node_set(ids[each] for each in found[-1] if each != node),
                _("Have you counted the node itself?"),
            ),
            *(
                (
                    encode_node_set(ids[each] for each in some),
                    _("That is with fewer layers. Those that send to them count too."),
                )
                for some in found[1:-1]
            ),
        ],
        [(join_sentences(hint, *map(after, range(1, layers + 1))), "")],
    )
    asked = ngettext(
        "Which nodes' features have gone into node {name} after {n} layer?",
        "Which nodes' features have gone into node {name} after {n} layers?",
        layers,
        name=case.name(node),
    )
    loops = _("Every node has a self-loop.") if context.settings.loops else ""
    arrows = _("A message goes the way that its arrow points.") if case.graph.directed else ""
    prompt = join_sentences(asked, _("They are its receptive field."), loops, arrows)
    return Question("nodes", prompt, lambda: key, dict(zip(ids, ids, strict=True)), focus={"node": ids[node]})


def limit(case: QuestionContext) -> Question:
    case.by_hand()
    graph, context = case.graph, case.after
    if graph.directed:
        raise ExplorerError(_("This question needs an undirected graph."))
    mean, node = context.operator_for("row", True), context.node_or_default(context.settings.node)
    x, part = (
        Mixing.after_rounds((0,), graph, mean)[0].values,
        components(graph.adjacency) == components(graph.adjacency)[node],
    )
    degrees, held, plain = mean.degrees[part], x[part], graph.degrees[part]
    value = float(degrees @ held / degrees.sum())
    terms = " + ".join(rf"{_number(d)} \cdot {_factor(v)}" for d, v in zip(degrees, held, strict=True))
    working = _(
        "The limit is the mean of the first numbers, weighted by degree: {value}.",
        value=_number(value, False),
    )
    only = (
        ""
        if part.all()
        else _("Only the nodes that can be reached from node {name} count.", name=case.name(node))
    )
    key = AnswerKey(
        [value],
        join_sentences(working, only),
        _("Look for a weighted sum of the numbers that no layer changes. The weights are degrees."),
        [
            (
                float(held.mean()),
                _("That is the plain mean. A node with more neighbours is heard more often."),
            ),
            (float(plain @ held / (plain.sum() or 1)), _("Each degree must count the self-loop too.")),
            (float(mean.degrees @ x / mean.degrees.sum()), only),
        ],
        [
            (
                join_sentences(
                    _(
                        "Means of means bring all nodes that are connected to one number z; with self-loops "
                        "they cannot swing to and fro. And since Ã is symmetric, no layer changes the sum of "
                        "the numbers weighted by degree."
                    ),
                    only,
                ),
                r"\sum_i \tilde d_i\, x_i' = \sum_i \sum_j \tilde A_{ij}\, x_j = \sum_j \tilde d_j\, x_j",
            ),
            (
                _("In the limit that sum is z times the sum of the degrees."),
                rf"z = \frac{{{terms}}}{{{' + '.join(map(_number, degrees))}}} = {_number(value)}",
            ),
        ],
    )
    prompt = join_sentences(
        _(
            "Each node holds one number of x. Again and again, every node takes the mean of its own number "
            "and its neighbours'. Which number does node {name} approach?",
            name=case.name(node),
        ),
        _("The mean is weighted by the edges' numbers.") if graph.weighted else "",
        conventions(case),
        _order(case),
    )
    given = rf"x = ({', '.join(map(_number, x))}) \qquad x' = \tilde D^{{-1}}\, \tilde A\, x"
    return Question("number", prompt, lambda: key, given=given)


def descent(case: QuestionContext) -> Question:
    x, study, rate = _features(case), WorkedModel(case.after), case.after.settings.rate
    labelled = np.flatnonzero(study.targets != NO_LABEL)
    if len(labelled) != 1 or case.after.settings.taken not in study.steps or len(study.graph.classes) != 2:
        raise ExplorerError(
            _("This question needs a graph in which exactly one node has a label to train with.")
        )
    now, matrix, node = study.current_step, study.a_hat.toarray(), int(labelled[0])
    near, own = np.flatnonzero(matrix[node]), labelled
    if now.w0.shape[1] != 2:
        raise ExplorerError(_("This question needs a model with two hidden units."))
    old, gradient = np.vstack([now.w0, now.w1]), np.vstack([now.dw0, now.dw1])
    new, unmasked = old - rate * gradient, np.vstack([(matrix @ x).T @ now.dh, now.dw1])
    y = np.eye(2)[study.targets[own]]

    def line(*parts: tuple[str, Array, Array]) -> str:
        return r" \qquad ".join(_named(case, *part) for part in parts)

    key = AnswerKey(
        [new],
        _(
            "The loss was {loss}. Each weight moves by η times its gradient, against it.",
            loss=format_decimal(now.loss),
        ),
        _("Go forward to P, and back from P − Y. Only the labelled node and its neighbours play a part."),
        [
            (old + rate * gradient, _("That goes up the gradient. A step subtracts it.")),
            (gradient, _("Those are the gradients. Now take the step.")),
            (old - gradient, _("You have left out η.")),
            (old - rate * unmasked, _("Where ReLU gave 0, no gradient passes.")),
        ],
        [
            (
                _(
                    "The loss sees only node {name}, so the first layer needs only the rows of {names}.",
                    name=case.name(node),
                    names=join_with_and(case.name(each) for each in near.tolist()),
                ),
                line((r"\hat A X", matrix @ x, near), (r"Z^0", now.z0, near), ("H", now.h, near)),
            ),
            (
                _("The second layer, with Z¹ = ÂHW¹, and the softmax."),
                line(
                    (r"\hat A", matrix, own),
                    (r"\hat A H", now.ah, own),
                    ("Z^1", now.z1, own),
                    ("P", now.p, own),
                ),
            ),
            (
                _("Write ∂M for the gradient of L by M. In ∂Z¹ the labelled row is P − Y; the rest is 0."),
                line((r"\partial Z^1", now.dz1, own))
                + rf"\qquad \partial W^1 = (\hat A H)^\top \partial Z^1 = {_matrix(now.dw1)}",
            ),
            (
                _("∂H = Âᵀ ∂Z¹ (W¹)ᵀ goes against the messages. ReLU lets it pass where Z⁰ is above 0."),
                line((r"\partial H", now.dh, near), (r"\partial Z^0", now.dz0, near))
                + rf"\qquad \partial W^0 = (\hat A X)^\top \partial Z^0 = {_matrix(now.dw0)}",
            ),
            (
                _("The step subtracts η times each gradient."),
                rf"W^0 \leftarrow {_matrix(new[:-2])} \qquad W^1 \leftarrow {_matrix(new[-2:])}",
            ),
        ],
    )
    prompt = join_sentences(
        _(
            "A GCN has H = ReLU(Z⁰) with Z⁰ = ÂXW⁰, and P = softmax(ÂHW¹). Only node {name} has a label, "
            "with Y = ({y}), and the loss L is its cross-entropy. Take one step of gradient descent. Give "
            "the new W⁰ and, under it, the new W¹.",
            name=case.name(node),
            y=", ".join(map(_number, y[0])),
        ),
        conventions(case),
        _order(case),
    )
    given = rf"X = {_matrix(x)} \qquad W^0 = {_matrix(now.w0)} \qquad W^1 = {_matrix(now.w1)}"
    given += rf"\qquad \eta = {_number(rate)} \qquad {_definition(case)}"
    rows = [
        _("{row} of {matrix}", row=row + 1, matrix=name)
        for name, weights in (("W⁰", now.w0), ("W¹", now.w1))
        for row in range(len(weights))
    ]
    options = dict(zip(rows, rows, strict=True))
    return Question("matrix", prompt, lambda: key, options, given=given, blocks={"W⁰": 0, "W¹": len(now.w0)})


def _features(case: QuestionContext) -> Array:
    case.by_hand()
    if case.graph.inputs.shape[1] > _MOST_FEATURES:
        raise ExplorerError(
            _("This question needs a graph with at most {most} features.", most=_MOST_FEATURES)
        )
    return case.graph.inputs.toarray()


def _rows(case: QuestionContext) -> tuple[Array, str]:
    if case.graph.n_nodes <= _ALL_ROWS:
        return np.arange(case.graph.n_nodes), ""
    return np.arange(_SOME_ROWS), _(
        "Give only the rows of {names}.", names=join_with_and(map(case.name, range(_SOME_ROWS)))
    )


def _row_names(case: QuestionContext, rows: Array) -> dict[str, str]:
    return {case.graph.ids[row]: case.name(row) for row in rows}


def _order(case: QuestionContext) -> str:
    return _(
        "Nodes, and so the rows of a matrix, stand in the order {names}.",
        names=join_with_commas(map(case.name, range(case.graph.n_nodes))),
    )


def _definition(case: QuestionContext) -> str:
    return operator_formula(case.after.operator, case.graph)


def _symbol(case: QuestionContext, node: int) -> str:
    return node_symbol(case.graph.ids, node)


def _named(case: QuestionContext, name: str, values: Array, rows: Array) -> str:
    """Some rows of a matrix are written with their nodes as an index."""
    if len(rows) < len(values):
        names = join_with_commas(short_name(case.graph, row, 8) for row in rows)
        which = ngettext("row {names}", "rows {names}", len(rows), names=names)
        base = name if name in ("H", "H'", "P", r"\hat A") else f"({name})"
        name = f"{base}_{{{latex_words(which)}}}"
    return f"{name} = {_matrix(values[rows])}"


def _matrix(values: Array) -> str:
    rows = (
        " & ".join(_number(value).replace(r"\frac", r"\tfrac") for value in row) for row in values.tolist()
    )
    return r"\begin{bmatrix} " + r" \\ ".join(rows) + r" \end{bmatrix}"


def _factor(value: float) -> str:
    return f"({_number(value)})" if value < 0 else _number(value)


def _number(value: float, latex: bool = True) -> str:
    """As a fraction, allowing for the rounding of several products; or else as a root or a decimal."""
    ratio = Fraction(abs(float(value))).limit_denominator(10_000)
    size = float(ratio) if abs(ratio - abs(value)) < 1e-13 else abs(float(value))
    return ("-" if latex else "−") * bool(value < 0 and size) + format_exact(size, latex)
