"""Choose the edges' weights among columns, attributes or arrays, and check them."""

from collections.abc import Sequence

import numpy as np

from gcn_core.files.readers.notices import notice_left_out
from gcn_core.files.readers.options import NONE_CHOICE, Options, option_hint
from gcn_core.files.readers.parsed import ParsedGraph, ReadLog
from gcn_core.files.readers.vocabulary import column_index
from gcn_core.graphs.graph import Array, is_usable_weight
from gcn_core.text.translation import N_, _, join_sentences, ngettext

#: What PyG and OGB call the edges' features. A single column of them usually holds the weights.
EDGE_FEATURE_NAMES = ("edge_attr", "edge_feat")


def choose_weights(
    names: list[str], called_so: list[int], guesses: list[int], options: Options, log: ReadLog
) -> int | None:
    """Return the position in ``names`` of the weights, or None if there are none.

    They are those that the user chose, or the first that are ``called_so``, or else a guess, with a notice.
    """
    if options.weight == NONE_CHOICE:
        position = None
    elif options.weight is not None:
        position = column_index(names, options.weight)
    else:
        position = next(iter(called_so + guesses), None)
        if guesses and not called_so:
            control = option_hint("weight", NONE_CHOICE)
            notice = N_("The weights came from “{name}”. They can be ignored instead ({control}).")
            log.add(_(notice, name=names[guesses[0]], control=control))
    log.choices["weight"] = names
    log.resolved_options["weight"] = NONE_CHOICE if position is None else names[position]
    return position


def notice_unused_columns(names: Sequence[str], log: ReadLog, *, could_be_weight: bool) -> None:
    """Name the edges' columns that the graph does not hold, and say if one could give the weights."""
    advice = _("A column of numbers can be the weight ({control}).", control=option_hint("weight"))
    notice_left_out(names, log, advice if could_be_weight else "")


def notice_blank_weights(is_blank: Array, log: ReadLog) -> None:
    """Add a notice if some edges state no weight, although others do."""
    if is_blank.any():
        log.add(
            ngettext(
                "{n:,} edge without a weight got the weight 1.",
                "{n:,} edges without a weight got the weight 1.",
                int(is_blank.sum()),
            )
        )


def usable_weights(parsed: ParsedGraph, options: Options) -> tuple[Array, str]:
    """Return a weight for each edge, and the reason if the file's own weights had to be replaced by 1."""
    if parsed.weights is None or options.negative == "ignore" or options.weight == NONE_CHOICE:
        return np.ones(len(parsed.senders)), ""
    weights = abs(parsed.weights) if options.negative == "abs" else parsed.weights
    bad_edges = np.flatnonzero((weights != 0) & ~is_usable_weight(weights))
    if len(bad_edges) == 0:
        return weights, ""

    first = bad_edges[0]
    finding = ngettext("{n:,} weight cannot be used.", "{n:,} weights cannot be used.", len(bad_edges))
    if parsed.lines is None:
        source, target = parsed.ids[parsed.senders[first]], parsed.ids[parsed.receivers[first]]
        example = _(
            "Found {weight:g} from “{source}” to “{target}”.",
            weight=weights[first],
            source=source,
            target=target,
        )
    else:
        example = _("Found {weight:g} on line {line}.", weight=weights[first], line=parsed.lines[first])
    if is_usable_weight(-weights[bad_edges]).all():
        advice = _(
            "A GCN needs positive degrees: use absolute values, or ignore the weights ({control}).",
            control=option_hint("negative", "abs"),
        )
    else:
        advice = _(
            "A weight must be from 1e-100 to 1e100: choose to ignore the weights ({control}).",
            control=option_hint("negative", "ignore"),
        )
    return (weights != 0).astype(float), join_sentences(finding, example, advice)
