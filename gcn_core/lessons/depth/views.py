"""The Depth page."""

from collections.abc import Callable
from dataclasses import replace
from functools import wraps
from itertools import count
from typing import Any

import numpy as np

from gcn_core.figures import theme
from gcn_core.figures.matrices import Block
from gcn_core.figures.plots import table_figure
from gcn_core.files.tables import Table
from gcn_core.lessons.common.charts import matrix_chart
from gcn_core.lessons.common.context import ViewContext
from gcn_core.lessons.common.formulas import latex_words
from gcn_core.lessons.common.view import Chart, View
from gcn_core.lessons.depth import figures, sentences
from gcn_core.lessons.depth.findings import MeasureChange, RemedyRanking
from gcn_core.lessons.depth.settings import DepthSettings
from gcn_core.lessons.depth.study import COMPARED, DepthStudy
from gcn_core.maths.measures import HEADLINE_MEASURES, MEASURES
from gcn_core.maths.operators import NORMALISATIONS
from gcn_core.maths.remedies import DROPPED_SHARE, REMEDIES
from gcn_core.maths.smoothing import (
    input_features,
    predicted_distance,
)
from gcn_core.text.notation import format_decimal, format_distinct_from
from gcn_core.text.translation import N_, _, join_sentences

MAX_NODES, MAX_EDGES = 50_000, 500_000
_ALL_MEASURES = MEASURES | HEADLINE_MEASURES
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


def _studied(build: Callable[[DepthStudy], View]) -> Callable[[ViewContext[DepthSettings]], View]:
    @wraps(build)
    def checked(context: ViewContext[DepthSettings]) -> View:
        if context.graph.n_nodes > MAX_NODES or context.graph.n_edges > MAX_EDGES:
            note = _(
                "This page's limit is {nodes:,} nodes and {edges:,} edges. Take a neighbourhood on the "
                "Graph page, or use the command gcn-explorer smooth.",
                nodes=MAX_NODES,
                edges=MAX_EDGES,
            )
            return View(notes=[note])
        settings, compares = context.settings, context.settings.view == "measure"
        stacks = {"operators": len(NORMALISATIONS), "remedies": len(REMEDIES), "loops": 2}.get(
            settings.overlay, 1
        )
        shares = count(0, 1 / (settings.depth + 1) / (stacks if compares else 1))
        study = DepthStudy(context, settings.measured if compares else (), shares)
        if compares:
            study = replace(study, shared_headline=DepthStudy.headline_among(list(_compared(study).values())))
        if not study.profile.rows:
            return View(
                notes=[
                    _(
                        "The features are all 0, or too large or small to measure. Choose others on the "
                        "Graph page."
                    )
                ]
            )
        return build(study)

    return checked


@_studied
def watch_view(study: DepthStudy) -> View:
    return {"animation": _animation, "strip": _strip, "numbers": _numbers}[study.context.settings.shown_as](
        study
    )


def _at_layer(study: DepthStudy, k: int) -> str:
    if not study.graph.n_edges:
        return _("No edge joins two nodes, so at layer {k} there are no neighbours to compare.", k=k)
    return sentences.describe_layer(study.profile, k, study.headline)


def _animation(study: DepthStudy) -> View:
    profile = study.profile
    captions = [_at_layer(study, k) for k in range(profile.last_layer + 1)]
    axis_title = _("Energy") if study.headline == "energy" else _("Spread")
    figure = figures.animation_figure(study.pictures(), profile.curves[study.headline], captions, axis_title)
    return View(
        [[Chart("layers", figure, study.outlook if study.is_pure else "", frame_setting="layer")]],
        study.formula,
        study.notes(pictured=True),
    )


def _strip(study: DepthStudy) -> View:
    layers = sorted({min(k, study.profile.last_layer) for k in study.context.settings.strip or (0,)})
    caption = join_sentences(_("All layers share their axes and colours."), _at_layer(study, layers[-1]))
    return View(
        [[Chart("strip", figures.strip_figure(study.pictures(), layers), caption)]],
        study.formula,
        study.notes(pictured=True),
    )


