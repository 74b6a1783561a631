"""The conclusion of the experiment on baselines, in words."""

from gcn_core.learning.experiments.result import Result
from gcn_core.lessons.experiments.findings import compare_rows
from gcn_core.lessons.experiments.report import median_seconds, rows_and_columns
from gcn_core.text.translation import N_, _, join_sentences, join_with_and

#: These rows of the result use either the features or the edges, but not both.
_GRAPH_ONLY = (N_("Label propagation"), "Node2Vec")
_ONE_SOURCE = ("MLP", *_GRAPH_ONLY)


def describe_baselines(result: Result) -> str:
    """Say whether the GCN beats the methods that use features or edges alone, and how SGC compares."""
    _rows, columns = rows_and_columns(result)
    against = {row: compare_rows(result, "GCN", row) for row in (*_ONE_SOURCE, "SGC")}
    unbeaten_on = [column for column in columns if any(against[row][column].sign <= 0 for row in _ONE_SOURCE)]
    if unbeaten_on:
        verdict = _(
            "On {names}, the GCN does not clearly beat every method that uses only the features or only the "
            "edges.",
            names=join_with_and(unbeaten_on),
        )
    else:
        verdict = _("The GCN beats every method that uses only the features or only the edges.")
    scores = _(
        "On Cora it scores {gcn:.1f}%, against {mlp:.1f}% from the features and at best {edges:.1f}% from "
        "the edges. SGC, a linear model that uses both, scores {sgc:.1f}%.",
        gcn=against["SGC"]["Cora"].first,
        mlp=against["MLP"]["Cora"].second,
        edges=max(against[row]["Cora"].second for row in _GRAPH_ONLY),
        sgc=against["SGC"]["Cora"].second,
    )
    return join_sentences(verdict, scores)


def describe_sgc(result: Result) -> str:
    """Say where the GCN's hidden layer gains anything over SGC, and what each costs."""
    ahead_on = [column for column, lead in compare_rows(result, "GCN", "SGC").items() if lead.sign > 0]
    if ahead_on:
        verdict = _("The GCN is clearly better than SGC on {names}.", names=join_with_and(ahead_on))
    else:
        verdict = _("The GCN is not clearly better than SGC on any of these graphs.")
    seconds = median_seconds(result)
    if ("SGC", "Cora") not in seconds or ("GCN", "Cora") not in seconds:
        return verdict
    share = seconds["SGC", "Cora"] / seconds["GCN", "Cora"]
    return join_sentences(verdict, _("On Cora, SGC trains in {share:.0%} of the GCN's time.", share=share))
