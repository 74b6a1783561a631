"""The formula and the notes that tell the reader what a study of the Depth page has computed."""

from collections.abc import Iterator

from gcn_core.lessons.common.formulas import latex_words
from gcn_core.lessons.depth import sentences
from gcn_core.lessons.depth.findings import MeasureChange
from gcn_core.lessons.depth.study import DepthStudy
from gcn_core.maths.remedies import REMEDIES
from gcn_core.maths.smoothing import is_projected, projected_width
from gcn_core.text.translation import _, join_sentences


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


def describe_outlook(study: DepthStudy) -> str:
    """Say where pure propagation leads. Where no limit is predicted, add how far H still moves."""
    prediction = sentences.describe_prediction(study.prediction, study.stack.layers)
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
        notes.append(_("The plain energy ignores the arrows."))
    if is_projected(graph):
        notes.append(
            _(
                "X is projected from {all:,} to {n} random columns.",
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
                yield _("Its own Â is not known, so the limit is that of sym with self-loops.")
        elif shows_limit and not study.run.setup.architecture.propagates_like_gcn:
            yield _("It has no single Â, so the limit is that of sym with self-loops.")
    elif study.context.settings.source == "trained":
        yield _(
            "No model has been trained on this graph, so there are no weights here. Train one on the "
            "Train page."
        )
    if study.graph is not study.context.graph:
        yield _(
            "DropEdge left {n:,} of the {all:,} edges, and smoothness is measured along those.",
            n=study.graph.n_edges,
            all=study.context.graph.n_edges,
        )


def _picture_notes(study: DepthStudy) -> Iterator[str]:
    if len(study.sampled) < study.graph.n_nodes:
        yield _(
            "Of {all:,} nodes, {drawn:,} are coloured in the pictures; the measures use all.",
            all=study.graph.n_nodes,
            drawn=len(study.sampled),
        )
    if not study.draws_directions and study.may_change_size:
        yield _("Each layer is drawn at the same overall size, so that growth or shrinking hides nothing.")
