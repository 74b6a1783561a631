"""Sort what a file says of its nodes into positions, split, labels, features and plain attributes."""

import re
from collections import Counter
from dataclasses import replace
from itertools import islice
from typing import Any

import numpy as np
import scipy.sparse as sp

from gcn_core.files.readers.node_labels import choose_label_column, clean_classes
from gcn_core.files.readers.notices import quote_names
from gcn_core.files.readers.options import NONE_CHOICE, Options, option_hint
from gcn_core.files.readers.parsed import MAX_SEPARATE_COLUMNS, Columns, ParsedGraph, ReadLog
from gcn_core.files.readers.stored_splits import take_split
from gcn_core.files.readers.vocabulary import (
    NOT_MEASUREMENT_WORDS,
    PERSONAL_NUMBER_NAME,
    column_index,
    matching_names,
    split_words,
)
from gcn_core.graphs.graph import Array, check_feature_count
from gcn_core.graphs.node_data import columns_to_matrix, encode_labels, numeric_columns
from gcn_core.text.translation import N_, _, ngettext

#: A graph that was saved with more features than the limit still opens if it uses one column in so many.
#: Its width is then that of real data, and the size of the file is in proportion to it.
_DECLARED_PER_USED_COLUMN = 10
#: Under a name such as "phone", a column is personal if most of its numbers have four digits or more.
_PERSONAL_NUMBER = re.compile(r"\+?\d{4}")
#: Under any other name, most must have eight digits or more, and the same length.
_LONG_WHOLE_NUMBER = re.compile(r"\+?\d{8,}(\.0)?")
#: The number of a class's colour in a saved graph, which counts from 1.
_COLOUR = re.compile("[1-9][0-9]{0,2}")
_CELLS_TO_JUDGE = 100
_MAX_COORDINATE = 1e12


def read_node_data(
    parsed: ParsedGraph, options: Options, log: ReadLog
) -> tuple[dict[str, Any], Array | None]:
    """Return the arguments of `Graph` that are about its nodes, and any positions, of shape (n, 2).

    The files that we save say by a prefix what each column is, such as "feature:" or "attribute:". For any
    other file, it is guessed from the columns' names and values.
    """
    if not (parsed.columns or parsed.feature_blocks or options.label or options.features):
        return {"split": parsed.split}, None
    columns = dict(parsed.columns)
    parsed = replace(parsed, columns=columns)  # Each step takes out the columns that it uses up.
    positions, position_names = _take_positions(parsed, log)
    split, mask_names = take_split(columns, log)
    reserved = position_names | mask_names
    node_data: dict[str, Any] = {"split": parsed.split if split is None else split}
    node_data["features"] = _take_packed_features(columns)
    colours = zip(columns.get("class", ()), columns.pop("class:colour", ()), strict=False)

    names = [name for name in columns if not name.startswith("feature:")]
    log.choices["label"] = names
    label = choose_label_column(names, reserved, parsed, options, log)
    log.resolved_options["label"] = label
    if label != NONE_CHOICE:
        classes = columns[label] if parsed.is_own_format else clean_classes(label, columns[label], log)
        node_data["labels"], node_data["classes"] = encode_labels(classes)
    if label == "class":
        node_data["colours"] = {name: int(cell) - 1 for name, cell in colours if _COLOUR.fullmatch(cell)}
    features = _choose_features(label, reserved, parsed, options, log)
    if features:
        node_data["features"], node_data["feature_names"] = _join_features(features, parsed)

    used = {label, *reserved, *features}
    unused = [name for name in names if name not in used and any(columns[name])]
    unused = [name for name in unused if not name.startswith("attribute:")]
    if unused:
        log.add(
            ngettext(
                "The node column {names} is kept, but is neither a feature nor the labels ({control}).",
                "The node columns {names} are kept, but are neither features nor the labels ({control}).",
                len(unused),
                names=quote_names(unused),
                control=option_hint("label"),
            )
        )
    kept = [name for name in names if not name == label == "class"]  # Other labels stay an attribute too.
    node_data["attributes"] = {name.removeprefix("attribute:"): tuple(columns[name]) for name in kept}
    return node_data, positions


