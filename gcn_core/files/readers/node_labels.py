"""Choose the node column that gives the labels, and clean up its classes."""

import re
from typing import Any

import numpy as np
import scipy.sparse as sp

from gcn_core.files.readers.near_duplicates import notice_near_duplicates
from gcn_core.files.readers.numbers import floats_as_integers, is_number
from gcn_core.files.readers.options import NONE_CHOICE, Options, option_hint
from gcn_core.files.readers.parsed import Columns, ParsedGraph, ReadLog, quote_names
from gcn_core.files.readers.vocabulary import (
    CLASS_WORDS,
    LABEL_WORDS,
    MISSING_VALUES,
    column_index,
    matching_names,
    name_matches,
)
from gcn_core.graphs.graph import Array
from gcn_core.graphs.node_data import MAX_CLASSES
from gcn_core.text.translation import N_, _, ngettext

#: A number whose decimals are not all 0.
_FRACTIONAL_NUMBER = re.compile(r"-?\d*\.\d*[1-9]\d*")
_NEAR_DUPLICATE_CLASSES = N_(
    "“{one}” and “{other}” are two classes: they differ in letter case, punctuation or "
    "the way a character is stored."
)


def choose_label_column(
    names: list[str],
    columns: Columns,
    reserved: set[str],
    parsed: ParsedGraph,
    options: Options,
    log: ReadLog,
) -> str:
    """Return the name of the column of labels, or ``NONE_CHOICE``.

    Unless the user chose one of ``names``, it is the first that is called so and holds classes. In a table
    without a header, the last column is tried. The ``reserved`` columns have another use.
    """
    if options.label == NONE_CHOICE:
        return NONE_CHOICE
    if options.label is not None:
        return names[column_index(names, options.label)]
    candidates = matching_names(names, LABEL_WORDS)
    lacks_names = not candidates and not parsed.has_column_names
    tries_last_column = lacks_names and bool(names) and _differs_from_features(names[-1], parsed)
    if tries_last_column:
        candidates = names[-1:]
    for name in candidates:
        if _holds_classes(name, columns[name], reserved, parsed, log):
            if tries_last_column:
                log.notices.append(
                    _(
                        "The node table has no header. Its last column was read as the labels ({control}).",
                        control=option_hint("label"),
                    )
                )
            return name
    return NONE_CHOICE


def _holds_classes(
    name: str, cells: list[str], reserved: set[str], parsed: ParsedGraph, log: ReadLog
) -> bool:
    """Return whether a column can give the labels. One that only has too many classes gets a notice."""
    values = [cell for cell in cells if cell]
    is_called_class = name.casefold() == "class"
    if not is_called_class:
        holds_measurements = any(_FRACTIONAL_NUMBER.fullmatch(value) for value in values[:100])
        has_prefix = ":" in name
        if holds_measurements or has_prefix or name in reserved:
            return False
    distinct = set(values)
    # In Gephi's files, a column "Label" holds the nodes' names.
    holds_class_numbers = all(map(is_number, distinct)) and cells != parsed.ids
    is_surely_meant = is_called_class or (
        holds_class_numbers and name_matches(name, CLASS_WORDS, partly=False)
    )
    has_repeats = len(distinct) < len(values)
    if len(distinct) > MAX_CLASSES and (is_surely_meant or has_repeats):
        log.notices.append(
            _(
                "The node column “{name}” would make {n:,} classes and the limit is {limit}, "
                "so it gives no labels.",
                name=name,
                n=len(distinct),
                limit=MAX_CLASSES,
            )
        )
        return False
    return is_surely_meant or (has_repeats and len(distinct) >= 2)


def _differs_from_features(name: str, parsed: ParsedGraph) -> bool:
    """Return whether a last column is of another kind than the features before it."""
    others = [block for other, block in parsed.feature_blocks.items() if other != name]
    if name not in parsed.feature_blocks or not others:
        return True
    features = np.concatenate([_stored_values(block) for block in others])
    follows_fractions = (features != features.round()).any()
    exceeds_binary_features = features.max(initial=0) <= 1 < parsed.feature_blocks[name].max()
    follows_packed_column = others[0].shape[1] > 1
    return bool(follows_fractions or exceeds_binary_features or follows_packed_column)


def _stored_values(block: Any) -> Array:
    return block.data if sp.issparse(block) else block.ravel()


def clean_classes(column_name: str, cells: list[str], log: ReadLog) -> list[str]:
    """Return each node's class, with 2 for 2.0, and with an empty text for marks such as "NA" and -1."""
    missing_values = MISSING_VALUES
    if column_name == "class":
        missing_values -= {"none"}  # A class may well be called "None".
    marks = sorted({cell for cell in cells if cell and cell.casefold() in missing_values})
    if marks:
        log.notices.append(_("Among the labels, {names} was read as no label.", names=quote_names(marks)))
        cells = _blank_out(cells, marks)
    cells = floats_as_integers(cells) or cells
    classes = [name for name in dict.fromkeys(cells) if name]
    if _minus_one_means_no_label(classes):
        log.notices.append(
            ngettext(
                "{n:,} node has the label -1, which was read as no label.",
                "{n:,} nodes have the label -1, which was read as no label.",
                cells.count("-1"),
            )
        )
        cells = _blank_out(cells, ["-1"])
    notice_near_duplicates(classes, _NEAR_DUPLICATE_CLASSES, log)
    return cells


def _blank_out(cells: list[str], marks: list[str]) -> list[str]:
    return ["" if cell in marks else cell for cell in cells]


def _minus_one_means_no_label(classes: list[str]) -> bool:
    """Return whether -1 stands among classes that count from 0 up. Beside 1 alone, it is a class itself."""
    others = set(classes) - {"-1"}
    return "-1" in classes and others != {"1"} and all(name.isdecimal() for name in others)
