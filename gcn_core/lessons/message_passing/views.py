"""The Message passing page."""

import inspect

import numpy as np

from gcn_core.figures import plots, theme
from gcn_core.figures.sheet import Sheet
from gcn_core.graphs.graph import Array
from gcn_core.graphs.projection import readable
from gcn_core.learning.setup import ACTIVATIONS
from gcn_core.lessons.common.charts import MAX_WHOLE
from gcn_core.lessons.common.subject import Subject, position_in
from gcn_core.lessons.common.view import Chart, Page, Tab, View
from gcn_core.lessons.message_passing.figures import Worksheet, reach_figure, steps_figure, tree_figure
from gcn_core.lessons.message_passing.race import RUNNERS, WIDTH, run_race
from gcn_core.lessons.message_passing.settings import PassingSettings
from gcn_core.maths.message_passing import (
    AGGREGATORS,
    MESSAGES,
    UPDATES,
    Passing,
    Rule,
    gru_gates,
    influence,
    pass_messages,
)
from gcn_core.runtime.memo import remember
from gcn_core.text.notation import count, decimal, exact, shortened, vector

_MOST_LINES = 8
_HOPS = 4
_COEFFICIENTS = {"operator": "× Â<sub>ij</sub>", "attention": "× α<sub>ij</sub>", "max": "Max?"}


def steps(subject: Subject[PassingSettings]) -> View:
    graph, rule = subject.graph, subject.settings.rule()
    node = subject.node_or_default(subject.settings.node)
    h, note = readable(graph.inputs, 3)
    passing = pass_messages(subject.operator, h, rule)
    edges = np.flatnonzero(passing.edges.receivers == node)
    placement = subject.around(node, 2, MAX_WHOLE, 12)
    drawn = edges[np.isin(passing.edges.senders[edges], placement.nodes)]
    senders = np.array([position_in(placement, sender) for sender in passing.edges.senders[drawn]], dtype=int)
    work = worksheet(graph.ids, node, h, passing, rule)
    figure = steps_figure(
        graph,
        placement,
        position_in(placement, node) or 0,
        senders,
        passing.coefficients[drawn].mean(axis=1),
        work,
    )
    formula = (
        rf"m_{{ij}} = {MESSAGES[rule.message].formula} \qquad a_i = {AGGREGATORS[rule.aggregate].formula} "
        rf"\qquad h_i' = {UPDATES[rule.update].formula}"
    ) + r"\qquad\Longleftrightarrow\qquad H' = \sigma(\hat A H W)" * rule.is_gcn
    verdict = (
        "These three choices make a GCN layer."
        if rule.is_gcn
        else (
            "This is not a GCN layer. That one sends the neighbour's features, aggregates with Â, "
            "and updates linearly."
        )
    )
    return View(
        [[Chart("steps", figure, network=(graph, placement), frame_setting="stage")]],
        formula,
        [f"{verdict} {note}".strip()],
    )


def worksheet(names: tuple[str, ...], node: int, h: Array, passing: Passing, rule: Rule) -> Worksheet:
    edges = np.flatnonzero(passing.edges.receivers == node)
    shown, rest = (edges, edges[:0]) if len(edges) <= _MOST_LINES else np.split(edges, [_MOST_LINES - 1])

    def coefficient(values: Array) -> str:
        return (
            vector(values)
            if rule.aggregate == "max"
            else decimal(values[0], 2)
            if rule.aggregate == "attention"
            else exact(values[0])
        )

    lines = [
        (
            shortened(names[sender], 8),
            vector(h[sender]),
            vector(passing.edges.messages[e]),
            coefficient(passing.coefficients[e]),
            vector(passing.terms[e]),
        )
        for e, sender in zip(shown, passing.edges.senders[shown], strict=True)
    ]
    if len(rest):
        lines.append((f"{len(rest)} more", "", "", "", vector(passing.terms[rest].sum(axis=0))))
    total, output, name = passing.aggregate[node], vector(passing.output[node]), shortened(names[node])
    if rule.update == "gru":
        keep, candidate = gru_gates(h[node], total, passing.weights)
        update = [
            f"gate z = {vector(keep)},  candidate n = {vector(candidate)}",
            f"h′<sub>i</sub> = z ⊙ {vector(h[node])} + (1 − z) ⊙ n = <b>{output}</b>",
        ]
    else:
        weight = passing.weights["W"]
        sigma = "" if rule.activation == "none" else ACTIVATIONS[rule.activation]
        update = [
            f"W = [{', '.join(map(vector, weight))}]",
            f"h′<sub>i</sub> = {sigma}(a<sub>i</sub> W) = {sigma}({vector(total @ weight)}) = "
            f"<b>{output}</b>",
        ]
    itself = ", itself among them" * bool((passing.edges.senders[edges] == node).any())
    captions = [
        f"Node {name} hears from {count(len(edges), 'node')}{itself}. Step on, or click another node.",
        "Each of them makes a message: "
        f"{MESSAGES[rule.message].title[0].lower()}{MESSAGES[rule.message].title[1:]}.",
        f"The messages become one vector, {vector(total)}, whatever their number or order.",
        f"Node {name} now holds {output}. Every node does the same at once, with the same weights.",
    ]
    return Worksheet(
        lines,
        _COEFFICIENTS.get(rule.aggregate, "× weight"),
        f"a<sub>i</sub> = sum of the terms = <b>{vector(total)}</b>",
        update,
        captions,
    )


