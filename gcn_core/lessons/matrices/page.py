"""The views of the Matrices page, with their controls."""

from collections.abc import Mapping
from typing import Any

from gcn_core.learning.setup import MAX_LAYERS
from gcn_core.lessons.common.charts import MAX_WHOLE
from gcn_core.lessons.common.context import ViewContext
from gcn_core.lessons.common.controls import Button, NodePicker, Number, Segments, Select, Slider, Toggle
from gcn_core.lessons.common.shared_controls import activation_control, features_control, seed_control
from gcn_core.lessons.common.specs import Controls, Needs, PageSpec, Topic, ViewSpec
from gcn_core.lessons.common.view import View
from gcn_core.lessons.matrices.derivation import DERIVATION_STEPS, derivation_view
from gcn_core.lessons.matrices.entries import entries_view
from gcn_core.lessons.matrices.filters import changes_for_click, filters_view, shows_powers
from gcn_core.lessons.matrices.layer import layer_view
from gcn_core.lessons.matrices.settings import LENSES, OPERATOR_LENSES, SIGNALS, MatricesSettings
from gcn_core.maths.filters import TARGET_FILTERS
from gcn_core.text.translation import N_, _

_ENTRIES_TOPIC = Topic(N_("How does a graph become the matrix Â?"), ("adjacency", "normalisation"))
_DERIVATION_TOPIC = Topic(
    N_("Why does a GCN normalise the adjacency matrix?"), ("normalisation", "self-loop")
)
_ALL_FIVE_TOPIC = Topic(N_("How do the five normalisations differ?"), ("normalisation", "degree"))
_FILTER_TOPICS = {
    "signal": Topic(N_("What do GCN layers do to a signal on the graph?"), ("low-pass", "laplacian")),
    "waves": Topic(N_("Which frequencies make up a signal on a graph?"), ("fourier", "laplacian")),
    "fit": Topic(N_("How is a spectral filter simplified to a GCN layer?"), ("chebyshev", "convolution")),
    "powers": Topic(N_("What happens when Â is applied again and again?"), ("eigenvalue",)),
}


def _window_controls(context: ViewContext[MatricesSettings]) -> Controls:
    """Yield the choice of which part of a large matrix to show."""
    if context.graph.n_nodes > MAX_WHOLE:
        yield NodePicker("centre", _("Show the nodes near"), context.graph)


def _cell_controls(context: ViewContext[MatricesSettings]) -> Controls:
    yield Toggle(
        "exact",
        _("Exact values"),
        help=_("Write entries as fractions and roots, such as 1/√12, instead of decimals."),
    )
    if context.graph.n_nodes <= MAX_WHOLE:
        yield NodePicker("node", _("Selected node"), context.graph)


def _layer_more(context: ViewContext[MatricesSettings]) -> Controls:
    yield from _cell_controls(context)
    yield features_control()
    yield activation_control()
    yield seed_control(_("Seed of W"))


def _operator_view(context: ViewContext[MatricesSettings]) -> View:
    if context.settings.operator_lens == "derivation":
        return derivation_view(context)
    return entries_view(context)


def _operator_topic(settings: MatricesSettings) -> Topic:
    if settings.operator_lens == "entries":
        return _ENTRIES_TOPIC
    return _ALL_FIVE_TOPIC if settings.shows_all_five else _DERIVATION_TOPIC


def _operator_sidebar(context: ViewContext[MatricesSettings]) -> Controls:
    if context.settings.operator_lens == "derivation":
        yield Toggle("five", _("All five side by side"))
    yield from _window_controls(context)


def _operator_toolbar(context: ViewContext[MatricesSettings]) -> Controls:
    settings = context.settings
    yield Segments("operator_lens", _("Show"), OPERATOR_LENSES, show_label=False)
    if settings.operator_lens == "entries" or settings.shows_all_five:
        return
    operator = (settings.norm, settings.loops)
    if operator in DERIVATION_STEPS[:-1]:
        label = _("Next improvement")
        norm, loops = DERIVATION_STEPS[DERIVATION_STEPS.index(operator) + 1]
    else:
        label = _("Start from the plain sum")
        norm, loops = DERIVATION_STEPS[0]
    yield Button(label, {"norm": norm, "loops": loops})


def _filters_sidebar(context: ViewContext[MatricesSettings]) -> Controls:
    settings = context.settings
    if shows_powers(context):
        yield Slider("power", _("Power k"), 1, MAX_LAYERS)
        yield from _window_controls(context)
    elif settings.lens == "fit":
        yield Select("target", _("Target filter"), TARGET_FILTERS)
    else:
        yield Select("signal", _("Signal"), SIGNALS)
        if settings.signal == "feature":
            n_features = context.graph.inputs.shape[1]
            yield Number("signal_feature", _("Column of X"), 1, max(n_features, 1))
        yield Slider("signal_noise", _("Noise"), 0.0, 2.0, step=0.1)
        if settings.paint:
            yield Button(_("Undo all painting"), {"paint": ""})


def _filters_more(context: ViewContext[MatricesSettings]) -> Controls:
    settings = context.settings
    if shows_powers(context):
        yield from _cell_controls(context)
        return
    if settings.lens == "fit" or settings.signal == "spike":
        yield NodePicker("node", _("Selected node"), context.graph)
    if settings.lens != "fit":
        yield seed_control(_("Seed of the noise"))


def _filters_toolbar(context: ViewContext[MatricesSettings]) -> Controls:
    yield Segments("lens", _("Show"), LENSES, show_label=False)


def _toggle_selection(settings: MatricesSettings, changes: Mapping[str, Any]) -> Mapping[str, Any]:
    """Select what was clicked, or clear the selection if that is selected already."""
    if settings.with_changes(changes) == settings:
        return {"node": "", "sender": "", "column": None}
    return changes


def _paint_or_select(settings: MatricesSettings, changes: Mapping[str, Any]) -> Mapping[str, Any]:
    return _toggle_selection(settings, changes_for_click(settings, changes))


PAGE = PageSpec(
    N_("Matrices"),
    {
        "operator": ViewSpec(
            N_("Adjacency matrix"),
            _operator_view,
            topic=_operator_topic,
            sidebar=_operator_sidebar,
            more=_cell_controls,
            toolbar=_operator_toolbar,
            is_quick=True,
            on_click=_toggle_selection,
        ),
        "layer": ViewSpec(
            N_("One layer"),
            layer_view,
            topic=Topic(N_("What does one GCN layer compute?"), ("convolution", "aggregation")),
            sidebar=_window_controls,
            more=_layer_more,
            is_quick=True,
            on_click=_toggle_selection,
        ),
        "filters": ViewSpec(
            N_("Filters"),
            filters_view,
            topic=lambda settings: _FILTER_TOPICS[settings.lens],
            needs=lambda settings: Needs(operator=settings.lens != "fit"),  # Each step there has its own.
            sidebar=_filters_sidebar,
            more=_filters_more,
            toolbar=_filters_toolbar,
            on_click=_paint_or_select,
        ),
    },
    example={"graph": "worked", "node": "1", "sender": "2"},
    moved_views={
        "product": {"view": "operator", "figures": ("formula", "a-hat", "product")},
        "derive": {"view": "operator", "operator_lens": "derivation"},
        "compare": {"view": "operator", "operator_lens": "derivation", "five": True},
        "spectrum": {"view": "filters", "lens": "powers"},
        "powers": {"view": "filters", "lens": "powers", "figures": ("formula", "network", "power")},
    },
)
