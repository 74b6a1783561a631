"""The arrays that research code saves are read, and no pickle among them is ever opened."""

import gzip
import io
import lzma
import pickle
import zipfile

import numpy as np
import pytest
import scipy.io
import scipy.sparse as sp
import torch

from gcn_core import ExplorerError
from tests.files.readers.reading import has_notice, read, summarise
from tests.files.readers.samples import saved

A = np.array([[0, 1, 0, 0], [1, 0, 2, 0], [0, 2, 0, 0], [0, 0, 0, 0]])
X = np.arange(12.0).reshape(4, 3) / 2
Y = np.array([1, 0, 1, 2])
INDEX = np.array(A.nonzero())
SUMMARY_OF_A = "0~1 | 1~2=2 | 3"


@pytest.mark.parametrize("layout", ["csr", "csc", "coo", "dia", "bsr"])
def test_sparse_matrices_keep_their_direction(layout):
    for kind in (sp.csr_array, sp.csr_matrix):
        assert (
            summarise(read(saved(sp.save_npz, kind(np.triu(A)).asformat(layout))).graph) == "0>1 | 1>2=2 | 3"
        )


@pytest.mark.parametrize(
    ("array", "expected"),
    [
        (A, SUMMARY_OF_A),
        (A > 0, "0~1 | 1~2 | 3"),
        (INDEX, "0~1 | 1~2"),
        (INDEX.T.astype(float), "0~1 | 1~2"),
        (np.array([[0, 1, 0.5], [1, 2, 2]]), "0~1=0.5 | 1~2=2"),
        (np.array([["a", "b"], ["b", "c"], ["c", "d"]]), "a~b | b~c | c~d"),
    ],
)
def test_one_array(array, expected):
    for data in (
        saved(np.save, array),
        saved(np.savez_compressed, array),
        gzip.compress(saved(np.save, array)),
    ):
        assert summarise(read(data).graph) == expected


def sparse_parts(prefix, matrix):
    return {
        f"{prefix}{part}": getattr(sp.csr_array(matrix), part)
        for part in ("data", "indices", "indptr", "shape")
    }


@pytest.mark.parametrize(
    "make",
    [
        lambda: saved(
            np.savez,
            **sparse_parts("adj_", A),
            **sparse_parts("attr_", X),
            labels=Y,
            idx_to_node=np.array({}),
        ),
        lambda: saved(np.savez, **sparse_parts("adj_matrix.", A), attr_matrix=X, labels=Y.astype(float)),
        lambda: saved(np.savez, x=X, y=Y, edge_index=INDEX, edge_weight=A[A > 0]),
        lambda: saved(np.savez, node_features=X, node_labels=Y, edges=INDEX.T, weights=A[A > 0]),
        lambda: saved(np.savez, src=INDEX[0], dst=INDEX[1], weight=A[A > 0], feat=X, label=np.eye(3)[Y]),
        lambda: saved(scipy.io.savemat, {"Network": sp.csc_array(A), "Attributes": X, "Label": Y[:, None]}),
        lambda: saved(
            scipy.io.savemat, {"Problem": {"A": A, "X": sp.csc_array(X), "y": Y}}, do_compression=True
        ),
    ],
)
def test_features_and_labels_among_the_arrays(make):
    graph = read(make()).graph
    assert summarise(graph) == SUMMARY_OF_A and graph.labels.tolist() == Y.tolist()
    assert graph.features.toarray().tolist() == X.tolist()


def test_names_masks_and_the_rest_among_the_arrays():
    masks = {"train_mask": Y == 1, "val_mask": Y == 0, "test_mask": Y == 2}
    result = read(saved(np.savez, adj=A, y=Y, node_names=list("abcd"), year=np.arange(4), **masks))
    assert summarise(result.graph) == "a~b | b~c=2 | d" and result.graph.split.tolist() == [1, 2, 1, 3]
    assert has_notice(result, "“year”", "left out")


def test_one_of_several_matrices_can_be_chosen():
    data = saved(np.savez, spring=A, autumn=A * 3)
    assert (
        has_notice(read(data), "“spring”, “autumn”") and read(data, sheet="autumn").graph.adjacency.max() == 6
    )


class FailsWhenUnpickled:
    def __reduce__(self):
        return pytest.fail, ("a pickle was opened",)


def archive_of_51_mb():
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        archive.writestr("a.npy", bytes(51 * 2**20))
    return buffer.getvalue()


REFUSED = {
    "objects": (lambda: saved(np.save, np.array([FailsWhenUnpickled()])), "pickle"),
    "objects in an archive": (lambda: saved(np.savez, a=np.array([FailsWhenUnpickled()])), "pickle"),
    "packed pickle": (lambda: gzip.compress(pickle.dumps(FailsWhenUnpickled())), "pickle"),
    "torch": (lambda: saved(lambda buffer: torch.save(torch.ones(2), buffer)), "PyTorch"),
    "xz": (lambda: lzma.compress(b"a b\n"), "archive"),
    "huge gz": (lambda: gzip.compress(b"a b\n" * 13_200_000, 1), "unpacks to more than"),
    "huge npz": (archive_of_51_mb, "unpacks to more than"),
    "huge mat": (
        lambda: saved(scipy.io.savemat, {"A": np.zeros((2600, 2600))}, do_compression=True),
        "unpacks",
    ),
    "cut gz": (lambda: gzip.compress(b"a b\nb c\n")[:-6], "ended before"),
    "cut mat": (lambda: saved(scipy.io.savemat, {"A": A})[:-20], "damaged"),
    "mat 7.3": (lambda: b"MATLAB 7.3 MAT-file" + bytes(200), "-v7"),
    "features alone": (lambda: saved(np.save, np.ones((4, 5))), r"array \(4×5\)"),
    "indices outside": (
        lambda: saved(np.savez, **sparse_parts("", A) | {"indices": np.full(4, 99)}),
        "indices",
    ),
    "declared nodes": (lambda: saved(np.savez, **sparse_parts("", A) | {"shape": [10**9] * 2}), "limit"),
}


@pytest.mark.parametrize("case", REFUSED)
def test_a_refusal_names_its_cause(case):
    make, message = REFUSED[case]
    with pytest.raises(ExplorerError, match=message):
        read(make())
