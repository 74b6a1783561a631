"""The comparison of the measured layers with the limit and the rate that the eigenvalues of Â predict."""

import numpy as np

from gcn_core.figures import theme
from gcn_core.graphs.graph import Array
from gcn_core.lessons.common.formulas import latex_words
from gcn_core.lessons.common.view import Chart, View
from gcn_core.lessons.depth import answers, figures, sentences
from gcn_core.lessons.depth.figures import CurvePanel
from gcn_core.lessons.depth.findings import TOLERANCE
from gcn_core.lessons.depth.notes import describe_criterion, describe_outlook, describe_study, layer_formula
from gcn_core.lessons.depth.study import DepthStudy
from gcn_core.maths.smoothing import input_features, predicted_distance
from gcn_core.text.notation import format_distinct_from
from gcn_core.text.translation import _, join_sentences

#: A bound on the distance is not drawn below this, where it would be lost in rounding error.
_SMALLEST_BOUND = 1e-13
#: Where a solver's eigenvector is this small it is only rounding error, and so would its picture be.
_SMALLEST_EIGENVECTOR_ENTRY = 1e-12


def theory_view(study: DepthStudy) -> View:
    """Compare the measured distance to the limit of Â with the bound that theory gives for it."""
    if not study.prediction.has_limit:
        return _no_limit_view(study)
    limit = study.limit
    profile = study.profile
    x = input_features(study.graph)
    keeps_size = abs(limit.radius - 1) < TOLERANCE
    draws_limit = (
        study.is_pure_propagation
        and not profile.stop_reason
        and limit.direction.min() > _SMALLEST_EIGENVECTOR_ENTRY
    )

    if keeps_size:
        title = _("Distance to the limit, relative to the input")
    else:
        title = _("Distance to the limit, relative to the input and to ρ<sup>k</sup>")
    curves, caption = _distance_curves(study, n_features=x.shape[1])
    colours = [theme.ACCENT, theme.HIGHLIGHT]
    share = 0.68 if draws_limit else 1
    figure = figures.curves_figure([CurvePanel(title, curves)], colours[: len(curves)], share)
    charts = [Chart("rate", figure, caption)]
    if draws_limit:
        limit_rows = limit.asymptote(x, profile.last_layer)[study.drawn_nodes]
        figure = figures.limit_figure(study.pictures(limit_rows), share=0.32)
        dots = _("Nodes are coloured by class.") if study.graph.classes else ""
        charts.append(Chart("limit", figure, join_sentences(_("Both plots have the same axes."), dots)))
    notes = [describe_study(study, shows_limit=True)]
    growth = "" if keeps_size else _("ρ is the largest eigenvalue of Â, which sets the overall scale of H.")
    terms = join_sentences(sentences.describe_rate_terms(study.prediction), growth)
    footnotes = [terms, describe_criterion(study)]
    verdict = answers.describe_verdict(study.verdict)
    if not study.is_pure_propagation:
        return View([charts], layer_formula(study), notes, footnotes=footnotes, answer=verdict)
    answer = join_sentences(verdict, sentences.describe_rate(study.prediction, study.stack.layers))
    return View([charts], _bound_formula(keeps_size), notes, footnotes=footnotes, answer=answer)


def _no_limit_view(study: DepthStudy) -> View:
    """Show how far each layer moves H, since there is no limit to measure a distance to."""
    title = _("How much each layer changes the embeddings, where they change most")
    panel = CurvePanel(title, {_("Measured"): study.profile.curves["change"]})
    if study.is_pure_propagation:
        caption = describe_outlook(study)
    else:
        caption = _("The theory predicts no limit on this graph.")
    chart = Chart("rate", figures.curves_figure([panel], [theme.ACCENT]), caption)
    return View(
        [[chart]],
        layer_formula(study),
        [describe_study(study, shows_limit=True)],
        footnotes=[describe_criterion(study)],
        answer=answers.describe_verdict(study.verdict),
    )


def _distance_curves(study: DepthStudy, n_features: int) -> tuple[dict[str, Array], str]:
    """Return the measured distance to the limit, with its bound where one holds, and their caption."""
    limit = study.limit
    distance = study.profile.curves["distance"]
    k = np.arange(study.profile.last_layer + 1)
    # This is distance / distance[0] / ρᵏ, in logarithms so that ρᵏ cannot overflow.
    curves = {_("Measured"): np.exp(np.log(distance / distance[0]) - k * np.log(limit.radius or 1))}
    if np.isnan(distance[0]):
        return curves, _(
            "These features are already at the limit, so there is no distance left to shrink. Choose other "
            "features under Settings."
        )

    with np.errstate(over="ignore"):
        bound = None if study.run else predicted_distance(limit, study.stack, n_features)
    if bound is not None and limit.rate is not None:
        symbol = "λ<sup>k</sup>" if study.is_pure_propagation else "(sλ)<sup>k</sup>"
        visible_bound = np.where(bound > _SMALLEST_BOUND, bound, np.nan)
        curves[_("Bound {bound}", bound=symbol)] = visible_bound[: len(k)]

    if study.is_pure_propagation:
        return curves, describe_outlook(study)
    if study.shows_user_model:
        return curves, _("No bound is drawn, because it is not known whether the theorem covers your model.")
    if bound is None or limit.rate is None:
        return curves, _(
            "No bound is drawn: the theorem does not apply here. It needs an undirected graph, ReLU or no "
            "activation, and no bias or remedy."
        )
    return curves, _(
        "Each layer multiplies this distance by at most sλ, where s is the largest singular value of its "
        "weights and λ = {rate} (Oono and Suzuki 2020).",
        rate=format_distinct_from(1, limit.rate, 4),
    )


def _bound_formula(keeps_size: bool) -> str:
    """Return the bound for pure propagation as LaTeX. It has the factor ρ unless Â keeps the size of H."""
    factor = r"\lambda^k" if keeps_size else r"(\rho\lambda)^k"
    limit = latex_words(_("limit"))
    return rf"\mathrm{{dist}}(H^{{(k)}}, {limit}) \le {factor}\, \mathrm{{dist}}(X, {limit})"
