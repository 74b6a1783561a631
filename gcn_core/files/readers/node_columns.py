"""Sort what a file says of its nodes into positions, split, labels, features and the rest."""

import re
from dataclasses import replace
from typing import Any

import numpy as np
import scipy.sparse as sp

from gcn_core.files.readers.near_duplicates import notice_near_duplicates
from gcn_core.files.readers.numbers import floats_as_integers, is_number
from gcn_core.files.readers.numeric_columns import MANY
from gcn_core.files.readers.options import NONE_CHOICE, Options, option_hint
from gcn_core.files.readers.parsed import ParsedGraph, ReadLog, quote_names
from gcn_core.files.readers.vocabulary import CLASS, LABEL, MISSING, PERSONAL, column_index, find, words
from gcn_core.graphs.graph import Array, Graph, check_feature_count
from gcn_core.graphs.node_data import (
    MAX_CLASSES,
    ROLE_NAMES,
    numeric_attributes,
    with_feature_columns,
    with_labels,
)
from gcn_core.text.translation import N_, _, ngettext

_ROLES = {name: role for role, name in enumerate(ROLE_NAMES)} | {"training": 1, "val": 2, "valid": 2}
#: A graph that was saved with more features than the limit still opens if it uses one column in so many.
#: Its width is then that of real data, and the size of the file is in proportion to it.
_DECLARED_PER_USED_COLUMN = 10
Columns = dict[str, list[str]]


def with_node_data(
    graph: Graph, parsed: ParsedGraph, options: Options, log: ReadLog
) -> tuple[Graph, Array | None]:
    if not (parsed.columns or parsed.measured or options.label or options.features):
        return graph, None
    columns = dict(parsed.columns)
    positions, taken = _positions(columns)
    if taken & parsed.measured.keys() & {"x", "X"}:
        log.notices.append(
            _(
                "The node columns {names} were read as positions ({control}).",
                names=quote_names(sorted(taken)),
                control=option_hint("features"),
            )
        )
    split = None
    for key in [key for key in columns if key.casefold() == "split"]:
        if all(value.casefold() in _ROLES for value in set(columns[key])):
            split = np.array([_ROLES[value.casefold()] for value in columns.pop(key)])
    masks = {
        key: role
        for key in columns
        if (found := re.fullmatch(r"(\w+)_mask", key)) and (role := _ROLES.get(found[1]))
    }
    if split is None and masks:
        split = np.zeros(graph.n_nodes, int)
        for key, role in masks.items():
            split[[cell.casefold() in ("1", "1.0", "true") for cell in columns.pop(key)]] = role
        taken |= masks.keys()
    wide, colours = _wide_features(columns), _colours(columns)
    saved = [key for key in columns | parsed.measured if key.startswith("feature:")]
    names = [key for key in columns if not key.startswith("feature:")]

    if options.label is not None:
        label = NONE_CHOICE if options.label == NONE_CHOICE else names[column_index(names, options.label)]
    else:
        label = _label(names, columns, taken, parsed, log)
    graph = replace(graph, attributes={key: tuple(values) for key, values in columns.items()})
    offered = list(
        dict.fromkeys(
            [
                *(key for key in parsed.measured if key not in taken - columns.keys()),
                *numeric_attributes(graph),
            ]
        )
    )
    if options.features is None:
        naming = find(names, f"id index {CLASS}", partly=False)
        skipped = {label, *taken, *(names[i] for i in naming)}
        skipped |= {key for key in names if _is_personal(key, columns[key])}
        features = saved or [key for key in parsed.measured if key not in skipped]
    else:
        known = list(columns | parsed.measured)
        features = [known[column_index(known, key)] for key in options.features]
    log.choices |= {"label": names, "features": [] if saved else offered}
    log.resolved_options |= {"label": label} | ({} if saved else {"features": tuple(features)})
    graph = _with_features(graph, features, parsed) if features else replace(graph, features=wide)
    if label != NONE_CHOICE:
        graph = with_labels(graph, _classes(label, columns[label], parsed.own, log))
        graph = replace(graph, colours=colours if label == "class" else {})

    used = {label, *taken, *features}
    if idle := [
        key for key in names if key not in used and not key.startswith("attribute:") and any(columns[key])
    ]:
        log.notices.append(
            ngettext(
                "The node column {names} is kept, but is neither a feature nor the labels ({control}).",
                "The node columns {names} are kept, but are neither features nor the labels ({control}).",
                len(idle),
                names=quote_names(idle),
                control=option_hint("label"),
            )
        )
    rest = {
        key.removeprefix("attribute:"): graph.attributes[key]
        for key in names
        if key != "class" or label != key
    }
    return replace(graph, split=split, attributes=rest), positions


def _with_features(graph: Graph, features: list[str], parsed: ParsedGraph) -> Graph:
    texts = [key for key in features if key not in parsed.measured]
    read: Any = with_feature_columns(graph, texts).features
    blocks = parsed.measured | (dict(zip(texts, read.toarray().T[:, :, None], strict=True)) if texts else {})
    parts = [blocks[key] for key in features]
    check_feature_count(sum(part.shape[1] for part in parts))
    matrix = sp.hstack(list(map(sp.csr_array, parts))) if any(map(sp.issparse, parts)) else np.hstack(parts)
    names = tuple(key.removeprefix("feature:") for key in features)
    unnamed = names == tuple(f"#{i + 1}" for i in range(len(names))) or (
        len(names) > MANY and not parsed.headed
    )
    return replace(
        graph, features=matrix, feature_names=() if unnamed or matrix.shape[1] != len(names) else names
    )


