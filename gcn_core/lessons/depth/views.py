"""The Depth page's views: watching over-smoothing, measuring and curing it, and predicting its limit."""

from collections.abc import Callable, Mapping
from dataclasses import replace
from functools import wraps
from itertools import count
from typing import Any

import numpy as np

from gcn_core.figures import theme
from gcn_core.figures.matrices import Block
from gcn_core.figures.plots import table_figure
from gcn_core.files.tables import Table
from gcn_core.graphs.graph import Array
from gcn_core.lessons.common.charts import matrix_chart
from gcn_core.lessons.common.context import ViewContext
from gcn_core.lessons.common.formulas import latex_words
from gcn_core.lessons.common.view import Chart, View
from gcn_core.lessons.depth import figures, sentences
from gcn_core.lessons.depth.figures import CurvePanel
from gcn_core.lessons.depth.findings import TOLERANCE, MeasureChange, RemedyRanking
from gcn_core.lessons.depth.notes import describe_outlook, describe_study, layer_formula
from gcn_core.lessons.depth.settings import DepthSettings
from gcn_core.lessons.depth.study import MAX_MATRIX_SIZE, DepthStudy, common_headline
from gcn_core.maths.measures import HEADLINE_MEASURES, MEASURES
from gcn_core.maths.operators import NORMALISATIONS
from gcn_core.maths.remedies import DROPPED_SHARE, REMEDIES
from gcn_core.maths.smoothing import Profile, input_features, predicted_distance
from gcn_core.text.notation import format_decimal, format_distinct_from
from gcn_core.text.translation import N_, _, join_sentences

MAX_NODES = 50_000
MAX_EDGES = 500_000
_ALL_MEASURES = MEASURES | HEADLINE_MEASURES
#: A bound on the distance is not drawn below this, where it would be lost in rounding error.
_SMALLEST_BOUND = 1e-13
#: Where a solver's eigenvector is this small it is only rounding error, and so would its picture be.
_SMALLEST_EIGENVECTOR_ENTRY = 1e-12

SOURCES = {
    "propagation": N_("Pure propagation"),
    "untrained": N_("An untrained GCN"),
    "trained": N_("The Train page's model"),
}
SHOWN_AS = {
    "animation": N_("An animation"),
    "strip": N_("Layers side by side"),
    "numbers": N_("The numbers of H"),
}
OVERLAYS = {
    "operators": N_("Operators"),
    "loops": N_("Self-loops on and off"),
    "remedies": N_("Remedies"),
    "none": N_("Nothing"),
}
#: The untrained GCN of Kipf and Welling 2017. Of the first 30 seeds, this one parts the groups most clearly.
KIPF_KARATE: dict[str, Any] = {
    "graph": "karate",
    "features": "own",
    "norm": "sym",
    "loops": True,
    "view": "watch",
    "shown_as": "animation",
    "source": "untrained",
    "depth": 3,
    "layer": 3,
    "width": 4,
    "activation": "tanh",
    "scale": 1,
    "bottleneck": True,
    "remedy": "none",
    "unit_rows": False,
    "seed": 9,
}

_Context = ViewContext[DepthSettings]
_StudyView = Callable[[DepthStudy], View]


def _with_study(
    make_study: Callable[[_Context], DepthStudy],
) -> Callable[[_StudyView], Callable[[_Context], View]]:
    """Turn a function of a study into a view builder, which refuses a graph that cannot be studied."""

    def decorate(build: _StudyView) -> Callable[[_Context], View]:
        @wraps(build)
        def build_if_possible(context: _Context) -> View:
            if context.graph.n_nodes > MAX_NODES or context.graph.n_edges > MAX_EDGES:
                note = _(
                    "This page's limit is {nodes:,} nodes and {edges:,} edges. Take a neighbourhood on the "
                    "Graph page, or use the command gcn-explorer smooth.",
                    nodes=MAX_NODES,
                    edges=MAX_EDGES,
                )
                return View(notes=[note])
            study = make_study(context)
            if not study.profile.rows:
                note = _(
                    "The features are all 0, or too large or small to measure. Choose others on the "
                    "Graph page."
                )
                return View(notes=[note])
            return build(study)

        return build_if_possible

    return decorate


