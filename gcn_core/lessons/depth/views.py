"""The Depth page's views: over-smoothing layer by layer, and its speed under other settings and remedies."""

from collections.abc import Callable, Mapping
from dataclasses import replace
from functools import wraps
from itertools import count
from typing import Any

import numpy as np

from gcn_core.figures import theme
from gcn_core.figures.matrices import MatricesDrawing, matrices_figure
from gcn_core.figures.matrix_blocks import Block
from gcn_core.figures.plots import table_figure
from gcn_core.files.tables import Table
from gcn_core.graphs.graph import Array
from gcn_core.lessons.common.context import ViewContext
from gcn_core.lessons.common.view import Chart, View
from gcn_core.lessons.depth import answers, figures, sentences
from gcn_core.lessons.depth.figures import CurvePanel
from gcn_core.lessons.depth.findings import MeasureChange, RemedyRanking
from gcn_core.lessons.depth.notes import (
    describe_criterion,
    describe_outlook,
    describe_smoothing,
    describe_study,
    layer_formula,
)
from gcn_core.lessons.depth.settings import DepthSettings
from gcn_core.lessons.depth.study import MAX_MATRIX_SIZE, DepthStudy, common_headline
from gcn_core.lessons.depth.theory import theory_view
from gcn_core.maths.measures import HEADLINE_MEASURES, MEASURES
from gcn_core.maths.operators import NORMALISATIONS
from gcn_core.maths.remedies import DROPPED_SHARE, REMEDIES
from gcn_core.maths.smoothing import Profile
from gcn_core.text.notation import format_decimal, superscript
from gcn_core.text.translation import N_, _, join_sentences

MAX_NODES = 50_000
MAX_EDGES = 500_000
_ALL_MEASURES = MEASURES | HEADLINE_MEASURES
#: The most rows and columns of H whose numbers can be printed.
_MAX_PRINTED_ROWS = 10
_MAX_PRINTED_COLUMNS = 16

SOURCES = {
    "propagation": N_("Propagation only"),
    "untrained": N_("An untrained GCN"),
    "trained": N_("The Train page's model"),
}
SHOWN_AS = {
    "animation": N_("An animation"),
    "strip": N_("Layers side by side"),
    "numbers": N_("The matrix H"),
}
OVERLAYS = {
    "operators": N_("Normalisations"),
    "loops": N_("Self-loops on and off"),
    "remedies": N_("Remedies"),
    "theory": N_("With the theory"),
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
                    "This page's limit is {nodes:,} nodes and {edges:,} edges. Extract a neighbourhood on "
                    "the page “Your graph”, or use the command gcn-explorer smooth.",
                    nodes=MAX_NODES,
                    edges=MAX_EDGES,
                )
                return View(answer=note)
            study = make_study(context)
            if not study.profile.rows:
                note = _(
                    "Over-smoothing cannot be measured here: the features are all 0, or too large or too "
                    "small. Choose other features under Settings."
                )
                return View(answer=note)
            return build(study)

        return build_if_possible

    return decorate


def _single_study(context: _Context) -> DepthStudy:
    """Return the study of a view that shows one stack."""
    return DepthStudy(context, progress_shares=count(0, 1 / (context.settings.depth + 1)))


def _comparison_study(context: _Context) -> DepthStudy:
    """Return the study of a view that compares stacks. They share one headline and one progress bar."""
    settings = context.settings
    if settings.overlay == "theory":
        return _single_study(context)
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
            _("No self-loops"): study.with_settings(loops=False),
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
    return replace(build(study), answer=describe_smoothing(study), footnotes=[describe_criterion(study)])


def _describe_layer(study: DepthStudy, k: int) -> str:
    if not study.graph.n_edges:
        return _("No edge joins two nodes, so at layer {k} there are no neighbours to compare.", k=k)
    return sentences.describe_layer(study.profile, k, study.headline)


def _animation_view(study: DepthStudy) -> View:
    profile = study.profile
    captions = [_describe_layer(study, k) for k in range(profile.last_layer + 1)]
    curve = figures.LayerCurve(
        _(HEADLINE_MEASURES[study.headline].title), profile.curves[study.headline], study.verdict.onset
    )
    figure = figures.animation_figure(study.pictures(), curve, captions)
    outlook = describe_outlook(study) if study.is_pure_propagation else ""
    chart = Chart("layers", figure, outlook, frame_setting="layer")
    return View([[chart]], layer_formula(study), [describe_study(study, shows_pictures=True)])


def _strip_view(study: DepthStudy) -> View:
    wanted = study.context.settings.strip or (0,)
    layers = sorted({min(k, study.profile.last_layer) for k in wanted})
    caption = join_sentences(
        _("All layers are drawn with the same axes and colour scale."), _describe_layer(study, layers[-1])
    )
    chart = Chart("strip", figures.strip_figure(study.pictures(), layers), caption)
    return View([[chart]], layer_formula(study), [describe_study(study, shows_pictures=True)])


def _numbers_view(study: DepthStudy) -> View:
    graph = study.context.graph
    k = min(study.context.settings.layer, study.profile.last_layer)
    h = study.profile.rows[k]
    names = [graph.ids[node] for node in study.drawn_nodes]
    block = _printed_block(h, names, k)
    caption = join_sentences(
        _describe_layer(study, k), sentences.describe_excerpt(block.values.shape, (graph.n_nodes, h.shape[1]))
    )
    figure = matrices_figure([block], share=1, height=400)
    chart = Chart(
        f"h-{k}", figure, caption, (_embedding_table(h, names, k),), redraw=MatricesDrawing([block])
    )
    return View([[chart]], layer_formula(study), [describe_study(study)])


