"""The ``gcn-explorer`` command: a subcommand, or else the app."""

import signal
import socket
import sys

from gcn_core import cli
from gcn_core.paths import APP_ROOT

CLASSROOM = "--classroom"


def streamlit_arguments(options: list[str]) -> list[str]:
    """The address is always given, so that no Streamlit setting of the user's opens the app unasked."""
    address = ["--server.address", "127.0.0.1"]
    if CLASSROOM in options:
        # With an address to show, Streamlit does not ask an outside host for this machine's.
        address = ["--server.address", "0.0.0.0", "--browser.serverAddress", socket.gethostname()]
    return ["run", str(APP_ROOT / "app.py"), *address, *(each for each in options if each != CLASSROOM)]


def main() -> int:
    options = sys.argv[1:]
    if options and (not options[0].startswith("-") or options[0] in ("-h", "--help")):
        return cli.main(options)
    # The server shuts down on Ctrl-C and then passes the signal on, which would count as a failure.
    signal.signal(signal.SIGINT, lambda *_: sys.exit(0))
    from streamlit.web.cli import main as streamlit

    return streamlit(streamlit_arguments(options), prog_name="streamlit")
