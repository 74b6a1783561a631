"""The ``gcn-explorer`` command, which runs a subcommand if one is given and otherwise starts the app."""

import argparse
import signal
import socket
import sys

from gcn_core import cli
from gcn_core.errors import ExplorerError
from gcn_core.learning.user_models.model_files import add_model_file
from gcn_core.paths import APP_ROOT

_CLASSROOM_FLAG = "--classroom"


def streamlit_arguments(options: list[str]) -> list[str]:
    """Turn the command's options into the arguments for ``streamlit``.

    The address is always given, so that a user's own Streamlit settings cannot open the app to the network.
    """
    if _CLASSROOM_FLAG in options:
        # Given an address to show, Streamlit does not ask an outside host for this machine's address.
        address = ["--server.address", "0.0.0.0", "--browser.serverAddress", socket.gethostname()]
    else:
        address = ["--server.address", "127.0.0.1"]
    other_options = [option for option in options if option != _CLASSROOM_FLAG]
    return ["run", str(APP_ROOT / "app.py"), *address, *other_options]


def take_model_options(options: list[str]) -> list[str]:
    """Offer the model of each ``--model FILE.py:NAME`` in the app, and return the other options."""
    parser = argparse.ArgumentParser(prog="gcn-explorer", add_help=False, allow_abbrev=False)
    parser.add_argument("--model", action="append", default=[], metavar="FILE.py:NAME")
    arguments, other_options = parser.parse_known_args(options)
    try:
        for argument in arguments.model:
            add_model_file(argument)
    except ExplorerError as error:
        parser.error(str(error))
    return other_options


def main() -> int:
    """Run the command, and return its exit status."""
    options = sys.argv[1:]
    if _is_subcommand_or_help(options):
        return cli.main(options)
    options = take_model_options(options)
    # The server shuts down on Ctrl-C and then passes the signal on, which would count as a failure.
    signal.signal(signal.SIGINT, lambda *_: sys.exit(0))
    # Streamlit is imported only here, so that subcommands start without it.
    from gcn_ui.streamlit_internals import run_command_line

    return run_command_line(streamlit_arguments(options))


def _is_subcommand_or_help(options: list[str]) -> bool:
    if not options:
        return False
    first = options[0]
    return first in ("-h", "--help") or not first.startswith("-")
