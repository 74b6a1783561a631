"""The Depth page's findings, in words."""

from collections.abc import Sequence
from typing import NamedTuple

from gcn_core.learning.setup import MAX_LAYERS
from gcn_core.lessons.depth.findings import TOLERANCE, LimitPrediction, MeasureChange, RemedyRanking
from gcn_core.maths.measures import HEADLINE_MEASURES
from gcn_core.maths.remedies import REMEDIES
from gcn_core.maths.smoothing import Profile
from gcn_core.text.notation import format_decimal, format_distinct_from, format_percent, shorten
from gcn_core.text.translation import N_, _, join_sentences, join_with_and, join_with_commas, ngettext

#: A smaller ratio than this is written as a factor, and not as a percentage.
_SMALLEST_PERCENTAGE = 1e-4
_MAX_NAMED_LAYERS = 6


class _ShapeSentences(NamedTuple):
    """What a shape of the limit means for a connected graph, and for one of several components."""

    connected: str
    per_component: str


_SHAPES = {
    "equal": _ShapeSentences(
        N_("In the limit all rows become equal."), N_("Within a component, all rows become equal.")
    ),
    "root": _ShapeSentences(
        N_("In the limit all rows point one way, with lengths that go with √degree."),
        N_("Within a component, all rows end up pointing one way, with lengths that go with √degree."),
    ),
    "degree": _ShapeSentences(
        N_("In the limit all rows point one way, with lengths that go with the degree."),
        N_("Within a component, all rows end up pointing one way, with lengths that go with the degree."),
    ),
    "eigenvector": _ShapeSentences(
        N_("In the limit all rows point one way, with lengths set by the top eigenvector of Â."),
        N_("Within a component, all rows end up pointing one way, with lengths set by its top eigenvector."),
    ),
}
_NO_PREDICTION = {
    "no edges": N_("No edge joins two nodes, so nothing is mixed and nothing is smoothed."),
    "directed": N_("The theory is for undirected graphs, so no limit or rate is predicted."),
    "unsolved": N_("The eigenvalues lie too close together for the solver, so no rate is predicted."),
    "uneven": N_("The weights differ too much in size for the solver, so no rate is predicted."),
}
_COLLAPSED = {
    "angle": N_(
        "At layer {k} the rows of each component lie on one line, or have died away: the angular spread is "
        "0, to within rounding."
    ),
    "length": N_(
        "At layer {k} the rows of each component differ no more than equal inputs would make them: the "
        "relative spread is 0, to within rounding."
    ),
    "direction": N_(
        "At layer {k} the rows of each component point one way, or have died away: the cosine spread is 0, "
        "to within rounding."
    ),
}
_STOP_REASONS = {
    "zero": N_("H is all zeros at layer {layer}, so nothing is drawn from there on."),
    "overflow": N_(
        "At layer {layer} the values are too large to measure, so nothing is drawn from there on."
    ),
    "underflow": N_(
        "At layer {layer} the values are too small to measure, so nothing is drawn from there on."
    ),
    "noise": N_(
        "At layer {layer} rounding error has grown into H itself, so nothing is drawn from there on."
    ),
}


def describe_stop(profile: Profile) -> str:
    """Say why a profile ends before its last layer. The sentence is empty if it does not."""
    if not profile.stop_reason:
        return ""
    return _(_STOP_REASONS[profile.stop_reason], layer=profile.last_layer + 1)


def describe_layer_names(names: Sequence[str]) -> str:
    """Say which call in a user's module each layer stands for. Of many, only some are named."""
    numbered = [f"{shorten(name, 30)} ({k})" for k, name in enumerate(names[:MAX_LAYERS], start=1)]
    if len(numbered) > _MAX_NAMED_LAYERS:
        numbered[_MAX_NAMED_LAYERS - 1 : -1] = ["…"]
    sentence = _(
        "Each layer is the output of one call in it, before any activation that follows: {names}.",
        names=join_with_commas(numbered),
    )
    if len(names) <= MAX_LAYERS:
        return sentence
    return join_sentences(
        sentence, _("The first {n} of its {all:,} layers are shown.", n=MAX_LAYERS, all=len(names))
    )


