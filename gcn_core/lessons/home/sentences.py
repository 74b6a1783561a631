"""The Home page's findings in words."""

from gcn_core.lessons.home.findings import Learning, Mixing
from gcn_core.text.notation import format_decimal, format_distinct_from
from gcn_core.text.translation import _, join_sentences, join_with_and, ngettext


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


def describe_mixing_outcome(start: Mixing, end: Mixing) -> str:
    """Say what many rounds of averaging do on this graph."""
    if not start.gap or end.gap is None:
        return describe_mixing(start, start)
    if end.is_nearly_uniform(start):
        return _("Neighbours' numbers draw together, until all nodes hold nearly the same one.")
    if end.gap < start.gap / 100:
        return _(
            "Neighbours' numbers draw together, but distant or unconnected parts of the graph still differ "
            "after {n} rounds.",
            n=end.rounds,
        )
    if end.gap < start.gap:
        return _(
            "Neighbours' numbers draw together, though some differences outlast {n} rounds.", n=end.rounds
        )
    return _("On this graph neighbours differ no less after {n} rounds than at the start.", n=end.rounds)


def describe_learning(learning: Learning) -> str:
    """Say how well the trained GCN sorts the members whose labels it was not given."""
    n_labels = len(learning.labelled)
    if not n_labels:
        return _("Not without any label: the GCN has nothing to learn from.")
    if not learning.n_unlabelled:
        return _(
            "Every member has a label, so nothing is left to predict. The GCN fits {right} of the {all} "
            "labels.",
            right=learning.n_right(labelled=True),
            all=n_labels,
        )
    result = ngettext(
        "From {n} label and the friendships alone, a GCN puts {right} of the {others} other members of this "
        "karate club in the right group.",
        "From {n} labels and the friendships alone, a GCN puts {right} of the {others} other members of this "
        "karate club in the right group.",
        n_labels,
        right=learning.n_right(),
        others=learning.n_unlabelled,
    )
    missing = [learning.graph.class_titles[label] for label in learning.classes_without_label]
    if not missing:
        return result
    return join_sentences(
        result, _("It cannot learn {groups} without a label.", groups=join_with_and(missing))
    )


def describe_learning_step(learning: Learning, frame: int) -> str:
    """Say how many of the unlabelled members are sorted rightly at this point of the training."""
    if not learning.n_unlabelled:
        return _(
            "It fits {right} of the {all} labels.",
            right=learning.n_right(frame, labelled=True),
            all=len(learning.labelled),
        )
    return _(
        "It classifies {right} of the {all} unlabelled members correctly.",
        right=learning.n_right(frame),
        all=learning.n_unlabelled,
    )
