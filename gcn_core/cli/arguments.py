"""The command line's grammar."""

import argparse
from collections.abc import Callable

from gcn_core.files.readers.options import FORMATS, NEGATIVE_WEIGHT_RULES, SEPARATORS
from gcn_core.graphs.datasets import DATASETS
from gcn_core.graphs.datasets.downloads import SOURCES
from gcn_core.learning.experiments.catalogue import EXPERIMENTS
from gcn_core.learning.models import MODELS
from gcn_core.learning.setup import RECIPES
from gcn_core.maths.operators import NORMALISATIONS
from gcn_core.maths.remedies import REMEDIES
from gcn_core.text.languages import ENGLISH, language_codes

Parser = argparse.ArgumentParser


def make_parser() -> Parser:
    parser = Parser(
        prog="gcn-explorer",
        description="See how graph convolutional networks work. With no command it starts the app: "
        "--classroom opens it to your network, and other options go to Streamlit.",
    )
    commands = parser.add_subparsers(dest="command", required=True, metavar="COMMAND")

    def command(name: str, purpose: str, *groups: Callable[[Parser], None]) -> Parser:
        sub = commands.add_parser(name, help=purpose, description=purpose, allow_abbrev=False)
        sub.add_argument("--json", action="store_true", help="print the result as JSON")
        for group in groups:
            group(sub)
        return sub

    command("info", "say what a graph or a file holds", _graph)

    matrix = command("matrix", "print the propagation matrix", _graph, _operator)
    matrix.add_argument("--format", choices=["csv", "latex"], default="csv")

    smooth = command("smooth", "measure over-smoothing by layer", _graph, _operator)
    smooth.add_argument("--layers", type=_whole(0, 1024), default=64, metavar="K")

    step = command("step", "print one training step of a two-layer GCN", _graph, _operator, _split)
    step.add_argument("--seed", type=_whole(0, 999_999), default=0, metavar="N", help="of the weights")

    train = command("train", "train a model and test it", _graph, _operator, _split, _training)
    train.add_argument("--model", choices=MODELS, help="default: the recipe's, which is gcn for most")
    train.add_argument("--recipe", choices=RECIPES, default="tutorial")
    train.add_argument("--remedy", choices=REMEDIES)
    train.add_argument("--predictions", metavar="FILE", help="write every node's, from seed 0, as CSV")
    for setting in ("layers", "hidden", "steps"):
        train.add_argument(f"--{setting}", type=_whole(1, 100_000), metavar="N", help="default: the recipe's")

    experiment = command("experiment", "fill a table of accuracies over many seeds", _training)
    experiment.add_argument("name", choices=EXPERIMENTS)
    experiment.add_argument("--stored", action="store_true", help="print the result that ships, untrained")

    export = command("export", "write a deck as slides, or its figures as files", _language)
    export.add_argument(
        "deck", metavar="DECK", help="a deck file, lecture-1, lecture-2, lecture-3 or start-here"
    )
    export.add_argument("--out", required=True, metavar="DIR")
    export.add_argument("--format", choices=["pptx", "beamer", "html", "pdf", "svg", "png"], default="pdf")
    export.add_argument("--size", choices=["slide", "paper"], default="slide", help="of pdf, svg and png")

    worksheet = command("worksheet", "write a problem sheet and its worked solutions", _reading, _language)
    worksheet.add_argument("--seed", type=_whole(0, 999_999), default=0, metavar="N")
    worksheet.add_argument("--out", required=True, metavar="DIR")
    worksheet.add_argument("--format", choices=["html", "latex"], default="html")
    worksheet.add_argument(
        "--variants", type=_whole(1, 200), default=1, metavar="N", help="one for each seed"
    )
    worksheet.add_argument("--graph", metavar="GRAPH", help="a file or a name; default: one from the seed")
    worksheet.add_argument(
        "--address", default="http://127.0.0.1:8501", metavar="URL", help="where students reach the app"
    )

    command("download", "fetch a data set that is not bundled").add_argument("name", choices=SOURCES)
    _library(commands.add_parser("library", help="back up or restore your library, or remove guests' data"))
    command("doctor", "check the installation, the GPU and what exports need")
    return parser


def _library(parser: Parser) -> None:
    actions = parser.add_subparsers(dest="action", required=True, metavar="ACTION")

    def action(name: str, purpose: str) -> Parser:
        sub = actions.add_parser(name, help=purpose, description=purpose, allow_abbrev=False)
        sub.add_argument("--json", action="store_true", help="print the result as JSON")
        return sub

    action("export", "write your whole library to a ZIP file").add_argument("file", metavar="FILE")
    action("import", "add the entries of such a file to your library").add_argument("file", metavar="FILE")
    remove = action("remove-guests", "delete for good all that guests have saved")
    remove.add_argument(
        "--older-than",
        type=_whole(0, 100_000),
        default=0,
        metavar="DAYS",
        help="spare the guests who have saved anything within so many days",
    )


def _graph(parser: Parser) -> None:
    parser.add_argument("graph", metavar="GRAPH", help=f"a file, or one of {', '.join(DATASETS)}")
    _reading(parser)


def _reading(parser: Parser) -> None:
    group = parser.add_argument_group("reading a file", "Each option replaces a guess.")
    group.add_argument("--nodes", metavar="FILE", help="a node table of features and labels")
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
    group.add_argument("--skip-rows", type=_whole(0, 10_000), metavar="N", help="lines above the table")
    for column in ("source", "target"):
        group.add_argument(f"--{column}", metavar="COLUMN", help="a name, or a number from 1")
    group.add_argument("--weight", metavar="COLUMN", help="a name, a number from 1, or none")
    group.add_argument(
        "--negative", choices=NEGATIVE_WEIGHT_RULES, help="use absolute values, or ignore all weights"
    )
    group.add_argument("--node-id", metavar="COLUMN", help="the node table's column of names")
    group.add_argument("--label", metavar="COLUMN", help="the node column of classes, or none")
    group.add_argument("--features", nargs="*", metavar="COLUMN", help="the node columns of features")


def _operator(parser: Parser) -> None:
    parser.add_argument("--norm", choices=NORMALISATIONS, default="sym")
    parser.add_argument("--no-self-loops", action="store_false", dest="self_loops")


def _split(parser: Parser) -> None:
    parser.add_argument(
        "--split",
        metavar="TRAIN/VALIDATION/TEST",
        help="shares of the labels, in per cent; default: 60/20/20 for a file, whose marked nodes keep "
        "their roles. With 'fifth', a fifth of each class trains, as in a generated graph",
    )


def _training(parser: Parser) -> None:
    parser.add_argument("--seeds", type=_whole(1, 10_000), metavar="N", help="train with seeds 0 to N - 1")
    parser.add_argument("--device", choices=["auto", "cpu", "cuda"], default="auto")


def _language(parser: Parser) -> None:
    parser.add_argument(
        "--lang", choices=language_codes(), default=ENGLISH.code, help="of all that is not your own text"
    )


def _whole(lowest: int, highest: int) -> Callable[[str], int]:
    def parse(text: str) -> int:
        if not (text.isdecimal() and lowest <= int(text) <= highest):
            raise argparse.ArgumentTypeError(f"must be a whole number from {lowest} to {highest:,}")
        return int(text)

    return parse
