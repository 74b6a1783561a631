"""The ``gcn-explorer`` subcommands. Results go to standard output, and all else to standard error."""

import io
import json
import os
import sys
from argparse import Namespace
from collections.abc import Callable, Iterable, Iterator, Sequence

from gcn_core.cli import doctor, explaining, exports, graphs, library, smoothing, training
from gcn_core.cli.arguments import make_parser
from gcn_core.cli.common import Output
from gcn_core.errors import ExplorerError
from gcn_core.runtime.console_progress import print_notice
from gcn_core.text.languages import ENGLISH, use_language

#: A result that is too large to hold comes as pieces of text, in the form that was asked for.
_COMMANDS: dict[str, Callable[[Namespace], Output | Iterator[str]]] = {
    "info": graphs.info,
    "matrix": graphs.matrix,
    "download": graphs.download,
    "smooth": smoothing.smooth,
    "step": training.step,
    "train": training.train,
    "explain": explaining.explain,
    "experiment": training.experiment,
    "export": exports.export,
    "worksheet": exports.worksheet,
    "library": library.library,
    "doctor": doctor.doctor,
}
_EXIT_FAILURE = 1
#: By convention, a process that Ctrl-C has ended exits with 128 + SIGINT.
_EXIT_INTERRUPTED = 130


def main(argv: Sequence[str]) -> int:
    """Run the subcommand that these arguments name, print its result, and return the exit status."""
    if isinstance(sys.stdout, io.TextIOWrapper):
        # The help must print even on a console whose encoding is not Unicode.
        sys.stdout.reconfigure(errors="replace")
    arguments = make_parser().parse_args(argv)
    try:
        with use_language(getattr(arguments, "lang", ENGLISH.code)):
            return _run(arguments)
    except ExplorerError as error:
        print_notice(f"gcn-explorer: {error}")
        return _EXIT_FAILURE
    except OSError as error:
        place = f"{error.filename}: " if error.filename else ""
        print_notice(f"gcn-explorer: {place}{error.strerror}")
        return _EXIT_FAILURE
    except KeyboardInterrupt:
        return _EXIT_INTERRUPTED


def _run(arguments: Namespace) -> int:
    result = _COMMANDS[arguments.command](arguments)
    if not isinstance(result, Output):
        _print_result(result)
        return 0
    data, text = result
    if arguments.json:
        text = json.dumps(data, ensure_ascii=False, allow_nan=False)
    _print_result([text.rstrip("\n"), "\n"])
    if arguments.command == "doctor" and not data["ok"]:
        return _EXIT_FAILURE
    return 0


def _print_result(pieces: Iterable[str]) -> None:
    try:
        for piece in pieces:
            sys.stdout.buffer.write(piece.encode(errors="backslashreplace"))  # A path need not be UTF-8.
    except BrokenPipeError:
        # A reader such as `head` has seen enough. Python would otherwise fail again as it flushes at exit.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
