"""The Matrices page's comparisons: the guided derivation, all five operators, and the spectrum."""

import numpy as np

from gcn_core.figures import plots, theme
from gcn_core.figures.sheet import Sheet, safe
from gcn_core.graphs.graph import Array
from gcn_core.graphs.structure import hub_and_leaf
from gcn_core.lessons.common import formulas
from gcn_core.lessons.common.charts import matrix_chart
from gcn_core.lessons.common.subject import Subject
from gcn_core.lessons.common.view import Chart, View
from gcn_core.lessons.matrices.settings import MatricesSettings
from gcn_core.lessons.matrices.window import Window
from gcn_core.maths.operators import NORMALISATIONS, Operator
from gcn_core.maths.spectrum import DENSE_UP_TO, eigenvalues
from gcn_core.runtime.memo import remember
from gcn_core.text.notation import decimal, shortened

#: The steps by title: each normalisation without self-loops, then the last with them.
STEPS = {norm: (norm, False) for norm in NORMALISATIONS} | {"+ self-loops": ("sym", True)}
_LAYERS = 10
MAX_SPECTRUM_EDGES = 500_000


def derive(subject: Subject[MatricesSettings]) -> View:
    window, graph, settings = Window(subject), subject.graph, subject.settings
    order = list(NORMALISATIONS)
    steps = {norm: (norm, settings.loops) for norm in order[: order.index(settings.norm) + 1]}
    if (settings.norm, settings.loops) == ("sym", True):
        steps = STEPS
    operators = {title: subject.operator_for(*choice) for title, choice in steps.items()}
    hub, leaf = hub_and_leaf(graph)
    sizes = {title: _sizes(operator) for title, operator in operators.items()}
    collected = np.array([operator.matrix.sum(axis=1)[[hub, leaf]] for operator in operators.values()])

    sheet = Sheet(0.6, 370, (40, 10, 30, 76))
    sheet.legend()
    bars = sheet.panel(
        (0, 0.44), title="What a node collects", xaxis={"range": [-0.5, len(STEPS) - 0.5], "tickangle": 0}
    )
    for column, (role, node, colour) in enumerate(
        (("Hub", hub, theme.HIGHLIGHT), ("Leaf", leaf, theme.EDGE))
    ):
        labels = [title.replace("+ self-", "+") for title in operators]
        plots.bars(
            bars,
            f"{role} {safe(shortened(graph.ids[node], 8))}",
            labels,
            collected[:, column],
            colour,
            showlegend=True,
        )
    depth = sheet.panel(
        (0.57, 1), title="Size of H by layer", xaxis=plots.axis("Layer"), yaxis={"type": "log"}
    )
    plots.layer_curves(depth, sizes, [theme.colour(i) for i in range(len(sizes))], True)

    kind, (at_hub, at_leaf), current = NORMALISATIONS[settings.norm], collected[-1], subject.operator.matrix
    measured = (
        f"From inputs of 1, the hub collects {decimal(at_hub)} and the leaf {decimal(at_leaf)}. "
        f"After {_LAYERS} "
        f"layers the size of H has gone from 1 to {decimal(list(sizes.values())[-1][-1])}."
    )
    forgets = not current.diagonal().any()
    if len(steps) == len(STEPS):
        repaired, wrong = (
            f"A node keeps some of its own value: the hub {decimal(current[hub, hub])} of it.",
            kind.still_wrong,
        )
    elif settings.norm == "sym" and forgets:
        repaired, wrong = kind.repairs, "The diagonal is 0: a node forgets its own value."
    else:
        repaired, wrong = kind.repairs, kind.still_wrong
    verdict = f"Repaired: {repaired} " * bool(repaired) + f"Still wrong: {wrong}"
    matrix = matrix_chart("a-hat", [window.block("Â", current, sums=True)], 0.4, 370, verdict)
    return View([[matrix, Chart("measurements", sheet.figure(), measured)]], window.formula(), window.notes)


def compare(subject: Subject[MatricesSettings]) -> View:
    window, loops = Window(subject), subject.settings.loops
    matrices = {norm: subject.operator_for(norm, loops).matrix for norm in NORMALISATIONS}
    largest = max(float(matrix[window.nodes][:, window.nodes].max()) for matrix in matrices.values())
    blocks = [
        window.block(f"{norm}: {formulas.product(norm, loops)}", matrix, largest=largest)
        for norm, matrix in matrices.items()
    ]
    groups: list[list[str]] = []
    for norm, matrix in matrices.items():
        same = next(
            (group for group in groups if abs(matrices[group[0]] - matrix).max() <= 1e-12 * matrix.max()),
            None,
        )
        groups += [] if same else [[norm]]
        if same:
            same.append(norm)
    alike = [f"Here {', '.join(group[:-1])} and {group[-1]} coincide." for group in groups if len(group) > 1]
    caption = (
        f"One colour scale for all, from 0 to {decimal(largest)}. "
        f"{' '.join(alike) or 'No two are the same here.'}"
    )
    return View(
        [
            [matrix_chart("five-operators", blocks, 1, 330, caption)],
            [window.network(1, 260 if len(window.nodes) <= 10 else 280)],
        ],
        window.formula(),
        window.notes,
    )


def spectrum(subject: Subject[MatricesSettings]) -> View:
    graph, operator = subject.graph, subject.operator
    formula = formulas.operator_formula(operator) + r"\qquad \hat A v = \lambda v"
    if graph.n_edges > MAX_SPECTRUM_EDGES or (graph.directed and graph.n_nodes > DENSE_UP_TO):
        limits = f"up to {MAX_SPECTRUM_EDGES:,} edges, and for directed graphs up to {DENSE_UP_TO} nodes"
        return View(formula=formula, notes=[f"The spectrum is computed for graphs of {limits}."])
    key = ("spectrum", graph.fingerprint, operator.norm, operator.self_loops)
    values, complete = remember(key, lambda: eigenvalues(graph, operator))
    if not len(values):
        return View(
            formula=formula,
            notes=["The eigenvalues lie too close together for the solver to tell them apart."],
        )
    radius = float(abs(values).max())
    fate = (
        "values keep their size"
        if abs(radius - 1) < 1e-4
        else f"values {'explode' if radius > 1 else 'vanish'}"
    )
    caption = f"The spectral radius is {decimal(radius, 5)}, so with depth {fate}."
    if not graph.directed and len(values) > 1:
        second, lowest = (decimal(round(value, 12), 4) for value in (values[1], values[-1]))
        caption += f" The next eigenvalue is {second}, and the lowest {lowest}."
    notes = (
        []
        if complete
        else ["Only the ten highest and ten lowest eigenvalues of the largest component are computed."]
    )
    return View([[Chart("spectrum", plots.spectrum(values, 1, 400), caption)]], formula, notes)


def _sizes(operator: Operator) -> Array:
    """The root mean square of H by layer, from H = 1."""
    h, sizes = np.ones(len(operator.degrees)), [1.0]
    with np.errstate(all="ignore"):
        for _ in range(_LAYERS):
            h = operator.matrix @ h
            sizes.append(float(np.sqrt(np.mean(h**2))))
    return np.array(sizes)
