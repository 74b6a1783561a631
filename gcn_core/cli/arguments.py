"""The commands and options of the command line."""

import argparse
from collections.abc import Callable
from typing import Any

from gcn_core.files.readers.options import FORMATS, NEGATIVE_WEIGHT_RULES, SEPARATORS
from gcn_core.graphs.datasets import DATASETS
from gcn_core.graphs.datasets.downloads import SOURCES
from gcn_core.learning.experiments.catalogue import EXPERIMENTS
from gcn_core.learning.models import ALL_MODELS
from gcn_core.learning.sampling_rules import DEFAULT_BATCH_SIZE
from gcn_core.learning.setup import RECIPES
from gcn_core.maths.operators import NORMALISATIONS
from gcn_core.maths.remedies import REMEDIES
from gcn_core.text.languages import ENGLISH, language_codes

Parser = argparse.ArgumentParser
#: argparse has no public name for what `add_subparsers` returns.
Subparsers = Any
_MAX_SEED = 999_999


def make_parser() -> Parser:
    """Return the parser for all subcommands of ``gcn-explorer``."""
    parser = Parser(
        prog="gcn-explorer",
        description="See how graph convolutional networks work. With no command it starts the app: "
        "--classroom opens it to your network, --model FILE.py:NAME adds a PyTorch module of your own to "
        "its menus, and other options go to Streamlit.",
    )
    commands = parser.add_subparsers(dest="command", required=True, metavar="COMMAND")
    _add_graph_commands(commands)
    _add_training_commands(commands)
    _add_export_commands(commands)
    download = _add_command(commands, "download", "fetch a data set that is not bundled")
    download.add_argument("name", choices=SOURCES)
    _add_library_command(commands)
    _add_command(commands, "doctor", "check the installation, the GPU and what exports need")
    return parser


def _add_command(commands: Subparsers, name: str, purpose: str) -> Parser:
    """Add a subcommand with the ``--json`` flag that they all have, and return its parser."""
    parser = commands.add_parser(name, help=purpose, description=purpose, allow_abbrev=False)
    parser.add_argument("--json", action="store_true", help="print the result as JSON")
    return parser


def _add_graph_commands(commands: Subparsers) -> None:
    info = _add_command(commands, "info", "say what a graph or a file holds")
    _add_graph_argument(info)

    matrix = _add_command(commands, "matrix", "print the propagation matrix")
    _add_graph_argument(matrix)
    _add_operator_options(matrix)
    matrix.add_argument("--format", choices=["csv", "latex"], default="csv")

    smooth = _add_command(commands, "smooth", "measure over-smoothing by layer")
    _add_graph_argument(smooth)
    _add_operator_options(smooth)
    smooth.add_argument("--layers", type=_integer_between(0, 1024), default=64, metavar="K")


def _add_training_commands(commands: Subparsers) -> None:
    step = _add_command(commands, "step", "print one training step of a two-layer GCN")
    _add_graph_argument(step)
    _add_operator_options(step)
    _add_split_option(step)
    step.add_argument(
        "--seed", type=_integer_between(0, _MAX_SEED), default=0, metavar="N", help="of the weights"
    )

    train = _add_command(commands, "train", "train a model and test it")
    _add_model_options(train)
    _add_training_options(train)
    train.add_argument("--predictions", metavar="FILE", help="write every node's, from seed 0, as CSV")

    _add_explain_command(commands)

    experiment = _add_command(commands, "experiment", "fill a table of accuracies over many seeds")
    _add_training_options(experiment)
    experiment.add_argument("name", choices=EXPERIMENTS)
    experiment.add_argument("--stored", action="store_true", help="print the result that ships, untrained")


def _add_explain_command(commands: Subparsers) -> None:
    explain = _add_command(commands, "explain", "train a model, and say why one node gets its prediction")
    _add_model_options(explain)
    _add_device_option(explain)
    explain.add_argument("--seed", type=_integer_between(0, _MAX_SEED), default=0, metavar="N")
    explain.add_argument("--node", required=True, metavar="NAME", help="the node to explain")
    explain.add_argument(
        "--without-edge",
        nargs=2,
        action="append",
        default=[],
        metavar="NAME",
        help="also predict without the edge between these two nodes; may be repeated",
    )
    explain.add_argument(
        "--without-feature",
        action="append",
        default=[],
        metavar="COLUMN",
        help="also predict with this feature at 0: a name, or an index from 0; may be repeated",
    )
    explain.add_argument(
        "--max-edges",
        type=_integer_between(1, 10_000_000),
        metavar="N",
        help="try only the nearest N edges; default: as many as take about a second",
    )


