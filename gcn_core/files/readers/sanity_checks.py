"""Look for the signs that a text was split in the wrong places, or that a row was not an edge."""

import re

import numpy as np

from gcn_core.errors import ExplorerError
from gcn_core.files.readers.options import option_hint
from gcn_core.files.readers.parsed import ParsedGraph, ReadLog
from gcn_core.text.translation import _

_CHECKED_NAMES = 5000
_BRACKET_PAIR = re.compile(r"\([^\0()]*\)|\[[^\0\[\]]*\]|\{[^\0{}]*\}")
#: What no name holds. It is searched for in a name that stands between NULs and has lost its bracket pairs.
_IMPOSSIBLE_IN_NAME = re.compile(
    r"""
      [()\[\]{}]                             # a bracket without its partner
    | (?<=\0)[,;:|&=] | [,;:|&=\\](?=\0)     # a separator at either end
    | -> | <- | → | \s--\s                   # an arrow or an edge
    | \s= | =\s                              # an assignment
    """,
    re.VERBOSE,
)
#: What a name seldom holds, and a line that was not split often does.
_UNLIKELY_IN_NAME = re.compile(
    r"""
      [,;|\t，；]               # a separator
    | ^[(\[{]                   # an opening bracket at the start
    | ^\S+ (?:[ ]\S+){4}        # five words or more
    """,
    re.VERBOSE,
)


def check_names(parsed: ParsedGraph, log: ReadLog) -> None:
    """Refuse a graph whose names show that it was misread, and add notices for lesser doubts.

    This is for a table with nothing to say what it is: no header, and no choice by the user.
    """
    for name in parsed.ids[:_CHECKED_NAMES]:
        without_inner_pairs = _BRACKET_PAIR.sub("x", name)
        without_pairs = _BRACKET_PAIR.sub("x", without_inner_pairs)
        if _IMPOSSIBLE_IN_NAME.search(f"\0{without_pairs}\0"):
            raise _misread_error(name)
    ends = np.concatenate([parsed.senders, parsed.receivers])
    no_name_occurs_twice = len(ends) > 0 and np.bincount(ends).max() == 1
    if no_name_occurs_twice:
        for name in parsed.ids:
            if _UNLIKELY_IN_NAME.search(name):
                raise _misread_error(name)
        if len(ends) > 2:
            log.add(_("No name occurs twice, so no two edges meet. Is this a list of edges?"))
    _notice_leading_counts(parsed, log)


def _misread_error(name: str) -> ExplorerError:
    return ExplorerError(
        _(
            "This was not understood: it would give a node called “{name}”. Write one edge a line, as "
            "“Ann, Bob”. If that name is meant, choose the separator ({control}).",
            name=name[:60],
            control=option_hint("separator"),
        )
    )


def _notice_leading_counts(parsed: ParsedGraph, log: ReadLog) -> None:
    """Notice a first row that gives the numbers of nodes and edges, as in exercises and contests."""
    if len(parsed.senders) <= 2 or parsed.lines is None:
        return
    first_source = parsed.ids[parsed.senders[0]]
    first_target = parsed.ids[parsed.receivers[0]]
    n_nodes_below = len(np.union1d(parsed.senders[1:], parsed.receivers[1:]))
    n_edges_below = len(parsed.senders) - 1
    if first_source == str(n_nodes_below) and first_target == str(n_edges_below):
        log.add(
            _(
                "Line {line} was read as an edge, but {nodes} and {edges} are also the numbers of nodes "
                "and edges below it. If that is what it says, skip it ({control}).",
                line=parsed.lines[0],
                nodes=first_source,
                edges=first_target,
                control=option_hint("skip_rows"),
            )
        )