def _numbers(study: DepthStudy) -> View:
    graph, k = study.context.graph, min(study.context.settings.layer, study.profile.last_layer)
    h, nodes = study.profile.rows[k], study.context.placement.nodes[study.sampled]
    names = [graph.ids[node] for node in nodes[:COMPARED]]
    block = Block(f"H<sup>({k})</sup>", h[:COMPARED, :COMPARED], names, square=False, exact=False)
    caption = _at_layer(study, k)
    if block.values.shape != (graph.n_nodes, h.shape[1]):
        shown = _(
            "Shown: {rows} × {columns} of its {all_rows:,} × {all_columns} entries.",
            rows=len(names),
            columns=block.values.shape[1],
            all_rows=graph.n_nodes,
            all_columns=h.shape[1],
        )
        caption = join_sentences(caption, shown)
    return View([[matrix_chart(f"h-{k}", [block], 1, 440, caption)]], study.formula, study.notes())


@_studied
def measure_view(study: DepthStudy) -> View:
    if study.context.settings.overlay == "remedies":
        return _remedies(study)
    studies, shown = _compared(study), study.measures
    panels = [
        (
            _(_ALL_MEASURES[key].title),
            _ALL_MEASURES[key].logarithmic,
            {name: each.profile.curves[key] for name, each in studies.items()},
        )
        for key in shown
    ]
    figure = figures.curves_figure(panels, [theme.colour(i) for i in range(len(studies))])
    own = next(name for name, each in studies.items() if each.context.settings == study.context.settings)
    caption = join_sentences(
        _("These numbers are for “{name}”.", name=own) if len(studies) > 1 else "",
        *(
            sentences.describe_change(
                MeasureChange.of(study.profile, key, study.profile.last_layer), _(_ALL_MEASURES[key].title)
            )
            for key in shown
        ),
    )
    meanings = [
        _("{name}: {sentence}", name=_(_ALL_MEASURES[key].title), sentence=_(_ALL_MEASURES[key].meaning))
        for key in shown
    ]
    footnotes = join_sentences(*meanings, _("A curve ends where it would be rounding noise."))
    return View([[Chart("measures", figure, caption)]], notes=study.notes(), footnotes=[footnotes])


@_studied
def predict_view(study: DepthStudy) -> View:
    limit, profile, start = study.limit, study.profile, input_features(study.graph)
    uncovered = _(
        "The theorem covers undirected graphs with ReLU or no activation, and no bias or remedy. It does "
        "not apply here."
    )
    if not study.prediction.has_limit:
        title = _("How far each layer moves H, in the part that moves most")
        figure = figures.curves_figure(
            [(title, True, {_("Measured"): profile.curves["change"]})], [theme.ACCENT]
        )
        caption = study.outlook if study.is_pure else _("No limit of Â is predicted on this graph.")
        chart = Chart("rate", figure, caption)
        return View([[chart]], study.formula, study.notes())

    distance, steps = profile.curves["distance"], np.arange(profile.last_layer + 1)
    curves = {_("Measured"): np.exp(np.log(distance / distance[0]) - steps * np.log(limit.radius or 1))}
    with np.errstate(over="ignore"):
        bound = None if study.run else predicted_distance(limit, study.stack, start.shape[1])
    caption = study.outlook if study.is_pure else uncovered
    if np.isnan(distance[0]):
        caption = _(
            "These features lie in the limit from the start, so there is no distance to shrink. Choose "
            "others under Settings."
        )
    elif bound is not None and limit.rate is not None:
        name = _("At most {bound}", bound="λ<sup>k</sup>" if study.is_pure else "(sλ)<sup>k</sup>")
        curves[name] = np.where(bound > 1e-13, bound, np.nan)[: len(steps)]
        if not study.is_pure:
            caption = _(
                "A layer whose weights have the top singular value s multiplies the distance drawn here by "
                "at most sλ, with λ = {rate} (Oono and Suzuki 2020).",
                rate=format_distinct_from(1, limit.rate, 4),
            )
    steady = abs(limit.radius - 1) < 1e-9
    title = (
        _("Distance to the limit of Â, relative to layer 0")
        if steady
        else _("Distance to the limit of Â, relative to layer 0 and to ρ<sup>k</sup>")
    )
    # A solver's eigenvector is only rounding error where it is this small, and so would the picture be.
    settles = study.is_pure and not profile.stop_reason and limit.direction.min() > 1e-12
    figure = figures.curves_figure(
        [(title, True, curves)], [theme.ACCENT, theme.HIGHLIGHT][: len(curves)], 0.68 if settles else 1
    )
    charts = [Chart("rate", figure, caption)]
    if settles:
        both = study.pictures(
            limit.asymptote(start, profile.last_layer)[study.context.placement.nodes[study.sampled]]
        )
        charts.append(Chart("limit", figures.limit_figure(both, 0.32), _("Both are on the same axes.")))
    factor, to_limit = r"\lambda^k" if steady else r"(\rho\lambda)^k", latex_words(_("limit"))
    formula = rf"\mathrm{{dist}}(H^{{(k)}}, {to_limit}) \le {factor}\, \mathrm{{dist}}(X, {to_limit})"
    return View([charts], formula if study.is_pure else study.formula, study.notes())


