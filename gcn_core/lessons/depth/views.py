"""The Depth page."""

from collections.abc import Callable
from functools import wraps
from typing import Any

import numpy as np

from gcn_core.figures import theme
from gcn_core.figures.matrices import Block
from gcn_core.figures.plots import table_figure
from gcn_core.files.tables import Table
from gcn_core.lessons.common.charts import matrix_chart
from gcn_core.lessons.common.subject import Subject
from gcn_core.lessons.common.view import Chart, Page, Tab, View
from gcn_core.lessons.depth import figures, sentences
from gcn_core.lessons.depth.settings import DepthSettings
from gcn_core.lessons.depth.study import COMPARED, Study
from gcn_core.maths.measures import MEASURES
from gcn_core.maths.operators import NORMALISATIONS
from gcn_core.maths.remedies import REMEDIES
from gcn_core.maths.smoothing import (
    predicted_distance,
    starting_point,
)
from gcn_core.text.notation import count, decimal

MAX_NODES, MAX_EDGES = 50_000, 500_000
SOURCES = {
    "propagation": "Pure propagation",
    "untrained": "An untrained GCN",
    "trained": "The Train page's model",
}
OVERLAYS = {
    "operators": "Operators",
    "loops": "Self-loops on and off",
    "remedies": "Remedies",
    "none": "Nothing",
}
#: The untrained GCN of Kipf and Welling 2017. Of the first 30 seeds, this one parts the groups most clearly.
KIPF_KARATE: dict[str, Any] = {
    "graph": "karate",
    "features": "own",
    "norm": "sym",
    "loops": True,
    "view": "watch",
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


def _studied(build: Callable[[Study], View]) -> Callable[[Subject[DepthSettings]], View]:
    @wraps(build)
    def checked(subject: Subject[DepthSettings]) -> View:
        if subject.graph.n_nodes > MAX_NODES or subject.graph.n_edges > MAX_EDGES:
            return View(
                notes=[
                    f"This page's limit is {MAX_NODES:,} nodes and {MAX_EDGES:,} edges. "
                    "Take a neighbourhood on the Graph page, "
                    "or use the command gcn-explorer smooth."
                ]
            )
        study = Study(subject)
        if not study.profile.rows:
            return View(
                notes=[
                    "The features are all 0, or too large or small to measure. "
                    "Choose others on the Graph page."
                ]
            )
        return build(study)

    return checked


@_studied
def watch(study: Study) -> View:
    profile = study.profile
    captions = [sentences.at_layer(profile, k) for k in range(profile.last + 1)]
    figure = figures.animation(study.pictures(), profile.curves["energy"], captions)
    return View(
        [[Chart("layers", figure, study.outlook if study.is_pure else "", frame_setting="layer")]],
        study.formula,
        study.notes(pictured=True),
    )


@_studied
def strip(study: Study) -> View:
    layers = sorted({min(k, study.profile.last) for k in study.subject.settings.strip or (0,)})
    caption = (
        f"All layers share their axes and colours. At layer {layers[-1]}: "
        f"{sentences.at_layer(study.profile, layers[-1])}"
    )
    return View(
        [[Chart("strip", figures.strip(study.pictures(), layers), caption)]],
        study.formula,
        study.notes(pictured=True),
    )


@_studied
def raw(study: Study) -> View:
    graph, k = study.subject.graph, min(study.subject.settings.layer, study.profile.last)
    h, nodes = study.profile.rows[k], study.subject.placement.nodes[study.sampled]
    names = [graph.ids[node] for node in nodes[:COMPARED]]
    block = Block(f"H<sup>({k})</sup>", h[:COMPARED, :COMPARED], names, square=False, exact=False)
    caption = sentences.at_layer(study.profile, k)
    if block.values.shape != (graph.n_nodes, h.shape[1]):
        caption += (
            f" Shown: {len(names)} of {graph.n_nodes:,} rows, "
            f"and {block.values.shape[1]} of {h.shape[1]} columns."
        )
    return View([[matrix_chart(f"h-{k}", [block], 1, 440, caption)]], study.formula, study.notes())


@_studied
def measure(study: Study) -> View:
    studies = _overlaid(study)
    shown = [key for key in MEASURES if key != "separation" or len(study.subject.graph.classes) > 1]
    panels = [
        (
            MEASURES[key].title,
            MEASURES[key].logarithmic,
            {name: each.profile.curves[key] for name, each in studies.items()},
        )
        for key in shown
    ]
    figure = figures.by_layer(panels, [theme.colour(i) for i in range(len(studies))], 1, 470, 3)
    curves = study.profile.curves

    def change(key: str) -> str:
        ratio = curves[key][-1] / curves[key][0]
        return f"{decimal(ratio, 2)} times its start" if np.isfinite(ratio) else "0 to within rounding"

    caption = (
        f"With the current choice, after {count(study.profile.last, 'layer')} the Dirichlet energy is "
        f"{change('energy')}, and the plain "
        f"energy {change('plain')}. Only the first ignores the size of H. "
        "A curve ends where it would be rounding noise."
    )
    return View([[Chart("measures", figure, caption)]], notes=study.notes())


@_studied
def predict(study: Study) -> View:
    limit, profile, graph = study.limit, study.profile, study.subject.graph
    start = starting_point(graph)
    distance, steps = profile.curves["distance"], np.arange(profile.last + 1)
    curves = {"Measured": np.exp(np.log(distance / distance[0]) - steps * np.log(limit.radius or 1))}
    with np.errstate(over="ignore"):
        bound = None if study.run else predicted_distance(limit, study.stack, start.shape[1])
    caption = study.outlook
    if bound is not None and np.isfinite(distance[0]):
        curves["Predicted: λ<sup>k</sup>" if study.is_pure else "Bound: (sλ)<sup>k</sup>"] = np.where(
            bound > 1e-13, bound, np.nan
        )[: len(steps)]
        if not study.is_pure:
            caption = (
                "With weights of top singular value s, the distance changes at most by sλ a layer, "
                f"with λ = {limit.rate:.4f} (Oono and Suzuki 2020)."
            )
    elif not study.is_pure:
        caption = (
            "The theorem covers undirected graphs with ReLU or no activation, and no bias or remedy. "
            "It does not apply here."
        )
    title = "Distance to the limit, relative to layer 0" + " and to ρ<sup>k</sup>" * (
        abs(limit.radius - 1) > 1e-9
    )
    settles = study.is_pure and limit.rate is not None and limit.rate < 1 - 1e-9 and not profile.ended
    figure = figures.by_layer(
        [(title, True, curves)], [theme.ACCENT, theme.HIGHLIGHT][: len(curves)], 0.68 if settles else 1
    )
    charts = [Chart("rate", figure, caption)]
    if settles:
        both = study.pictures(limit.after(start, profile.last)[study.subject.placement.nodes[study.sampled]])
        charts.append(Chart("limit", figures.beside_limit(both, 0.32), "On the axes of the Watch view."))
    formula = r"\mathrm{dist}(H^{(k)}, \text{limit}) \le \lambda^k\, \mathrm{dist}(X, \text{limit})"
    return View([charts], formula if study.is_pure else study.formula, study.notes())


@_studied
def cure(study: Study) -> View:
    settings, measured = study.subject.settings, MEASURES[study.subject.settings.measure]
    names = list(REMEDIES) if settings.remedy == "none" else ["none", settings.remedy]
    source = "untrained" if settings.source == "trained" else settings.source
    curves = {
        REMEDIES[name].title: Study(study.subject.using(remedy=name, source=source)).profile.curves[
            settings.measure
        ]
        for name in names
    }
    colours = [theme.colour(list(REMEDIES).index(name)) for name in names]
    figure = figures.by_layer([(measured.title, measured.logarithmic, curves)], colours, 0.64)
    ends = [
        [name, decimal(values[-1], 2) if np.isfinite(values[-1]) else "–"] for name, values in curves.items()
    ]
    table = Table([measured.title, "Last layer"], ends)
    caption = (
        f"{measured.meaning} All curves use the same weights."
        if settings.remedy == "none"
        else REMEDIES[settings.remedy].idea
    )
    charts = [
        Chart("remedies", figure, caption),
        Chart("remedies-table", table_figure(table, 0.36), tables=(("", table),)),
    ]
    return View([charts], Study(study.subject.using(source=source)).formula, study.notes())


def _overlaid(study: Study) -> dict[str, Study]:
    settings = study.subject.settings
    if study.run is not None:
        return {study.run.setup.title: study}
    variants: dict[str, dict[str, dict[str, object]]] = {
        "none": {settings.norm: {}},
        "operators": {norm: {"norm": norm} for norm in NORMALISATIONS},
        "loops": {"With self-loops": {"loops": True}, "Without": {"loops": False}},
        "remedies": {remedy.title: {"remedy": name} for name, remedy in REMEDIES.items()},
    }
    if study.stack.weights and settings.scale != 1:
        variants["none"] = {"Weights × 1": {"scale": 1}, f"Weights × {settings.scale:g}": {}}
    return {
        name: Study(study.subject.using(**changes)) for name, changes in variants[settings.overlay].items()
    }


PAGE = Page(
    "Depth",
    {
        "watch": Tab("Watch", watch),
        "strip": Tab("Strip", strip),
        "raw": Tab("Raw H", raw, still_of="layer"),
        "measure": Tab("Measure", measure),
        "predict": Tab("Predict", predict),
        "cure": Tab("Cure", cure),
    },
)
