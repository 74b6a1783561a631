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
        N_("In the limit of many layers, all embeddings become equal."),
        N_("Within a component, all embeddings become equal."),
    ),
    "root": _ShapeSentences(
        N_(
            "In the limit of many layers, all embeddings point the same way, with lengths proportional to "
            "√degree."
        ),
        N_(
            "Within a component, all embeddings end up pointing the same way, with lengths proportional to "
            "√degree."
        ),
    ),
    "degree": _ShapeSentences(
        N_(
            "In the limit of many layers, all embeddings point the same way, with lengths proportional to "
            "the degree."
        ),
        N_(
            "Within a component, all embeddings end up pointing the same way, with lengths proportional to "
            "the degree."
        ),
    ),
    "eigenvector": _ShapeSentences(
        N_(
            "In the limit of many layers, all embeddings point the same way, with lengths given by the "
            "dominant eigenvector of Â."
        ),
        N_(
            "Within a component, all embeddings end up pointing the same way, with lengths given by its "
            "dominant eigenvector."
        ),
    ),
}
_NO_PREDICTION = {
    "no edges": N_("Without edges there is no limit or rate to predict."),
    "directed": N_("The theory covers only undirected graphs, so no limit or rate is predicted."),
    "unsolved": N_(
        "The eigenvalues are too close together to be computed reliably, so no rate is predicted."
    ),
    "uneven": N_(
        "The edge weights differ too much in size for reliable eigenvalues, so no rate is predicted."
    ),
}
_COLLAPSED = {
    "angle": N_(
        "At layer {k}, the angular spread is 0: in each component, the embeddings lie on one line or have "
        "faded to 0."
    ),
    "length": N_(
        "At layer {k}, the relative spread is 0: the embeddings differ no more than those of identical "
        "inputs would."
    ),
    "direction": N_(
        "At layer {k}, the cosine spread is 0: in each component, the embeddings point the same way or have "
        "faded to 0."
    ),
}
_STOP_REASONS = {
    "zero": N_("All embeddings are 0 at layer {layer}, so nothing is drawn from there on."),
    "overflow": N_(
        "At layer {layer} the values are too large to measure, so nothing is drawn from there on."
    ),
    "underflow": N_(
        "At layer {layer} the values are too small to measure, so nothing is drawn from there on."
    ),
    "noise": N_(
        "At layer {layer} the embeddings are spoilt by rounding error, so nothing is drawn from there on."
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
        "Each layer is the output of one of its modules, before any activation that follows: {names}.",
        names=join_with_commas(numbered),
    )
    if len(names) <= MAX_LAYERS:
        return sentence
    return join_sentences(
        sentence, _("The first {n} of its {all:,} layers are shown.", n=MAX_LAYERS, all=len(names))
    )


def describe_excerpt(shown: tuple[int, ...], whole: tuple[int, int]) -> str:
    """Say which part of H is printed, given the shapes of that part and of H."""
    rows, columns = shown
    all_rows, all_columns = whole
    parts = [_("Each row is one node's embedding, rounded.")]
    if rows < all_rows:
        parts.append(_("A sample of {n} of the {all:,} nodes is shown.", n=rows, all=all_rows))
    if columns < all_columns:
        parts.append(_("Only the first {n} of the {all:,} columns fit.", n=columns, all=all_columns))
    return join_sentences(*parts)


def describe_layer(profile: Profile, k: int, headline: str = "energy") -> str:
    """Say how smooth layer ``k`` is by the headline measure, and whether H has grown or shrunk much."""
    change = MeasureChange.of(profile, headline, k)
    parts = [_describe_energy(change) if headline == "energy" else _describe_spread(change, headline)]
    growth = profile.curves["norm"][k] / profile.curves["norm"][0]
    if not 0.01 < growth < 100:
        parts.append(_("H is {times} times as large as the input.", times=format_decimal(growth, 2)))
    if k == profile.last_layer and profile.stop_reason == "zero":
        parts.append(_("One layer later, all embeddings are 0."))
    return join_sentences(*parts)


def _describe_spread(change: MeasureChange, headline: str) -> str:
    """Say how a headline measure other than the energy has changed."""
    if change.end is None:
        return _(_COLLAPSED[headline], k=change.layer)
    measure = HEADLINE_MEASURES[headline]
    if not change.layer:
        return _(
            "Layer 0 is the input features ({measure}: {value}).",
            measure=_(measure.title),
            value=format_decimal(change.end),
        )
    if change.start is None:
        return describe_change(change, _(measure.title))
    ratio = change.end / change.start
    holes = {"k": change.layer, "measure": _(measure.title), "value": format_decimal(change.end)}
    if abs(ratio - 1) < TOLERANCE:
        return _("{measure} at layer {k} is {value}, the same as at the input.", **holes)
    if _SMALLEST_PERCENTAGE <= ratio < 1:
        return _(
            "{measure} at layer {k} is {value}, or {share} of its value at the input.",
            share=format_percent(ratio),
            **holes,
        )
    return _(
        "{measure} at layer {k} is {value}, or {times} times its value at the input.",
        times=format_distinct_from(1, ratio, 2),
        **holes,
    )


def _describe_energy(energy: MeasureChange) -> str:
    """Say how the Dirichlet energy has changed."""
    k = energy.layer
    if energy.end is None:
        return _(
            "At layer {k}, the Dirichlet energy is 0: apart from their degrees, neighbours are alike.", k=k
        )
    value = format_decimal(energy.end)
    if not k:
        return _(
            "Layer 0 is the input. Its Dirichlet energy, which measures how much neighbours differ, is "
            "{energy}.",
            energy=value,
        )
    if energy.start is None:
        return _(
            "The Dirichlet energy began at 0, and has risen to {energy} at layer {k}.", k=k, energy=value
        )
    ratio = energy.end / energy.start
    if abs(ratio - 1) < TOLERANCE:
        return _(
            "At layer {k}, neighbours differ just as much as at the input (Dirichlet energy {energy}).",
            k=k,
            energy=value,
        )
    if _SMALLEST_PERCENTAGE <= ratio < 1:
        return _(
            "At layer {k}, neighbours differ {share} as much as at the input (Dirichlet energy {energy}).",
            k=k,
            share=format_percent(ratio),
            energy=value,
        )
    return _(
        "At layer {k}, neighbours differ {times} times as much as at the input (Dirichlet energy {energy}).",
        k=k,
        times=format_distinct_from(1, ratio, 2),
        energy=value,
    )


def describe_change(change: MeasureChange, title: str) -> str:
    """Give the first and the last value of the measure with this title."""
    if change.start is None and change.end is None:
        return _("{measure} is 0 both at the input and at layer {k}.", measure=title, k=change.layer)
    return _(
        "{measure} goes from {start} at the input to {end} at layer {k}.",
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
            "By layer {k} the embeddings have stopped changing, apart from their overall size.",
            k=movement.layer,
        )
    return _(
        "Layer {k} still moves the embeddings, in at least one part of the graph, by {share} of their size.",
        k=movement.layer,
        share=format_percent(movement.end),
    )


def describe_prediction(prediction: LimitPrediction) -> str:
    """Say where pure propagation leads."""
    if prediction.kind in _NO_PREDICTION:
        return _(_NO_PREDICTION[prediction.kind])
    growth = _describe_growth(prediction)
    if prediction.kind == "oscillates":
        return join_sentences(growth, _describe_oscillation(prediction))
    return join_sentences(growth, *_describe_limit(prediction))


def _describe_growth(prediction: LimitPrediction) -> str:
    """Say whether values explode or vanish. The sentence is empty if they do neither."""
    factor = format_distinct_from(1, prediction.radius, 4)
    rates_differ = prediction.n_leading < prediction.n_components
    if prediction.radius > 1 and rates_differ:
        return _(
            "In the long run the largest values explode: each layer multiplies them by {factor}.",
            factor=factor,
        )
    if prediction.radius > 1:
        return _("In the long run the values explode: each layer multiplies them by {factor}.", factor=factor)
    if prediction.radius < 1 and rates_differ:
        return _(
            "In the long run the values vanish: each layer multiplies them by {factor} or less.",
            factor=factor,
        )
    if prediction.radius < 1:
        return _("In the long run the values vanish: each layer multiplies them by {factor}.", factor=factor)
    return ""


def _describe_limit(prediction: LimitPrediction) -> list[str]:
    """Return the sentences on which components last, and on what their rows look like in the limit."""
    shape = _SHAPES[prediction.shape]
    if prediction.n_leading < prediction.n_components:
        survivors = ngettext(
            "Of the {all:,} components, the one with the largest eigenvalue comes to dominate the others.",
            "Of the {all:,} components, the {n:,} with the largest eigenvalue come to dominate the others.",
            prediction.n_leading,
            all=prediction.n_components,
        )
        if prediction.shape == "eigenvector":
            return [survivors, _(shape.per_component)]
        return [survivors]
    if prediction.n_components > 1:
        own_limits = _("Each of the {n:,} components converges to its own limit.", n=prediction.n_components)
        return [own_limits, _(shape.per_component)]
    return [_(shape.connected)]


def _describe_oscillation(prediction: LimitPrediction) -> str:
    if prediction.n_components == 1:
        return _(
            "The graph is bipartite and has no self-loops, so its two sides swap values at every layer, and "
            "in general never settle."
        )
    return ngettext(
        "Of the {all:,} components, {n:,} (that of node {name}) is bipartite and has no self-loops. Its two "
        "sides swap values at every layer and in general never settle, so no limit is predicted.",
        "Of the {all:,} components, {n:,} (such as that of node {name}) are bipartite and have no "
        "self-loops. Their two sides swap values at every layer and in general never settle, so no limit is "
        "predicted.",
        prediction.n_oscillating,
        all=prediction.n_components,
        name=prediction.oscillating_node,
    )


def describe_rate(prediction: LimitPrediction, layers: int) -> str:
    """Say how fast pure propagation must approach its limit, and how near it is after so many layers."""
    if prediction.rate < TOLERANCE:
        return _("The eigenvalues give λ = 0, so a single layer reaches the limit.")
    holes = {
        "rate": format_distinct_from(1, prediction.rate, 4),
        "k": layers,
        "share": format_percent(max(prediction.rate**layers, 1e-300)),
    }
    if prediction.radius == 1 and prediction.n_leading == prediction.n_components:
        return _(
            "In theory, each layer keeps at most λ = {rate} of the distance to the limit, so at most {share} "
            "is left at layer {k}.",
            **holes,
        )
    return _(
        "Apart from overall scale, each layer keeps at most λ = {rate} of the distance to the limit, so at "
        "most {share} is left at layer {k}.",
        **holes,
    )


def describe_rate_terms(prediction: LimitPrediction) -> str:
    """Say what λ and the distance in `describe_rate` are."""
    meaning = _(
        "λ is the magnitude of the second-largest eigenvalue of Â, relative to the largest, in the component "
        "that converges most slowly."
    )
    if prediction.is_degree_weighted and prediction.rate:
        return join_sentences(meaning, _("The distance weights each node according to its degree."))
    return meaning


def describe_ranking(ranking: RemedyRanking) -> str:
    """Name the remedies with the highest value, and compare that with the value without a remedy."""
    if not ranking.values:
        return _("No curve has a value at layer {k}, so there is nothing to compare.", k=ranking.layer)
    highest = max(ranking.values.values())
    leaders = [remedy for remedy, value in ranking.values.items() if value >= (1 - 1e-6) * highest]
    names = join_with_and(_(REMEDIES[remedy].title) for remedy in leaders)
    if "none" in leaders or "none" not in ranking.values:
        return _(
            "The highest value at layer {k} is {value}, for {names}.",
            k=ranking.layer,
            names=names,
            value=format_decimal(highest, 2),
        )
    plain = ranking.values["none"]
    return _(
        "The highest value at layer {k} is {value}, for {names}. Without a remedy it is {plain}.",
        k=ranking.layer,
        names=names,
        value=format_distinct_from(plain, highest, 2),
        plain=format_distinct_from(highest, plain, 2),
    )
