"""The caption for a round of mixing."""

from gcn_core.lessons.home.findings import Mixing
from gcn_core.text.notation import format_decimal, format_distinct_from
from gcn_core.text.translation import _, join_sentences, ngettext


def describe_mixing(now: Mixing, start: Mixing) -> str:
    """Say how much neighbours differ now, compared with the start."""
    if now.gap is None or start.gap is None:
        return _("No edge joins two nodes, so there is nothing to mix.")
    if not start.gap:
        return _("Neighbours hold the same numbers already, so mixing changes nothing.")
    if not now.rounds:
        gap = format_decimal(now.gap, digits=2)
        return _("Each node holds a number. Neighbours differ by {gap} on average.", gap=gap)
    if now.gap < 1e-9 * start.gap:
        return ngettext(
            "After {n} round, neighbours no longer differ.",
            "After {n} rounds, neighbours no longer differ.",
            now.rounds,
        )

    if now.gap == start.gap:
        gap = first_gap = format_decimal(now.gap, digits=2)
    else:
        gap = format_distinct_from(start.gap, now.gap, digits=2)
        first_gap = format_distinct_from(now.gap, start.gap, digits=2)
    comparison = ngettext(
        "After {n} round, neighbours differ by {gap} on average, against {first} at the start.",
        "After {n} rounds, neighbours differ by {gap} on average, against {first} at the start.",
        now.rounds,
        gap=gap,
        first=first_gap,
    )
    if now.is_nearly_uniform(start):
        return join_sentences(comparison, _("Now all nodes look alike: mixing can be overdone."))
    return comparison