def _label(names: list[str], columns: Columns, taken: set[str], parsed: ParsedGraph, log: ReadLog) -> str:
    """The column that is named so. In a table without a header, the last one, if it looks like classes."""
    likely = [names[i] for i in find(names, LABEL)]
    guessed = not (parsed.headed or likely) and bool(names) and _stands_apart(names[-1], parsed)
    for key in names[-1:] if guessed else likely:
        values = [value for value in columns[key] if value]
        distinct = len(set(values))
        numbered = all(map(is_number, set(values))) and columns[key] != parsed.ids
        named = key.casefold() == "class" or (numbered and bool(find([key], CLASS, partly=False)))
        measured = any(re.fullmatch(r"-?\d*\.\d*[1-9]\d*", value) for value in values[:100])
        if key.casefold() != "class" and (measured or ":" in key or key in taken):
            continue
        if distinct > MAX_CLASSES and (named or distinct < len(values)):
            log.notices.append(
                _(
                    "The node column “{name}” would make {n:,} classes and the limit is {limit}, "
                    "so it gives no labels.",
                    name=key,
                    n=distinct,
                    limit=MAX_CLASSES,
                )
            )
        elif named or 2 <= distinct < len(values):
            if guessed:
                log.notices.append(
                    _(
                        "The node table has no header. Its last column was read as the labels ({control}).",
                        control=option_hint("label"),
                    )
                )
            return key
    return NONE_CHOICE


def _is_personal(name: str, cells: list[str]) -> bool:
    """Whether a column holds telephone numbers or the like. As features they would go into links.

    The cells are looked at too, because a column of word counts may well be called "phone".
    """
    if not PERSONAL.search(" ".join(words(name))):
        return False
    return all(sum(map(str.isdecimal, cell.partition(".")[0])) >= 4 for cell in cells)


def _stands_apart(key: str, parsed: ParsedGraph) -> bool:
    """Whether a last column is of another kind than the features before it."""
    others = [block for name, block in parsed.measured.items() if name != key]
    if key not in parsed.measured or not others:
        return True
    before = np.concatenate([block.data if sp.issparse(block) else block.ravel() for block in others])
    fractions = (before != before.round()).any()
    return bool(
        fractions or (before.max(initial=0) <= 1 < parsed.measured[key].max()) or others[0].shape[1] > 1
    )


def _classes(key: str, cells: list[str], own: bool, log: ReadLog) -> list[str]:
    if own:
        return cells
    missing = MISSING - {"none"} if key == "class" else MISSING  # a class may well be called "None"
    if marks := sorted({cell for cell in cells if cell and cell.casefold() in missing}):
        log.notices.append(_("Among the labels, {names} was read as no label.", names=quote_names(marks)))
        cells = ["" if cell in marks else cell for cell in cells]
    cells = floats_as_integers(cells) or cells
    names = list(dict.fromkeys(filter(None, cells)))
    if (
        "-1" in names
        and set(names) != {"-1", "1"}
        and all(name.isdecimal() or name == "-1" for name in names)
    ):
        log.notices.append(
            ngettext(
                "{n:,} node has the label -1, which was read as no label.",
                "{n:,} nodes have the label -1, which was read as no label.",
                cells.count("-1"),
            )
        )
        cells = ["" if cell == "-1" else cell for cell in cells]
    notice_near_duplicates(
        names,
        N_(
            "“{one}” and “{other}” are two classes: they differ in letter case, punctuation or "
            "the way a character is stored."
        ),
        log,
    )
    return cells


def _wide_features(columns: Columns) -> sp.csr_array | None:
    """Take out the column "features:WIDTH" of a saved graph, whose cells list "column:value"."""
    for key in [key for key in columns if re.fullmatch(r"features:[0-9]+", key)]:
        rows = [cell.replace(":", " ").split() for cell in columns.pop(key)]
        places, values = np.array([part for row in rows for part in row], dtype=float).reshape(-1, 2).T
        nodes = np.repeat(np.arange(len(rows)), [len(row) // 2 for row in rows])
        width = int(key.removeprefix("features:"))
        if width > _DECLARED_PER_USED_COLUMN * len(np.unique(places)):
            check_feature_count(width)
        return sp.csr_array((values, (nodes, places.astype(int))), shape=(len(rows), width))
    return None


def _colours(columns: Columns) -> dict[str, int]:
    """Take out the column "class:colour" of a saved graph, which counts from 1."""
    cells = zip(columns.get("class", ()), columns.pop("class:colour", ()), strict=False)
    return {name: int(cell) - 1 for name, cell in cells if re.fullmatch("[1-9][0-9]{0,2}", cell)}


def _positions(columns: Columns) -> tuple[Array | None, set[str]]:
    """Every node's place, if the columns give it, and the names of those columns."""
    own = {key: columns.pop(key) for key in ("position:x", "position:y") if key in columns}
    pairs = [own] + [{key: columns[key] for key in keys if key in columns} for keys in ("xy", "XY")]
    for pair in pairs:
        try:
            places = np.array(list(pair.values()), dtype=float).T
        except ValueError:
            continue
        if len(pair) == 2 and (abs(places) < 1e12).all() and 2 * len(np.unique(places, axis=0)) > len(places):
            return places, set(pair)
    return None, set()
