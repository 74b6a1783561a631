"""Sentences that several lessons use."""

from gcn_core.lessons.common.findings import DrawnPart
from gcn_core.text.translation import _, join_sentences


def describe_drawn_part(found: DrawnPart) -> str:
    """Say which nodes and edges a picture leaves out. The result is empty if it shows the whole graph."""
    sentences = []
    if found.nodes < found.all_nodes:
        sentences.append(
            _("The {n:,} best-connected of {all:,} nodes are drawn.", n=found.nodes, all=found.all_nodes)
        )
    if found.shown_lines < found.lines:
        sentences.append(
            _(
                "Of the {all:,} edges between these nodes, a random {n:,} are drawn.",
                n=found.shown_lines,
                all=found.lines,
            )
        )
    return join_sentences(*sentences)


def describe_feature_projection(columns: int, shown: int) -> str:
    """Say that X's ``columns`` have been projected to fewer. The result is empty if all are ``shown``."""
    if shown == columns:
        return ""
    return _(
        "X has {n:,} columns, too many to show, so H is a projection of X: X times a fixed random matrix "
        "with two columns.",
        n=columns,
    )
