"""A file that is damaged or too large gives an error that names the cause."""

import io
import json
import pickle
import zipfile
from contextlib import suppress

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from gcn_core import ExplorerError, build_operator
from gcn_core.files.readers.dispatch import read_bytes
from tests.files.readers.samples import FILES, MATRIX_MARKET, ROWS, TEXTS, workbook
from tests.support.damage import damaged, damaged_json
from tests.support.sizes import examples


def workbook_of_400_mb():
    buffer = io.BytesIO()
    with (
        zipfile.ZipFile(io.BytesIO(workbook(Edges=ROWS))) as small,
        zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as large,
    ):
        for name in small.namelist():
            with large.open(name, "w") as part:
                part.write(small.read(name))
                if "sheet1" in name:
                    part.writelines([b" " * 2**20] * 400)
    return buffer.getvalue()


CASES = {
    "empty": (lambda: b"", "empty"),
    "bad weight": (lambda: b"source,target,weight\na,b,1\nb,c,heavy\n", "[Ll]ine 3.*heavy"),
    "half an edge": (lambda: b"source,target\na,b\nc,\n", "[Ll]ine 3"),
    "pickle": (lambda: pickle.dumps([1]), "pickle"),
    "web page": (lambda: b"<!DOCTYPE html><html></html>", "web page"),
    "cut matrix": (lambda: FILES["matrix.csv"][:-7], "Line 5.*cut short"),
    "cut XML": (lambda: FILES["a.graphml"][:-30], "GraphML.*line 1"),
    "unknown end": (lambda: b'{"nodes": [{"id": "a"}], "links": [{"source": "a", "target": "z"}]}', "z"),
    "too many bytes": (lambda: b"a" * (50 * 2**20 + 1), "50 MB"),
    "declared nodes": (lambda: b"*Vertices 999999999999\n", "limit is 200,000"),
    "declared matrix": (
        lambda: MATRIX_MARKET.replace(b"3 3 2", b"900000000 900000000 2"),
        "limit is 200,000",
    ),
    "declared entries": (lambda: MATRIX_MARKET.replace(b"3 3 2", b"3 3 90000000000"), "limit"),
    "too many nodes": (lambda: "".join(f"a{i},b{i}\n" for i in range(100_001)).encode(), "limit is 200,000"),
    "far too many nodes": (lambda: b"".join(b"a%d,b%d\n" % (i, i) for i in range(700_000)), "least 300,000"),
    "huge workbook": (workbook_of_400_mb, "unpack"),
}


@pytest.mark.parametrize("case", CASES)
def test_the_message_names_the_cause(case):
    make, message = CASES[case]
    with pytest.raises(ExplorerError, match=message):
        read_bytes(make(), "file")


@examples(400)
@given(
    st.one_of(*map(damaged, [*FILES.values(), MATRIX_MARKET]), damaged_json(json.loads(TEXTS["links.json"])))
)
def test_a_damaged_file_gives_a_usable_graph_or_our_error(data):
    with suppress(ExplorerError):
        graph = read_bytes(data, "file").graph
        assert graph.fingerprint and "".join(graph.ids).encode() is not None
        assert np.isfinite(build_operator(graph).matrix.data).all()