def _take_positions(parsed: ParsedGraph, log: ReadLog) -> tuple[Array | None, set[str]]:
    """Return each node's place and the names of the two columns that give it, if any do.

    The columns "position:x" and "position:y" are taken out. Those called x and y stay as attributes.
    """
    columns = parsed.columns
    candidates: list[Columns] = [
        {name: columns.pop(name) for name in ("position:x", "position:y") if name in columns},
        {name: columns[name] for name in ("x", "y") if name in columns},
        {name: columns[name] for name in ("X", "Y") if name in columns},
    ]
    for pair in [pair for pair in candidates if len(numeric_columns(pair)) == 2]:
        positions = columns_to_matrix(pair, list(pair))
        most_places_differ = 2 * len(np.unique(positions, axis=0)) > len(positions)
        if most_places_differ and (abs(positions) < _MAX_COORDINATE).all():
            if pair.keys() & parsed.feature_blocks.keys() & {"x", "X"}:
                notice = N_("The node columns {names} were read as positions ({control}).")
                log.add(_(notice, names=quote_names(pair), control=option_hint("features")))
            return positions, set(pair)
    return None, set()


def _take_packed_features(columns: Columns) -> sp.csr_array | None:
    """Take out the column "features:WIDTH" of a saved graph, whose cells list "column:value"."""
    name = next((name for name in columns if re.fullmatch(r"features:[0-9]+", name)), None)
    if name is None:
        return None
    rows = [cell.replace(":", " ").split() for cell in columns.pop(name)]
    numbers = np.array([number for row in rows for number in row], dtype=float)
    feature_indices, values = numbers.reshape(-1, 2).T
    nodes = np.repeat(np.arange(len(rows)), [len(row) // 2 for row in rows])
    width = int(name.removeprefix("features:"))
    if width > _DECLARED_PER_USED_COLUMN * len(np.unique(feature_indices)):
        check_feature_count(width)
    return sp.csr_array((values, (nodes, feature_indices.astype(int))), shape=(len(rows), width))


def _choose_features(
    label: str, reserved: set[str], parsed: ParsedGraph, options: Options, log: ReadLog
) -> list[str]:
    """Return the chosen or the saved features, or else the unused numbers that identify no node."""
    columns, blocks = parsed.columns, parsed.feature_blocks
    names = list(columns | blocks)
    saved = [name for name in names if name.startswith("feature:")]
    log.choices["features"] = []
    if options.features is not None:
        features = [names[column_index(names, name)] for name in options.features]
    elif saved:
        features = saved
    else:
        naming = matching_names(list(columns), NOT_MEASUREMENT_WORDS, partly=False)
        personal = [name for name, cells in columns.items() if _holds_personal_numbers(name, cells)]
        excluded = {label, *reserved, *naming, *personal}
        features = [name for name in blocks if name not in excluded]
    if not saved:
        offered = [name for name in blocks if name in columns or name not in reserved]
        log.choices["features"] = list(dict.fromkeys([*offered, *numeric_columns(columns)]))
        log.resolved_options["features"] = tuple(features)
    return features


def _holds_personal_numbers(name: str, cells: list[str]) -> bool:
    """Return whether a column holds telephone numbers or the like. As features they would go into links.

    The name alone does not decide: a column of word counts may well be called "phone". Nor is it needed,
    since long whole numbers that all have one length measure nothing. Some cells may hold a placeholder.
    """
    nonzero_cells = (cell for cell in cells if cell.strip("0."))
    filled = list(islice(nonzero_cells, _CELLS_TO_JUDGE))
    if PERSONAL_NUMBER_NAME.search(" ".join(split_words(name))):
        n_personal = sum(bool(_PERSONAL_NUMBER.match(cell)) for cell in filled)
    else:
        lengths = Counter(len(cell) for cell in filled if _LONG_WHOLE_NUMBER.fullmatch(cell))
        n_personal = max(lengths.values(), default=0)
    return 2 * n_personal > len(filled)


def _join_features(features: list[str], parsed: ParsedGraph) -> tuple[Any, tuple[str, ...]]:
    """Put the named blocks of numbers and the named columns side by side. Return X and its columns' names."""
    blocks = parsed.feature_blocks
    parts = [
        blocks[name] if name in blocks else columns_to_matrix(parsed.columns, [name]) for name in features
    ]
    check_feature_count(sum(part.shape[1] for part in parts))
    is_sparse = any(map(sp.issparse, parts))
    matrix = sp.hstack(list(map(sp.csr_array, parts))) if is_sparse else np.hstack(parts)

    names = tuple(name.removeprefix("feature:") for name in features)
    are_placeholders = names in (("features",), tuple(f"#{i + 1}" for i in range(len(names))))
    are_many_column_numbers = len(names) > MAX_SEPARATE_COLUMNS and not parsed.has_column_names
    if are_placeholders or are_many_column_numbers or len(names) != matrix.shape[1]:
        names = ()
    return matrix, names
