"""What the manual of a released version shows keeps working.

The names, flags and pages here are those of the manual. `test_manual.py` runs its examples. Internal names
and fields are free to change, and are not listed.
"""

import inspect
import json

import pytest

import gcn_core
from gcn_core.cli.arguments import make_parser
from gcn_core.lessons.catalogue import PAGES, Settings, view_name
from gcn_core.state.links import read_link
from gcn_ui.shell import PAGE_TITLES
from tests.support.server import ROOT

#: The views of each page, the first being the one that it opens on, and the defaults that links leave out.
LINKS = json.loads((ROOT / "tests" / "saved" / "link-1-defaults.json").read_bytes())

#: Each public function, with the arguments of a call that the manual shows.
CALLS = {
    "load_graph": (["source"], ["nodes", "directed"]),
    "build_operator": (["graph", "norm"], ["norm", "self_loops"]),
    "trace_layers": (["operator", "features", "weights", "activation"], ["activation"]),
    "train": (["graph"], ["recipe", "seeds", "device", "model"]),
    "from_networkx": (["network"], []),
    "to_networkx": (["graph"], []),
    "from_pyg": (["data"], []),
    "to_pyg": (["graph"], []),
}
MEMBERS = {
    "Graph": ["ids", "adjacency", "features", "labels", "split", "from_edges"],
    "Operator": ["matrix", "degrees"],
    "Trace": ["layers"],
    "Run": ["history", "weights", "probabilities", "steps", "test_accuracy"],
    "ExplorerError": [],
}
READING_FLAGS = (
    "--nodes nodes.csv --input-format gml --directed --reverse --encoding cp1252 --sheet a --node-sheet b "
    "--separator tab --no-header --skip-rows 1 --decimal comma --source a --target b --weight c "
    "--negative abs --node-id a --label b --features c"
)
COMMANDS = [
    f"info edges.csv --json {READING_FLAGS}",
    "info edges.csv --undirected --header --negative ignore",
    "matrix four-node --json --norm row --format latex",
    "smooth karate --json --layers 2",
    "step worked --json --seed 1",
    "train cora --json --model gcn --recipe tutorial --seeds 10 --device cuda --predictions out.csv",
    "experiment depth --json --stored",
    "export lecture-1 --json --out slides --format pptx --lang zh",
    "worksheet --json --out sheets --seed 7 --variants 3 --graph star --address http://x --lang zh",
    "download facebook --json",
]


@pytest.mark.parametrize("name", CALLS)
def test_a_public_function_takes_the_arguments_of_the_manual(name):
    positional, keywords = CALLS[name]
    signature = inspect.signature(getattr(gcn_core, name))
    assert list(signature.parameters)[: len(positional)] == positional
    signature.bind_partial(**dict.fromkeys(keywords))


@pytest.mark.parametrize("name", MEMBERS)
def test_a_public_class_has_the_members_of_the_manual(name):
    public_class = getattr(gcn_core, name)
    members = {*dir(public_class), *inspect.get_annotations(public_class)}
    assert set(MEMBERS[name]) <= members


@pytest.mark.parametrize("line", COMMANDS, ids=lambda line: line.split()[0])
def test_a_command_takes_the_flags_of_the_manual(line):
    _, unknown = make_parser().parse_known_args(line.split())
    assert unknown == []


def test_training_has_the_defaults_of_the_manual():
    [run] = gcn_core.train(gcn_core.load_graph("karate"), steps=1, device="cpu")
    assert (run.setup.model, run.setup.norm, run.setup.self_loops) == ("gcn", "sym", True)
    arguments = make_parser().parse_args(["train", "cora"])
    assert (arguments.norm, arguments.recipe) == ("sym", "tutorial")


@pytest.mark.parametrize("page", LINKS["views"])
def test_every_released_view_opens_from_its_link(page):
    assert page in PAGE_TITLES
    assert view_name(page, Settings()) == LINKS["views"][page][0]
    for view in LINKS["views"][page]:
        scene, problems = read_link(page, {"view": view})
        successor = PAGES[page].moved_views.get(view, {"view": view})["view"]
        assert not problems
        assert view_name(page, scene.settings) == successor
        assert scene.settings.graph == "karate", "only a bare address opens on an example"


def test_a_stored_link_means_the_same_by_what_it_leaves_out():
    """A link holds only the settings that differ from their defaults, so those are part of its format."""
    defaults = Settings().model_dump(mode="json")
    assert {name: defaults.get(name) for name in LINKS["defaults"]} == LINKS["defaults"]