def reach(subject: Subject[PassingSettings]) -> View:
    graph, depth = subject.graph, subject.settings.hops
    node = subject.node_or_default(subject.settings.node)
    name, placement = shortened(graph.ids[node]), subject.around(node, _HOPS, 300, 120)
    with np.errstate(all="ignore"):
        shares = [np.nan_to_num(row) for row in influence(subject.operator, node, _HOPS)]
    captions = [
        (
            f"After {count(k, 'layer')}, node {name} depends on {(row > 0).sum():,} of "
            f"{count(graph.n_nodes, 'node')}. Darker ones count more."
        )
        + f" The nearest {len(placement.nodes)} are drawn."
        * bool((row[placement.nodes] > 0).sum() < (row > 0).sum())
        for k, row in enumerate(shares)
    ]
    field = reach_figure(graph, placement, position_in(placement, node) or 0, shares, captions)
    tree, pruned = tree_figure(graph, subject.operator.adjacency, node, depth)
    caption = (
        "Each level is one hop of neighbours, not a layer of an MLP." + " +k stands for k more." * pruned
    )
    charts = [
        Chart("receptive-field", field, network=(graph, placement), frame_setting="hop"),
        Chart("tree", tree, caption),
    ]
    return View(
        [charts], r"\text{influence of } j \text{ on } i \text{ after } k \text{ layers} = (\hat A^k)_{ij}"
    )


def race(subject: Subject[PassingSettings]) -> View:
    settings = subject.settings
    laps = remember(
        ("race", settings.norm, settings.loops, settings.heat),
        lambda: run_race(settings.norm, settings.loops),
    )
    sheet = Sheet(1, 300, (62, 14, 30, 72))
    sheet.legend()
    for x, title, measure, unit in (
        ((0, 0.46), "Time (ms)", "seconds", 1e3),
        ((0.54, 1), "Extra memory (MB)", "peak_bytes", 1e-6),
    ):
        panel = sheet.panel(
            x, title=title, xaxis=plots.axis("Nodes", True, dtick=1), yaxis={"type": "log", "dtick": 1}
        )
        for number, runner in enumerate(RUNNERS):
            own = [lap for lap in laps if lap.runner == runner]
            values = [unit * getattr(lap, measure) for lap in own]
            plots.curve(
                panel,
                runner,
                [lap.nodes for lap in own],
                values,
                theme.colour(number),
                "dash" if runner == "Sparse product" else "solid",
                mode="lines+markers",
                showlegend=x[0] == 0,
            )
    size = min(largest for _, largest in RUNNERS.values())
    loop, dense, sparse = (lap.seconds for lap in laps if lap.nodes == size)
    caption = (
        f"Measured on this machine, on random graphs of mean degree 8 with {WIDTH} features. "
        f"At {size:,} nodes, where the slow two "
        f"stop, the loop takes {loop / sparse:.0f} times as long as the sparse product, "
        f"and the dense product {dense / sparse:.0f} times. "
        f"The results differ by at most {decimal(max(lap.difference for lap in laps), 1)}."
    )
    return View(
        [[Chart("race", sheet.figure(), caption)]],
        listings={name: inspect.getsource(function) for name, (function, _) in RUNNERS.items()},
    )


PAGE = Page(
    "Message passing",
    {
        "steps": Tab("Three steps", steps),
        "reach": Tab("Receptive field", reach),
        "race": Tab("Loop against matrix", race, needs_nodes=False),
    },
)