def describe_layer(profile: Profile, k: int, headline: str = "energy") -> str:
    """Say how smooth layer ``k`` is by the headline measure, and whether H has grown or shrunk much."""
    change = MeasureChange.of(profile, headline, k)
    parts = [_describe_energy(change) if headline == "energy" else _describe_spread(change, headline)]
    growth = profile.curves["norm"][k] / profile.curves["norm"][0]
    if not 0.01 < growth < 100:
        parts.append(_("H is {times} times its first size.", times=format_decimal(growth, 2)))
    if k == profile.last_layer and profile.stop_reason == "zero":
        parts.append(_("One layer later every row is 0, and nothing is left to differ."))
    return join_sentences(*parts)


def _describe_spread(change: MeasureChange, headline: str) -> str:
    """Say how a headline measure other than the energy has changed."""
    if change.end is None:
        return _(_COLLAPSED[headline], k=change.layer)
    measure = HEADLINE_MEASURES[headline]
    if not change.layer:
        start = _(
            "{measure} before any layer: {value}.", measure=_(measure.title), value=format_decimal(change.end)
        )
        return join_sentences(start, _(measure.meaning))
    if change.start is None:
        return describe_change(change, _(measure.title))
    ratio = change.end / change.start
    holes = {"k": change.layer, "measure": _(measure.title), "value": format_decimal(change.end)}
    if abs(ratio - 1) < TOLERANCE:
        return _("At layer {k} the rows differ just as much as at the start ({measure}: {value}).", **holes)
    if _SMALLEST_PERCENTAGE <= ratio < 1:
        return _(
            "At layer {k} the rows differ {share} as much as at the start ({measure}: {value}).",
            share=format_percent(ratio),
            **holes,
        )
    return _(
        "At layer {k} the rows differ {times} times as much as at the start ({measure}: {value}).",
        times=format_distinct_from(1, ratio, 2),
        **holes,
    )


def _describe_energy(energy: MeasureChange) -> str:
    """Say how the Dirichlet energy has changed."""
    k = energy.layer
    if energy.end is None:
        return _(
            "Allowing for degree, neighbours no longer differ at layer {k}: the energy is 0, to within "
            "rounding.",
            k=k,
        )
    value = format_decimal(energy.end)
    if not k:
        return _(
            "Before any layer, the energy is {energy}. It measures how much neighbours differ, allowing for "
            "degree.",
            energy=value,
        )
    if energy.start is None:
        return _("The energy began at 0, and has risen to {energy} at layer {k}.", k=k, energy=value)
    ratio = energy.end / energy.start
    if abs(ratio - 1) < TOLERANCE:
        return _(
            "At layer {k} neighbours differ just as much as at the start, allowing for degree (energy "
            "{energy}).",
            k=k,
            energy=value,
        )
    if _SMALLEST_PERCENTAGE <= ratio < 1:
        return _(
            "At layer {k} neighbours differ {share} as much as at the start, allowing for degree (energy "
            "{energy}).",
            k=k,
            share=format_percent(ratio),
            energy=value,
        )
    return _(
        "At layer {k} neighbours differ {times} times as much as at the start, allowing for degree (energy "
        "{energy}).",
        k=k,
        times=format_distinct_from(1, ratio, 2),
        energy=value,
    )


def describe_change(change: MeasureChange, title: str) -> str:
    """Give the first and the last value of the measure with this title."""
    if change.start is None and change.end is None:
        return _(
            "{measure}: 0 at both layer 0 and layer {k}, to within rounding.", measure=title, k=change.layer
        )
    return _(
        "{measure}: from {start} to {end} at layer {k}.",
        measure=title,
        start=_format_measure(change.start),
        end=_format_measure(change.end),
        k=change.layer,
    )


def _format_measure(value: float | None) -> str:
    return "≈ 0" if value is None else format_decimal(value)


def describe_movement(movement: MeasureChange) -> str:
    """Say how far the last layer moved H, in the part of H that moves most. That is the measure "change"."""
    if not movement.layer:
        return ""
    if movement.end is None:
        return _(
            "Measured: layer {k} no longer changes any part of H, apart from its size.", k=movement.layer
        )
    return _(
        "Measured: layer {k} still moves H, or a part of it, by {share} of its length.",
        k=movement.layer,
        share=format_percent(movement.end),
    )


def describe_prediction(prediction: LimitPrediction, layers: int) -> str:
    """Say where pure propagation leads, and how near it must have come after so many layers."""
    if prediction.kind in _NO_PREDICTION:
        return _(_NO_PREDICTION[prediction.kind])
    growth = _describe_growth(prediction)
    if prediction.kind == "oscillates":
        return join_sentences(growth, _describe_oscillation(prediction))
    parts = [growth, *_describe_limit(prediction), _describe_rate(prediction, layers)]
    if prediction.is_degree_weighted and prediction.rate:
        parts.append(_("That distance weighs each node by its degree."))
    return join_sentences(*parts)


