"""The ``gcn-explorer`` subcommands. Results go to standard output, and all else to standard error."""

import io
import json
import sys
from collections.abc import Sequence

from gcn_core.cli import commands
from gcn_core.cli.arguments import make_parser
from gcn_core.errors import ExplorerError
from gcn_core.text.languages import ENGLISH, speaking


def main(argv: Sequence[str]) -> int:
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="replace")  # for help, on a console whose encoding is not Unicode
    arguments = make_parser().parse_args(argv)
    try:
        with speaking(getattr(arguments, "lang", ENGLISH.code)):
            data, text = getattr(commands, arguments.command)(arguments)
    except ExplorerError as error:
        commands.tell(f"gcn-explorer: {error}")
        return 1
    except OSError as error:
        commands.tell(f"gcn-explorer: {error.filename}: {error.strerror}")
        return 1
    except KeyboardInterrupt:
        return 130
    output = json.dumps(data, ensure_ascii=False, allow_nan=False) if arguments.json else text.rstrip("\n")
    sys.stdout.buffer.write(f"{output}\n".encode())
    return 0