def _single_study(context: _Context) -> DepthStudy:
    """Return the study of a view that shows one stack."""
    return DepthStudy(context, progress_shares=count(0, 1 / (context.settings.depth + 1)))


def _comparison_study(context: _Context) -> DepthStudy:
    """Return the study of a view that compares stacks. They share one headline and one progress bar."""
    settings = context.settings
    stack_counts = {"operators": len(NORMALISATIONS), "remedies": len(REMEDIES), "loops": 2}
    share_per_layer = 1 / (settings.depth + 1) / stack_counts.get(settings.overlay, 1)
    study = DepthStudy(context, settings.plotted_measures, count(0, share_per_layer))
    compared = list(_compared_studies(study).values())
    return replace(study, shared_headline=common_headline(compared))


def _compared_studies(study: DepthStudy) -> dict[str, DepthStudy]:
    """Return the stacks that are compared. Remedies are keyed by their ids, and the others by title."""
    settings = study.context.settings
    if settings.overlay == "remedies":
        remedies = list(REMEDIES) if settings.remedy == "none" else ["none", settings.remedy]
        source = "untrained" if settings.source == "trained" else settings.source
        return {remedy: study.with_settings(remedy=remedy, source=source) for remedy in remedies}
    if study.run is not None:
        return {study.run.setup.title: study}
    if settings.overlay == "operators":
        return {norm: study.with_settings(norm=norm) for norm in NORMALISATIONS}
    if settings.overlay == "loops":
        return {
            _("With self-loops"): study.with_settings(loops=True),
            _("Without"): study.with_settings(loops=False),
        }
    if study.stack.weights:
        scales = (1, settings.scale)
        return {_("Weights × {scale:g}", scale=scale): study.with_settings(scale=scale) for scale in scales}
    return {settings.norm: study.with_settings()}


@_with_study(_single_study)
def watch_view(study: DepthStudy) -> View:
    """Show the embeddings layer by layer: as an animation, side by side, or as numbers."""
    builders = {"animation": _animation_view, "strip": _strip_view, "numbers": _numbers_view}
    build = builders[study.context.settings.shown_as]
    return build(study)


def _describe_layer(study: DepthStudy, k: int) -> str:
    if not study.graph.n_edges:
        return _("No edge joins two nodes, so at layer {k} there are no neighbours to compare.", k=k)
    return sentences.describe_layer(study.profile, k, study.headline)


def _animation_view(study: DepthStudy) -> View:
    profile = study.profile
    captions = [_describe_layer(study, k) for k in range(profile.last_layer + 1)]
    axis_title = _("Energy") if study.headline == "energy" else _("Spread")
    figure = figures.animation_figure(study.pictures(), profile.curves[study.headline], captions, axis_title)
    outlook = describe_outlook(study) if study.is_pure_propagation else ""
    chart = Chart("layers", figure, outlook, frame_setting="layer")
    return View([[chart]], layer_formula(study), [describe_study(study, shows_pictures=True)])


def _strip_view(study: DepthStudy) -> View:
    wanted = study.context.settings.strip or (0,)
    layers = sorted({min(k, study.profile.last_layer) for k in wanted})
    caption = join_sentences(
        _("All layers share their axes and colours."), _describe_layer(study, layers[-1])
    )
    chart = Chart("strip", figures.strip_figure(study.pictures(), layers), caption)
    return View([[chart]], layer_formula(study), [describe_study(study, shows_pictures=True)])


def _numbers_view(study: DepthStudy) -> View:
    graph = study.context.graph
    k = min(study.context.settings.layer, study.profile.last_layer)
    h = study.profile.rows[k]
    names = [graph.ids[node] for node in study.drawn_nodes[:MAX_MATRIX_SIZE]]
    values = h[:MAX_MATRIX_SIZE, :MAX_MATRIX_SIZE]
    caption = _describe_layer(study, k)
    if values.shape != (graph.n_nodes, h.shape[1]):
        excerpt = _(
            "Shown: {rows} × {columns} of its {all_rows:,} × {all_columns} entries.",
            rows=len(names),
            columns=values.shape[1],
            all_rows=graph.n_nodes,
            all_columns=h.shape[1],
        )
        caption = join_sentences(caption, excerpt)
    block = Block(f"H<sup>({k})</sup>", values, names, square=False, exact=False)
    chart = matrix_chart(f"h-{k}", [block], share=1, height=440, caption=caption)
    return View([[chart]], layer_formula(study), [describe_study(study)])


