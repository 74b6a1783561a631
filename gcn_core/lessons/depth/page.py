"""The views of the Depth page, with their controls."""

from typing import Protocol, cast

from gcn_core.learning.setup import MAX_LAYERS, Setup, is_user_model
from gcn_core.learning.user_models.model_files import MODEL_FILES
from gcn_core.lessons.common.context import ViewContext
from gcn_core.lessons.common.controls import Button, MultiSelect, Select, Slider, Toggle
from gcn_core.lessons.common.shared_controls import (
    activation_control,
    features_control,
    model_control,
    seed_control,
)
from gcn_core.lessons.common.specs import Controls, Needs, PageSpec, Topic, TrainingMode, ViewSpec
from gcn_core.lessons.depth.settings import DepthSettings
from gcn_core.lessons.depth.views import (
    KIPF_KARATE,
    OVERLAYS,
    SHOWN_AS,
    SOURCES,
    measure_view,
    watch_view,
)
from gcn_core.maths.measures import MEASURES
from gcn_core.maths.remedies import REMEDIES
from gcn_core.text.translation import N_, _


class _TrainSettings(Protocol):
    """The Train page's part of the settings, which a page always gets along with its own."""

    model: str | None

    def setups(self) -> tuple[Setup, ...]:
        """Return what is trained, with the chosen model first."""


def _shows_user_model(settings: DepthSettings) -> bool:
    return settings.shows_trained and is_user_model(cast(_TrainSettings, settings).model)


def _needs(settings: DepthSettings) -> Needs:
    if settings.shows_trained:
        return Needs(training=TrainingMode.FINISHED, operator=not _shows_user_model(settings))
    return Needs()


def _source_controls(context: ViewContext[DepthSettings]) -> Controls:
    """Yield the menu of sources. Where there are models of the user's own, the menu of models follows."""
    settings = context.settings
    yield Select("source", _("Type of network"), SOURCES)
    if (settings.shows_trained and MODEL_FILES) or _shows_user_model(settings):
        yield model_control(cast(_TrainSettings, settings).setups()[0].model)


def _watch_sidebar(context: ViewContext[DepthSettings]) -> Controls:
    yield from _source_controls(context)
    yield Select("shown_as", _("Show"), SHOWN_AS)
    if context.settings.shown_as == "numbers":
        yield Slider("layer", _("Layer"), 0, MAX_LAYERS)
    elif context.settings.shown_as == "strip":
        layers = {layer: str(layer) for layer in range(MAX_LAYERS + 1)}
        yield MultiSelect("strip", _("Layers shown"), layers, max_selections=6)


def _measure_topic(settings: DepthSettings) -> Topic:
    if settings.overlay == "remedies":
        return Topic(N_("Which remedies prevent over-smoothing?"), ("over-smoothing", "residual"))
    second_term = "eigenvalue" if settings.overlay == "theory" else "energy"
    return Topic(N_("How fast does over-smoothing set in?"), ("over-smoothing", second_term))


def _measure_sidebar(context: ViewContext[DepthSettings]) -> Controls:
    yield from _source_controls(context)
    yield _comparison_control(context)
    if context.settings.overlay != "theory":
        yield _measure_control(context.settings)


def _comparison_control(context: ViewContext[DepthSettings]) -> Select:
    """Return the menu of comparisons. A trained model has its own Â, and a user's takes no remedies."""
    settings = context.settings
    left_out: set[str] = set()
    if settings.source == "trained" and context.graph.classes:
        left_out = {"operators", "loops"}
    if _shows_user_model(settings):
        left_out = {"operators", "loops", "remedies"}
    overlays = {name: title for name, title in OVERLAYS.items() if name not in left_out}
    chosen = settings.overlay if settings.overlay in overlays else "none"
    return Select("overlay", _("Compare"), overlays, value=chosen)


def _measure_control(settings: DepthSettings) -> Select:
    # The value "energy" stands for the headline measure. It is always drawn, except when remedies are
    # compared: then there is room for one measure only.
    measures = {name: measure.title for name, measure in MEASURES.items() if name != "energy"}
    if settings.overlay == "remedies":
        label = _("Measure")
        measures = {"energy": N_("Over-smoothing")} | measures
    else:
        label = _("Second measure")
    chosen = settings.measure if settings.measure in measures else "plain"
    return Select("measure", label, measures, value=chosen)


def _watch_more(context: ViewContext[DepthSettings]) -> Controls:
    return _more(context, draws_embeddings=context.settings.shown_as != "numbers")


def _measure_more(context: ViewContext[DepthSettings]) -> Controls:
    settings = context.settings
    draws_limit = (settings.overlay, settings.source, settings.remedy) == ("theory", "propagation", "none")
    return _more(context, draws_embeddings=draws_limit)


def _more(context: ViewContext[DepthSettings], draws_embeddings: bool) -> Controls:
    is_trained = context.settings.shows_trained and bool(context.graph.classes)
    if not is_trained:
        hint = _("A change to the layers that is meant to counter over-smoothing.")
        yield Select("remedy", _("Remedy"), REMEDIES, help=hint)
        yield Slider("depth", _("Layers"), 1, MAX_LAYERS)
    if draws_embeddings:
        hint = _(
            "Scale each embedding to length 1 before drawing it. With sym, over-smoothed embeddings point "
            "the same way, but their lengths still depend on the node's degree."
        )
        yield Toggle("unit_rows", _("Draw directions only"), help=hint)
    yield features_control()
    if context.settings.source == "untrained":
        yield Slider("scale", _("Weight scale"), 0.05, 4.0, step=0.05)
        yield Slider("width", _("Width"), 2, 64)
        yield activation_control()
        yield Toggle("bottleneck", _("Last layer of width 2"))
    yield seed_control(_("Seed"))
    hint = _(
        "Kipf and Welling's example: an untrained three-layer GCN on the karate club. The seed was chosen "
        "because it gives a clear picture."
    )
    yield Button(_("Kipf's karate example"), KIPF_KARATE, help=hint)


PAGE = PageSpec(
    N_("Depth"),
    {
        "watch": ViewSpec(
            N_("Over-smoothing"),
            watch_view,
            topic=Topic(N_("Do more layers lead to over-smoothing?"), ("over-smoothing", "embedding")),
            needs=_needs,
            sidebar=_watch_sidebar,
            more=_watch_more,
            static_frames=lambda settings: {"layer"} if settings.shown_as == "numbers" else set(),
        ),
        "measure": ViewSpec(
            N_("Speed and remedies"),
            measure_view,
            topic=_measure_topic,
            needs=_needs,
            sidebar=_measure_sidebar,
            more=_measure_more,
        ),
    },
    example={"graph": "karate"},
    moved_views={
        "strip": {"view": "watch", "shown_as": "strip"},
        "raw": {"view": "watch", "shown_as": "numbers"},
        "cure": {"view": "measure", "overlay": "remedies"},
        "predict": {"view": "measure", "overlay": "theory"},
    },
)
