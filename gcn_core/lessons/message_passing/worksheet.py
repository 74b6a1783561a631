"""One node's layer written out: a line for each sender, then the aggregate and the update."""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import IntEnum
from typing import NamedTuple

import numpy as np

from gcn_core.files.tables import Table
from gcn_core.graphs.graph import Array
from gcn_core.learning.setup import ACTIVATIONS
from gcn_core.maths.message_passing import LayerResult, LayerRule, attention_scores, gru_gates
from gcn_core.text.notation import format_exact, format_vector, shorten
from gcn_core.text.translation import _

#: With more senders than this, the last line adds up all that have no line of their own.
_MAX_LINES = 8


class Stage(IntEnum):
    """The frames of the animation, in which the worksheet fills in."""

    START = 0
    MESSAGE = 1
    AGGREGATE = 2
    UPDATE = 3


@dataclass(frozen=True)
class Column:
    """A column of the worksheet, which appears at its ``stage``. The title may hold Plotly's tags."""

    title: str
    stage: Stage
    texts: list[str]


@dataclass(frozen=True)
class Worksheet:
    """The texts of one node's layer. ``aggregate`` and ``update`` are the lines under the columns."""

    columns: Sequence[Column]
    #: How many senders have a line of their own.
    n_listed: int
    aggregate: str
    update: Sequence[str]
    #: This has every sender's numbers, unrounded, for export.
    table: Table


class _Quantity(NamedTuple):
    """The numbers of one column, with a row for each sender. ``name`` is its heading in an exported file."""

    name: str
    title: str
    stage: Stage
    values: Array


def build_worksheet(
    names: tuple[str, ...], node: int, h: Array, layer: LayerResult, rule: LayerRule
) -> Worksheet:
    """Write out how a layer computes one node's output from the (n, k) input ``h``."""
    edges = np.flatnonzero(layer.edges.receivers == node)
    senders = layer.edges.senders[edges]
    n_listed = len(edges) if len(edges) <= _MAX_LINES else _MAX_LINES - 1
    quantities = _quantities(h, layer, rule, edges)

    sender_names = [shorten(names[sender], 8, among=names) for sender in senders[:n_listed]]
    columns = [Column(_("Sender j"), Stage.START, sender_names)]
    for quantity in quantities:
        texts = [_format_row(quantity.name, row, rule) for row in quantity.values[:n_listed]]
        columns.append(Column(quantity.title, quantity.stage, texts))
    if n_listed < len(edges):
        columns[0].texts.append(_("{n} more", n=len(edges) - n_listed))
        columns[-1].texts.append(format_vector(layer.terms[edges[n_listed:]].sum(axis=0)))

    aggregate = layer.aggregate[node]
    total = f"<b>{format_vector(aggregate)}</b>"
    return Worksheet(
        columns,
        n_listed,
        aggregate=_("{a} = sum of the terms = {total}", a="a<sub>i</sub>", total=total),
        update=_update_lines(h[node], aggregate, layer.output[node], layer, rule),
        table=_export_table([names[sender] for sender in senders], quantities, aggregate, layer.output[node]),
    )


def _quantities(h: Array, layer: LayerResult, rule: LayerRule, edges: Array) -> list[_Quantity]:
    """Return the numbers on these edges, from the sender's features to its term of the aggregate."""
    quantities = [
        _Quantity("h", "h<sub>j</sub>", Stage.START, h[layer.edges.senders[edges]]),
        _Quantity("message", "m<sub>ij</sub>", Stage.MESSAGE, layer.edges.messages[edges]),
    ]
    if rule.aggregate == "attention":
        scores = attention_scores(layer.edges, layer.weights)
        quantities.append(_Quantity("score", _("Score"), Stage.AGGREGATE, scores[edges]))
    weight_titles = {"operator": "× Â<sub>ij</sub>", "attention": "× α<sub>ij</sub>", "max": _("Is max")}
    weight_title = weight_titles.get(rule.aggregate, _("× weight"))
    quantities.append(_Quantity("weight", weight_title, Stage.AGGREGATE, layer.coefficients[edges]))
    quantities.append(_Quantity("term", _("Term"), Stage.AGGREGATE, layer.terms[edges]))
    return quantities


def _format_row(name: str, values: Array, rule: LayerRule) -> str:
    # A score or a weight is a single number, except under max, which chooses for each feature separately.
    is_scalar = name in ("score", "weight") and rule.aggregate != "max"
    if not is_scalar:
        return format_vector(values)
    if rule.aggregate == "attention":
        return format_vector(values).strip("[]")
    return format_exact(values[0])


def _export_table(
    sender_names: list[str], quantities: list[_Quantity], aggregate: Array, output: Array
) -> Table:
    header = ["from"]
    for quantity in quantities:
        header += [f"{quantity.name} {column + 1}" for column in range(quantity.values.shape[1])]
    numbers = np.hstack([quantity.values for quantity in quantities]).tolist()
    rows = [[name, *row] for name, row in zip(sender_names, numbers, strict=True)]
    # The aggregate and the output stand in the last columns, under the terms.
    for name, vector in (("aggregate", aggregate), ("output", output)):
        blanks = [""] * (len(header) - 1 - len(vector))
        rows.append([name, *blanks, *vector.tolist()])
    return Table(header, rows)


def _update_lines(
    own: Array, aggregate: Array, output: Array, layer: LayerResult, rule: LayerRule
) -> list[str]:
    """Write out how the node's own features and its aggregate become its output."""
    result = f"<b>{format_vector(output)}</b>"
    if rule.update == "gru":
        gate, candidate = gru_gates(own, aggregate, layer.weights)
        return [
            _(
                "gate z = {z},  candidate n = {candidate}",
                z=format_vector(gate),
                candidate=format_vector(candidate),
            ),
            f"h′<sub>i</sub> = z ⊙ {format_vector(own)} + (1 − z) ⊙ n",
            f"h′<sub>i</sub> = {result}",
        ]
    w = layer.weights["W"]
    activation = "" if rule.activation == "none" else ACTIVATIONS[rule.activation]
    return [
        f"W = [{', '.join(map(format_vector, w))}]",
        f"a<sub>i</sub> W = {format_vector(aggregate @ w)}",
        f"h′<sub>i</sub> = {activation}(a<sub>i</sub> W) = {result}",
    ]
