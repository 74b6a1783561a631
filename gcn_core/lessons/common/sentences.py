"""Sentences that several lessons say."""

from gcn_core.lessons.common.findings import DrawnPart
from gcn_core.text.translation import _, join_sentences


def describe_drawn_part(found: DrawnPart) -> str:
    nodes = _("The {n:,} best-connected of {all:,} nodes are drawn.", n=found.nodes, all=found.all_nodes)
    lines = _(
        "Of the {all:,} edges between these nodes, a random {n:,} are drawn.",
        n=found.shown_lines,
        all=found.lines,
    )
    return join_sentences(
        nodes if found.nodes < found.all_nodes else "", lines if found.shown_lines < found.lines else ""
    )


def describe_feature_projection(columns: int, shown: int) -> str:
    if shown == columns:
        return ""
    return _(
        "X has {n:,} columns, too many for this view, so H is X times a fixed random matrix of two columns.",
        n=columns,
    )
