"""Whether over-smoothing happens, in words: the first sentences of the Depth page's views."""

from collections.abc import Mapping

from gcn_core.lessons.depth.findings import SMOOTHED_SHARE, MeasureChange, SmoothingVerdict
from gcn_core.text.notation import format_percent
from gcn_core.text.translation import N_, _, join_sentences, join_with_and

_VERDICTS = {
    "set in": N_(
        "Over-smoothing sets in at layer {onset}: from there on, the embeddings differ less than "
        "{smoothed:.0%} as much as the input features, by their mean cosine distance."
    ),
    "slow": N_(
        "Over-smoothing is slow here: at layer {k}, the embeddings still differ {share} as much as the "
        "input features."
    ),
    "partial": N_(
        "Over-smoothing is partial here: at layer {k}, the embeddings differ only {share} as much as the "
        "input features."
    ),
    "temporary": N_(
        "Over-smoothing is only temporary here: the embeddings are almost alike at layer {smoothest}, but at "
        "layer {k} they differ {share} as much as the input features."
    ),
    "absent": N_(
        "No over-smoothing here: at layer {k}, the embeddings still differ {share} as much as the input "
        "features."
    ),
    "no edges": N_("No over-smoothing here: no edge joins two nodes, so no embeddings are mixed."),
    "ignores edges": N_("No over-smoothing here: this model ignores the edges, so no embeddings are mixed."),
    "alike": N_(
        "Over-smoothing cannot be measured here: within each component, the input features already point "
        "the same way. Choose other features under Settings."
    ),
    "zero": N_(
        "The embeddings vanish here: they are all 0 from layer {next} on, so no two nodes can be told apart, "
        "just as in over-smoothing."
    ),
    "unmeasured": N_(
        "Over-smoothing cannot be measured here: the first layer's values are too large, too small or only "
        "rounding error."
    ),
}


def describe_verdict(verdict: SmoothingVerdict) -> str:
    """Say whether one stack of layers over-smooths."""
    if verdict.kind == "set in" and verdict.n_components > 1:
        return _(
            "Over-smoothing sets in at layer {k}: within the {n:,} components, the embeddings then differ "
            "less than {smoothed:.0%} as much as the input features, by their mean cosine distance.",
            k=verdict.onset,
            n=verdict.n_components,
            smoothed=SMOOTHED_SHARE,
        )
    if verdict.kind == "absent" and verdict.share >= 1:
        return _(
            "No over-smoothing here: at layer {k}, the embeddings differ at least as much as the input "
            "features.",
            k=verdict.layer,
        )
    return _(
        _VERDICTS[verdict.kind],
        k=verdict.layer,
        onset=verdict.onset,
        smoothed=SMOOTHED_SHARE,
        next=verdict.layer + 1,
        smoothest=verdict.smoothest_layer,
        share=format_percent(verdict.share),
    )


def describe_local_smoothing(verdict: SmoothingVerdict, energy: MeasureChange) -> str:
    """Explain a Dirichlet energy that has fallen far without over-smoothing. Otherwise say nothing."""
    if verdict.kind not in ("slow", "partial", "absent") or energy.start is None or energy.end is None:
        return ""
    share = energy.end / energy.start
    if share >= SMOOTHED_SHARE:
        return ""
    return _(
        "Neighbours are already alike (the Dirichlet energy is down to {share}), but distant nodes are not.",
        share=format_percent(share),
    )


def describe_comparison(verdicts: Mapping[str, SmoothingVerdict], layers: int) -> str:
    """Say which of the named stacks of so many layers over-smooth. The result is empty if none can be judged.

    Those that resist best come first, and only the first sentence says how much the embeddings differ.
    """
    finished = {name: verdict for name, verdict in verdicts.items() if verdict.layer == layers}
    absent = {name: each for name, each in finished.items() if each.kind in ("absent", "temporary")}
    partial = {name: each for name, each in finished.items() if each.kind in ("slow", "partial")}
    onsets = {name: verdict.onset for name, verdict in verdicts.items() if verdict.onset is not None}
    return join_sentences(
        _describe_absent(absent, layers),
        _describe_partial(partial, layers, is_first=not absent),
        _describe_onsets(onsets, is_first=not absent and not partial),
    )


def _describe_absent(verdicts: Mapping[str, SmoothingVerdict], layers: int) -> str:
    if not verdicts:
        return ""
    return _(
        "No over-smoothing for {names}: at layer {k}, the embeddings still differ at least {share} as much "
        "as the inputs.",
        names=join_with_and(verdicts),
        k=layers,
        share=format_percent(min(1, *(verdict.share for verdict in verdicts.values()))),
    )


def _describe_partial(verdicts: Mapping[str, SmoothingVerdict], layers: int, is_first: bool) -> str:
    if not verdicts:
        return ""
    names = join_with_and(verdicts)
    if not is_first:
        return _("It is slow or partial for {names}.", names=names)
    return _(
        "Over-smoothing is slow or partial for {names}: at layer {k}, the embeddings still differ up to "
        "{share} as much as the inputs.",
        names=names,
        k=layers,
        share=format_percent(max(verdict.share for verdict in verdicts.values())),
    )


def _describe_onsets(onsets: Mapping[str, int], is_first: bool) -> str:
    if not onsets:
        return ""
    soonest_first = sorted(onsets, key=lambda name: onsets[name])
    names = join_with_and(_("{name} (layer {k})", name=name, k=onsets[name]) for name in soonest_first)
    if not is_first:
        return _("It sets in for {names}.", names=names)
    return _(
        "Over-smoothing sets in for {names}: from there on, the embeddings differ less than {share:.0%} as "
        "much as the input features.",
        names=names,
        share=SMOOTHED_SHARE,
    )