def _add_model_options(parser: Parser) -> None:
    """Add the graph, and the options that say which model is trained on it."""
    _add_graph_argument(parser)
    _add_operator_options(parser)
    _add_split_option(parser)
    parser.add_argument(
        "--model",
        type=_model_name_or_file,
        help=f"one of {', '.join(ALL_MODELS)}, or FILE.py:NAME for a PyTorch module of your own; default: "
        "the recipe's, which is gcn for most",
    )
    parser.add_argument("--recipe", choices=RECIPES, default="tutorial")
    parser.add_argument("--remedy", choices=REMEDIES)
    for setting in ("layers", "hidden", "steps"):
        parser.add_argument(
            f"--{setting}", type=_integer_between(1, 100_000), metavar="N", help="default: the recipe's"
        )
    parser.add_argument(
        "--fan-out",
        metavar="F1,F2",
        help="train on mini-batches, and sample so many neighbours for each layer; the first number is for "
        "the hop next to the batch",
    )
    parser.add_argument(
        "--batch-size",
        type=_integer_between(1, 1_000_000),
        metavar="N",
        help=f"the training nodes in each step, with --fan-out; default: {DEFAULT_BATCH_SIZE}",
    )
    parser.add_argument(
        "--normalise-features",
        action=argparse.BooleanOptionalAction,
        help="scale each row of X to sum to 1; default: the recipe's",
    )
    parser.add_argument("--alpha", type=float, help="label propagation's share of the neighbours' labels")
    parser.add_argument("--p", type=float, help="node2vec's return parameter; low values send walks back")
    parser.add_argument("--q", type=float, help="node2vec's in-out parameter; low values send walks away")


def _add_export_commands(commands: Subparsers) -> None:
    export = _add_command(commands, "export", "write a deck as slides or a course, or its figures as files")
    _add_language_option(export)
    export.add_argument("deck", metavar="DECK", help="a deck file, lecture-1 to lecture-4, or start-here")
    export.add_argument("--out", required=True, metavar="DIR")
    export.add_argument(
        "--format",
        choices=["pptx", "beamer", "html", "pdf", "svg", "png"],
        default="pdf",
        help="with html, a deck that sets tasks becomes a course that marks answers offline",
    )
    export.add_argument("--size", choices=["slide", "paper"], default="slide", help="of pdf, svg and png")

    worksheet = _add_command(commands, "worksheet", "write a problem sheet and its worked solutions")
    _add_reading_options(worksheet)
    _add_language_option(worksheet)
    worksheet.add_argument("--seed", type=_integer_between(0, _MAX_SEED), default=0, metavar="N")
    worksheet.add_argument("--out", required=True, metavar="DIR")
    worksheet.add_argument("--format", choices=["html", "latex"], default="html")
    worksheet.add_argument(
        "--variants", type=_integer_between(1, 200), default=1, metavar="N", help="one for each seed"
    )
    worksheet.add_argument(
        "--print-only", action="store_true", help="with html, leave out the page that marks answers offline"
    )
    worksheet.add_argument("--graph", metavar="GRAPH", help="a file or a name; default: one from the seed")
    worksheet.add_argument(
        "--address", default="http://127.0.0.1:8501", metavar="URL", help="where students reach the app"
    )


def _add_library_command(commands: Subparsers) -> None:
    library = commands.add_parser("library", help="back up or restore your library, or remove guests' data")
    actions = library.add_subparsers(dest="action", required=True, metavar="ACTION")

    back_up = _add_command(actions, "export", "write your whole library to a ZIP file")
    back_up.add_argument("file", metavar="FILE")

    restore = _add_command(actions, "import", "add the entries of such a file to your library")
    restore.add_argument("file", metavar="FILE")

    remove = _add_command(actions, "remove-guests", "delete for good all that guests have saved")
    remove.add_argument(
        "--older-than",
        type=_integer_between(0, 100_000),
        default=0,
        metavar="DAYS",
        help="spare the guests who have saved anything within so many days",
    )


