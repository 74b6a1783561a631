"""``matrix`` prints row by row what the app saves from a whole table."""

import json
import subprocess
import sys

import pytest

from gcn_core import build_operator, load_graph
from gcn_core.cli import main
from gcn_core.files.tables import Table
from tests.support.server import PATIENCE, ROOT


@pytest.mark.parametrize("n_more", [0, 12])
def test_each_format_equals_that_of_the_dense_matrix(n_more, tmp_path, capsys):
    path = tmp_path / "edges.csv"
    more = "".join(f"é{i},=x,{i + 0.5}\n" for i in range(n_more))
    path.write_text(f'source,target,weight\n"a,""b",=x,1\n=x,节点,3\n{more}', encoding="utf-8")
    graph = load_graph(path)
    values = build_operator(graph).matrix.toarray()
    table = Table.from_matrix(values, graph.ids)
    expected = {
        "--format=csv": table.csv(),
        "--format=latex": table.latex() + "\n",
        "--json": json.dumps({"nodes": graph.ids, "matrix": values.tolist()}, ensure_ascii=False) + "\n",
    }
    for flag, text in expected.items():
        assert main(["matrix", str(path), flag]) == 0
        assert capsys.readouterr().out == text


@pytest.mark.slow
def test_a_reader_that_stops_early_causes_no_error():
    command = [sys.executable, "-m", "gcn_core", "matrix", "cora"]
    with subprocess.Popen(command, cwd=ROOT, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        process.stdout.read(10)
        process.stdout.close()
        assert process.wait(PATIENCE) == 0 and not process.stderr.read()
