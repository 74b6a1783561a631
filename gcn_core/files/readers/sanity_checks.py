"""The signs that text was split in the wrong places, or that a row was no edge."""

import re

import numpy as np

from gcn_core.errors import ExplorerError
from gcn_core.files.readers.options import option_hint
from gcn_core.files.readers.parsed import ParsedGraph, ReadLog
from gcn_core.text.translation import _

_BRACKETS = re.compile(r"\([^\0()]*\)|\[[^\0\[\]]*\]|\{[^\0{}]*\}")
#: What no name has: a bracket without its partner, a separator at its edge, an arrow or an equals sign.
_NEVER = re.compile(r"[()\[\]{}]|(?<=\0)[,;:|&=]|[,;:|&=\\](?=\0)|->|<-|→|\s=|=\s|\s--\s")
_SEPARATOR = re.compile(r"[,;|\t，；]|^[(\[{]|^\S+ \S+ \S+ \S+ \S+")


def check_names(parsed: ParsedGraph, log: ReadLog) -> None:
    """For a table with nothing to say what it is: no header, and no choice of the user's."""
    for name in parsed.ids[:5000]:
        if _NEVER.search(f"\0{_BRACKETS.sub('x', _BRACKETS.sub('x', name))}\0"):
            raise _misread(name)
    ends = np.concatenate([parsed.senders, parsed.receivers])
    if len(ends) and np.bincount(ends).max() == 1:
        if odd := next(filter(_SEPARATOR.search, parsed.ids), None):
            raise _misread(odd)
        if len(ends) > 2:
            log.notices.append(_("No name occurs twice, so no two edges meet. Is this a list of edges?"))
    _notice_counts(parsed, log)


def _misread(name: str) -> ExplorerError:
    return ExplorerError(
        _(
            "This was not understood: it would give a node called “{name}”. Write one edge a line, as "
            "“Ann, Bob”. If that name is meant, choose the separator ({control}).",
            name=name[:60],
            control=option_hint("separator"),
        )
    )


def _notice_counts(parsed: ParsedGraph, log: ReadLog) -> None:
    """Exercises and programming contests start with the numbers of nodes and of edges."""
    if len(parsed.senders) > 2 and parsed.lines is not None:
        nodes, edges = parsed.ids[parsed.senders[0]], parsed.ids[parsed.receivers[0]]
        others = len(np.union1d(parsed.senders[1:], parsed.receivers[1:]))
        if (nodes, edges) == (str(others), str(len(parsed.senders) - 1)):
            log.notices.append(
                _(
                    "Line {line} was read as an edge, but {nodes} and {edges} are also the numbers of nodes "
                    "and edges below it. If that is what it says, skip it ({control}).",
                    line=parsed.lines[0],
                    nodes=nodes,
                    edges=edges,
                    control=option_hint("skip_rows"),
                )
            )