def _add_graph_argument(parser: Parser) -> None:
    parser.add_argument("graph", metavar="GRAPH", help=f"a file, a folder, or one of {', '.join(DATASETS)}")
    _add_reading_options(parser)


def _add_reading_options(parser: Parser) -> None:
    group = parser.add_argument_group("reading a file", "Each option replaces a guess.")
    group.add_argument(
        "--nodes", action="append", metavar="FILE", help="a node table of features or labels; may be repeated"
    )
    direction = group.add_mutually_exclusive_group()
    direction.add_argument("--directed", action="store_true", default=None)
    direction.add_argument("--undirected", action="store_false", dest="directed", default=None)
    group.add_argument("--reverse", action="store_true", help="turn every arrow round")
    group.add_argument("--input-format", choices=FORMATS)
    group.add_argument("--encoding", help="such as utf-8, cp1252 or gb18030")
    group.add_argument("--sheet", help="the sheet of a workbook, or the array of an .npz or .mat file")
    group.add_argument("--node-sheet", metavar="SHEET", help="the sheet that is the node table, or none")
    group.add_argument("--separator", choices=SEPARATORS)
    group.add_argument("--decimal", choices=["point", "comma"])
    group.add_argument("--header", action=argparse.BooleanOptionalAction, help="the first row names columns")
    group.add_argument(
        "--skip-rows", type=_integer_between(0, 10_000), metavar="N", help="lines above the table"
    )
    for column in ("source", "target"):
        group.add_argument(f"--{column}", metavar="COLUMN", help="a name, or a number from 1")
    group.add_argument("--weight", metavar="COLUMN", help="a name, a number from 1, or none")
    group.add_argument(
        "--negative", choices=NEGATIVE_WEIGHT_RULES, help="use absolute values, or ignore all weights"
    )
    group.add_argument("--node-id", metavar="COLUMN", help="the node table's column of names")
    group.add_argument("--label", metavar="COLUMN", help="the node column of classes, or none")
    group.add_argument("--features", nargs="*", metavar="COLUMN", help="the node columns of features")


class _StoreNorm(argparse.Action):
    """Stores ``--norm`` and notes that it was given, since a user's module refuses even the default."""

    def __call__(self, parser: Parser, namespace: argparse.Namespace, value: Any, flag: Any = None) -> None:
        namespace.norm = value
        namespace.norm_is_given = True


def _add_operator_options(parser: Parser) -> None:
    parser.add_argument("--norm", choices=NORMALISATIONS, default="sym", action=_StoreNorm)
    parser.set_defaults(norm_is_given=False)
    parser.add_argument("--no-self-loops", action="store_false", dest="self_loops")


def _add_split_option(parser: Parser) -> None:
    parser.add_argument(
        "--split",
        metavar="TRAIN/VALIDATION/TEST",
        help="shares of the labels, in per cent; default: 60/20/20 for a file, whose marked nodes keep "
        "their roles. With 'fifth', a fifth of each class trains, as in a generated graph",
    )


def _add_training_options(parser: Parser) -> None:
    parser.add_argument(
        "--seeds", type=_integer_between(1, 10_000), metavar="N", help="train with seeds 0 to N - 1"
    )
    _add_device_option(parser)


def _add_device_option(parser: Parser) -> None:
    parser.add_argument("--device", choices=["auto", "cpu", "cuda"], default="auto")


def _add_language_option(parser: Parser) -> None:
    parser.add_argument(
        "--lang", choices=language_codes(), default=ENGLISH.code, help="of all that is not your own text"
    )


def _model_name_or_file(text: str) -> str:
    """Accept one of our models, or what is meant as a file. The command itself checks a file."""
    if text in ALL_MODELS or ":" in text or text.endswith(".py"):
        return text
    raise argparse.ArgumentTypeError(
        f"invalid choice: {text!r} (choose from {', '.join(ALL_MODELS)}, or FILE.py:NAME)"
    )


def _integer_between(lowest: int, highest: int) -> Callable[[str], int]:
    """Return an argparse type that accepts the whole numbers in this range, including its ends."""

    def parse(text: str) -> int:
        if not (text.isdecimal() and lowest <= int(text) <= highest):
            raise argparse.ArgumentTypeError(f"must be a whole number from {lowest} to {highest:,}")
        return int(text)

    return parse
