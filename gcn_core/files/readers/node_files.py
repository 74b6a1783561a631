"""Load the file of a node table as a grid, whether it is a workbook, an array, code or delimited text."""

import math
import re
from typing import Any

import pandas as pd
import scipy.sparse as sp

from gcn_core.errors import ExplorerError
from gcn_core.files.readers.array_files import load_arrays
from gcn_core.files.readers.array_values import to_texts
from gcn_core.files.readers.delimited import (
    normalise_separators,
    sample_lines,
    saved_table_to_grid,
    text_to_grid,
)
from gcn_core.files.readers.grid import Grid, check_table_size
from gcn_core.files.readers.literals import parse_code
from gcn_core.files.readers.options import Options
from gcn_core.files.readers.parsed import ReadLog
from gcn_core.files.readers.records import is_too_sparse
from gcn_core.files.readers.unpacking import decode_file, detect_container
from gcn_core.files.readers.values import code_to_node_grid
from gcn_core.files.readers.workbook import choose_node_sheet, read_sheets
from gcn_core.text.translation import _

_XML_OPENING = re.compile(r"\s*<[?!g]")
_CODE_OPENING = re.compile(
    r"""
    \s*
    (\w+[ ]*=[ ]*)?   # y =
    ([\w.]+\()?       # np.array(
    [\[{]
    """,
    re.VERBOSE,
)
_NAME_COLON_VALUE = re.compile(r"[^,;:\t]+: [^,;:\t]+")
_OWN_NODE_TABLE = re.compile(r"Id[,;\t\n]")


def load_node_grid(data: bytes, options: Options, log: ReadLog, *, beside_own_format: bool) -> Grid | None:
    """Return the cells of a node table, or None if the user chose none of a workbook's sheets.

    ``beside_own_format`` says that this product saved the graph's file. A node table that it saved too is
    then read verbatim.
    """
    container = detect_container(data)
    if container == "xlsx":
        return choose_node_sheet(read_sheets(data), options, log, graph_sheet=None)
    if container == "zip":
        raise ExplorerError(_("The node table is an archive. Unpack it first."))
    if container:
        arrays = list(load_arrays(data, container, log).values())
        if len(arrays) != 1 or arrays[0].ndim == 0:
            raise ExplorerError(_("A node table is one array, with a row for each node."))
        return _array_to_grid(arrays[0])
    return _text_to_node_grid(decode_file(data, options, log), beside_own_format)


def _text_to_node_grid(text: str, beside_own_format: bool) -> Grid:
    if beside_own_format and _OWN_NODE_TABLE.match(text):
        return saved_table_to_grid(text)
    if _XML_OPENING.match(text):
        raise ExplorerError(_("The node table is XML. Save it as CSV, with a row for each node."))
    code = parse_code(text) if _CODE_OPENING.match(text) else None
    if code is not None:
        return code_to_node_grid(code)
    if all(_NAME_COLON_VALUE.fullmatch(line) for line in sample_lines(text)):
        text = text.replace(": ", "\t")
    return text_to_grid(normalise_separators(text), separator=None)


def _array_to_grid(array: Any) -> Grid:
    """Return a dense or sparse array as a table. A vector becomes one column."""
    check_table_size(array.shape[0], math.prod(array.shape[1:]))
    if not sp.issparse(array):
        return Grid.from_cells(to_texts(array.reshape(len(array), -1)))
    if is_too_sparse(math.prod(array.shape), array.nnz):
        raise ExplorerError(
            _(
                "This matrix is too large and sparse to be read as a node table. "
                "Save it in the graph's own .npz or .mat file, under the name “features”."
            )
        )
    codes, distinct = pd.factorize(array.toarray().ravel(), use_na_sentinel=False)
    return Grid.from_cells(to_texts(distinct)[codes].reshape(array.shape))
