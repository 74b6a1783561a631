"""Each experiment's conclusion, in words. The page and the command line both give it."""

from collections.abc import Callable

from gcn_core.learning.experiments.result import Result
from gcn_core.lessons.experiments.baseline_answers import describe_baselines, describe_sgc
from gcn_core.lessons.experiments.findings import (
    DEEP,
    SHALLOW,
    Comparison,
    DepthCause,
    HomophilyThreshold,
    compare_rows,
)
from gcn_core.lessons.experiments.homophily import describe_rebound
from gcn_core.lessons.experiments.report import complete_cells, is_complete, rows_and_columns
from gcn_core.text.translation import N_, _, join_sentences, join_with_and, join_with_semicolons

#: These are the ids of rows in the results.
_GCN_RULE = N_("Renormalised (GCN)")
_PLAIN_GCN = N_("Plain GCN")
_SUM_GNN = N_("Sum-GNN")


def describe_conclusion(result: Result, *, is_cancelled: bool = False) -> str:
    """Answer the experiment's question from this result, or say why it has no answer yet."""
    if is_complete(result):
        caveat = _("This is only one seed.") if result.seeds == 1 else ""
        return join_sentences(_ANSWERS[result.experiment](result), caveat)
    rows, columns = rows_and_columns(result)
    counts = {"done": len(complete_cells(result)), "all": len(rows) * len(columns)}
    if is_cancelled:
        return _(
            "There is no conclusion, because the experiment was cancelled with only {done} of its {all} "
            "results complete.",
            **counts,
        )
    if result.cells:
        return _("The experiment is running: {done} of its {all} results are complete.", **counts)
    return _("No run has finished yet.")


def describe_further_findings(result: Result) -> str:
    """Say what else a complete table shows, for the experiments whose answer leaves much of it out."""
    if not is_complete(result):
        return ""
    if result.experiment == "models":
        return _describe_harmful_sums(result)
    if result.experiment == "baselines":
        return describe_sgc(result)
    if result.experiment == "depth":
        return _describe_remedies(result)
    if result.experiment == "homophily":
        return describe_rebound(result)
    return ""


def _describe_harmful_sums(result: Result) -> str:
    edges = compare_rows(result, _SUM_GNN, "MLP")
    harmed = [_(column) for column, comparison in edges.items() if comparison.sign < 0]
    if not harmed:
        return ""
    return _("On “{names}” the plain sum does worse than the MLP.", names=join_with_semicolons(harmed))


def _describe_remedies(result: Result) -> str:
    rows, _columns = rows_and_columns(result)
    remedies = [row for row in rows if not row.startswith("Plain")]
    better = [_(row) for row in remedies if compare_rows(result, row, _PLAIN_GCN)[str(DEEP)].sign > 0]
    if not better:
        return _("With {layers} layers, no remedy clearly beats the plain GCN.", layers=DEEP)
    return _(
        "With {layers} layers, these remedies clearly beat the plain GCN: {names}.",
        layers=DEEP,
        names=join_with_and(better),
    )


def _models_answer(result: Result) -> str:
    edges = compare_rows(result, _SUM_GNN, "MLP")["Cora"]
    normalising = compare_rows(result, "GCN", _SUM_GNN)["Cora"]
    scores = {"mlp": edges.second, "sum": edges.first, "gcn": normalising.first}
    if edges.sign > 0 and normalising.sign > 0:
        return _(
            "Both help on Cora. An MLP, which ignores the edges, classifies {mlp:.1f}% of the test nodes "
            "correctly. Summing over the neighbours gives {sum:.1f}%, and normalising that sum by the "
            "degrees, as a GCN does, gives {gcn:.1f}%.",
            **scores,
        )
    return _(
        "These runs do not show a clear gain from both. On Cora an MLP, which ignores the edges, scores "
        "{mlp:.1f}%, a sum over the neighbours {sum:.1f}%, and a GCN, which normalises that sum, {gcn:.1f}%.",
        **scores,
    )


