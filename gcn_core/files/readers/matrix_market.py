"""Read Matrix Market files through SciPy, after repairing the header that networkrepository.com writes."""

import io
import re

import scipy.sparse as sp

from gcn_core.errors import ExplorerError
from gcn_core.files.readers.options import Options
from gcn_core.files.readers.parsed import ParsedGraph, ReadLog, numbers_as_names
from gcn_core.graphs.graph import check_size
from gcn_core.text.translation import _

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
    """Read a square, real matrix. Its nodes count from 1, and it is directed unless it is symmetric."""
    import scipy.io

    data = _repair_header(text).encode() + b"\n"
    n_rows, n_columns, n_entries, _layout, value_type, symmetry = scipy.io.mminfo(io.BytesIO(data))
    check_size(max(n_rows, n_columns), n_entries)
    if n_rows != n_columns:
        raise ExplorerError(
            _(
                "This is a {rows}×{columns} matrix; an adjacency matrix is square.",
                rows=n_rows,
                columns=n_columns,
            )
        )
    if value_type == "complex":
        raise ExplorerError(_("This is a complex matrix; an adjacency matrix is real."))
    matrix = sp.coo_array(scipy.io.mmread(io.BytesIO(data)))
    by_rows = matrix.tocsr()
    directed = symmetry != "symmetric" and bool((by_rows != by_rows.T).nnz)
    kept = slice(None) if directed else matrix.row >= matrix.col
    ids = numbers_as_names(n_rows, start=1)
    return ParsedGraph(ids, matrix.row[kept], matrix.col[kept], matrix.data[kept].astype(float), directed)


def _repair_header(text: str) -> str:
    text = _BANNER.sub("%%MatrixMarket", text)
    if _DATA_LINE.search(text) and not _OPENS_WITH_SIZE_LINE.match(text):
        text = _SIZE_LINE_IN_COMMENT.sub(r"\1", text, count=1)
    return text
