"""Put the columns of a node table beside those that the graph has from its file or from other tables."""

from dataclasses import replace
from typing import Any

import numpy as np
import scipy.sparse as sp

from gcn_core.files.readers.node_arrays import to_classes
from gcn_core.files.readers.parsed import ParsedGraph, ReadLog, quote_names
from gcn_core.files.readers.vocabulary import (
    CLASS_WORDS,
    FEATURE_WORDS,
    LABEL_WORDS,
    matching_names,
    split_words,
)
from gcn_core.graphs.graph import Array
from gcn_core.text.translation import _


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


def merge_node_data(parsed: ParsedGraph, table: ParsedGraph, number: int, log: ReadLog) -> ParsedGraph:
    """Add the columns of a table with the same nodes. ``number`` counts the tables from 1.

    The first table replaces columns of the graph's own file. After that, a name that is taken gets a number.
    """
    taken = (parsed.columns | parsed.feature_blocks).keys() if number > 1 else set()
    new_name = {}
    for name in table.columns | table.feature_blocks:
        is_repeated = (
            table.has_column_names
            and name in table.columns
            and table.columns[name] == parsed.columns.get(name)
        )
        new_name[name] = f"{name} ({number})" if name in taken and not is_repeated else name
    renamed = [new for old, new in new_name.items() if new != old]
    if renamed and table.has_column_names:
        log.notices.append(
            _(
                "Several node tables have a column of one name. The later is called {names}.",
                names=quote_names(renamed),
            )
        )
    guesses = tuple(new_name[name] for name in table.label_guesses)
    # A table of one column is likelier to hold the labels than the last of several columns is.
    guesses = guesses + parsed.label_guesses if len(new_name) == 1 else parsed.label_guesses + guesses
    return replace(
        parsed,
        columns=parsed.columns | {new_name[name]: cells for name, cells in table.columns.items()},
        feature_blocks=parsed.feature_blocks
        | {new_name[name]: block for name, block in table.feature_blocks.items()},
        has_column_names=table.has_column_names and parsed.has_column_names,
        label_guesses=guesses,
    )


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