def _propagation_answer(result: Result) -> str:
    rows, columns = rows_and_columns(result)
    against = {row: compare_rows(result, row, _GCN_RULE) for row in rows}
    beaten_on = [column for column in columns if any(against[row][column].sign > 0 for row in rows)]
    if beaten_on:
        verdict = _("Another rule beats the GCN's on {names}.", names=join_with_and(beaten_on))
    else:
        verdict = _(
            "Across {names}, no rule clearly beats the GCN's simple one.", names=join_with_and(columns)
        )
    on_cora = {row: against[row]["Cora"].first for row in rows}
    scores = _(
        "On Cora the GCN scores {gcn:.1f}%, against {chebyshev:.1f}% for the best Chebyshev filter, which "
        "has more weights, and {mlp:.1f}% for an MLP, which ignores the edges.",
        gcn=on_cora[_GCN_RULE],
        chebyshev=max(score for row, score in on_cora.items() if row.startswith("Chebyshev")),
        mlp=on_cora["MLP"],
    )
    return join_sentences(verdict, scores)


def _operators_answer(result: Result) -> str:
    rows, (with_loops, without_loops) = rows_and_columns(result)
    normalising = compare_rows(result, "sym", "sum")[with_loops]
    verdicts = {
        1: N_(
            "Normalising by the degrees helps on Cora: the GCN's symmetric normalisation scores "
            "{sym:.1f}%, and a plain sum over the neighbours {sum:.1f}%."
        ),
        0: N_(
            "Normalising by the degrees makes no clear difference here: the GCN's symmetric normalisation "
            "scores {sym:.1f}%, and a plain sum over the neighbours {sum:.1f}%."
        ),
        -1: N_(
            "Normalising by the degrees hurts here: the GCN's symmetric normalisation scores {sym:.1f}%, "
            "and a plain sum over the neighbours {sum:.1f}%."
        ),
    }
    verdict = _(verdicts[normalising.sign], sym=normalising.first, sum=normalising.second)
    cells = complete_cells(result)
    loops = [Comparison.of(cells[row, with_loops], cells[row, without_loops]) for row in rows]
    gains = [comparison.gap for comparison in loops if comparison.sign > 0]
    if not gains:
        return join_sentences(verdict, _("Self-loops bring no clear gain."))
    loops_verdict = _(
        "Self-loops add up to {gain:.1f} points, and help {n} of the {all} operators.",
        gain=max(gains),
        n=len(gains),
        all=len(rows),
    )
    return join_sentences(verdict, loops_verdict)


def _depth_answer(result: Result) -> str:
    cells = complete_cells(result)
    fall = Comparison.of(cells[_PLAIN_GCN, str(DEEP)], cells[_PLAIN_GCN, str(SHALLOW)])
    scores = {"deep": fall.first, "shallow": fall.second, "layers": DEEP, "few": SHALLOW}
    if fall.sign >= 0:
        return _(
            "These runs show no clear loss: the plain GCN scores {shallow:.0f}% with {few} layers, and "
            "{deep:.0f}% with {layers}.",
            **scores,
        )
    cause = DepthCause.of(result)
    if cause is None:
        return _(
            "The plain GCN falls from {shallow:.0f}% with {few} layers to {deep:.0f}% with {layers}. This "
            "result does not include the tests of the cause, which the stored result has.",
            **scores,
        )
    return join_sentences(_describe_smoothing(cause), _describe_training(cause))


def _describe_smoothing(cause: DepthCause) -> str:
    smoothing = cause.variants["smoothing"]
    scores = {"layers": DEEP, "mlp": smoothing.first, "gcn": smoothing.second}
    if cause.rules_out_smoothing:
        return _(
            "Over-smoothing is not the cause: with {layers} layers the GCN scores {gcn:.0f}%, yet an MLP on "
            "features smoothed {layers} times scores {mlp:.0f}%.",
            **scores,
        )
    return _(
        "Over-smoothing cannot be ruled out: with {layers} layers the GCN scores {gcn:.0f}%, and an MLP on "
        "features smoothed {layers} times scores {mlp:.0f}%.",
        **scores,
    )


def _describe_training(cause: DepthCause) -> str:
    identity = cause.variants["identity"]
    no_dropout = cause.variants["no-dropout"]
    scores = {"identity": identity.first, "no_dropout": no_dropout.first}
    if identity.sign > 0 and no_dropout.sign > 0:
        return _(
            "Random initial weights and dropout keep it from training: it reaches {identity:.0f}% from "
            "identity weights, and {no_dropout:.0f}% without dropout.",
            **scores,
        )
    return _(
        "The GCN scores {identity:.0f}% if its weights start as identity matrices, and {no_dropout:.0f}% "
        "without dropout.",
        **scores,
    )


