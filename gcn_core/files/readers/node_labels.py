"""Choose the node column that gives the labels, and clean up its classes."""

import re
from dataclasses import replace

import numpy as np
import scipy.sparse as sp

from gcn_core.files.readers.node_arrays import to_classes
from gcn_core.files.readers.notices import notice_near_duplicates, quote_names
from gcn_core.files.readers.numbers import floats_as_integers, is_number
from gcn_core.files.readers.options import NONE_CHOICE, Options, option_hint
from gcn_core.files.readers.parsed import Columns, ParsedGraph, ReadLog
from gcn_core.files.readers.vocabulary import (
    CLASS_WORDS,
    FEATURE_WORDS,
    LABEL_WORDS,
    NO_CLASS_VALUES,
    column_index,
    matching_names,
    name_matches,
    split_words,
)
from gcn_core.graphs.node_data import MAX_CLASSES
from gcn_core.text.translation import N_, _, ngettext

#: A number whose decimals are not all 0.
_FRACTIONAL_NUMBER = re.compile(r"-?\d*\.\d*[1-9]\d*")


def with_label_guess(table: ParsedGraph, filename: str) -> ParsedGraph:
    """Mark the last column of a table as possible labels, if no column is called so.

    The name of the file decides first: "labels.csv" holds labels, and "features.csv" holds none.
    """
    table = replace(table, label_guesses=())
    names = list(table.columns)
    if not names or matching_names(names, LABEL_WORDS):
        return table
    words = set(split_words(filename))
    is_called_labels = not words.isdisjoint(f"{CLASS_WORDS} y target targets".split())
    is_called_features = not words.isdisjoint(FEATURE_WORDS.split())
    if is_called_labels and not is_called_features:
        are_all_numbers = len(names) > 1 and list(table.feature_blocks) == names
        one_hot = to_classes(np.hstack(list(table.feature_blocks.values()))) if are_all_numbers else None
        if one_hot is not None:
            return replace(table, columns={"class": one_hot}, feature_blocks={})
        if len(names) == 1 and not table.has_column_names:
            return replace(table, columns={"label": table.columns[names[0]]}, feature_blocks={})
    elif table.has_column_names or (is_called_features and not is_called_labels):
        return table
    return replace(table, label_guesses=(names[-1],)) if _differs_from_features(names[-1], table) else table


def _differs_from_features(name: str, parsed: ParsedGraph) -> bool:
    """Return whether a last column is of another kind than the features before it."""
    others = [block for other, block in parsed.feature_blocks.items() if other != name]
    if name not in parsed.feature_blocks or not others:
        return True
    features = np.concatenate([block.data if sp.issparse(block) else block.ravel() for block in others])
    follows_fractions = (features != features.round()).any()
    exceeds_binary_features = features.max(initial=0) <= 1 < parsed.feature_blocks[name].max()
    follows_packed_column = others[0].shape[1] > 1
    return bool(follows_fractions or exceeds_binary_features or follows_packed_column)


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
    called_labels = matching_names(names, LABEL_WORDS)
    for name in called_labels or [name for name in parsed.label_guesses if name in names]:
        if _holds_classes(name, columns[name], reserved, parsed, log):
            if not called_labels:
                log.notices.append(
                    _(
                        "The node table has no header that names the labels. "
                        "Its last column was read as the labels ({control}).",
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


def clean_classes(column_name: str, cells: list[str], log: ReadLog) -> list[str]:
    """Return each node's class, with 2 for 2.0, and with an empty text for marks such as "NA" and -1."""
    no_class = NO_CLASS_VALUES
    if column_name == "class":
        no_class -= {"none"}  # A class may well be called "None".
    written = list(dict.fromkeys(cells))
    marks = sorted(cell for cell in written if cell and cell.casefold() in no_class)
    if marks:
        log.notices.append(_("Among the labels, {names} was read as no label.", names=quote_names(marks)))
    classes = _blank_out(written, marks)
    classes = floats_as_integers(classes) or classes
    placeholder = _negative_placeholder(set(classes) - {""})
    if placeholder:
        n_nodes = sum(
            cells.count(old) for old, new in zip(written, classes, strict=True) if new == placeholder
        )
        log.notices.append(
            ngettext(
                "{n:,} node has the label {label}, which was read as no label.",
                "{n:,} nodes have the label {label}, which was read as no label.",
                n_nodes,
                label=placeholder,
            )
        )
        classes = _blank_out(classes, [placeholder])
    names = [name for name in dict.fromkeys(classes) if name]
    notice_near_duplicates(names, N_("“{one}” and “{other}” are two classes."), log)
    if classes == written:
        return cells
    class_of = dict(zip(written, classes, strict=True))
    return [class_of[cell] for cell in cells]


def _blank_out(cells: list[str], marks: list[str]) -> list[str]:
    return ["" if cell in marks else cell for cell in cells]


def _negative_placeholder(classes: set[str]) -> str | None:
    """Return the one negative number, such as -1 or -100, among classes that count from 0 up.

    Beside 1 alone, -1 is a class itself.
    """
    others = [name for name in classes if not name.isdecimal()]
    if len(others) == 1 and re.fullmatch(r"-\d+", others[0]) and classes != {"-1", "1"}:
        return others[0]
    return None
