"""The subcommands, run as a user would run them."""

import io
import json
import subprocess
import sys
from dataclasses import replace

import numpy as np
import pytest

from gcn_core import ExplorerError, explain, load_graph, train
from gcn_core.cli import main
from gcn_core.learning.experiments.catalogue import EXPERIMENTS
from gcn_core.learning.experiments.result import stored_result
from gcn_ui.launch import streamlit_arguments


@pytest.fixture
def run(capfd):
    """Return a function that runs a command line and returns its output, parsed if it is JSON."""

    def call(line):
        assert main(line.split()) == 0
        printed = capfd.readouterr().out
        return json.loads(printed) if "--json" in line else printed

    return call


def test_info(run):
    facts = {"nodes": 34, "edges": 78, "self_loops": 0, "directed": False, "weighted": False, "notices": []}
    assert facts.items() <= run("info karate --json").items()


def test_matrix(run):
    assert run("matrix four-node --norm row --format latex").splitlines()[1:4] == [
        r"\frac{1}{4} & \frac{1}{4} & \frac{1}{4} & \frac{1}{4} \\",
        r"\frac{1}{2} & \frac{1}{2} & 0 & 0 \\",
        r"\frac{1}{3} & 0 & \frac{1}{3} & \frac{1}{3} \\",
    ]
    printed = run("matrix four-node --norm sum --no-self-loops --json")
    assert (printed["nodes"], printed["matrix"][0]) == (["1", "2", "3", "4"], [0, 1, 1, 1])


def test_smooth(run):
    printed = run("smooth karate --layers 64 --json")
    assert printed["rate"] == pytest.approx(0.8961, abs=5e-5) and len(printed["energy"]) == 65
    assert printed["energy"][::32] == pytest.approx([0.763688, 9.29502e-5, 8.33061e-8], rel=1e-5)


def test_train(run):
    printed = run("train cora --seeds 3 --model mlp --device cpu --json")
    assert len(printed["test_accuracy"]) == 3 and printed["device"] == "cpu"
    assert np.mean(printed["test_accuracy"]) == pytest.approx(0.5347, abs=0.03)


@pytest.mark.parametrize(
    ("name", "trials"), [("models", slice(2, 4)), ("homophily", slice(2)), ("depth", slice(1))]
)
@pytest.mark.slow
def test_a_stored_result_can_be_made_again(run, monkeypatch, name, trials):
    monkeypatch.setitem(
        EXPERIMENTS,
        name,
        replace(EXPERIMENTS[name], trials=EXPERIMENTS[name].trials[trials], ablation_depths=()),
    )
    printed = run(f"experiment {name} --seeds 2 --device cpu --json")
    stored = stored_result(name).cells[trials]
    not_downloaded = ["facebook"] if name == "models" else []
    assert printed["skipped"] == not_downloaded and printed["cells"]
    for cell, expected in zip(printed["cells"], stored, strict=False):
        assert cell["test"] == pytest.approx(expected.test[:2], abs=0.011)


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("info nowhere.csv", "no file or built-in graph"),
        ("info .", "holds no data set"),
        ("info karate --sheet 1", "built in"),
        ("train four-node", "no labels"),
        ("export README.md --out unused", "not a deck"),
    ],
)
def test_bad_input_is_one_message(capfd, line, message):
    assert main(line.split()) == 1
    printed = capfd.readouterr()
    assert not printed.out and message in printed.err and printed.err.count("\n") == 1


def test_the_app_listens_on_loopback_unless_opened_to_the_room():
    assert streamlit_arguments(["--server.port", "1"])[2:] == [
        "--server.address",
        "127.0.0.1",
        "--server.port",
        "1",
    ]
    assert streamlit_arguments(["--classroom"])[2:5] == [
        "--server.address",
        "0.0.0.0",
        "--browser.serverAddress",
    ]


@pytest.mark.parametrize(
    ("code", "absent"),
    [
        ("import gcn_ui.shell", "torch sklearn"),
        (
            "from gcn_core.cli import main; main(['train', 'cora'])",
            "streamlit plotly pandas pydantic pooch cachetools",
        ),
    ],
)
def test_heavy_libraries_stay_out(code, absent):
    check = f"{code}; import sys; sys.exit(' '.join(set({absent.split()}) & set(sys.modules)) or 0)"
    done = subprocess.run([sys.executable, "-c", check], capture_output=True, text=True)
    assert done.returncode == 0, done.stderr


@pytest.mark.parametrize("encoding", ["cp1252", "cp936", "ascii"])
def test_help_is_whole_on_any_console(encoding, monkeypatch):
    for command in ("", "info", "matrix", "smooth", "train", "experiment", "export", "download"):
        console = io.TextIOWrapper(io.BytesIO(), encoding)
        monkeypatch.setattr(sys, "stdout", console)
        with pytest.raises(SystemExit, match="0"):
            main([*command.split(), "--help"])
        console.flush()
        assert b"usage" in console.buffer.getvalue() and b"?" not in console.buffer.getvalue()


def test_pythons_reading_options_are_checked_as_the_flags_are(tmp_path):
    path = tmp_path / "e.csv"
    path.write_text("from,to,km,cost\na,b,2,5\n")
    assert load_graph(path, weight=4).adjacency.max() == 5
    with pytest.raises(ExplorerError, match="Choose from point, comma"):
        load_graph(path, decimal=",")


def test_smooth_prints_null_where_the_measure_is_undefined(run, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "edges.csv").write_text("source,target\na,b\nb,c\n")
    (tmp_path / "nodes.csv").write_text("name,zero\na,0\nb,0\nc,0\n")
    printed = run("smooth edges.csv --nodes nodes.csv --features zero --layers 2 --json")
    assert printed["energy"] == [None, None, None]


def test_explain_gives_what_python_gives(run):
    printed = run("explain karate --node 8 --without-edge 30 8 --seed 1 --device cpu --json")
    karate = load_graph("karate")
    expected = explain(train(karate, seeds=[1], device="cpu")[0], karate, "8")
    effects = {(edge["source"], edge["target"]): edge["effect"] for edge in printed["edges"]}
    assert effects == pytest.approx(expected.edges, abs=1e-5)
    label = printed["classes"].index(printed["predicted"])
    lost = printed["probabilities"][label] - printed["what_if"][label]
    assert lost == pytest.approx(effects["8", "30"], abs=1e-6)
    assert "Effect of an edge" in run("explain karate --node 8 --steps 2")


@pytest.mark.parametrize(
    ("line", "message"), [("cora --node nobody", "such as"), ("ring --node 0", "no labels")]
)
def test_explain_says_what_to_do_about_bad_input(line, message, capfd):
    assert main(["explain", *line.split()]) == 1
    assert message in capfd.readouterr().err