def _describe_growth(prediction: LimitPrediction) -> str:
    """Say whether values explode or vanish. The sentence is empty if they do neither."""
    factor = format_distinct_from(1, prediction.radius, 4)
    rates_differ = prediction.n_leading < prediction.n_components
    if prediction.radius > 1 and rates_differ:
        return _(
            "In the long run the largest values explode, by a factor of {factor} a layer.", factor=factor
        )
    if prediction.radius > 1:
        return _("In the long run values explode, by a factor of {factor} a layer.", factor=factor)
    if prediction.radius < 1 and rates_differ:
        return _("In the long run values vanish, the slowest by a factor of {factor} a layer.", factor=factor)
    if prediction.radius < 1:
        return _("In the long run values vanish, by a factor of {factor} a layer.", factor=factor)
    return ""


def _describe_limit(prediction: LimitPrediction) -> list[str]:
    """Return the sentences on which components last, and on what their rows look like in the limit."""
    shape = _SHAPES[prediction.shape]
    if prediction.n_leading < prediction.n_components:
        survivors = ngettext(
            "Of {all:,} components, the one with the largest eigenvalue outlasts the rest.",
            "Of {all:,} components, the {n:,} with the largest eigenvalue outlast the rest.",
            prediction.n_leading,
            all=prediction.n_components,
        )
        if prediction.shape == "eigenvector":
            return [survivors, _(shape.per_component)]
        return [survivors]
    if prediction.n_components > 1:
        own_limits = _("Each of the {n:,} components has a limit of its own.", n=prediction.n_components)
        return [own_limits, _(shape.per_component)]
    return [_(shape.connected)]


def _describe_oscillation(prediction: LimitPrediction) -> str:
    if prediction.n_components == 1:
        return _(
            "The graph is bipartite and has no loops, so λ = 1: values swap sides at every layer, and in "
            "general never settle."
        )
    return ngettext(
        "Of {all:,} components, {n:,} (that of node {name}) is bipartite and has no loops: its rows swap "
        "sides at every layer, and in general never settle on one direction. So no limit is predicted.",
        "Of {all:,} components, {n:,} (such as that of node {name}) are bipartite and have no loops: their "
        "rows swap sides at every layer, and in general never settle on one direction. So no limit is "
        "predicted.",
        prediction.n_oscillating,
        all=prediction.n_components,
        name=prediction.oscillating_node,
    )


def _describe_rate(prediction: LimitPrediction, layers: int) -> str:
    if prediction.rate < TOLERANCE:
        return _("λ = 0: one layer is enough to get there.")
    holes = {
        "rate": format_distinct_from(1, prediction.rate, 4),
        "k": layers,
        "share": format_percent(max(prediction.rate**layers, 1e-300)),
    }
    if prediction.radius == 1 and prediction.n_leading == prediction.n_components:
        return _(
            "Each layer leaves at most λ = {rate} of the distance to the limit, so at layer {k} at most "
            "{share} is left.",
            **holes,
        )
    return _(
        "With the overall growth or decay divided out, each layer leaves at most λ = {rate} of the distance "
        "to the limit, so at layer {k} at most {share} is left.",
        **holes,
    )


def describe_ranking(ranking: RemedyRanking) -> str:
    """Name the remedies with the highest value, and compare that with the value without a remedy."""
    if not ranking.values:
        return _("None has a value to compare at layer {k}.", k=ranking.layer)
    highest = max(ranking.values.values())
    leaders = [remedy for remedy, value in ranking.values.items() if value >= (1 - 1e-6) * highest]
    names = join_with_and(_(REMEDIES[remedy].title) for remedy in leaders)
    if "none" in leaders or "none" not in ranking.values:
        return _(
            "Highest at layer {k}: {names}, with {value}.",
            k=ranking.layer,
            names=names,
            value=format_decimal(highest, 2),
        )
    plain = ranking.values["none"]
    return _(
        "Highest at layer {k}: {names}, with {value} against {plain} without a remedy.",
        k=ranking.layer,
        names=names,
        value=format_distinct_from(plain, highest, 2),
        plain=format_distinct_from(highest, plain, 2),
    )
