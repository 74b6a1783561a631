"""The formula and the notes that tell the reader what a study of the Depth page has computed."""

from collections.abc import Iterator

from gcn_core.lessons.common.formulas import latex_words
from gcn_core.lessons.depth import answers, sentences
from gcn_core.lessons.depth.findings import SMOOTHED_SHARE, MeasureChange
from gcn_core.lessons.depth.study import DepthStudy
from gcn_core.maths.remedies import REMEDIES
from gcn_core.maths.smoothing import is_projected, projected_width
from gcn_core.text.translation import N_, _, join_sentences

#: For each measure that a verdict can rest on, what counts as over-smoothing.
_CRITERIA = {
    "direction": N_(
        "Embeddings count as over-smoothed when their mean cosine distance within components is below "
        "{share:.0%} of the input's. Those that fade to 0 count as alike."
    ),
    "length": N_(
        "These features can differ only in length. Embeddings count as over-smoothed when less than "
        "{share:.0%} of that difference is left, beyond what identical features would produce."
    ),
}


def layer_formula(study: DepthStudy) -> str:
    """Return the study's layer as LaTeX. A trained model gets no formula."""
    if study.run is not None:
        return ""
    if study.is_pure_propagation:
        return r"H^{(k)} = \hat A^k X"
    formula = REMEDIES[study.stack.remedy].formula
    if study.stack.weights:
        return formula
    return rf"{formula}\qquad W = I,\ {latex_words(_('no'))}\ \sigma"


def describe_smoothing(study: DepthStudy) -> str:
    """Say whether the study's layers over-smooth, and explain an energy that seems to say otherwise."""
    verdict = answers.describe_verdict(study.verdict)
    if study.headline != "energy":
        return verdict
    energy = MeasureChange.of(study.profile, "energy", study.profile.last_layer)
    return join_sentences(verdict, answers.describe_local_smoothing(study.verdict, energy))


def describe_criterion(study: DepthStudy) -> str:
    """Say what counts as over-smoothing, and whether weights may have had a part in it."""
    criterion = _(_CRITERIA[study.verdict_measure], share=SMOOTHED_SHARE)
    if study.run is None and not study.stack.weights:
        return criterion
    caution = _("Weights alone can also make embeddings alike. To rule that out, choose “Propagation only”.")
    return join_sentences(criterion, caution)


def describe_outlook(study: DepthStudy) -> str:
    """Say where pure propagation leads. Where no limit is predicted, add how far H still moves."""
    prediction = sentences.describe_prediction(study.prediction)
    if "change" not in study.profile.curves or study.prediction.kind == "no edges":
        return prediction
    movement = MeasureChange.of(study.profile, "change", study.profile.last_layer)
    return join_sentences(prediction, sentences.describe_movement(movement))


def describe_study(study: DepthStudy, *, shows_pictures: bool = False, shows_limit: bool = False) -> str:
    """Say where the layers come from, and what was left out or rescaled.

    The flags say whether the view draws the embeddings, and whether it measures against the limit of Â.
    """
    graph = study.graph
    notes = [sentences.describe_stop(study.profile), *_source_notes(study, shows_limit)]
    if graph.directed and "plain" in study.measures:
        notes.append(_("The unnormalised energy ignores the direction of the edges."))
    if is_projected(graph):
        notes.append(
            _(
                "To save time, the {all:,} input features are reduced to {n} by a random projection.",
                all=graph.inputs.shape[1],
                n=projected_width(graph),
            )
        )
    if shows_pictures:
        notes.extend(_picture_notes(study))
    return join_sentences(*notes)


def _source_notes(study: DepthStudy, shows_limit: bool) -> Iterator[str]:
    if study.run is not None:
        yield _(
            "These are the layers of “{name}” after training step {step}.",
            name=study.run.setup.title,
            step=study.run.kept_step,
        )
        if study.shows_user_model:
            yield sentences.describe_layer_names(study.layer_names)
            if shows_limit:
                yield _("The model's Â is not known, so the limit of sym with self-loops is used.")
        elif shows_limit and not study.run.setup.architecture.propagates_like_gcn:
            yield _("The model has no single Â, so the limit of sym with self-loops is used.")
    elif study.context.runs and not study.context.runs[0].setup.has_network:
        yield _(
            "{model} has no layers, so layers without weights are shown. Choose another model on the Train "
            "page.",
            model=_(study.context.runs[0].setup.architecture.title),
        )
    elif study.context.settings.source == "trained":
        yield _(
            "No model has been trained on this graph, so layers without weights are shown. Train one on the "
            "Train page."
        )
    if study.graph is not study.context.graph:
        yield _(
            "DropEdge kept {n:,} of the {all:,} edges, and over-smoothing is measured on that thinner graph.",
            n=study.graph.n_edges,
            all=study.context.graph.n_edges,
        )


def _picture_notes(study: DepthStudy) -> Iterator[str]:
    if len(study.sampled) < study.graph.n_nodes:
        yield _(
            "The pictures show {drawn:,} of the {all:,} nodes, but the measurements use all of them.",
            all=study.graph.n_nodes,
            drawn=len(study.sampled),
        )
    if not study.draws_directions and study.may_change_size:
        yield _("Each layer is rescaled to the same overall size, so that its shape stays visible.")
