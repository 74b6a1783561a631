"""One node's layer written out: a line for each sender, then the aggregate and the update."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from gcn_core.files.tables import Table
from gcn_core.graphs.graph import Array
from gcn_core.learning.setup import ACTIVATIONS
from gcn_core.maths.message_passing import LayerResult, LayerRule, attention_scores, gru_gates
from gcn_core.text.notation import format_exact, format_vector, shorten
from gcn_core.text.translation import _

_MOST_LINES = 8


@dataclass(frozen=True)
class Column:
    """``title`` is for a figure and ``name`` for a file. It appears at the animation's ``stage``."""

    title: str
    name: str
    stage: int
    texts: list[str]


@dataclass(frozen=True)
class Worksheet:
    columns: Sequence[Column]
    #: How many senders have a line of their own.
    listed: int
    aggregate: str
    update: Sequence[str]
    #: Every sender's numbers, unrounded.
    table: Table


def build_worksheet(
    names: tuple[str, ...], node: int, h: Array, passing: LayerResult, rule: LayerRule
) -> Worksheet:
    edges = np.flatnonzero(passing.edges.receivers == node)
    senders, listed = (
        passing.edges.senders[edges],
        len(edges) if len(edges) <= _MOST_LINES else _MOST_LINES - 1,
    )
    titles = {"operator": "× Â<sub>ij</sub>", "attention": "× α<sub>ij</sub>", "max": _("Max?")}
    numbers = {
        "h": ("h<sub>j</sub>", 0, h[senders]),
        "message": ("m<sub>ij</sub>", 1, passing.edges.messages[edges]),
        "score": (_("Score"), 2, attention_scores(passing.edges, passing.weights)[edges]),
        "weight": (titles.get(rule.aggregate, _("× weight")), 2, passing.coefficients[edges]),
        "term": (_("Term"), 2, passing.terms[edges]),
    }
    if rule.aggregate != "attention":
        del numbers["score"]

    def written(name: str, values: Array) -> str:
        if name not in ("score", "weight") or rule.aggregate == "max":
            return format_vector(values)
        return format_vector(values)[1:-1] if rule.aggregate == "attention" else format_exact(values[0])

    columns = [
        Column(_("From j"), "from", 0, [shorten(names[sender], 8, names) for sender in senders[:listed]])
    ]
    columns += [
        Column(title, name, stage, [written(name, row) for row in values[:listed]])
        for name, (title, stage, values) in numbers.items()
    ]
    if listed < len(edges):
        columns[0].texts.append(_("{n} more", n=len(edges) - listed))
        columns[-1].texts.append(format_vector(passing.terms[edges[listed:]].sum(axis=0)))

    total, output = passing.aggregate[node], passing.output[node]
    header = ["from", *(f"{name} {c + 1}" for name, each in numbers.items() for c in range(each[2].shape[1]))]
    rows = [
        [names[j], *row]
        for j, row in zip(senders, np.hstack([each[2] for each in numbers.values()]).tolist(), strict=True)
    ]
    rows += [
        [name, *[""] * (len(header) - 1 - len(v)), *v.tolist()]
        for name, v in (("aggregate", total), ("output", output))
    ]
    aggregate = _(
        "{a} = sum of the terms = {total}", a="a<sub>i</sub>", total=f"<b>{format_vector(total)}</b>"
    )
    return Worksheet(
        columns, listed, aggregate, _update(h[node], total, output, passing, rule), Table(header, rows)
    )


def _update(own: Array, total: Array, output: Array, passing: LayerResult, rule: LayerRule) -> list[str]:
    result = f"<b>{format_vector(output)}</b>"
    if rule.update == "gru":
        keep, candidate = gru_gates(own, total, passing.weights)
        return [
            _(
                "gate z = {z},  candidate n = {candidate}",
                z=format_vector(keep),
                candidate=format_vector(candidate),
            ),
            f"h′<sub>i</sub> = z ⊙ {format_vector(own)} + (1 − z) ⊙ n",
            f"h′<sub>i</sub> = {result}",
        ]
    weight, sigma = passing.weights["W"], "" if rule.activation == "none" else ACTIVATIONS[rule.activation]
    return [
        f"W = [{', '.join(map(format_vector, weight))}]",
        f"a<sub>i</sub> W = {format_vector(total @ weight)}",
        f"h′<sub>i</sub> = {sigma}(a<sub>i</sub> W) = {result}",
    ]
