"""The Depth page's findings, in words."""

from gcn_core.lessons.depth.findings import LimitPrediction, MeasureChange, RemedyRanking
from gcn_core.maths.measures import HEADLINE_MEASURES
from gcn_core.maths.remedies import REMEDIES
from gcn_core.maths.smoothing import Profile
from gcn_core.text.notation import format_decimal, format_distinct_from, format_percent
from gcn_core.text.translation import N_, _, join_sentences, join_with_and, ngettext

#: Shape → its sentence for a connected graph, and for one of several components.
_SHAPES = {
    "equal": (N_("In the limit all rows become equal."), N_("Within a component, all rows become equal.")),
    "root": (
        N_("In the limit all rows point one way, with lengths that go with √degree."),
        N_("Within a component, all rows end up pointing one way, with lengths that go with √degree."),
    ),
    "degree": (
        N_("In the limit all rows point one way, with lengths that go with the degree."),
        N_("Within a component, all rows end up pointing one way, with lengths that go with the degree."),
    ),
    "eigenvector": (
        N_("In the limit all rows point one way, with lengths set by the top eigenvector of Â."),
        N_("Within a component, all rows end up pointing one way, with lengths set by its top eigenvector."),
    ),
}
_UNPREDICTED = {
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
_ENDINGS = {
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
    return _(_ENDINGS[profile.stop_reason], layer=profile.last_layer + 1) if profile.stop_reason else ""


def describe_layer(profile: Profile, k: int, headline: str = "energy") -> str:
    growth = profile.curves["norm"][k] / profile.curves["norm"][0]
    size = (
        ""
        if 0.01 < growth < 100
        else _("H is {times} times its first size.", times=format_decimal(growth, 2))
    )
    found = MeasureChange.of(profile, headline, k)
    said = _describe_energy(found) if headline == "energy" else _describe_spread(found, headline)
    if k == profile.last_layer and profile.stop_reason == "zero":
        return join_sentences(said, size, _("One layer later every row is 0, and nothing is left to differ."))
    return join_sentences(said, size)


def _describe_spread(found: MeasureChange, headline: str) -> str:
    """Of a headline measure other than the energy."""
    if found.end is None:
        return _(_COLLAPSED[headline], k=found.layer)
    measure = HEADLINE_MEASURES[headline]
    if not found.layer:
        start = _(
            "{measure} before any layer: {value}.", measure=_(measure.title), value=format_decimal(found.end)
        )
        return join_sentences(start, _(measure.meaning))
    if found.start is None:
        return describe_change(found, _(measure.title))
    ratio = found.end / found.start
    holes = {"k": found.layer, "measure": _(measure.title), "value": format_decimal(found.end)}
    if abs(ratio - 1) < 1e-9:
        return _("At layer {k} the rows differ just as much as at the start ({measure}: {value}).", **holes)
    if 1e-4 <= ratio < 1:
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
    if abs(ratio - 1) < 1e-9:
        return _(
            "At layer {k} neighbours differ just as much as at the start, allowing for degree (energy "
            "{energy}).",
            k=k,
            energy=value,
        )
    if 1e-4 <= ratio < 1:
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


def describe_change(found: MeasureChange, title: str) -> str:
    if found.start is None and found.end is None:
        return _(
            "{measure}: 0 at both layer 0 and layer {k}, to within rounding.", measure=title, k=found.layer
        )
    start, end = ("≈ 0" if value is None else format_decimal(value) for value in (found.start, found.end))
    return _(
        "{measure}: from {start} to {end} at layer {k}.", measure=title, start=start, end=end, k=found.layer
    )


def describe_movement(found: MeasureChange) -> str:
    """Of ``describe_change``: the distance from one layer to the next, in the part of H that moves most."""
    if not found.layer:
        return ""
    if found.end is None:
        return _("Measured: layer {k} no longer changes any part of H, apart from its size.", k=found.layer)
    return _(
        "Measured: layer {k} still moves H, or a part of it, by {share} of its length.",
        k=found.layer,
        share=format_percent(found.end),
    )


def describe_prediction(found: LimitPrediction, layers: int) -> str:
    if found.kind in _UNPREDICTED:
        return _(_UNPREDICTED[found.kind])
    size, factor = "", format_distinct_from(1, found.radius, 4)
    if found.radius > 1 and found.n_leading < found.n_components:
        size = _(
            "In the long run the largest values explode, by a factor of {factor} a layer.", factor=factor
        )
    elif found.radius > 1:
        size = _("In the long run values explode, by a factor of {factor} a layer.", factor=factor)
    elif found.radius < 1 and found.n_leading < found.n_components:
        size = _("In the long run values vanish, the slowest by a factor of {factor} a layer.", factor=factor)
    elif found.radius < 1:
        size = _("In the long run values vanish, by a factor of {factor} a layer.", factor=factor)
    if found.kind == "swings":
        return join_sentences(size, _swinging(found))
    if found.n_leading < found.n_components:
        parts = ngettext(
            "Of {all:,} components, the one with the largest eigenvalue outlasts the rest.",
            "Of {all:,} components, the {n:,} with the largest eigenvalue outlast the rest.",
            found.n_leading,
            all=found.n_components,
        )
        shape = _(_SHAPES[found.shape][1]) if found.shape == "eigenvector" else ""
    else:
        parts = (
            _("Each of the {n:,} components has a limit of its own.", n=found.n_components)
            if found.n_components > 1
            else ""
        )
        shape = _(_SHAPES[found.shape][found.n_components > 1])
    return join_sentences(
        size,
        parts,
        shape,
        _rate(found, layers),
        _("That distance weighs each node by its degree.") if found.weighed and found.rate else "",
    )


def _swinging(found: LimitPrediction) -> str:
    if found.n_components == 1:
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
        found.swinging,
        all=found.n_components,
        name=found.swinging_node,
    )


def _rate(found: LimitPrediction, layers: int) -> str:
    if found.rate < 1e-9:
        return _("λ = 0: one layer is enough to get there.")
    holes = {
        "rate": format_distinct_from(1, found.rate, 4),
        "k": layers,
        "share": format_percent(max(found.rate**layers, 1e-300)),
    }
    if found.radius == 1 and found.n_leading == found.n_components:
        return _(
            "Each layer leaves at most λ = {rate} of the distance to the limit, so at layer {k} at most "
            "{share} is left.",
            **holes,
        )
    return _(
        "With the overall growth or decay divided out, each layer leaves at most λ = {rate} of the distance "
        "to the limit, so at "
        "layer {k} at most {share} is left.",
        **holes,
    )


def describe_ranking(found: RemedyRanking) -> str:
    if not found.values:
        return _("None has a value to compare at layer {k}.", k=found.layer)
    highest = next(iter(found.values.values()))
    leaders = [name for name, value in found.values.items() if value >= (1 - 1e-6) * highest]
    holes = {
        "k": found.layer,
        "names": join_with_and(_(REMEDIES[name].title) for name in leaders),
        "value": format_decimal(highest, 2),
    }
    if "none" in leaders or "none" not in found.values:
        return _("Highest at layer {k}: {names}, with {value}.", **holes)
    plain = found.values["none"]
    return _(
        "Highest at layer {k}: {names}, with {value} against {plain} without a remedy.",
        **holes | {"value": format_distinct_from(plain, highest, 2)},
        plain=format_distinct_from(highest, plain, 2),
    )
