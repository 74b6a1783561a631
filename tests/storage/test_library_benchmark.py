"""The library that `benchmarks.library` times the pages against."""

from collections import Counter

from benchmarks.library import fill_library
from gcn_core.storage.database import Database
from gcn_core.storage.identity import OWNER
from gcn_core.storage.quotas import Quotas


def test_the_benchmark_fills_a_library_with_each_kind_of_work(tmp_path):
    megabytes = fill_library(tmp_path, n_graphs=2, n_decks=1, n_runs=3)
    records = Database(tmp_path, Quotas()).records(OWNER)
    kinds = Counter(record.kind for record in records)
    assert (kinds["graph"], kinds["deck"], kinds["run"]) == (2, 1, 3)
    assert megabytes > 5
