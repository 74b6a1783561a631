"""Matrix Market, by SciPy, after mending the header that networkrepository.com writes."""

import io
import re

import scipy.io
import scipy.sparse as sp

from gcn_core.errors import ExplorerError
from gcn_core.files.readers.options import Options
from gcn_core.files.readers.parsed import ParsedGraph, ReadLog
from gcn_core.graphs.graph import check_size
from gcn_core.text.translation import _


def read_matrix_market(text: str, options: Options, log: ReadLog) -> ParsedGraph:
    text = re.sub(r"^\s*%+matrixmarket", "%%MatrixMarket", text, flags=re.I)
    if re.search(r"^[^%\n]*\d", text, re.M) and not re.match(
        r"(%.*\n|\s*\n)*+\s*\d+[ \t]+\d+[ \t]+\d+\s*\n", text
    ):
        text = re.sub(r"^%\s*(\d+\s+\d+\s+\d+\s*)$", r"\1", text, count=1, flags=re.M)
    data = text.encode() + b"\n"
    rows, columns, entries, _layout, kind, symmetry = scipy.io.mminfo(io.BytesIO(data))
    check_size(max(rows, columns), entries)
    if rows != columns:
        raise ExplorerError(
            _("This is a {rows}×{columns} matrix; an adjacency matrix is square.", rows=rows, columns=columns)
        )
    if kind == "complex":
        raise ExplorerError(_("This is a complex matrix; an adjacency matrix is real."))
    matrix = sp.coo_array(scipy.io.mmread(io.BytesIO(data)))
    by_rows = matrix.tocsr()
    directed = symmetry != "symmetric" and bool((by_rows != by_rows.T).nnz)
    once = slice(None) if directed else matrix.row >= matrix.col
    ids = [str(i + 1) for i in range(rows)]
    return ParsedGraph(ids, matrix.row[once], matrix.col[once], matrix.data[once].astype(float), directed)