def _degrees_answer(result: Result) -> str:
    cells = complete_cells(result)
    _rows, columns = rows_and_columns(result)
    gains = [cells["GCN", column] - cells[_SUM_GNN, column] for column in columns]
    trend = Comparison.of(gains[-1], gains[0])
    verdicts = {
        1: N_("Yes, normalising by the degrees helps more when they are uneven."),
        0: N_("These runs show no clear link between uneven degrees and the gain from normalising."),
        -1: N_("No, normalising by the degrees helps less when they are uneven."),
    }
    numbers = _(
        "The GCN's lead over a plain sum is {even:.1f} points when all nodes have about the same "
        "degree, and {uneven:.1f} points when the degrees are most uneven.",
        even=trend.second,
        uneven=trend.first,
    )
    return join_sentences(_(verdicts[trend.sign]), numbers)


def _homophily_answer(result: Result) -> str:
    threshold = HomophilyThreshold.of(result)
    if threshold.crossing is not None:
        verdict = _(
            "Below a homophily of about {crossing:.2g} the edges hurt: the MLP, which ignores them, beats "
            "the GCN.",
            crossing=threshold.crossing,
        )
    elif threshold.harmful:
        verdict = _(
            "At a homophily of {values} the edges hurt: the MLP, which ignores them, beats the GCN.",
            values=join_with_and(threshold.harmful),
        )
    else:
        verdict = _("The MLP, which ignores the edges, does not clearly beat the GCN at any homophily here.")
    column, highest = next(iter(compare_rows(result, "GCN", "MLP").items()))
    numbers = _(
        "At {value}, where {share:.0%} of the edges join nodes of the same class, the GCN scores {gcn:.1f}% "
        "and the MLP {mlp:.1f}%.",
        value=column,
        share=float(column),
        gcn=highest.first,
        mlp=highest.second,
    )
    return join_sentences(verdict, numbers)


def _links_answer(result: Result) -> str:
    auc = compare_rows(result, N_("Graph auto-encoder"), N_("Common neighbours"))["Cora"]
    verdicts = {
        1: N_("A graph auto-encoder predicts hidden links better than counting common neighbours does."),
        0: N_("A graph auto-encoder and counting common neighbours predict hidden links about equally well."),
        -1: N_("A graph auto-encoder predicts hidden links worse than counting common neighbours does."),
    }
    numbers = _(
        "On Cora it ranks a hidden citation above an unlinked pair of papers {model:.1f}% of the time (the "
        "AUC), against {baseline:.1f}%.",
        model=auc.first,
        baseline=auc.second,
    )
    return join_sentences(_(verdicts[auc.sign]), numbers)


def _molecules_answer(result: Result) -> str:
    gcn_with_sum = N_("GCN, sum pooling")
    pooling = compare_rows(result, gcn_with_sum, N_("GCN, mean pooling"))["MUTAG"]
    pooling_verdicts = {
        1: N_(
            "For a GCN, pooling the atoms' embeddings by their sum ({sum:.1f}% of molecules classified "
            "correctly) beats their mean ({mean:.1f}%)."
        ),
        0: N_(
            "For a GCN, pooling the atoms' embeddings by their sum ({sum:.1f}% of molecules classified "
            "correctly) or their mean ({mean:.1f}%) makes no clear difference."
        ),
        -1: N_(
            "For a GCN, pooling the atoms' embeddings by their sum ({sum:.1f}% of molecules classified "
            "correctly) is worse than their mean ({mean:.1f}%)."
        ),
    }
    layer = compare_rows(result, N_("GIN, sum pooling"), gcn_with_sum)["MUTAG"]
    layer_verdicts = {
        1: N_("With sum pooling, the more expressive GIN layer does better ({gin:.1f}%)."),
        0: N_("With sum pooling, the more expressive GIN layer is not clearly different ({gin:.1f}%)."),
        -1: N_("With sum pooling, the more expressive GIN layer does worse ({gin:.1f}%)."),
    }
    return join_sentences(
        _(pooling_verdicts[pooling.sign], sum=pooling.first, mean=pooling.second),
        _(layer_verdicts[layer.sign], gin=layer.first),
    )


#: For each experiment, the function that answers its question from a complete table.
_ANSWERS: dict[str, Callable[[Result], str]] = {
    "models": _models_answer,
    "baselines": describe_baselines,
    "propagation": _propagation_answer,
    "operators": _operators_answer,
    "depth": _depth_answer,
    "degrees": _degrees_answer,
    "homophily": _homophily_answer,
    "links": _links_answer,
    "molecules": _molecules_answer,
}