@_with_study(_comparison_study)
def measure_view(study: DepthStudy) -> View:
    """Plot measures of smoothness against the layer, for several operators, weight scales or remedies."""
    settings = study.context.settings
    if settings.overlay == "remedies":
        return _remedies_view(study)
    compared = _compared_studies(study)
    panels = []
    changes = []
    meanings = []
    for key in study.measures:
        measure = _ALL_MEASURES[key]
        title = _(measure.title)
        curves = {name: other.profile.curves[key] for name, other in compared.items()}
        panels.append(CurvePanel(title, curves, measure.logarithmic))
        change = MeasureChange.of(study.profile, key, study.profile.last_layer)
        changes.append(sentences.describe_change(change, title))
        meanings.append(_("{name}: {sentence}", name=title, sentence=_(measure.meaning)))

    figure = figures.curves_figure(panels, [theme.colour(i) for i in range(len(compared))])
    if len(compared) > 1:
        own_name = next(name for name, other in compared.items() if other.context.settings == settings)
        changes.insert(0, _("These numbers are for “{name}”.", name=own_name))
    chart = Chart("measures", figure, join_sentences(*changes))
    footnote = join_sentences(*meanings, _("A curve ends where it would be rounding noise."))
    return View([[chart]], notes=[describe_study(study)], footnotes=[footnote])


def _remedies_view(study: DepthStudy) -> View:
    settings = study.context.settings
    notes = []
    if settings.source == "trained":
        study = study.with_settings(source="untrained")
        notes.append(
            _("Each remedy would need a training of its own, so they are compared on an untrained GCN here.")
        )
    profiles = {remedy: other.profile for remedy, other in _compared_studies(study).items()}
    for remedy, profile in profiles.items():
        if profile.stop_reason and remedy != settings.remedy:
            stop = sentences.describe_stop(profile)
            notes.append(_("{name}: {sentence}", name=_(REMEDIES[remedy].title), sentence=stop))
    charts = [_remedy_curves_chart(study, profiles), _remedy_table_chart(study, profiles)]
    return View([charts], layer_formula(study), [join_sentences(*notes, describe_study(study))])


def _remedy_curves_chart(study: DepthStudy, profiles: Mapping[str, Profile]) -> Chart:
    [key] = study.measures
    measure = _ALL_MEASURES[key]
    curves = {_(REMEDIES[remedy].title): profile.curves[key] for remedy, profile in profiles.items()}
    colours = [_remedy_colour(remedy) for remedy in profiles]
    panel = CurvePanel(_(measure.title), curves, measure.logarithmic)
    figure = figures.curves_figure([panel], colours, share=0.64)

    chosen = study.context.settings.remedy
    explanation = measure.meaning if chosen == "none" else REMEDIES[chosen].idea
    same_weights = _("All curves use the same weights.") if study.stack.weights else ""
    return Chart("remedies", figure, join_sentences(_(explanation, share=DROPPED_SHARE), same_weights))


def _remedy_colour(remedy: str) -> str:
    if remedy == "none":
        return theme.MUTED
    return theme.colour(list(REMEDIES).index(remedy) - 1)


def _remedy_table_chart(study: DepthStudy, profiles: Mapping[str, Profile]) -> Chart:
    [key] = study.measures
    depth = study.context.settings.depth
    ranking = RemedyRanking.of(profiles, key, depth)
    rows = [
        [_(REMEDIES[remedy].title), _format_last_value(profile, key, ranking.values.get(remedy))]
        for remedy, profile in profiles.items()
    ]
    table = Table([_(_ALL_MEASURES[key].title), _("Layer {k}", k=depth)], rows)
    figure = table_figure(table, share=0.36)
    return Chart("remedies-table", figure, sentences.describe_ranking(ranking), (table,))


