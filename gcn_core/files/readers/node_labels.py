"""Choose the node column that gives the labels, and clean up its classes."""

import re
from collections import Counter
from dataclasses import replace

import numpy as np
import scipy.sparse as sp

from gcn_core.files.readers.indexed_arrays import to_classes
from gcn_core.files.readers.notices import notice_near_duplicates, quote_names
from gcn_core.files.readers.numbers import floats_as_integers, is_number
from gcn_core.files.readers.options import NONE_CHOICE, Options, option_hint
from gcn_core.files.readers.parsed import ParsedGraph, ReadLog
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


def contents_by_name(filename: str) -> str:
    """Return "labels" or "features" if the name of a file says that it holds only those."""
    words = set(split_words(filename))
    is_called_labels = not words.isdisjoint(f"{CLASS_WORDS} y target targets".split())
    is_called_features = not words.isdisjoint(FEATURE_WORDS.split())
    if is_called_labels == is_called_features:
        return ""
    return "labels" if is_called_labels else "features"


def with_label_guess(table: ParsedGraph, filename: str) -> ParsedGraph:
    """Mark the last column of a table as possible labels, if no column is called so.

    The name of the file decides first: "labels.csv" holds labels, and "features.csv" holds none.
    """
    table = replace(table, label_guesses=())
    names = list(table.columns)
    if not names or matching_names(names, LABEL_WORDS):
        return table
    contents = contents_by_name(filename)
    if contents == "labels":
        are_all_numbers = len(names) > 1 and list(table.feature_blocks) == names
        if are_all_numbers and (one_hot := to_classes(np.hstack(list(table.feature_blocks.values())))):
            return replace(table, columns={"class": one_hot}, feature_blocks={})
        if len(names) == 1 and not table.has_column_names:
            return replace(table, columns={"label": table.columns[names[0]]}, feature_blocks={})
    elif table.has_column_names or contents == "features":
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
    names: list[str], reserved: set[str], parsed: ParsedGraph, options: Options, log: ReadLog
) -> str:
    """Return the name of the column of labels, or ``NONE_CHOICE``.

    Unless the user chose one of ``names``, it is the first that is called so and holds classes. In a table
    without a header, the last column is tried. The ``reserved`` columns have another use.
    """
    if options.label is not None:
        return NONE_CHOICE if options.label == NONE_CHOICE else names[column_index(names, options.label)]
    called_labels = matching_names(names, LABEL_WORDS)
    for name in called_labels or [name for name in parsed.label_guesses if name in names]:
        if name not in reserved and _holds_classes(name, parsed, log):
            if not called_labels:
                notice = N_("As no header names the labels, the last column was read as them ({control}).")
                log.add(_(notice, control=option_hint("label")))
            return name
    return NONE_CHOICE


def _holds_classes(name: str, parsed: ParsedGraph, log: ReadLog) -> bool:
    """Return whether a column can give the labels. One that only has too many classes gets a notice."""
    values = [cell for cell in parsed.columns[name] if cell]
    distinct = set(values)
    is_called_class = name.casefold() == "class"
    holds_measurements = any(map(_FRACTIONAL_NUMBER.fullmatch, values[:100]))
    if ":" in name or (holds_measurements and not is_called_class):
        return False
    # In Gephi's files, a column "Label" holds the nodes' names.
    holds_class_numbers = all(map(is_number, distinct)) and values != parsed.ids
    is_surely_meant = is_called_class or (
        holds_class_numbers and name_matches(name, CLASS_WORDS, partly=False)
    )
    could_be_classes = is_surely_meant or 2 <= len(distinct) < len(values)
    if could_be_classes and len(distinct) > MAX_CLASSES:
        notice = N_(
            "The node column “{name}” gives no labels: it has {n:,} classes, and the limit is {limit}."
        )
        log.add(_(notice, name=name, n=len(distinct), limit=MAX_CLASSES))
        return False
    return could_be_classes


def clean_classes(column_name: str, cells: list[str], log: ReadLog) -> list[str]:
    """Return each node's class, with 2 for 2.0, and with an empty text for marks such as "NA" and -1."""
    no_class = NO_CLASS_VALUES - {"none"} if column_name == "class" else NO_CLASS_VALUES  # It may be a name.
    counts = Counter(cells)
    written = [cell for cell in counts if cell.casefold() not in no_class]
    class_of = dict(zip(written, floats_as_integers(written) or written, strict=True))
    # One negative number among classes that count from 0 up is a mark too. Beside 1 alone, -1 is a class.
    classes = set(class_of.values())
    odd_classes = " ".join(name for name in classes if not name.isdecimal())
    if re.fullmatch(r"-\d+", odd_classes) and classes != {"-1", "1"}:
        class_of = {cell: name for cell, name in class_of.items() if name != odd_classes}
    marks = [cell for cell in counts if cell and cell not in class_of]
    if marks:
        log.add(
            ngettext(
                "{n:,} node has the label {names}, which was read as no label.",
                "{n:,} nodes have the label {names}, which was read as no label.",
                sum(counts[mark] for mark in marks),
                names=quote_names(marks),
            )
        )
    notice_near_duplicates(list(class_of.values()), N_("“{one}” and “{other}” are two classes."), log)
    return [class_of.get(cell, "") for cell in cells]
