"""Read Matrix Market files through SciPy, after repairing the header that networkrepository.com writes."""

import io
import re

from gcn_core.files.readers.matrix import graph_from_matrix
from gcn_core.files.readers.options import Options
from gcn_core.files.readers.parsed import ParsedGraph, ReadLog, numbers_as_names
from gcn_core.graphs.graph import check_size

_BANNER = re.compile(r"^\s*%+matrixmarket", re.IGNORECASE)
_DATA_LINE = re.compile(r"^[^%\n]*\d", re.MULTILINE)
_OPENS_WITH_SIZE_LINE = re.compile(
    r"""
    (%.*\n | \s*\n)*+                      # comments and blank lines
    \s* \d+[ \t]+\d+[ \t]+\d+ \s*\n        # the numbers of rows, columns and entries
    """,
    re.VERBOSE,
)
_SIZE_LINE_IN_COMMENT = re.compile(r"^%\s*(\d+\s+\d+\s+\d+\s*)$", re.MULTILINE)


def read_matrix_market(text: str, options: Options, log: ReadLog) -> ParsedGraph:
    """Read a square, real matrix, whose nodes count from 1."""
    import scipy.io

    text = _BANNER.sub("%%MatrixMarket", text)
    if _DATA_LINE.search(text) and not _OPENS_WITH_SIZE_LINE.match(text):
        text = _SIZE_LINE_IN_COMMENT.sub(r"\1", text, count=1)
    data = text.encode() + b"\n"
    n_rows, n_columns, n_entries, *_kinds = scipy.io.mminfo(io.BytesIO(data))
    check_size(max(n_rows, n_columns), n_entries)
    matrix = scipy.io.mmread(io.BytesIO(data), spmatrix=False)
    return graph_from_matrix(numbers_as_names(n_rows, start=1), matrix, options, log)