def _format_last_value(profile: Profile, measure: str, value: float | None) -> str:
    """Return a remedy's cell in the table: its value at the last layer, or why it has none."""
    if profile.stop_reason == "zero" and measure in HEADLINE_MEASURES:
        return _("0 from layer {k}", k=profile.last_layer + 1)
    if profile.stop_reason:
        return _("ends at {k}", k=profile.last_layer)
    if value is not None:
        return format_decimal(value, 2)
    return "≈ 0" if _ALL_MEASURES[measure].logarithmic else "–"


@_with_study(_single_study)
def predict_view(study: DepthStudy) -> View:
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
        title = _("Distance to the limit of Â, relative to layer 0")
    else:
        title = _("Distance to the limit of Â, relative to layer 0 and to ρ<sup>k</sup>")
    curves, caption = _distance_curves(study, n_features=x.shape[1])
    colours = [theme.ACCENT, theme.HIGHLIGHT]
    share = 0.68 if draws_limit else 1
    figure = figures.curves_figure([CurvePanel(title, curves)], colours[: len(curves)], share)
    charts = [Chart("rate", figure, caption)]
    if draws_limit:
        limit_rows = limit.asymptote(x, profile.last_layer)[study.drawn_nodes]
        figure = figures.limit_figure(study.pictures(limit_rows), share=0.32)
        charts.append(Chart("limit", figure, _("Both are on the same axes.")))
    formula = _bound_formula(keeps_size) if study.is_pure_propagation else layer_formula(study)
    return View([charts], formula, [describe_study(study, shows_limit=True)])


def _no_limit_view(study: DepthStudy) -> View:
    """Show how far each layer moves H, since there is no limit to measure a distance to."""
    title = _("How far each layer moves H, in the part that moves most")
    panel = CurvePanel(title, {_("Measured"): study.profile.curves["change"]})
    if study.is_pure_propagation:
        caption = describe_outlook(study)
    else:
        caption = _("No limit of Â is predicted on this graph.")
    chart = Chart("rate", figures.curves_figure([panel], [theme.ACCENT]), caption)
    return View([[chart]], layer_formula(study), [describe_study(study, shows_limit=True)])


def _distance_curves(study: DepthStudy, n_features: int) -> tuple[dict[str, Array], str]:
    """Return the measured distance to the limit, with its bound where one holds, and their caption."""
    limit = study.limit
    distance = study.profile.curves["distance"]
    k = np.arange(study.profile.last_layer + 1)
    # This is distance / distance[0] / ρᵏ, in logarithms so that ρᵏ cannot overflow.
    curves = {_("Measured"): np.exp(np.log(distance / distance[0]) - k * np.log(limit.radius or 1))}
    if np.isnan(distance[0]):
        return curves, _(
            "These features lie in the limit from the start, so there is no distance to shrink. Choose "
            "others under Settings."
        )

    with np.errstate(over="ignore"):
        bound = None if study.run else predicted_distance(limit, study.stack, n_features)
    if bound is not None and limit.rate is not None:
        symbol = "λ<sup>k</sup>" if study.is_pure_propagation else "(sλ)<sup>k</sup>"
        visible_bound = np.where(bound > _SMALLEST_BOUND, bound, np.nan)
        curves[_("At most {bound}", bound=symbol)] = visible_bound[: len(k)]

    if study.is_pure_propagation:
        return curves, describe_outlook(study)
    if study.shows_user_model:
        return curves, _("No bound is drawn, because it is not known whether the theorem covers your model.")
    if bound is None or limit.rate is None:
        return curves, _(
            "The theorem covers undirected graphs with ReLU or no activation, and no bias or remedy. It does "
            "not apply here."
        )
    return curves, _(
        "A layer whose weights have the top singular value s multiplies the distance drawn here by "
        "at most sλ, with λ = {rate} (Oono and Suzuki 2020).",
        rate=format_distinct_from(1, limit.rate, 4),
    )


def _bound_formula(keeps_size: bool) -> str:
    """Return the bound for pure propagation as LaTeX. It has the factor ρ unless Â keeps the size of H."""
    factor = r"\lambda^k" if keeps_size else r"(\rho\lambda)^k"
    limit = latex_words(_("limit"))
    return rf"\mathrm{{dist}}(H^{{(k)}}, {limit}) \le {factor}\, \mathrm{{dist}}(X, {limit})"