def _printed_block(h: Array, names: list[str], k: int) -> Block:
    """Return evenly spaced rows and the first columns of layer ``k``, as numbers that are short to print."""
    rows = np.linspace(0, len(h) - 1, min(len(h), _MAX_PRINTED_ROWS)).round().astype(int)
    values = h[rows, :_MAX_PRINTED_COLUMNS]
    title = f"H<sup>({k})</sup>"
    largest = abs(values).max()
    if largest and not 0.01 <= largest < 1000:
        exponent = -int(np.floor(np.log10(largest)))
        values = values * 10.0**exponent
        title = f"{title} × 10{superscript(exponent)}"
    return Block(title, values.round(3), [names[row] for row in rows], square=False, exact=False)


def _embedding_table(h: Array, names: list[str], k: int) -> Table:
    """Return the numbers of layer ``k`` for export: more than can be printed, and not rounded."""
    values = h[:MAX_MATRIX_SIZE, :MAX_MATRIX_SIZE]
    columns = [str(column + 1) for column in range(values.shape[1])]
    table = Table.from_matrix(values, names[:MAX_MATRIX_SIZE], columns, exact=False)
    return replace(table, title=f"H^({k})", symbol=rf"H\textsuperscript{{({k})}}")


@_with_study(_comparison_study)
def measure_view(study: DepthStudy) -> View:
    """Plot over-smoothing by layer, for several settings or remedies, or beside the theory."""
    builders = {"remedies": _remedies_view, "theory": theory_view}
    build = builders.get(study.context.settings.overlay, _curves_view)
    return build(study)


def _curves_view(study: DepthStudy) -> View:
    compared = _compared_studies(study)
    panels = []
    changes = []
    meanings = []
    for key in study.measures:
        measure = _ALL_MEASURES[key]
        panels.append(_curve_panel(key, compared))
        change = MeasureChange.of(study.profile, key, study.profile.last_layer)
        changes.append(sentences.describe_change(change, _(measure.title)))
        meanings.append(_(measure.meaning))

    figure = figures.curves_figure(panels, [theme.colour(i) for i in range(len(compared))])
    if len(compared) > 1:
        settings = study.context.settings
        own_name = next(name for name, other in compared.items() if other.context.settings == settings)
        changes.insert(0, _("The following numbers are for the curve “{name}”.", name=own_name))
    chart = Chart("measures", figure, join_sentences(*changes))
    footnote = join_sentences(*meanings, _("A curve ends where only rounding error would be left."))
    # Without quotation marks, a name such as "both" would be read as part of the sentence.
    by_quoted_name = {_("“{name}”", name=name): other for name, other in compared.items()}
    return View(
        [[chart]],
        notes=[describe_study(study)],
        footnotes=[footnote, describe_criterion(study)],
        answer=_describe_compared(study, by_quoted_name),
    )


def _curve_panel(key: str, compared: Mapping[str, DepthStudy]) -> CurvePanel:
    """Return the named studies' curves of a measure. On the headline measure, each onset is marked."""
    measure = _ALL_MEASURES[key]
    curves = {name: other.profile.curves[key] for name, other in compared.items()}
    onsets = [other.verdict.onset for other in compared.values()] if key in HEADLINE_MEASURES else []
    return CurvePanel(_(measure.title), curves, measure.logarithmic, onsets)


def _describe_compared(study: DepthStudy, compared: Mapping[str, DepthStudy]) -> str:
    """Say which of the named studies over-smooth. With nothing to compare, speak of ``study`` alone."""
    if len(compared) == 1:
        return describe_smoothing(study)
    verdicts = {name: other.verdict for name, other in compared.items()}
    return answers.describe_comparison(verdicts, study.stack.layers) or describe_smoothing(study)


def _remedies_view(study: DepthStudy) -> View:
    settings = study.context.settings
    notes = []
    if settings.source == "trained":
        study = study.with_settings(source="untrained")
        notes.append(
            _("Each remedy would need its own training run, so they are compared on an untrained GCN.")
        )
    studies = _compared_studies(study)
    profiles = {remedy: other.profile for remedy, other in studies.items()}
    for remedy, profile in profiles.items():
        if profile.stop_reason and remedy != settings.remedy:
            stop = sentences.describe_stop(profile)
            notes.append(_("{name}: {sentence}", name=_(REMEDIES[remedy].title), sentence=stop))
    by_title = {_(REMEDIES[remedy].title): other for remedy, other in studies.items()}
    colours = [_remedy_colour(remedy) for remedy in studies]
    return View(
        [[_remedy_curves_chart(study, by_title, colours), _remedy_table_chart(study, profiles)]],
        layer_formula(study),
        [join_sentences(*notes, describe_study(study))],
        footnotes=[describe_criterion(study)],
        answer=_describe_compared(study, by_title),
    )


def _remedy_curves_chart(study: DepthStudy, compared: Mapping[str, DepthStudy], colours: list[str]) -> Chart:
    [key] = study.measures
    figure = figures.curves_figure([_curve_panel(key, compared)], colours, share=0.64)
    chosen = study.context.settings.remedy
    explanation = _ALL_MEASURES[key].meaning if chosen == "none" else REMEDIES[chosen].idea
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
        return _("ends at layer {k}", k=profile.last_layer)
    if value is not None:
        return format_decimal(value, 2)
    return "≈ 0" if _ALL_MEASURES[measure].logarithmic else "–"
