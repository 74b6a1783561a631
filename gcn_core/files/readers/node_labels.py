"""Choose the node column that gives the labels, and clean up its classes."""

import re

from gcn_core.files.readers.near_duplicates import notice_near_duplicates
from gcn_core.files.readers.numbers import floats_as_integers, is_number
from gcn_core.files.readers.options import NONE_CHOICE, Options, option_hint
from gcn_core.files.readers.parsed import Columns, ParsedGraph, ReadLog, quote_names
from gcn_core.files.readers.vocabulary import (
    CLASS_WORDS,
    LABEL_WORDS,
    NO_CLASS_VALUES,
    column_index,
    matching_names,
    name_matches,
)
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
    notice_near_duplicates([name for name in dict.fromkeys(classes) if name], _NEAR_DUPLICATE_CLASSES, log)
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
