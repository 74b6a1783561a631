"""The ``gcn-explorer`` subcommands. Results go to standard output, and all else to standard error."""

import io
import json
import sys
from collections.abc import Sequence

from gcn_core.cli import doctor, exports, graphs, library, smoothing, training
from gcn_core.cli.arguments import make_parser
from gcn_core.cli.common import print_notice
from gcn_core.errors import ExplorerError
from gcn_core.text.languages import ENGLISH, use_language

_COMMANDS = {
    "info": graphs.info,
    "matrix": graphs.matrix,
    "download": graphs.download,
    "smooth": smoothing.smooth,
    "step": training.step,
    "train": training.train,
    "experiment": training.experiment,
    "export": exports.export,
    "worksheet": exports.worksheet,
    "library": library.library,
    "doctor": doctor.doctor,
}


def main(argv: Sequence[str]) -> int:
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="replace")  # for help, on a console whose encoding is not Unicode
    arguments = make_parser().parse_args(argv)
    try:
        with use_language(getattr(arguments, "lang", ENGLISH.code)):
            data, text = _COMMANDS[arguments.command](arguments)
    except ExplorerError as error:
        print_notice(f"gcn-explorer: {error}")
        return 1
    except OSError as error:
        print_notice(f"gcn-explorer: {error.filename}: {error.strerror}")
        return 1
    except KeyboardInterrupt:
        return 130
    output = json.dumps(data, ensure_ascii=False, allow_nan=False) if arguments.json else text.rstrip("\n")
    sys.stdout.buffer.write(f"{output}\n".encode(errors="backslashreplace"))  # A path need not be UTF-8.
    if arguments.command == "doctor" and not data["ok"]:
        return 1
    return 0