def _remedies(study: DepthStudy) -> View:
    settings, notes = study.context.settings, []
    if settings.source == "trained":
        study = study.using(source="untrained")
        notes.append(
            _("Each remedy would need a training of its own, so they are compared on an untrained GCN here.")
        )
    [key] = study.measures
    measured = _ALL_MEASURES[key]
    profiles = {name: each.profile for name, each in _compared(study).items()}
    names = list(profiles)
    found = RemedyRanking.of(profiles, key, settings.depth)
    titles = {name: _(REMEDIES[name].title) for name in names}
    curves = {titles[name]: each.curves[key] for name, each in profiles.items()}
    colours = [
        theme.MUTED if name == "none" else theme.colour(list(REMEDIES).index(name) - 1) for name in names
    ]
    figure = figures.curves_figure([(_(measured.title), measured.logarithmic, curves)], colours, 0.64)

    def end(name: str) -> str:
        if profiles[name].stop_reason == "zero" and key in HEADLINE_MEASURES:
            return _("0 from layer {k}", k=profiles[name].last_layer + 1)
        if profiles[name].stop_reason:
            return _("ends at {k}", k=profiles[name].last_layer)
        return (
            format_decimal(found.values[name], 2)
            if name in found.values
            else "≈ 0"
            if measured.logarithmic
            else "–"
        )

    table = Table(
        [_(measured.title), _("Layer {k}", k=settings.depth)], [[titles[name], end(name)] for name in names]
    )
    about = measured.meaning if settings.remedy == "none" else REMEDIES[settings.remedy].idea
    charts = [
        Chart(
            "remedies",
            figure,
            join_sentences(
                _(about, share=DROPPED_SHARE),
                _("All curves use the same weights.") if study.stack.weights else "",
            ),
        ),
        Chart("remedies-table", table_figure(table, 0.36), sentences.describe_ranking(found), (table,)),
    ]
    notes += [
        _("{name}: {sentence}", name=titles[name], sentence=sentences.describe_stop(each))
        for name, each in profiles.items()
        if each.stop_reason and name != settings.remedy
    ]
    return View([charts], study.formula, [join_sentences(*notes, *study.notes())])


def _compared(study: DepthStudy) -> dict[str, DepthStudy]:
    """The stacks that Measure and cure compares: remedies by their ids, and anything else by its title."""
    settings = study.context.settings
    if settings.overlay == "remedies":
        names = list(REMEDIES) if settings.remedy == "none" else ["none", settings.remedy]
        source = "untrained" if settings.source == "trained" else settings.source
        return {name: study.using(remedy=name, source=source) for name in names}
    if study.run is not None:
        return {study.run.setup.title: study}
    variants: dict[str, dict[str, dict[str, object]]] = {
        "none": {settings.norm: {}},
        "operators": {norm: {"norm": norm} for norm in NORMALISATIONS},
        "loops": {_("With self-loops"): {"loops": True}, _("Without"): {"loops": False}},
    }
    if study.stack.weights:
        variants["none"] = {
            _("Weights × {scale:g}", scale=scale): {"scale": scale} for scale in (1, settings.scale)
        }
    return {name: study.using(**changes) for name, changes in variants[settings.overlay].items()}
